/* Answers a view from a timeline, by searches alone. */
#include "sorted-times.h"
#include "timeline-charts.h"
#include "timeline-private.h"

#include <math.h>

#define MAX_EDGES_LOOKED_AT 4001

guint64 calor_timeline_resolution_ns(const CalorTimeline *timeline)
{
  return timeline->resolution_ns;
}

guint calor_timeline_n_tracks(const CalorTimeline *timeline)
{
  return timeline->tracks->len;
}

const CalorTrack *calor_timeline_track(const CalorTimeline *timeline, guint track)
{
  return &g_array_index(timeline->tracks, CalorTrack, track);
}

static guint64 bucket_start_ns(CalorTimeSpan span, guint bucket, guint n_buckets)
{
  double length_ns = (double)(MAX(span.end_ns, span.start_ns) - span.start_ns);
  return span.start_ns + (guint64)round(length_ns / n_buckets * bucket);
}

static float io_load(const GPtrArray *io, guint track, CalorTimeSpan span)
{
  return io != NULL ? (float)fmax(calor_steps_mean(io->pdata[MIN(track, io->len - 1)], span), 0)
                    : 0;
}

void calor_timeline_read(const CalorTimeline *timeline, guint track, CalorTimeSpan span,
                         CalorBucket *buckets, guint n_buckets)
{
  const CalorCurve *curve = calor_track_curve(timeline, track);
  CalorCurveState before = calor_curve_at(curve, span.start_ns);
  for (guint i = 0; i < n_buckets; i++) {
    CalorCurveState after = calor_curve_at(curve, bucket_start_ns(span, i + 1, n_buckets));
    float means[CALOR_N_CHANNELS];
    for (guint channel = 0; channel < CALOR_N_CHANNELS; channel++)
      means[channel] = calor_curve_mean(&before, &after, channel);
    if (calor_track_bins(timeline, track) != NULL)
      calor_timeline_bins_read(calor_track_bins(timeline, track),
                               (CalorTimeSpan){ before.time_ns, after.time_ns }, means);
    buckets[i] = (CalorBucket){
      means[CALOR_CHANNEL_ALL],
      means[CALOR_CHANNEL_RUNNING],
      means[CALOR_CHANNEL_WASTED],
      means[CALOR_CHANNEL_HIGHLIGHTED],
      means[CALOR_CHANNEL_WAITING],
      means[CALOR_CHANNEL_WAITING_HIGHLIGHTED],
      means[CALOR_CHANNEL_IN_MPI],
      means[CALOR_CHANNEL_MPI_IMBALANCE],
      means[CALOR_CHANNEL_WASTED_IN_MPI],
      io_load(timeline->io, track, (CalorTimeSpan){ before.time_ns, after.time_ns }),
      io_load(timeline->lit_io, track, (CalorTimeSpan){ before.time_ns, after.time_ns }),
    };
    before = after;
  }
}

gboolean calor_timeline_has_regions(const CalorTimeline *timeline)
{
  return timeline->serial.edges != NULL;
}

void calor_timeline_read_bands(const CalorTimeline *timeline, CalorTimeSpan span, CalorBand *bands,
                               guint n_bands)
{
  for (guint i = 0; i < n_bands; i++) {
    CalorTimeSpan bucket = { bucket_start_ns(span, i, n_bands),
                             bucket_start_ns(span, i + 1, n_bands) };
    bands[i] = (CalorBand){ 0, calor_timeline_events_find(timeline->events, CALOR_LANE_SEGMENTS, 0,
                                                          bucket) };
    if (bands[i].segment == NULL)
      continue;
    CalorCurveState before = calor_curve_at(&timeline->serial, bucket.start_ns);
    CalorCurveState after = calor_curve_at(&timeline->serial, bucket.end_ns);
    bands[i].share = MAX(1 - calor_curve_mean(&before, &after, CALOR_CHANNEL_ALL), 0);
  }
}

GPtrArray *calor_timeline_intervals(const CalorTimeline *timeline)
{
  return calor_timeline_events_list(timeline->events);
}

const CalorInterval *calor_timeline_wait(const CalorTimeline *timeline, guint track,
                                         CalorTimeSpan span)
{
  return calor_timeline_events_find(timeline->events, CALOR_LANE_WAITS, track, span);
}

gboolean calor_timeline_has_mpi(const CalorTimeline *timeline)
{
  return timeline->has_mpi;
}

const CalorInterval *calor_timeline_mpi_call(const CalorTimeline *timeline, guint track,
                                             CalorTimeSpan span)
{
  return calor_timeline_events_find(timeline->events, CALOR_LANE_MPI_CALLS, track, span);
}

const CalorInterval *calor_timeline_io_call(const CalorTimeline *timeline, guint track,
                                            CalorTimeSpan span)
{
  return calor_timeline_events_find(timeline->events, CALOR_LANE_IO_CALLS, track, span);
}

const CalorInterval *calor_timeline_task(const CalorTimeline *timeline, guint track, guint depth,
                                         CalorTimeSpan span)
{
  return calor_timeline_events_find(timeline->events, CALOR_LANE_TASKS + depth, track, span);
}

guint calor_timeline_n_frame_rows(const CalorTimeline *timeline)
{
  return calor_timeline_events_frame_rows(timeline->events)->len;
}

const CalorFrameRow *calor_timeline_frame_row(const CalorTimeline *timeline, guint row)
{
  return &g_array_index(calor_timeline_events_frame_rows(timeline->events), CalorFrameRow, row);
}

const CalorInterval *calor_timeline_frame(const CalorTimeline *timeline, guint row,
                                          CalorTimeSpan span)
{
  return calor_timeline_events_find(timeline->events, CALOR_LANE_FRAMES, row, span);
}

guint calor_timeline_n_curves(const CalorTimeline *timeline)
{
  return timeline->named_curves->len;
}

const CalorCurveInfo *calor_timeline_curve(const CalorTimeline *timeline, guint curve)
{
  return &g_array_index(timeline->named_curves, CalorNamedCurve, curve).info;
}

void calor_timeline_read_curve(const CalorTimeline *timeline, guint curve, CalorTimeSpan span,
                               CalorCurvePoint *points, guint n_points)
{
  for (guint i = 0; i < n_points; i++) {
    CalorTimeSpan bucket = { bucket_start_ns(span, i, n_points),
                             bucket_start_ns(span, i + 1, n_points) };
    points[i] = calor_named_curve_at(&g_array_index(timeline->named_curves, CalorNamedCurve, curve),
                                     bucket);
  }
}

guint64 calor_timeline_curve_next_step(const CalorTimeline *timeline, guint curve, guint64 time_ns)
{
  return calor_steps_next(g_array_index(timeline->named_curves, CalorNamedCurve, curve).steps,
                          time_ns);
}

guint calor_timeline_count_messages(const CalorTimeline *timeline, CalorTimeSpan span)
{
  return calor_timeline_messages_count(&timeline->messages, span);
}

GArray *calor_timeline_messages(const CalorTimeline *timeline, CalorTimeSpan span, guint most)
{
  return calor_timeline_messages_find(&timeline->messages, span, most);
}

const CalorInterval *const *calor_timeline_transitions(const CalorTimeline *timeline,
                                                       CalorTimeSpan span, guint *count)
{
  return calor_timeline_events_transitions(timeline->events, span, count);
}

guint32 calor_timeline_function(const CalorTimeline *timeline, guint track, CalorTimeSpan span)
{
  const CalorCurve *curve = calor_track_curve(timeline, track);
  const CalorCurveEdge *edges = (const CalorCurveEdge *)curve->edges->data;
  guint begin = calor_count_before(curve->edges, span.start_ns);
  guint end = calor_count_before(curve->edges, span.end_ns);
  g_autoptr(GArray) seen = g_array_new(FALSE, FALSE, sizeof(guint32));
  for (guint i = begin; i < end; i += (end - begin) / MAX_EDGES_LOOKED_AT + 1)
    g_array_append_vals(seen, &(guint32){ edges[i].function }, 1);
  if (calor_track_bins(timeline, track) != NULL)
    calor_timeline_bins_list_functions(calor_track_bins(timeline, track), span, MAX_EDGES_LOOKED_AT,
                                       seen);
  g_auto(CalorInternTable) functions = { 0 };
  g_autofree guint *votes = g_new0(guint, seen->len + 1);
  guint32 best = 0;
  for (guint i = 0; i < seen->len; i++) {
    guint32 function = g_array_index(seen, guint32, i);
    guint32 index = function != 0 ? calor_intern(&functions, function, 0) : 0;
    if (index != 0 && ++votes[index] > votes[best])
      best = index;
  }
  if (best != 0)
    return (guint32)functions.keys[best].first;
  /* A span with no edge of a sample lies within the one that ends next, if one does. */
  for (guint i = end; i < MIN(curve->edges->len, end + MAX_EDGES_LOOKED_AT); i++) {
    if (edges[i].channels & 1 << CALOR_CHANNEL_ALL)
      return edges[i].n_cpus < 0 ? edges[i].function : 0;
  }
  return 0;
}
