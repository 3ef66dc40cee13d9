#include "timeline-data.h"

#include <glib/gi18n.h>
#include <math.h>

enum {
  PEAK_BUCKETS = 4096
};

CalorTimelineData *calor_timeline_data_new(CalorProfile *profile, const CalorFilter *filter,
                                           CalorCondition highlight, guint run)
{
  CalorTimelineData *data = g_new0(CalorTimelineData, 1);

  data->profile = calor_profile_ref(profile);
  data->filter = calor_filter_copy(filter);
  data->highlight = highlight;
  data->run = run;
  data->timelines = g_ptr_array_new_with_free_func((GDestroyNotify)calor_timeline_free);
  data->max_cpus = 1;
  return data;
}

void calor_timeline_data_free(gpointer pointer)
{
  CalorTimelineData *data = pointer;

  g_ptr_array_unref(data->timelines);
  calor_filter_free(data->filter);
  calor_profile_unref(data->profile);
  g_free(data);
}

static guint run_of(const CalorTimelineData *data, guint result)
{
  return MIN(data->run, calor_profile_result(data->profile, result)->n_runs - 1);
}

const CalorRun *calor_timeline_data_run(const CalorTimelineData *data, guint result)
{
  return &calor_profile_result(data->profile, result)->runs[run_of(data, result)];
}

static guint peak_cpus(const CalorTimeline *timeline, guint64 elapsed_ns, guint n_cpus)
{
  g_autofree CalorBucket *buckets = g_new(CalorBucket, PEAK_BUCKETS);
  guint n_tracks = calor_timeline_n_tracks(timeline);
  float peak = 0;

  calor_timeline_read(timeline, CALOR_ALL_TRACKS, (CalorTimeSpan){ 0, MAX(elapsed_ns, 1) }, buckets,
                      PEAK_BUCKETS);
  for (guint i = 0; i < PEAK_BUCKETS; i++)
    peak = MAX(peak, buckets[i].all);
  /* Samples that overlap by a little are not one more CPU. */
  peak = MAX(ceilf(peak - 0.1f), 1);
  return MIN(peak, n_cpus ? MIN(n_cpus, n_tracks) : n_tracks);
}

gpointer calor_timeline_data_load(gpointer input, GCancellable *cancellable, GError **error)
{
  const CalorTimelineData *request = input;
  CalorTimelineData *data =
      calor_timeline_data_new(request->profile, request->filter, request->highlight, request->run);

  for (guint result = 0; result < calor_profile_n_results(data->profile); result++) {
    guint64 elapsed_ns = calor_timeline_data_run(data, result)->elapsed_ns;
    CalorTimeline *timeline;
    guint peak;

    if (g_cancellable_set_error_if_cancelled(cancellable, error)) {
      calor_timeline_data_free(data);
      return NULL;
    }
    timeline = calor_timeline_new(data->profile, data->filter, result, run_of(data, result),
                                  data->highlight.group.id ? &data->highlight : NULL);
    g_ptr_array_add(data->timelines, timeline);
    peak = peak_cpus(timeline, elapsed_ns, calor_profile_result(data->profile, result)->n_cpus);
    data->elapsed_ns = MAX(data->elapsed_ns, elapsed_ns);
    data->max_cpus = MAX(data->max_cpus, peak);
  }
  return data;
}

gboolean calor_timeline_data_includes(const CalorTimelineData *data, double time_ns)
{
  gboolean has_inclusion = FALSE, is_included = FALSE;

  for (guint i = 0; i < data->filter->times->len; i++) {
    const CalorTimeCondition *time = &g_array_index(data->filter->times, CalorTimeCondition, i);
    gboolean is_inside = time_ns >= time->span.start_ns && time_ns < time->span.end_ns;

    if (time->exclude && is_inside)
      return FALSE;
    has_inclusion |= !time->exclude;
    is_included |= is_inside;
  }
  return is_included || !has_inclusion;
}

gpointer calor_lane_key(const CalorLane *lane)
{
  gsize heading = lane->kind == CALOR_LANE_RESULT ? 1 : (gsize)lane->first_track + 2;

  if (lane->kind != CALOR_LANE_RESULT && lane->kind != CALOR_LANE_PROCESS)
    return NULL;
  return GSIZE_TO_POINTER(heading * CALOR_MAX_RESULTS + lane->result);
}

/* Returns whether the lanes below the heading show. */
static gboolean add_heading(GArray *lanes, CalorLane heading, GHashTable *collapsed)
{
  heading.is_collapsed = g_hash_table_contains(collapsed, calor_lane_key(&heading));
  g_array_append_val(lanes, heading);
  return !heading.is_collapsed;
}

static CalorLane process_at(const CalorTimeline *timeline, guint result, guint first_track)
{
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
  return lane;
}

static void add_threads(GArray *lanes, const CalorTimeline *timeline, const CalorLane *process,
                        guint indent)
{
  for (guint i = process->first_track; i < process->first_track + process->n_tracks; i++) {
    const CalorTrack *track = calor_timeline_track(timeline, i);
    CalorLane lane = {
      CALOR_LANE_THREAD, process->result, i, 1, indent, track->label, track->life
    };

    g_array_append_val(lanes, lane);
  }
}

static void add_processes(GArray *lanes, const CalorTimeline *timeline, guint result, guint indent,
                          GHashTable *collapsed, gboolean is_compact)
{
  guint n_tracks = calor_timeline_n_tracks(timeline);

  for (guint track = 0; track < n_tracks;) {
    CalorLane process = process_at(timeline, result, track);

    process.indent = indent;
    track += process.n_tracks;
    if (process.n_tracks == n_tracks && (is_compact || n_tracks == 1)) {
      add_threads(lanes, timeline, &process, indent);
    } else if (process.n_tracks == 1) {
      process.kind = CALOR_LANE_THREAD;
      g_array_append_val(lanes, process);
    } else if (add_heading(lanes, process, collapsed)) {
      add_threads(lanes, timeline, &process, indent + 1);
    }
  }
}

static CalorLane whole_result(const CalorTimelineData *data, CalorLaneKind kind, guint result)
{
  return (CalorLane){
    .kind = kind,
    .result = result,
    .n_tracks = calor_timeline_n_tracks(data->timelines->pdata[result]),
    .label = data->timelines->len > 1 ? calor_profile_result(data->profile, result)->name
                                      : _("CPU usage"),
    .life = { 0, calor_timeline_data_run(data, result)->elapsed_ns },
  };
}

GArray *calor_timeline_data_lanes(const CalorTimelineData *data, GHashTable *collapsed,
                                  gboolean is_compact)
{
  GArray *lanes = g_array_new(FALSE, FALSE, sizeof(CalorLane));
  gboolean has_several = data->timelines->len > 1;

  for (guint result = 0; result < data->timelines->len; result++) {
    CalorLane usage = whole_result(data, CALOR_LANE_USAGE, result);

    g_array_append_val(lanes, usage);
  }
  for (guint result = 0; result < data->timelines->len; result++) {
    if (!has_several
        || add_heading(lanes, whole_result(data, CALOR_LANE_RESULT, result), collapsed))
      add_processes(lanes, data->timelines->pdata[result], result, has_several, collapsed,
                    is_compact);
  }
  return lanes;
}

const CalorTrack *calor_lane_track(const CalorTimelineData *data, const CalorLane *lane)
{
  if (lane->kind == CALOR_LANE_USAGE || lane->kind == CALOR_LANE_RESULT)
    return NULL;
  return calor_timeline_track(data->timelines->pdata[lane->result], lane->first_track);
}

static guint track_number(const CalorTimelineData *data, const CalorLane *lane)
{
  const CalorTrack *track = calor_lane_track(data, lane);

  if (!track)
    return CALOR_ALL_TRACKS;
  return lane->kind == CALOR_LANE_PROCESS ? track->process_track : lane->first_track;
}

void calor_lane_read(const CalorTimelineData *data, const CalorLane *lane, CalorTimeSpan span,
                     CalorBucket *buckets, guint n_buckets)
{
  calor_timeline_read(data->timelines->pdata[lane->result], track_number(data, lane), span, buckets,
                      n_buckets);
}

guint32 calor_lane_function(const CalorTimelineData *data, const CalorLane *lane,
                            CalorTimeSpan span)
{
  return calor_timeline_function(data->timelines->pdata[lane->result], track_number(data, lane),
                                 span);
}

char *calor_time_format(double time_ns)
{
  return calor_value_format(time_ns / 1e9, CALOR_UNIT_SECONDS);
}

static void add_share(GPtrArray *facts, const char *name, double busy_cpus)
{
  g_autofree char *percent = calor_value_format(100 * busy_cpus, CALOR_UNIT_PERCENT);

  g_ptr_array_add(facts, g_strdup_printf("%s %s", name, percent));
}

static void add_activity(GPtrArray *facts, const CalorTimelineData *data, const CalorLane *lane,
                         CalorTimeSpan span)
{
  const float least_cpus = 0.0005f;
  guint32 function = calor_lane_function(data, lane, span);
  CalorBucket bucket;

  calor_lane_read(data, lane, span, &bucket, 1);
  add_share(facts, _("Running"), bucket.running);
  if (bucket.wasted > least_cpus)
    add_share(facts, _("Spin and overhead"), bucket.wasted);
  if (bucket.highlighted > least_cpus)
    add_share(facts, _("Selected code"), bucket.highlighted);
  if (bucket.all - bucket.running > least_cpus)
    add_share(facts, _("Filtered out"), bucket.all - bucket.running);
  if (function) {
    g_autofree char *name =
        calor_name_shorten(calor_profile_function(data->profile, function)->name);

    /* Translators: the function that ran the most. */
    g_ptr_array_add(facts, g_strdup_printf(_("Mostly in %s"), name));
  }
}

static gboolean is_paused(const CalorRun *run, guint64 time_ns)
{
  for (guint i = 0; i < run->pauses->len; i++) {
    const CalorTimeSpan *pause = &g_array_index(run->pauses, CalorTimeSpan, i);

    if (time_ns >= pause->start_ns && time_ns < pause->end_ns)
      return TRUE;
  }
  return FALSE;
}

char *calor_lane_describe(const CalorTimelineData *data, const CalorLane *lane, CalorTimeSpan span,
                          const char *separator)
{
  g_autoptr(GPtrArray) facts = g_ptr_array_new_null_terminated(8, g_free, TRUE);
  const CalorRun *run = calor_timeline_data_run(data, lane->result);
  g_autofree char *start = calor_time_format(span.start_ns), *end = calor_time_format(span.end_ns);

  g_ptr_array_add(facts, g_strdup(lane->label));
  g_ptr_array_add(facts, g_str_equal(start, end) ? g_strdup(start)
                                                 : g_strdup_printf("%s – %s", start, end));
  if (span.end_ns <= lane->life.start_ns)
    g_ptr_array_add(facts, g_strdup(_("Not started yet")));
  else if (span.start_ns >= lane->life.end_ns)
    g_ptr_array_add(facts, g_strdup(_("Ended")));
  else if (is_paused(run, span.start_ns) && is_paused(run, span.end_ns - 1)
           && !calor_lane_function(data, lane, span))
    g_ptr_array_add(facts, g_strdup(_("Not measured: the collection was paused")));
  else
    add_activity(facts, data, lane, span);
  return g_strjoinv(separator, (char **)facts->pdata);
}
