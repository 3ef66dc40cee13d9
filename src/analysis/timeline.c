#include "timeline.h"

#include "sorted-times.h"
#include "timeline-events.h"
#include "timeline-messages.h"

#include <math.h>

#define EDGES_PER_CHECKPOINT 8
#define MAX_EDGES_LOOKED_AT 4001

/* In the order of CalorBucket. */
enum {
  ALL,
  RUNNING,
  WASTED,
  HIGHLIGHTED,
  WAITING,
  WAITING_HIGHLIGHTED,
  IN_MPI,
  MPI_IMBALANCE,
  N_CHANNELS,
};

/* An event raises the load at its start, and lowers it again at its end. */
typedef struct {
  guint64 time_ns;
  float n_cpus;
  guint32 channels : N_CHANNELS;
  guint32 function : 32 - N_CHANNELS; /* 0 unless it is a sample that passes the filter */
} Edge;

/* The load at a moment, and the CPU time up to it. */
typedef struct {
  guint64 time_ns;
  double n_cpus[N_CHANNELS], cpu_ns[N_CHANNELS];
} State;

typedef struct {
  GArray *edges;
  State *checkpoints; /* before every few edges */
} Curve;

struct CalorTimeline {
  CalorProfile *profile;
  GArray *tracks;
  /* Those of the tracks, then those of processes with several threads, then that of all. */
  GArray *curves;
  Curve serial; /* with regions only */
  CalorTimelineEvents *events;
  CalorTimelineMessages messages;
  gboolean has_mpi;
};

typedef struct {
  Edge edge;
  guint32 track;
} TrackEdge;

static void advance(State *state, guint64 time_ns)
{
  for (guint channel = 0; channel < N_CHANNELS; channel++)
    state->cpu_ns[channel] += state->n_cpus[channel] * (double)(time_ns - state->time_ns);
  state->time_ns = time_ns;
}

static void apply(State *state, const Edge *edge)
{
  advance(state, edge->time_ns);
  for (guint channel = 0; channel < N_CHANNELS; channel++)
    state->n_cpus[channel] += edge->channels & 1U << channel ? edge->n_cpus : 0;
}

static void add_checkpoints(Curve *curve)
{
  curve->checkpoints = g_new0(State, curve->edges->len / EDGES_PER_CHECKPOINT + 1);
  State state = { 0 };
  for (guint i = 0; i < curve->edges->len; i++) {
    apply(&state, &g_array_index(curve->edges, Edge, i));
    if ((i + 1) % EDGES_PER_CHECKPOINT == 0)
      curve->checkpoints[(i + 1) / EDGES_PER_CHECKPOINT] = state;
  }
}

static State state_at(const Curve *curve, guint64 time_ns)
{
  guint n_edges = calor_count_before(curve->edges, time_ns);
  State state = curve->checkpoints[n_edges / EDGES_PER_CHECKPOINT];
  for (guint i = n_edges - n_edges % EDGES_PER_CHECKPOINT; i < n_edges; i++)
    apply(&state, &g_array_index(curve->edges, Edge, i));
  advance(&state, time_ns);
  return state;
}

static int compare_threads(gconstpointer a, gconstpointer b, gpointer process_order)
{
  const guint32 *order = process_order;
  guint32 first = order[*(const guint32 *)a];
  guint32 second = order[*(const guint32 *)b];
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
    { MIN(info->start_ns, end_ns), end_ns },
    .rank = calor_thread_process(run->stream, thread)->rank,
  };
}

static gboolean has_threadless_time(const CalorRunData *run)
{
  CalorRunEvent event;
  for (CalorEventIter iter = { run, CALOR_CPU_SERIES }; calor_event_next(&iter, &event);) {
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
  g_autofree guint32 *process_order = g_new(guint32, n_threads);
  g_autoptr(GArray) threads = g_array_new(FALSE, FALSE, sizeof(guint32));
  /* Thread 0 has the time of no known thread. It comes last, if it has any. */
  for (guint32 i = 1, end = n_threads + has_threadless_time(run); i < end; i++) {
    guint32 thread = i % n_threads;
    process_order[thread] =
        calor_intern(&processes, group_of(run, thread, CALOR_BY_PROCESS_ID).id, 0);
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
  for (guint i = 0; i <= n_curves; i++)
    g_array_index(timeline->curves, Curve, i).edges = g_array_new(FALSE, FALSE, sizeof(Edge));
}

static Curve *curve_of(const CalorTimeline *timeline, guint track)
{
  return &g_array_index(timeline->curves, Curve, MIN(track, timeline->curves->len - 1));
}

static Edge rising_edge(const CalorSieve *sieve, const CalorSieve *highlight,
                        const CalorRunData *run, const CalorRunEvent *event)
{
  gboolean is_wait = event->series == CALOR_SERIES_WAIT;
  gboolean is_mpi = (CALOR_MPI_SERIES & 1U << event->series) != 0;
  Edge edge = { event->span.start_ns, (float)calor_event_rate(event), !(is_wait || is_mpi) << ALL };
  if (!calor_sieve_passes(sieve, run, event))
    return edge;
  if (is_mpi) {
    edge.channels = 1 << (event->series == CALOR_SERIES_MPI_CALL ? IN_MPI : MPI_IMBALANCE);
    return edge;
  }
  gboolean is_lit = highlight != NULL && calor_sieve_passes(highlight, run, event);
  if (is_wait) {
    edge.channels = 1 << WAITING | is_lit << WAITING_HIGHLIGHTED;
    return edge;
  }
  edge.channels |= 1 << RUNNING;
  edge.channels |= (run->stacks[event->stack].activity != CALOR_ACTIVITY_EFFECTIVE) << WASTED;
  edge.channels |= is_lit << HIGHLIGHTED;
  guint32 site = sieve->view->nodes[calor_sieve_leaf(sieve, run, event->stack)].site;
  edge.function =
      event->series == CALOR_SERIES_SAMPLED ? calor_site(sieve->profile, site)->function : 0;
  return edge;
}

static CalorSieve *highlight_sieve(CalorProfile *profile, const CalorFilter *filter,
                                   const CalorCondition *highlight)
{
  if (highlight == NULL || highlight->group.id == 0)
    return NULL;
  g_autoptr(CalorFilter) alone = calor_filter_copy(filter);
  g_array_append_vals(g_array_set_size(alone->conditions, 0), highlight, 1);
  return calor_sieve_new(profile, alone);
}

static void distribute(CalorTimeline *timeline, GArray *edges)
{
  g_array_sort(edges, calor_compare_times);
  Curve *all = curve_of(timeline, CALOR_ALL_TRACKS);
  for (guint i = 0; i < edges->len; i++) {
    const TrackEdge *entry = &g_array_index(edges, TrackEdge, i);
    Curve *own = curve_of(timeline, entry->track);
    Curve *process =
        curve_of(timeline, calor_timeline_track(timeline, entry->track)->process_track);
    g_array_append_val(own->edges, entry->edge);
    g_array_append_val(all->edges, entry->edge);
    if (process != own && process != all)
      g_array_append_val(process->edges, entry->edge);
  }
  for (guint i = 0; i < timeline->curves->len; i++)
    add_checkpoints(curve_of(timeline, i));
}

/* In a job, it is the share of the ranks. */
static void add_serial_curve(Curve *curve, const CalorRunData *run)
{
  curve->edges = g_array_new(FALSE, FALSE, sizeof(Edge));
  CalorRunEvent event;
  for (CalorEventIter iter = { run, CALOR_SERIES_BIT(SERIAL) }; calor_event_next(&iter, &event);) {
    float share = (float)(calor_event_rate(&event) / run->n_openmp_ranks);
    const Edge edges[] = { { event.span.start_ns, share, 1 << ALL },
                           { event.span.end_ns, -share, 1 << ALL } };
    g_array_append_vals(curve->edges, edges, 2);
  }
  g_array_sort(curve->edges, calor_compare_times);
  add_checkpoints(curve);
}

static void curve_clear(Curve *curve)
{
  g_clear_pointer(&curve->edges, g_array_unref);
  g_free(curve->checkpoints);
}

CalorTimeline *calor_timeline_new(CalorProfile *profile, const CalorFilter *filter, guint result,
                                  guint run, const CalorCondition *highlight)
{
  const CalorRunData *data = calor_run_data(profile, result, run);
  CalorTimeline *timeline = g_new(CalorTimeline, 1);
  *timeline =
      (CalorTimeline){ calor_profile_ref(profile), g_array_new(FALSE, FALSE, sizeof(CalorTrack)),
                       g_array_new(FALSE, TRUE, sizeof(Curve)) };
  g_autofree guint32 *track_of_thread = add_tracks(timeline, data);
  add_curves(timeline);

  g_autoptr(CalorSieve) sieve = calor_sieve_new(profile, filter);
  g_autoptr(CalorSieve) lit = highlight_sieve(profile, filter, highlight);
  g_autoptr(GArray) edges = g_array_new(FALSE, FALSE, sizeof(TrackEdge));
  CalorRunEvent event;
  guint traced =
      CALOR_SERIES_BIT(WAIT) | CALOR_SERIES_BIT(MPI_CALL) | CALOR_SERIES_BIT(MPI_IMBALANCE);
  for (CalorEventIter iter = { data, CALOR_CPU_SERIES | traced };
       calor_event_next(&iter, &event);) {
    if (traced & 1U << event.series && event.context.thread == 0)
      continue;
    TrackEdge entry = { rising_edge(sieve, lit, data, &event),
                        track_of_thread[event.context.thread] };
    g_array_append_val(edges, entry);
    entry.edge.time_ns = event.span.end_ns;
    entry.edge.n_cpus = -entry.edge.n_cpus;
    g_array_append_val(edges, entry);
    if (entry.edge.channels & 1 << RUNNING)
      g_array_index(timeline->tracks, CalorTrack, entry.track).cpu_time_s += event.amount_ns / 1e9;
  }
  distribute(timeline, edges);
  if (data->series[CALOR_SERIES_SERIAL] != NULL)
    add_serial_curve(&timeline->serial, data);
  timeline->events = calor_timeline_events_new(sieve, data, track_of_thread, timeline->tracks->len);
  timeline->messages = calor_timeline_messages_new(sieve, data, track_of_thread);
  timeline->has_mpi = data->mpi != NULL;
  return timeline;
}

void calor_timeline_free(CalorTimeline *timeline)
{
  for (guint i = 0; i < timeline->curves->len; i++)
    curve_clear(curve_of(timeline, i));
  curve_clear(&timeline->serial);
  calor_timeline_events_free(timeline->events);
  calor_timeline_messages_clear(&timeline->messages);
  g_array_unref(timeline->curves);
  g_array_unref(timeline->tracks);
  calor_profile_unref(timeline->profile);
  g_free(timeline);
}

guint calor_timeline_n_tracks(const CalorTimeline *timeline)
{
  return timeline->tracks->len;
}

const CalorTrack *calor_timeline_track(const CalorTimeline *timeline, guint track)
{
  return &g_array_index(timeline->tracks, CalorTrack, track);
}

static float mean_load(const State *before, const State *after, guint channel)
{
  double n_cpus = after->time_ns > before->time_ns
                      ? (after->cpu_ns[channel] - before->cpu_ns[channel])
                            / (double)(after->time_ns - before->time_ns)
                      : after->n_cpus[channel];
  /* Rounding leaves a trace where nothing ran. */
  return n_cpus > 1e-6 ? (float)n_cpus : 0;
}

static guint64 bucket_start_ns(CalorTimeSpan span, guint bucket, guint n_buckets)
{
  double length_ns = (double)(MAX(span.end_ns, span.start_ns) - span.start_ns);
  return span.start_ns + (guint64)round(length_ns / n_buckets * bucket);
}

void calor_timeline_read(const CalorTimeline *timeline, guint track, CalorTimeSpan span,
                         CalorBucket *buckets, guint n_buckets)
{
  const Curve *curve = curve_of(timeline, track);
  State before = state_at(curve, span.start_ns);
  for (guint i = 0; i < n_buckets; i++) {
    State after = state_at(curve, bucket_start_ns(span, i + 1, n_buckets));
    buckets[i] = (CalorBucket){
      mean_load(&before, &after, ALL),     mean_load(&before, &after, RUNNING),
      mean_load(&before, &after, WASTED),  mean_load(&before, &after, HIGHLIGHTED),
      mean_load(&before, &after, WAITING), mean_load(&before, &after, WAITING_HIGHLIGHTED),
      mean_load(&before, &after, IN_MPI),  mean_load(&before, &after, MPI_IMBALANCE),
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
    State before = state_at(&timeline->serial, bucket.start_ns);
    State after = state_at(&timeline->serial, bucket.end_ns);
    bands[i].share = MAX(1 - mean_load(&before, &after, ALL), 0);
  }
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
  const Curve *curve = curve_of(timeline, track);
  const Edge *edges = (const Edge *)curve->edges->data;
  guint begin = calor_count_before(curve->edges, span.start_ns);
  guint end = calor_count_before(curve->edges, span.end_ns);
  g_auto(CalorInternTable) functions = { 0 };
  g_autofree guint *votes = g_new0(guint, MAX_EDGES_LOOKED_AT + 2);
  guint32 best = 0;
  for (guint i = begin; i < end; i += (end - begin) / MAX_EDGES_LOOKED_AT + 1) {
    guint32 index = edges[i].function != 0 ? calor_intern(&functions, edges[i].function, 0) : 0;
    if (index != 0 && ++votes[index] > votes[best])
      best = index;
  }
  if (best != 0)
    return (guint32)functions.keys[best].first;
  /* A span with no edge of a sample lies within the one that ends next, if one does. */
  for (guint i = end; i < MIN(curve->edges->len, end + MAX_EDGES_LOOKED_AT); i++) {
    if (edges[i].channels & 1 << ALL)
      return edges[i].n_cpus < 0 ? edges[i].function : 0;
  }
  return 0;
}
