/* Makes a timeline, in a pass over the events. */
#include "sample-sums.h"
#include "sorted-times.h"
#include "timeline-charts.h"
#include "timeline-edges.h"
#include "timeline-private.h"

#include <math.h>

/* Each takes about 300 bytes. */
#define MAX_EXACT_SAMPLES 250000
/* Each takes 28 bytes. */
#define N_BINS 1000000
/* About two milliseconds of work. */
#define EVENTS_BETWEEN_CHECKS 65536

typedef struct {
  CalorCurveEdge edge;
  guint32 track;
} TrackEdge;

static int compare_threads(gconstpointer a, gconstpointer b, gpointer process_order)
{
  const guint64 *order = process_order;
  guint64 first = order[*(const guint32 *)a];
  guint64 second = order[*(const guint32 *)b];
  return (first > second) - (first < second);
}

static CalorGroup group_of(const CalorRunData *run, guint32 thread, CalorGrouping grouping)
{
  return (CalorGroup){ grouping, run->actors[thread][grouping - CALOR_FIRST_ACTOR] };
}

/* As it was in this run, where other runs gave it another number. */
static const char *label_in_run(const CalorProfile *profile, const CalorRunData *run,
                                guint32 thread, CalorGrouping grouping)
{
  const CalorEntity *entity =
      profile->actors[grouping - CALOR_FIRST_ACTOR]->pdata[group_of(run, thread, grouping).id];
  while (((const CalorActor *)entity)->stream != run->stream)
    entity = entity->previous;
  return ((const CalorActor *)entity)->label;
}

static CalorTrack track_of(const CalorProfile *profile, const CalorRunData *run, guint32 thread)
{
  const CalorThreadInfo *info = &g_array_index(run->stream->threads, CalorThreadInfo, thread);
  guint64 end_ns = thread != 0 ? MIN(info->end_ns, run->run->elapsed_ns) : run->run->elapsed_ns;
  return (CalorTrack){
    group_of(run, thread, CALOR_BY_THREAD),
    group_of(run, thread, CALOR_BY_PROCESS_ID),
    label_in_run(profile, run, thread, CALOR_BY_THREAD),
    label_in_run(profile, run, thread, CALOR_BY_PROCESS_ID),
    label_in_run(profile, run, thread, CALOR_BY_PROCESS),
    { MIN(info->start_ns, end_ns), end_ns },
    .rank = calor_thread_process(run->stream, thread)->rank,
  };
}

static gboolean has_threadless_time(const CalorRunData *run)
{
  for (guint32 i = 0; i < run->samples.contexts->len; i++) {
    if (calor_sample_context(run, i).thread == 0)
      return TRUE;
  }
  CalorRunEvent event;
  for (CalorEventIter iter = { run, CALOR_SERIES_BIT(UNSAMPLED) };
       calor_event_next(&iter, &event);) {
    if (event.context.thread == 0)
      return TRUE;
  }
  return FALSE;
}

/* Returns the track of each thread. */
static guint32 *add_tracks(CalorTimeline *timeline, const CalorRunData *run)
{
  guint n_threads = run->stream->threads->len;
  g_auto(CalorInternTable) processes = { 0 };
  g_autofree guint64 *process_order = g_new(guint64, n_threads);
  g_autoptr(GArray) threads = g_array_new(FALSE, FALSE, sizeof(guint32));
  /* Thread 0 has the time of no known thread. It comes last, if it has any. */
  for (guint32 i = 1, end = n_threads + has_threadless_time(run); i < end; i++) {
    guint32 thread = i % n_threads;
    process_order[thread] =
        (guint64)(guint32)calor_thread_process(run->stream, thread)->rank << 32
        | calor_intern(&processes, group_of(run, thread, CALOR_BY_PROCESS_ID).id, 0);
    g_array_append_val(threads, thread);
  }
  g_array_sort_with_data(threads, compare_threads, process_order);
  guint32 *track_of_thread = g_new0(guint32, n_threads);
  for (guint i = 0; i < threads->len; i++) {
    guint32 thread = g_array_index(threads, guint32, i);
    CalorTrack track = track_of(timeline->profile, run, thread);
    g_array_append_val(timeline->tracks, track);
    track_of_thread[thread] = i;
  }
  return track_of_thread;
}

/* A process of one thread shares that thread's curve, and the only process that of all. */
static void add_curves(CalorTimeline *timeline)
{
  CalorTrack *tracks = (CalorTrack *)timeline->tracks->data;
  guint n_tracks = timeline->tracks->len;
  guint n_curves = n_tracks;
  for (guint begin = 0, end = 0; begin < n_tracks; begin = end) {
    while (end < n_tracks && tracks[end].process.id == tracks[begin].process.id)
      end++;
    guint curve = end - begin > 1 ? n_curves : begin;
    n_curves += end - begin > 1 && end - begin < n_tracks;
    for (guint i = begin; i < end; i++)
      tracks[i].process_track = curve;
  }
  g_array_set_size(timeline->curves, n_curves + 1);
  timeline->bins = g_ptr_array_new_with_free_func(g_free);
  g_ptr_array_set_size(timeline->bins, (int)n_curves + 1);
  for (guint i = 0; i <= n_curves; i++)
    g_array_index(timeline->curves, CalorCurve, i).edges =
        g_array_new(FALSE, FALSE, sizeof(CalorCurveEdge));
}

/* A track's own curve and those that sum it. Returns how many there are. */
static guint list_curves(const CalorTimeline *timeline, guint track, guint curves[3])
{
  guint process = calor_timeline_track(timeline, track)->process_track;
  guint all = timeline->curves->len - 1, count = 0;
  curves[count++] = track;
  if (process != track && process != all)
    curves[count++] = process;
  curves[count++] = all;
  return count;
}

static CalorSieve *highlight_sieve(CalorProfile *profile, const CalorFilter *filter,
                                   const CalorCondition *highlight)
{
  if (highlight == NULL || highlight->group.id == 0)
    return NULL;
  g_autoptr(CalorFilter) alone = calor_filter_copy(filter);
  alone->frames = (CalorFrameCondition){ 0 };
  g_array_append_vals(g_array_set_size(alone->conditions, 0), highlight, 1);
  return calor_sieve_new(profile, alone);
}

static void count_samples(const CalorSampleSum *sum, gpointer n_samples)
{
  *(double *)n_samples += sum->amount.n_samples;
}

static gboolean do_few_pass(const CalorSieve *sieve, const CalorRunData *run)
{
  double n_passing = 0;
  CalorSieve timeless = *sieve;
  timeless.spans = NULL;
  calor_sum_samples(&timeless, run, (CalorSumRequest){ .take = count_samples, .data = &n_passing });
  return n_passing <= MAX_EXACT_SAMPLES;
}

/* Shares the bins out among the threads with many samples. Where few pass the filter, only the
 * others are averaged, and the resolution stays 0. */
static void plan_bins(CalorTimeline *timeline, const CalorSieve *sieve, const CalorRunData *run,
                      const guint32 *track_of_thread)
{
  if (calor_table_length(run->series[CALOR_SERIES_SAMPLED]) <= MAX_EXACT_SAMPLES)
    return;
  guint n_tracks = timeline->tracks->len, n_curves = timeline->curves->len;
  g_autofree guint *counts = g_new0(guint, n_tracks);
  for (guint i = 0; i < run->samples.contexts->len; i++) {
    const CalorSampleContext *own = &g_array_index(run->samples.contexts, CalorSampleContext, i);
    counts[track_of_thread[own->context.thread]] += own->n_samples;
  }
  g_autofree CalorTimeSpan *spans = g_new0(CalorTimeSpan, n_curves);
  for (guint track = 0, curves[3]; track < n_tracks; track++) {
    CalorTimeSpan life = calor_timeline_track(timeline, track)->life;
    guint n =
        counts[track] > MAX_EXACT_SAMPLES / n_tracks ? list_curves(timeline, track, curves) : 0;
    for (guint i = 0; i < n; i++) {
      CalorTimeSpan *span = &spans[curves[i]];
      span->start_ns = span->end_ns > 0 ? MIN(span->start_ns, life.start_ns) : life.start_ns;
      span->end_ns = MAX(span->end_ns, MAX(life.end_ns, life.start_ns + 1));
    }
  }
  double width_ns = 1;
  for (guint i = 0; i < n_curves; i++)
    width_ns += (double)(spans[i].end_ns - spans[i].start_ns) / N_BINS;
  /* Narrower bins would show nothing more, and each sample would cross many. */
  width_ns = fmax(width_ns, run->sample_s * 1e9);
  for (guint i = 0; i < n_curves; i++) {
    if (spans[i].end_ns > 0)
      timeline->bins->pdata[i] = calor_timeline_bins_new(spans[i], (guint64)width_ns);
  }
  timeline->resolution_ns = do_few_pass(sieve, run) ? 0 : (guint64)width_ns;
}

static void add_edges(GArray *edges, guint32 track, CalorCurveEdge rising, guint64 end_ns)
{
  TrackEdge both[] = { { rising, track }, { rising, track } };
  both[1].edge.time_ns = end_ns;
  both[1].edge.n_cpus = -rising.n_cpus;
  g_array_append_vals(edges, both, 2);
}

/* Returns FALSE once it is cancelled. */
static gboolean add_samples(CalorTimeline *timeline, GArray *edges, const CalorEdgeMaker *maker,
                            const guint32 *track_of_thread, GCancellable *cancellable)
{
  const CalorRunData *run = maker->run;
  const CalorSampleContext *contexts = (const CalorSampleContext *)run->samples.contexts->data;
  CalorTrack *tracks = (CalorTrack *)timeline->tracks->data;
  for (guint i = 0, n = run->run->n_samples; i < n; i++) {
    if (i % EVENTS_BETWEEN_CHECKS == 0 && g_cancellable_is_cancelled(cancellable))
      return FALSE;
    gint64 cpu_ns = calor_sample_cpu_ns(run, i);
    CalorTimeSpan span = calor_sample_span(run, i);
    CalorSampleLook look = calor_sample_look(maker, i);
    guint32 track = track_of_thread[contexts[run->samples.context_indexes[i]].context.thread];
    gboolean passes = look.channels >> CALOR_CHANNEL_RUNNING & 1;
    CalorTimelineBins *bins = timeline->bins->pdata[track];
    float n_cpus = (float)cpu_ns / (float)(gint64)(span.end_ns - span.start_ns);
    if (bins != NULL && (timeline->resolution_ns > 0 || !passes))
      calor_timeline_bins_add(bins, span, n_cpus, look.channels, look.function);
    else
      add_edges(edges, track,
                (CalorCurveEdge){ span.start_ns, n_cpus, look.channels, look.function },
                span.end_ns);
    tracks[track].cpu_time_s += (double)(cpu_ns * passes) * 1e-9;
  }
  return TRUE;
}

/* Likewise, for the others. */
static gboolean add_events(CalorTimeline *timeline, GArray *edges, const CalorEdgeMaker *maker,
                           const guint32 *track_of_thread, GCancellable *cancellable)
{
  guint traced =
      CALOR_SERIES_BIT(WAIT) | CALOR_SERIES_BIT(MPI_CALL) | CALOR_SERIES_BIT(MPI_IMBALANCE);
  CalorRunEvent event;
  for (CalorEventIter iter = { maker->run, CALOR_SERIES_BIT(UNSAMPLED) | traced };
       calor_event_next(&iter, &event);) {
    if (event.index % EVENTS_BETWEEN_CHECKS == 0 && g_cancellable_is_cancelled(cancellable))
      return FALSE;
    if (traced & 1U << event.series && event.context.thread == 0)
      continue;
    guint32 track = track_of_thread[event.context.thread];
    CalorCurveEdge edge = calor_rising_edge(maker, &event);
    add_edges(edges, track, edge, event.span.end_ns);
    if (edge.channels & 1 << CALOR_CHANNEL_RUNNING)
      g_array_index(timeline->tracks, CalorTrack, track).cpu_time_s += event.amount_ns / 1e9;
  }
  return TRUE;
}

static void distribute(CalorTimeline *timeline, GArray *edges)
{
  guint curves[3];
  calor_sort_by_time(edges);
  for (guint at = 0; at < edges->len; at++) {
    const TrackEdge *entry = &g_array_index(edges, TrackEdge, at);
    for (guint i = 0, n = list_curves(timeline, entry->track, curves); i < n; i++)
      g_array_append_val(calor_track_curve(timeline, curves[i])->edges, entry->edge);
  }
  for (guint track = 0; track < timeline->tracks->len; track++) {
    guint n = calor_track_bins(timeline, track) != NULL ? list_curves(timeline, track, curves) : 0;
    for (guint i = 1; i < n; i++)
      calor_timeline_bins_absorb(calor_track_bins(timeline, curves[i]),
                                 calor_track_bins(timeline, track));
  }
  for (guint i = 0; i < timeline->curves->len; i++)
    calor_curve_finish(calor_track_curve(timeline, i));
}

/* In a job, it is the share of the ranks. */
static void add_serial_curve(CalorCurve *curve, const CalorRunData *run)
{
  curve->edges = g_array_new(FALSE, FALSE, sizeof(CalorCurveEdge));
  CalorRunEvent event;
  for (CalorEventIter iter = { run, CALOR_SERIES_BIT(SERIAL) }; calor_event_next(&iter, &event);) {
    float share = (float)(calor_event_rate(&event) / run->n_openmp_ranks);
    const CalorCurveEdge edges[] = { { event.span.start_ns, share, 1 << CALOR_CHANNEL_ALL },
                                     { event.span.end_ns, -share, 1 << CALOR_CHANNEL_ALL } };
    g_array_append_vals(curve->edges, edges, 2);
  }
  g_array_sort(curve->edges, calor_compare_times);
  calor_curve_finish(curve);
}

/* Apart from the other loads, so that a result with no I/O pays nothing for it. */
static GPtrArray *io_loads_new(const CalorTimeline *timeline, const CalorSieve *sieve,
                               const CalorSieve *lit, const CalorRunData *run,
                               const guint32 *track_of_thread)
{
  GPtrArray *io = g_ptr_array_new_with_free_func((GDestroyNotify)calor_steps_free);
  while (io->len < timeline->curves->len)
    g_ptr_array_add(io, calor_steps_new());
  CalorRunEvent event;
  for (CalorEventIter iter = { run, CALOR_SERIES_BIT(IO) }; calor_event_next(&iter, &event);) {
    if (event.context.thread == 0 || event.amount_ns == 0 || !calor_sieve_passes(sieve, run, &event)
        || (lit != NULL && !calor_sieve_passes(lit, run, &event)))
      continue;
    guint curves[3];
    for (guint i = list_curves(timeline, track_of_thread[event.context.thread], curves); i > 0; i--)
      calor_steps_add(io->pdata[curves[i - 1]], event.span, calor_event_rate(&event), 0);
  }
  for (guint i = 0; i < io->len; i++)
    calor_steps_finish(io->pdata[i]);
  return io;
}

CalorTimeline *calor_timeline_new_cancellable(CalorProfile *profile, const CalorFilter *filter,
                                              guint result, guint run,
                                              const CalorCondition *highlight,
                                              GCancellable *cancellable)
{
  const CalorRunData *data = calor_run_data(profile, result, run);
  g_autoptr(CalorTimeline) timeline = g_new(CalorTimeline, 1);
  *timeline =
      (CalorTimeline){ calor_profile_ref(profile), g_array_new(FALSE, FALSE, sizeof(CalorTrack)),
                       g_array_new(FALSE, TRUE, sizeof(CalorCurve)) };
  g_autofree guint32 *track_of_thread = add_tracks(timeline, data);
  add_curves(timeline);

  g_autoptr(CalorSieve) sieve = calor_sieve_new(profile, filter);
  g_autoptr(CalorSieve) lit = highlight_sieve(profile, filter, highlight);
  g_autoptr(GArray) edges = g_array_new(FALSE, FALSE, sizeof(TrackEdge));
  plan_bins(timeline, sieve, data, track_of_thread);
  g_auto(CalorEdgeMaker) maker = calor_edge_maker(sieve, lit, data);
  if (!add_samples(timeline, edges, &maker, track_of_thread, cancellable)
      || !add_events(timeline, edges, &maker, track_of_thread, cancellable))
    return NULL;
  distribute(timeline, edges);
  if (data->series[CALOR_SERIES_SERIAL] != NULL)
    add_serial_curve(&timeline->serial, data);
  timeline->events =
      calor_timeline_events_new(sieve, data, track_of_thread, (CalorTrack *)timeline->tracks->data);
  if (profile->sides[result].info.families & CALOR_METRICS_IO)
    timeline->io = io_loads_new(timeline, sieve, NULL, data, track_of_thread);
  if (timeline->io != NULL && lit != NULL)
    timeline->lit_io = io_loads_new(timeline, sieve, lit, data, track_of_thread);
  timeline->named_curves = calor_named_curves_new(sieve, data);
  timeline->messages = calor_timeline_messages_new(sieve, data, track_of_thread);
  timeline->has_mpi = data->mpi != NULL;
  return g_steal_pointer(&timeline);
}

CalorTimeline *calor_timeline_new(CalorProfile *profile, const CalorFilter *filter, guint result,
                                  guint run, const CalorCondition *highlight)
{
  return calor_timeline_new_cancellable(profile, filter, result, run, highlight, NULL);
}

void calor_timeline_free(CalorTimeline *timeline)
{
  for (guint i = 0; i < timeline->curves->len; i++)
    calor_curve_clear(calor_track_curve(timeline, i));
  calor_curve_clear(&timeline->serial);
  g_clear_pointer(&timeline->io, g_ptr_array_unref);
  g_clear_pointer(&timeline->lit_io, g_ptr_array_unref);
  g_clear_pointer(&timeline->named_curves, g_array_unref);
  g_clear_pointer(&timeline->events, calor_timeline_events_free);
  calor_timeline_messages_clear(&timeline->messages);
  g_array_unref(timeline->curves);
  g_ptr_array_unref(timeline->bins);
  g_array_unref(timeline->tracks);
  calor_profile_unref(timeline->profile);
  g_free(timeline);
}
