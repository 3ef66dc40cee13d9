#include "timeline-data.h"

#include "timeline/bucket-fit.h"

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
  data->labels = g_string_chunk_new(1024);
  return data;
}

void calor_timeline_data_free(gpointer pointer)
{
  CalorTimelineData *data = pointer;

  g_string_chunk_free(data->labels);
  g_ptr_array_unref(data->timelines);
  calor_filter_free(data->filter);
  calor_profile_unref(data->profile);
  g_free(data);
}

void calor_timeline_data_reuse(CalorTimelineData *data, const CalorTimelineData *earlier)
{
  if (!earlier || earlier->profile != data->profile || earlier->run != data->run
      || memcmp(&earlier->highlight, &data->highlight, sizeof data->highlight) != 0
      || !calor_filters_differ_only_in_times(earlier->filter, data->filter))
    return;
  g_ptr_array_unref(data->timelines);
  data->timelines = g_ptr_array_ref(earlier->timelines);
  data->elapsed_ns = earlier->elapsed_ns;
  data->max_cpus = earlier->max_cpus;
}

static guint run_of(const CalorTimelineData *data, guint result)
{
  return MIN(data->run, calor_profile_result(data->profile, result)->n_runs - 1);
}

const CalorRun *calor_timeline_data_run(const CalorTimelineData *data, guint result)
{
  return &calor_profile_result(data->profile, result)->runs[run_of(data, result)];
}

gboolean calor_timeline_data_has_waits(const CalorTimelineData *data, guint result)
{
  return (calor_profile_result(data->profile, result)->families & CALOR_METRICS_WAITS) != 0;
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

  if (request->timelines->len > 0)
    calor_timeline_data_reuse(data, request);
  for (guint result = data->timelines->len; result < calor_profile_n_results(data->profile);
       result++) {
    guint64 elapsed_ns = calor_timeline_data_run(data, result)->elapsed_ns;
    CalorTimeline *timeline = calor_timeline_new_cancellable(
        data->profile, data->filter, result, run_of(data, result),
        data->highlight.group.id ? &data->highlight : NULL, cancellable);
    guint peak;

    if (!timeline) {
      g_cancellable_set_error_if_cancelled(cancellable, error);
      calor_timeline_data_free(data);
      return NULL;
    }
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

const CalorTrack *calor_lane_track(const CalorTimelineData *data, const CalorLane *lane)
{
  if (lane->kind != CALOR_LANE_PROCESS && lane->kind != CALOR_LANE_THREAD)
    return NULL;
  return calor_timeline_track(data->timelines->pdata[lane->result], lane->first_track);
}

static guint track_number(const CalorTimelineData *data, const CalorLane *lane)
{
  if (lane->kind == CALOR_LANE_PROCESS || lane->kind == CALOR_LANE_FRAMES)
    return calor_timeline_track(data->timelines->pdata[lane->result], lane->first_track)
        ->process_track;
  return lane->kind == CALOR_LANE_THREAD || lane->kind == CALOR_LANE_TASKS ? lane->first_track
                                                                           : CALOR_ALL_TRACKS;
}

/* Whether all its time off the CPU is among the waits that pass the filter. */
static gboolean has_all_waits(const CalorTimelineData *data, const CalorLane *lane)
{
  return calor_profile_result(data->profile, lane->result)->features & CALOR_TRACES_WAITS
         && data->filter->conditions->len == 0
         && calor_lane_interval(data, lane, lane->life) != NULL;
}

void calor_lane_read(const CalorTimelineData *data, const CalorLane *lane, CalorTimeSpan span,
                     CalorBucket *buckets, guint n_buckets)
{
  calor_timeline_read(data->timelines->pdata[lane->result], track_number(data, lane), span, buckets,
                      n_buckets);
  if (lane->kind == CALOR_LANE_THREAD) {
    CalorThreadWatch watch = { lane->life, calor_timeline_data_run(data, lane->result)->pauses,
                               has_all_waits(data, lane) };

    calor_buckets_fit_waits(buckets, n_buckets, span, &watch);
  }
  if (calor_lane_mpi_call(data, lane, lane->life))
    calor_buckets_fit_mpi(buckets, n_buckets, lane->n_busy);
  if (calor_lane_track(data, lane))
    calor_buckets_fit_io(buckets, n_buckets, lane->n_busy);
}

const CalorInterval *calor_lane_mpi_call(const CalorTimelineData *data, const CalorLane *lane,
                                         CalorTimeSpan span)
{
  const CalorTimeline *timeline = data->timelines->pdata[lane->result];
  const CalorInterval *call = NULL;

  if (!calor_lane_track(data, lane) || !calor_timeline_has_mpi(timeline))
    return NULL;
  for (guint i = 0; i < lane->n_tracks && !call; i++)
    call = calor_timeline_mpi_call(timeline, lane->first_track + i, span);
  return call;
}

const CalorInterval *calor_lane_io_call(const CalorTimelineData *data, const CalorLane *lane,
                                        CalorTimeSpan span)
{
  const CalorInterval *call = NULL;

  for (guint i = 0; calor_lane_track(data, lane) && i < lane->n_tracks && !call; i++)
    call =
        calor_timeline_io_call(data->timelines->pdata[lane->result], lane->first_track + i, span);
  return call;
}

guint32 calor_lane_function(const CalorTimelineData *data, const CalorLane *lane,
                            CalorTimeSpan span)
{
  return calor_timeline_function(data->timelines->pdata[lane->result], track_number(data, lane),
                                 span);
}

const CalorInterval *calor_lane_interval(const CalorTimelineData *data, const CalorLane *lane,
                                         CalorTimeSpan span)
{
  const CalorTimeline *timeline = data->timelines->pdata[lane->result];
  CalorBand band;

  if (lane->kind == CALOR_LANE_THREAD)
    return calor_timeline_wait(timeline, lane->first_track, span);
  if (lane->kind == CALOR_LANE_TASKS)
    return calor_timeline_task(timeline, lane->first_track, lane->row, span);
  if (lane->kind == CALOR_LANE_FRAMES)
    return calor_timeline_frame(timeline, lane->row, span);
  if (lane->kind != CALOR_LANE_REGIONS)
    return NULL;
  calor_timeline_read_bands(timeline, span, &band, 1);
  return band.segment;
}

const CalorInterval *calor_lane_event(const CalorTimelineData *data, const CalorLane *lane,
                                      CalorTimeSpan span)
{
  const CalorInterval *interval = calor_lane_interval(data, lane, span);
  const CalorInterval *call = calor_lane_mpi_call(data, lane, span);
  const CalorInterval *io = calor_lane_io_call(data, lane, span);
  CalorBucket bucket;

  calor_lane_read(data, lane, span, &bucket, 1);
  if (call && bucket.mpi > MAX(bucket.running, bucket.waiting))
    return call;
  if (io && bucket.io > MAX(bucket.running, bucket.waiting))
    return io;
  return lane->kind != CALOR_LANE_THREAD || bucket.waiting > bucket.running - bucket.wasted
             ? interval
             : NULL;
}

CalorGroup calor_lane_subject(const CalorTimelineData *data, const CalorLane *lane,
                              CalorTimeSpan span)
{
  const CalorInterval *event = calor_lane_event(data, lane, span);

  if (event)
    return event->group;
  /* What ran is not what a chart shows. */
  return (CalorGroup){ CALOR_BY_FUNCTION,
                       lane->kind == CALOR_LANE_CHART ? 0 : calor_lane_function(data, lane, span) };
}
