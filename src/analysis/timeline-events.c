#include "timeline-events.h"

#include "serial-time.h"
#include "sorted-times.h"

#include <math.h>

/* A span with more is judged by as many, evenly spaced. */
#define MAX_LOOKED_AT 64

typedef struct {
  CalorInterval interval;
  guint64 reach_ns; /* the latest end of this one and those before it */
} Entry;

struct CalorTimelineEvents {
  guint n_tracks;
  GArray **lanes;         /* Entry by start: each track's waits, each one's calls, the segments */
  GPtrArray *transitions; /* CalorInterval by end */
};

static GArray *lane_of(const CalorTimelineEvents *events, CalorLane kind, guint track)
{
  return events->lanes[kind * events->n_tracks + track];
}

/* Joins the pieces of a long wait or call. */
static void add_wait(GArray *lane, CalorInterval wait, gboolean continues)
{
  CalorInterval *last = continues ? &g_array_index(lane, Entry, lane->len - 1).interval : NULL;
  if (last != NULL && calor_group_equal(last->group, wait.group)
      && last->span.end_ns == wait.span.start_ns) {
    wait.span.start_ns = last->span.start_ns;
    wait.time_s += last->time_s;
    wait.count += last->count;
    wait.imbalance_s = last->imbalance_s;
    *last = wait;
  } else {
    g_array_append_vals(lane, &(Entry){ wait }, 1);
  }
}

static void add_waits(CalorTimelineEvents *events, const CalorSieve *sieve, const CalorRunData *run,
                      const guint32 *track_of_thread)
{
  g_autofree gboolean *continues = g_new0(gboolean, events->n_tracks);
  CalorRunEvent event;
  for (CalorEventIter iter = { run, CALOR_SERIES_BIT(WAIT) }; calor_event_next(&iter, &event);) {
    if (event.context.thread == 0 || event.amount_ns == 0
        || !calor_sieve_passes(sieve, run, &event))
      continue;
    gint64 state = calor_event_value(&event, CALOR_WAIT_STATE);
    gint64 peer = state == CALOR_WAIT_ENDED ? calor_event_value(&event, CALOR_WAIT_PEER) : 0;
    CalorInterval wait = {
      event.span,
      event.amount_ns / 1e9,
      MAX(calor_event_value(&event, CALOR_WAIT_COUNT), 0),
      { CALOR_BY_SYNC_OBJECT, run->objects[event.context.object].sync_object },
      state == CALOR_WAIT_SUMMED,
      track_of_thread[event.context.thread],
      peer != 0 ? track_of_thread[peer] : CALOR_ALL_TRACKS,
    };
    add_wait(lane_of(events, CALOR_LANE_WAITS, wait.track), wait, continues[wait.track]);
    continues[wait.track] = state == CALOR_WAIT_CONTINUED;
  }
}

/* Returns their seconds, by the id of their thread and start. */
static double *find_measured_imbalance(const CalorRunData *run, CalorInternTable *ids)
{
  double *seconds = g_new(double, calor_table_length(run->series[CALOR_SERIES_MPI_IMBALANCE]) + 1);
  seconds[0] = NAN;
  CalorRunEvent event;
  for (CalorEventIter iter = { run, CALOR_SERIES_BIT(MPI_IMBALANCE) };
       calor_event_next(&iter, &event);) {
    if (!calor_event_value(&event, CALOR_IMBALANCE_IS_ESTIMATED))
      seconds[calor_intern(ids, event.context.thread, event.span.start_ns)] = event.amount_ns / 1e9;
  }
  return seconds;
}

static void add_calls(CalorTimelineEvents *events, const CalorSieve *sieve, const CalorRunData *run,
                      const guint32 *track_of_thread)
{
  g_autofree gboolean *continues = g_new0(gboolean, events->n_tracks);
  g_auto(CalorInternTable) ids = { 0 };
  g_autofree double *imbalance_s = find_measured_imbalance(run, &ids);
  CalorRunEvent event;
  for (CalorEventIter iter = { run, CALOR_SERIES_BIT(MPI_CALL) };
       calor_event_next(&iter, &event);) {
    guint32 function = run->objects[event.context.object].mpi_function;
    if (event.context.thread == 0 || function == 0 || !calor_sieve_passes(sieve, run, &event))
      continue;
    gint64 state = calor_event_value(&event, CALOR_MPI_STATE);
    const CalorSite *site =
        calor_site(sieve->profile, calor_stack_user_site(sieve->profile, run, event.stack));
    CalorInterval call = {
      event.span,
      event.amount_ns / 1e9,
      MAX(calor_event_value(&event, CALOR_MPI_COUNT), 0),
      { CALOR_BY_MPI_FUNCTION, function },
      state == CALOR_MPI_SUMMED,
      track_of_thread[event.context.thread],
      CALOR_ALL_TRACKS,
      site->function,
      site->line,
      state == CALOR_MPI_SUMMED
          ? NAN
          : imbalance_s[calor_intern_lookup(&ids, event.context.thread, event.span.start_ns)],
    };
    add_wait(lane_of(events, CALOR_LANE_MPI_CALLS, call.track), call, continues[call.track]);
    continues[call.track] = state == CALOR_MPI_CONTINUED;
  }
}

static void add_segments(GArray *lane, const CalorRunData *run, const guint32 *track_of_thread)
{
  CalorRunEvent event;
  for (CalorEventIter iter = { run, CALOR_SERIES_BIT(SEGMENT) }; calor_event_next(&iter, &event);) {
    Entry entry = { {
        event.span,
        event.amount_ns / 1e9,
        MAX(calor_event_value(&event, CALOR_SEGMENT_COUNT), 0),
        { CALOR_BY_REGION, event.context.region },
        calor_event_rate(&event) < 1,
        track_of_thread[event.context.thread],
        CALOR_ALL_TRACKS,
    } };
    if (calor_segment_is_outermost(run, &event))
      g_array_append_val(lane, entry);
  }
}

static int compare_ends(gconstpointer a, gconstpointer b)
{
  guint64 first = (*(const CalorInterval *const *)a)->span.end_ns;
  guint64 second = (*(const CalorInterval *const *)b)->span.end_ns;
  return (first > second) - (first < second);
}

static void index_lane(CalorTimelineEvents *events, GArray *lane)
{
  guint64 reach_ns = 0;
  g_array_sort(lane, calor_compare_times);
  for (guint i = 0; i < lane->len; i++) {
    Entry *entry = &g_array_index(lane, Entry, i);
    reach_ns = entry->reach_ns = MAX(reach_ns, entry->interval.span.end_ns);
    if (entry->interval.peer_track != CALOR_ALL_TRACKS
        && entry->interval.peer_track != entry->interval.track)
      g_ptr_array_add(events->transitions, &entry->interval);
  }
}

CalorTimelineEvents *calor_timeline_events_new(const CalorSieve *sieve, const CalorRunData *run,
                                               const guint32 *track_of_thread, guint n_tracks)
{
  CalorTimelineEvents *events = g_new(CalorTimelineEvents, 1);
  *events = (CalorTimelineEvents){ n_tracks, g_new(GArray *, 2 * n_tracks + 1), g_ptr_array_new() };
  for (guint i = 0; i <= 2 * n_tracks; i++)
    events->lanes[i] = g_array_new(FALSE, FALSE, sizeof(Entry));
  add_waits(events, sieve, run, track_of_thread);
  add_calls(events, sieve, run, track_of_thread);
  add_segments(lane_of(events, CALOR_LANE_SEGMENTS, 0), run, track_of_thread);
  for (guint i = 0; i <= 2 * n_tracks; i++)
    index_lane(events, events->lanes[i]);
  g_ptr_array_sort(events->transitions, compare_ends);
  return events;
}

void calor_timeline_events_free(CalorTimelineEvents *events)
{
  for (guint i = 0; i <= 2 * events->n_tracks; i++)
    g_array_unref(events->lanes[i]);
  g_free(events->lanes);
  g_ptr_array_unref(events->transitions);
  g_free(events);
}

/* How many of the sorted items have a time below this. */
static guint count_below(gconstpointer items, guint n_items,
                         guint64 (*time_of)(gconstpointer items, guint index), guint64 time_ns)
{
  guint low = 0;
  for (guint high = n_items; low < high;) {
    guint middle = low + (high - low) / 2;
    if (time_of(items, middle) < time_ns)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

static guint64 reach_of(gconstpointer entries, guint index)
{
  return ((const Entry *)entries)[index].reach_ns;
}

static guint64 end_of(gconstpointer intervals, guint index)
{
  return ((const CalorInterval *const *)intervals)[index]->span.end_ns;
}

const CalorInterval *calor_timeline_events_find(const CalorTimelineEvents *events, CalorLane kind,
                                                guint track, CalorTimeSpan span)
{
  if (track >= events->n_tracks)
    return NULL;
  const GArray *lane = lane_of(events, kind, track);
  span.end_ns = MAX(span.end_ns, span.start_ns + 1);
  guint begin = count_below(lane->data, lane->len, reach_of, span.start_ns + 1);
  guint end = calor_count_before(lane, span.end_ns);
  const CalorInterval *best = NULL;
  double most_s = 0;
  for (guint i = begin; i < end; i += (end - begin) / MAX_LOOKED_AT + 1) {
    const CalorInterval *each = &g_array_index(lane, Entry, i).interval;
    CalorTimeSpan both = calor_span_clip(span, each->span);
    double time_s = each->time_s * ((double)both.end_ns - (double)both.start_ns)
                    / (double)(each->span.end_ns - each->span.start_ns);
    best = time_s > most_s ? each : best;
    most_s = MAX(most_s, time_s);
  }
  return best;
}

const CalorInterval *const *calor_timeline_events_transitions(const CalorTimelineEvents *events,
                                                              CalorTimeSpan span, guint *count)
{
  const GPtrArray *all = events->transitions;
  guint begin = count_below(all->pdata, all->len, end_of, span.start_ns);
  *count = MAX(count_below(all->pdata, all->len, end_of, span.end_ns), begin) - begin;
  return *count > 0 ? (const CalorInterval *const *)all->pdata + begin : NULL;
}
