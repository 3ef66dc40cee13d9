#include "lane-text.h"

#include "tree.h"
#include "wording.h"

#include <glib/gi18n.h>

static void add_figure(GPtrArray *facts, const char *title, double value, CalorUnit unit)
{
  g_autofree char *figure = calor_value_format(value, unit);

  g_ptr_array_add(facts, g_strdup_printf("%s %s", title, figure));
}

static void add_share(GPtrArray *facts, const char *name, double busy_cpus)
{
  add_figure(facts, name, 100 * busy_cpus, CALOR_UNIT_PERCENT);
}

static void add_wait(GPtrArray *facts, const CalorTimelineData *data, const CalorLane *lane,
                     const CalorInterval *wait)
{
  g_autofree char *object = calor_group_label(data->profile, wait->group);
  g_autofree char *time = calor_duration_format(wait->time_s * 1e9);
  g_autofree char *extent = calor_duration_format(wait->span.end_ns - wait->span.start_ns);

  if (wait->is_sum && wait->count)
    g_ptr_array_add(facts,
                    g_strdup_printf(ngettext("%lu short wait for %s, %s in all",
                                             "%lu short waits for %s, %s in all", wait->count),
                                    wait->count, object, time));
  else if (wait->is_sum)
    g_ptr_array_add(facts, g_strdup_printf(_("%s for %s within %s"), object, time, extent));
  else
    g_ptr_array_add(facts, g_strdup_printf(_("A wait of %s for %s"), time, object));
  if (wait->peer_track != CALOR_ALL_TRACKS)
    g_ptr_array_add(
        facts,
        g_strdup_printf(
            _("Ended by %s"),
            calor_timeline_track(data->timelines->pdata[lane->result], wait->peer_track)->label));
}

static void add_region(GPtrArray *facts, const CalorTimelineData *data, const CalorLane *lane,
                       CalorTimeSpan span)
{
  CalorBand band;

  calor_timeline_read_bands(data->timelines->pdata[lane->result], span, &band, 1);
  if (!band.segment) {
    g_ptr_array_add(facts, g_strdup(_("Serial: outside all regions")));
    return;
  }

  g_autofree char *time = calor_duration_format(band.segment->time_s * 1e9);
  g_autofree char *region = calor_group_label(data->profile, band.segment->group);
  CalorTimeSpan seen = calor_span_clip(span, band.segment->span);

  add_share(facts, _("In regions"), band.share);
  if (seen.end_ns - seen.start_ns < band.share * (span.end_ns - span.start_ns) / 2) {
    g_ptr_array_add(facts, g_strdup_printf(_("Such as %s"), region));
    return;
  }
  g_ptr_array_add(facts, g_steal_pointer(&region));
  g_ptr_array_add(facts, g_strdup_printf(band.segment->is_sum ? _("Short instances, %s in all")
                                                              : _("%s up to its next barrier"),
                                         time));
}

static void add_mpi_call(GPtrArray *facts, const CalorTimelineData *data, const CalorInterval *call)
{
  g_autofree char *name = calor_group_label(data->profile, call->group);
  g_autofree char *time = calor_duration_format(call->time_s * 1e9);
  g_autofree char *caller =
      calor_place_describe(data->profile, (CalorPlace){ call->function, call->line });

  if (call->is_sum)
    g_ptr_array_add(facts,
                    g_strdup_printf(ngettext("%lu short call of %s, %s in all",
                                             "%lu short calls of %s, %s in all", call->count),
                                    call->count, name, time));
  else
    g_ptr_array_add(facts, g_strdup_printf(_("%s for %s"), name, time));
  if (*caller)
    g_ptr_array_add(facts, g_strdup_printf(_("Called from %s"), caller));
  if (call->imbalance_s > 0) {
    g_autofree char *wait = calor_duration_format(call->imbalance_s * 1e9);

    g_ptr_array_add(facts, g_strdup_printf(_("It waited %s for a late rank"), wait));
  }
}

static void add_place(GPtrArray *facts, const CalorTimelineData *data, const char *title,
                      const CalorInterval *event)
{
  g_autofree char *place =
      calor_place_describe(data->profile, (CalorPlace){ event->function, event->line });

  if (event->function && !calor_profile_function(data->profile, event->function)->is_stand_in)
    g_ptr_array_add(facts, g_strdup_printf("%s %s", title, place));
}

static void add_io_call(GPtrArray *facts, const CalorTimelineData *data, const CalorInterval *call)
{
  g_autofree char *file = calor_group_label(data->profile, call->group);
  g_autofree char *time = calor_duration_format(call->time_s * 1e9);

  if (call->is_sum)
    g_ptr_array_add(facts,
                    g_strdup_printf(ngettext("%lu short call on %s, %s in all",
                                             "%lu short calls on %s, %s in all", call->count),
                                    call->count, file, time));
  else
    g_ptr_array_add(facts, g_strdup_printf(_("A call of %s on %s"), time, file));
  if (call->n_bytes_read)
    add_figure(facts, _("Read"), (double)call->n_bytes_read, CALOR_UNIT_BYTES);
  if (call->n_bytes_written)
    add_figure(facts, _("Written"), (double)call->n_bytes_written, CALOR_UNIT_BYTES);
  add_place(facts, data, _("Called from"), call);
}

static void add_function(GPtrArray *facts, const CalorTimelineData *data, guint32 function)
{
  g_autofree char *name = calor_name_shorten(calor_profile_function(data->profile, function)->name);

  /* Translators: the function that ran the most. */
  g_ptr_array_add(facts, g_strdup_printf(_("Mostly in %s"), name));
}

static char *describe_task(const CalorTimelineData *data, const CalorInterval *task)
{
  g_autofree char *name = calor_group_label(data->profile, task->group);
  g_autofree char *time = calor_duration_format(task->time_s * 1e9);

  if (task->is_sum)
    return g_strdup_printf(
        ngettext("%lu short task %s, %s in all", "%lu short tasks %s, %s in all", task->count),
        task->count, name, time);
  return task->time_s > 0 ? g_strdup_printf(_("%s for %s"), name, time)
                          : g_strdup_printf(_("The marker %s"), name);
}

static char *describe_frame(const CalorInterval *frame)
{
  g_autofree char *time = calor_duration_format(frame->time_s * 1e9);

  if (frame->is_sum)
    return g_strdup_printf(
        ngettext("%lu short frame, %s in all", "%lu short frames, %s in all", frame->count),
        frame->count, time);
  return g_strdup_printf(frame->is_slow ? _("A slow frame of %s") : _("A frame of %s"), time);
}

static void add_task_or_frame(GPtrArray *facts, const CalorTimelineData *data,
                              const CalorLane *lane, CalorTimeSpan span)
{
  const CalorInterval *event = calor_lane_interval(data, lane, span);
  gboolean is_task = lane->kind == CALOR_LANE_TASKS;

  if (!event) {
    g_ptr_array_add(facts, g_strdup(is_task ? _("No task at this level") : _("Between frames")));
    return;
  }
  g_ptr_array_add(facts, is_task ? describe_task(data, event) : describe_frame(event));
  add_place(facts, data, _("Begun in"), event);

  /* Outside a task, the sample that covers it may have been taken anywhere. */
  const guint64 least_sampled_ns = 1000000;
  guint32 function = calor_lane_function(data, lane, event->span);
  if (function && !event->is_sum && event->span.end_ns - event->span.start_ns >= least_sampled_ns)
    add_function(facts, data, function);
}

static void add_curves(GPtrArray *facts, const CalorTimelineData *data, const CalorLane *lane,
                       CalorTimeSpan span)
{
  const CalorTimeline *timeline = data->timelines->pdata[lane->result];

  for (guint curve = lane->row; curve < lane->row + lane->n_rows; curve++) {
    const CalorCurveInfo *info = calor_timeline_curve(timeline, curve);
    CalorCurvePoint point;

    calor_timeline_read_curve(timeline, curve, span, &point, 1);

    g_autofree char *mean = calor_value_format(point.mean, info->unit);
    g_autofree char *top = calor_value_format(point.top, info->unit);
    const char *title = lane->n_rows > 1 ? info->title : _("Value");
    g_ptr_array_add(facts, info->is_level && !g_str_equal(mean, top)
                               ? g_strdup_printf(_("%s up to %s"), title, top)
                               : g_strdup_printf("%s %s", title, mean));
  }
}

/* Those that left the lane or arrived there within the span, unless they are too many to list. */
static void add_messages(GPtrArray *facts, const CalorTimelineData *data, const CalorLane *lane,
                         CalorTimeSpan span)
{
  const guint most_looked_at = 20000, most_listed = 4;
  const CalorTimeline *timeline = data->timelines->pdata[lane->result];
  guint first_fact = facts->len;

  if (calor_timeline_count_messages(timeline, span) > most_looked_at)
    return;

  g_autoptr(GArray) messages = calor_timeline_messages(timeline, span, most_looked_at);
  for (guint i = 0; i < messages->len && facts->len - first_fact <= most_listed; i++) {
    const CalorMessage *message = &g_array_index(messages, CalorMessage, i);
    gboolean leaves = message->from_track - lane->first_track < lane->n_tracks
                      && message->span.start_ns >= span.start_ns;
    gboolean arrives = message->to_track - lane->first_track < lane->n_tracks
                       && message->span.end_ns <= span.end_ns;

    if (!leaves && !arrives)
      continue;

    g_autofree char *size = calor_value_format((double)message->n_bytes, CALOR_UNIT_BYTES);
    int peer =
        calor_timeline_track(timeline, leaves ? message->to_track : message->from_track)->rank;
    g_ptr_array_add(facts, g_strdup_printf(leaves ? _("Sent %s to rank %d, tag %d")
                                                  : _("Received %s from rank %d, tag %d"),
                                           size, peer, message->tag));
  }
  if (facts->len - first_fact > most_listed)
    g_ptr_array_set_size(facts, (int)first_fact);
}

static void add_activity(GPtrArray *facts, const CalorTimelineData *data, const CalorLane *lane,
                         CalorTimeSpan span)
{
  const float least_cpus = 0.0005f;
  guint32 function = calor_lane_function(data, lane, span);
  const CalorInterval *wait = calor_lane_interval(data, lane, span);
  const CalorInterval *call = calor_lane_mpi_call(data, lane, span);
  const CalorInterval *io = calor_lane_io_call(data, lane, span);
  CalorBucket bucket;

  calor_lane_read(data, lane, span, &bucket, 1);
  /* As in the picture, spinning is neither running nor waiting. */
  float waiting = MIN(bucket.waiting, 1 - bucket.all);
  add_share(facts, _("Running"), MAX(bucket.running - bucket.wasted, 0));
  if (bucket.wasted > least_cpus)
    add_share(facts, _("Spin and overhead"), bucket.wasted);
  if (waiting > least_cpus && lane->kind == CALOR_LANE_THREAD)
    add_share(facts, _("Waiting"), waiting);
  if (call)
    add_share(facts, _("In MPI"), bucket.mpi);
  if (io)
    add_share(facts, _("In I/O"), bucket.io);
  if (bucket.highlighted > least_cpus)
    add_share(facts, _("Selected code"), bucket.highlighted);
  if (bucket.all - bucket.running > least_cpus)
    add_share(facts, _("Filtered out"), bucket.all - bucket.running);
  if (wait)
    add_wait(facts, data, lane, wait);
  if (call) {
    add_mpi_call(facts, data, call);
    add_messages(facts, data, lane, span);
  }
  if (io)
    add_io_call(facts, data, io);
  if (function && bucket.running > MAX((call ? bucket.mpi : 0) + (io ? bucket.io : 0), least_cpus))
    add_function(facts, data, function);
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
  else if (lane->kind == CALOR_LANE_REGIONS)
    add_region(facts, data, lane, span);
  else if (lane->kind == CALOR_LANE_CHART)
    add_curves(facts, data, lane, span);
  else if (lane->kind == CALOR_LANE_TASKS || lane->kind == CALOR_LANE_FRAMES)
    add_task_or_frame(facts, data, lane, span);
  else
    add_activity(facts, data, lane, span);
  return g_strjoinv(separator, (char **)facts->pdata);
}
