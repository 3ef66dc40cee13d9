/* Which rows a timeline has, and in what order. */
#include "timeline-data.h"

#include <glib/gi18n.h>

enum {
  MAX_OPEN_TASK_ROWS = 6
};

gpointer calor_lane_key(const CalorLane *lane)
{
  gboolean heads_tasks = lane->kind == CALOR_LANE_TASKS && lane->row == 0 && lane->n_rows > 1;
  gsize heading = lane->kind == CALOR_LANE_RESULT ? 1 : (gsize)lane->first_track + 2;

  if (lane->kind != CALOR_LANE_RESULT && lane->kind != CALOR_LANE_PROCESS && !heads_tasks)
    return NULL;
  return GSIZE_TO_POINTER((2 * heading + heads_tasks) * CALOR_MAX_RESULTS + lane->result);
}

CalorLaneSize calor_lane_size(const CalorLane *lane)
{
  switch (lane->kind) {
  case CALOR_LANE_USAGE:
    return CALOR_SIZE_USAGE;
  case CALOR_LANE_CHART:
    return CALOR_SIZE_CHART;
  case CALOR_LANE_TASKS:
  case CALOR_LANE_FRAMES:
    return CALOR_SIZE_BAND;
  default:
    return CALOR_SIZE_THREAD;
  }
}

/* Returns whether the lanes below the heading show. */
static gboolean add_heading(GArray *lanes, CalorLane heading, GHashTable *toggled)
{
  heading.is_collapsed ^= g_hash_table_contains(toggled, calor_lane_key(&heading));
  g_array_append_val(lanes, heading);
  return !heading.is_collapsed;
}

/* MPI libraries start threads that do next to nothing. */
static guint count_busy(const CalorTimeline *timeline, const CalorLane *lane)
{
  const double least_share = 0.05;
  guint end = lane->first_track + lane->n_tracks, n_busy = 0;
  double most_s = 0;

  for (guint i = lane->first_track; i < end; i++)
    most_s = MAX(most_s, calor_timeline_track(timeline, i)->cpu_time_s);
  for (guint i = lane->first_track; i < end; i++)
    n_busy += calor_timeline_track(timeline, i)->cpu_time_s > least_share * most_s;
  return MAX(n_busy, 1);
}

static CalorLane process_at(const CalorTimelineData *data, guint result, guint first_track)
{
  const CalorTimeline *timeline = data->timelines->pdata[result];
  const CalorTrack *first = calor_timeline_track(timeline, first_track);
  CalorLane lane = { CALOR_LANE_PROCESS, result, first_track, .label = first->process_label,
                     .life = first->life };

  for (guint i = first_track; i < calor_timeline_n_tracks(timeline); i++, lane.n_tracks++) {
    const CalorTrack *track = calor_timeline_track(timeline, i);

    if (track->process.id != first->process.id)
      break;
    lane.life.start_ns = MIN(lane.life.start_ns, track->life.start_ns);
    lane.life.end_ns = MAX(lane.life.end_ns, track->life.end_ns);
  }
  lane.n_busy = first->rank >= 0 ? count_busy(timeline, &lane) : lane.n_tracks;
  if (first->rank >= 0) {
    g_autofree char *label = g_strdup_printf(_("Rank %d · %s"), first->rank, first->process_name);

    lane.label = g_string_chunk_insert_const(data->labels, label);
    lane.is_collapsed =
        lane.n_tracks > 1 && calor_profile_result(data->profile, result)->n_ranks > 1;
  }
  return lane;
}

static void add_thread(GArray *lanes, const CalorTimeline *timeline, CalorLane lane,
                       GHashTable *toggled)
{
  g_array_append_val(lanes, lane);
  lane.kind = CALOR_LANE_TASKS;
  lane.label = _("Tasks");
  lane.indent++;
  lane.n_rows = calor_timeline_track(timeline, lane.first_track)->n_task_rows;
  lane.is_collapsed = lane.n_rows > MAX_OPEN_TASK_ROWS;
  if (lane.n_rows == 0 || !add_heading(lanes, lane, toggled))
    return;
  lane.is_collapsed = FALSE;
  while (++lane.row < lane.n_rows)
    g_array_append_val(lanes, lane);
}

static void add_threads(GArray *lanes, const CalorTimeline *timeline, const CalorLane *process,
                        guint indent, GHashTable *toggled)
{
  for (guint i = process->first_track; i < process->first_track + process->n_tracks; i++) {
    const CalorTrack *track = calor_timeline_track(timeline, i);
    CalorLane lane = { CALOR_LANE_THREAD, process->result, i, 1, 1, indent,
                       track->label,      track->life };

    add_thread(lanes, timeline, lane, toggled);
  }
}

static void add_processes(GArray *lanes, const CalorTimelineData *data, guint result, guint indent,
                          GHashTable *toggled, gboolean is_compact)
{
  const CalorTimeline *timeline = data->timelines->pdata[result];
  guint n_tracks = calor_timeline_n_tracks(timeline);

  for (guint track = 0; track < n_tracks;) {
    CalorLane process = process_at(data, result, track);

    process.indent = indent;
    track += process.n_tracks;
    if (process.n_tracks == n_tracks && (is_compact || n_tracks == 1)) {
      add_threads(lanes, timeline, &process, indent, toggled);
    } else if (process.n_tracks == 1) {
      process.kind = CALOR_LANE_THREAD;
      add_thread(lanes, timeline, process, toggled);
    } else if (add_heading(lanes, process, toggled)) {
      add_threads(lanes, timeline, &process, indent + 1, toggled);
    }
  }
}

static CalorLane whole_result(const CalorTimelineData *data, CalorLaneKind kind, guint result)
{
  const CalorResult *info = calor_profile_result(data->profile, result);

  return (CalorLane){
    .kind = kind,
    .result = result,
    .n_tracks = calor_timeline_n_tracks(data->timelines->pdata[result]),
    .label = data->timelines->len > 1         ? info->name
             : info->manifest->lacks_cpu_time ? _("CPU usage: n/a")
                                              : _("CPU usage"),
    .life = { 0, calor_timeline_data_run(data, result)->elapsed_ns },
  };
}

static void add_regions(GArray *lanes, const CalorTimelineData *data, guint result, guint indent)
{
  CalorLane lane = whole_result(data, CALOR_LANE_REGIONS, result);

  lane.label = _("OpenMP regions");
  lane.indent = indent;
  if (calor_timeline_has_regions(data->timelines->pdata[result]))
    g_array_append_val(lanes, lane);
}

static void add_frames(GArray *lanes, const CalorTimelineData *data, guint result, guint indent)
{
  const CalorTimeline *timeline = data->timelines->pdata[result];
  CalorLane lane = whole_result(data, CALOR_LANE_FRAMES, result);
  gboolean has_one_process = TRUE;

  for (guint i = 1; i < calor_timeline_n_frame_rows(timeline); i++)
    has_one_process &= calor_group_equal(
        calor_timeline_track(timeline, calor_timeline_frame_row(timeline, i)->track)->process,
        calor_timeline_track(timeline, calor_timeline_frame_row(timeline, 0)->track)->process);
  lane.indent = indent;
  for (; lane.row < calor_timeline_n_frame_rows(timeline); lane.row++) {
    const CalorFrameRow *row = calor_timeline_frame_row(timeline, lane.row);
    const char *process = calor_timeline_track(timeline, row->track)->process_label;
    g_autofree char *domain = calor_group_label(data->profile, row->domain);
    g_autofree char *name = g_strjoin(", ", domain, has_one_process ? NULL : process, NULL);
    g_autofree char *label = g_strdup_printf(_("Frames · %s"), name);

    lane.label = g_string_chunk_insert_const(data->labels, label);
    lane.first_track = row->track;
    g_array_append_val(lanes, lane);
  }
}

/* A program may have hundreds of counters, so they go below its threads. */
static void add_charts(GArray *lanes, const CalorTimelineData *data, guint result, guint indent,
                       gboolean of_counters)
{
  const CalorTimeline *timeline = data->timelines->pdata[result];
  guint n_curves = calor_timeline_n_curves(timeline);
  CalorLane lane = whole_result(data, CALOR_LANE_CHART, result);

  lane.indent = indent;
  for (; lane.row < n_curves; lane.row += lane.n_rows) {
    gboolean is_counter = calor_timeline_curve(timeline, lane.row)->unit == CALOR_UNIT_NUMBER;

    lane.label = calor_timeline_curve(timeline, lane.row)->chart;
    lane.n_rows = 1;
    while (lane.row + lane.n_rows < n_curves
           && calor_timeline_curve(timeline, lane.row + lane.n_rows)->chart == lane.label)
      lane.n_rows++;
    if (is_counter == of_counters)
      g_array_append_val(lanes, lane);
  }
}

static void count_above(GArray *lanes)
{
  for (guint i = 1; i < lanes->len; i++) {
    CalorLane *lane = &g_array_index(lanes, CalorLane, i);

    memcpy(lane->n_above, lane[-1].n_above, sizeof lane->n_above);
    lane->n_above[calor_lane_size(lane - 1)]++;
  }
}

GArray *calor_timeline_data_lanes(const CalorTimelineData *data, GHashTable *toggled,
                                  gboolean is_compact)
{
  GArray *lanes = g_array_new(FALSE, FALSE, sizeof(CalorLane));
  gboolean has_several = data->timelines->len > 1;

  for (guint result = 0; result < data->timelines->len; result++) {
    CalorLane usage = whole_result(data, CALOR_LANE_USAGE, result);

    g_array_append_val(lanes, usage);
  }
  for (guint result = 0; result < data->timelines->len; result++) {
    if (has_several && !add_heading(lanes, whole_result(data, CALOR_LANE_RESULT, result), toggled))
      continue;
    add_charts(lanes, data, result, has_several, FALSE);
    add_frames(lanes, data, result, has_several);
    add_regions(lanes, data, result, has_several);
    add_processes(lanes, data, result, has_several, toggled, is_compact);
    add_charts(lanes, data, result, has_several, TRUE);
  }
  count_above(lanes);
  return lanes;
}
