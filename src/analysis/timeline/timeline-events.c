#include "timeline-events.h"

#include "serial-time.h"
#include "sorted-times.h"

#include <math.h>

/* A span with more is judged by as many, evenly spaced, and by those at a few moments, so that a
 * long one is not lost among thousands of short ones. */
#define MAX_LOOKED_AT 64
#define N_MOMENTS 8
/* Deeper ones share the last row. */
#define MAX_TASK_DEPTH 63

typedef struct {
  CalorInterval interval;
  guint64 reach_ns; /* the latest end of this one and those before it */
  gboolean goes_on;
} Entry;

struct CalorTimelineEvents {
  CalorInternTable ids; /* of lanes, by kind and track */
  GPtrArray *lanes;     /* Entry by start */
  GArray *frame_rows;
  GPtrArray *transitions; /* CalorInterval by end */
};

static GArray *lane_of(CalorTimelineEvents *events, CalorLane kind, guint track)
{
  guint32 id = calor_intern(&events->ids, kind, track);
  if (id > events->lanes->len)
    g_ptr_array_add(events->lanes, g_array_new(FALSE, FALSE, sizeof(Entry)));
  return events->lanes->pdata[id - 1];
}

/* Joins the pieces of a long wait, call or task. */
static void add_piece(GArray *lane, CalorInterval piece, gboolean goes_on)
{
  const Entry *entry = lane->len > 0 ? &g_array_index(lane, Entry, lane->len - 1) : NULL;
  const CalorInterval *last = entry != NULL && entry->goes_on ? &entry->interval : NULL;
  if (last != NULL && calor_group_equal(last->group, piece.group)
      && last->span.end_ns == piece.span.start_ns) {
    piece.span.start_ns = last->span.start_ns;
    piece.time_s += last->time_s;
    piece.count += last->count;
    piece.imbalance_s = last->imbalance_s;
    piece.n_bytes_read += last->n_bytes_read;
    piece.n_bytes_written += last->n_bytes_written;
    g_array_set_size(lane, lane->len - 1);
  }
  g_array_append_vals(lane, (&(Entry){ piece, .goes_on = goes_on }), 1);
}

static void add_waits(CalorTimelineEvents *events, const CalorSieve *sieve, const CalorRunData *run,
                      const guint32 *track_of_thread)
{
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
    add_piece(lane_of(events, CALOR_LANE_WAITS, wait.track), wait, state == CALOR_WAIT_CONTINUED);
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
    add_piece(lane_of(events, CALOR_LANE_MPI_CALLS, call.track), call,
              state == CALOR_MPI_CONTINUED);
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

/* Calls of I/O, tasks and frames begin with the same three values. */
static CalorInterval interval_of(const CalorSieve *sieve, const CalorRunData *run,
                                 const CalorRunEvent *event, CalorGrouping grouping, guint track)
{
  G_STATIC_ASSERT((int)CALOR_IO_COUNT == CALOR_TASK_COUNT
                  && (int)CALOR_IO_STATE == CALOR_TASK_STATE);
  G_STATIC_ASSERT((int)CALOR_FRAME_VALUE_COUNT == CALOR_TASK_COUNT
                  && (int)CALOR_FRAME_VALUE_STATE == CALOR_TASK_STATE);
  const CalorSite *site =
      calor_site(sieve->profile, calor_stack_user_site(sieve->profile, run, event->stack));
  return (CalorInterval){
    event->span,
    event->amount_ns / 1e9,
    (guint64)calor_event_amount(event, CALOR_TASK_COUNT),
    { grouping, calor_context_group(sieve->profile, run, &event->context, grouping) },
    calor_event_value(event, CALOR_TASK_STATE) == CALOR_WAIT_SUMMED,
    track,
    CALOR_ALL_TRACKS,
    site->function,
    site->line,
    NAN,
  };
}

static void add_io_calls(CalorTimelineEvents *events, const CalorSieve *sieve,
                         const CalorRunData *run, const guint32 *track_of_thread)
{
  CalorRunEvent event;
  for (CalorEventIter iter = { run, CALOR_SERIES_BIT(IO) }; calor_event_next(&iter, &event);) {
    if (event.context.thread == 0 || event.amount_ns == 0
        || !calor_sieve_passes(sieve, run, &event))
      continue;
    CalorInterval call =
        interval_of(sieve, run, &event, CALOR_BY_FILE, track_of_thread[event.context.thread]);
    gint64 operation = calor_event_value(&event, CALOR_IO_OPERATION);
    guint64 n_bytes = MAX(calor_event_value(&event, CALOR_IO_BYTES), 0);
    call.n_bytes_read = operation == CALOR_IO_READ ? n_bytes : 0;
    call.n_bytes_written = operation == CALOR_IO_WRITE ? n_bytes : 0;
    add_piece(lane_of(events, CALOR_LANE_IO_CALLS, call.track), call,
              calor_event_value(&event, CALOR_IO_STATE) == CALOR_WAIT_CONTINUED);
  }
}

static void add_tasks(CalorTimelineEvents *events, const CalorSieve *sieve, const CalorRunData *run,
                      const guint32 *track_of_thread, CalorTrack *tracks)
{
  CalorRunEvent event;
  for (CalorEventIter iter = { run, CALOR_SERIES_BIT(TASK) }; calor_event_next(&iter, &event);) {
    if (event.context.thread == 0 || !calor_sieve_passes(sieve, run, &event))
      continue;
    CalorInterval task =
        interval_of(sieve, run, &event, CALOR_BY_TASK, track_of_thread[event.context.thread]);
    guint depth = CLAMP(calor_event_value(&event, CALOR_TASK_DEPTH), 0, MAX_TASK_DEPTH);
    tracks[task.track].n_task_rows = MAX(tracks[task.track].n_task_rows, depth + 1);
    add_piece(lane_of(events, CALOR_LANE_TASKS + depth, task.track), task,
              calor_event_value(&event, CALOR_TASK_STATE) == CALOR_WAIT_CONTINUED);
  }
}

/* A frame holds for its whole process, whichever thread and code began it. */
static void add_frames(CalorTimelineEvents *events, const CalorSieve *sieve,
                       const CalorRunData *run, const guint32 *track_of_thread)
{
  g_auto(CalorInternTable) rows = { 0 };
  CalorRunEvent event;
  for (CalorEventIter iter = { run, CALOR_SERIES_BIT(FRAME) }; calor_event_next(&iter, &event);) {
    if (event.context.thread == 0)
      continue;
    CalorInterval frame = interval_of(sieve, run, &event, CALOR_BY_FRAME_DOMAIN,
                                      track_of_thread[event.context.thread]);
    frame.is_slow = calor_event_value(&event, CALOR_FRAME_VALUE_IS_SLOW) != 0;
    guint32 id =
        calor_intern(&rows, frame.group.id, calor_event_process(run, event.context.thread));
    if (id > events->frame_rows->len)
      g_array_append_vals(events->frame_rows, (&(CalorFrameRow){ frame.group, frame.track }), 1);
    add_piece(lane_of(events, CALOR_LANE_FRAMES, id - 1), frame, FALSE);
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
                                               const guint32 *track_of_thread, CalorTrack *tracks)
{
  CalorTimelineEvents *events = g_new0(CalorTimelineEvents, 1);
  events->lanes = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
  events->frame_rows = g_array_new(FALSE, FALSE, sizeof(CalorFrameRow));
  events->transitions = g_ptr_array_new();
  add_waits(events, sieve, run, track_of_thread);
  add_calls(events, sieve, run, track_of_thread);
  add_segments(lane_of(events, CALOR_LANE_SEGMENTS, 0), run, track_of_thread);
  add_io_calls(events, sieve, run, track_of_thread);
  add_tasks(events, sieve, run, track_of_thread, tracks);
  add_frames(events, sieve, run, track_of_thread);
  for (guint i = 0; i < events->lanes->len; i++)
    index_lane(events, events->lanes->pdata[i]);
  g_ptr_array_sort(events->transitions, compare_ends);
  return events;
}

void calor_timeline_events_free(CalorTimelineEvents *events)
{
  calor_intern_table_clear(&events->ids);
  g_ptr_array_unref(events->lanes);
  g_array_unref(events->frame_rows);
  g_ptr_array_unref(events->transitions);
  g_free(events);
}

GPtrArray *calor_timeline_events_list(const CalorTimelineEvents *events)
{
  GPtrArray *all = g_ptr_array_new();
  for (guint i = 0; i < events->lanes->len; i++) {
    const GArray *lane = events->lanes->pdata[i];
    for (guint at = 0; at < lane->len; at++)
      g_ptr_array_add(all, &g_array_index(lane, Entry, at).interval);
  }
  return all;
}

const GArray *calor_timeline_events_frame_rows(const CalorTimelineEvents *events)
{
  return events->frame_rows;
}

typedef struct {
  const CalorInterval *interval;
  double time_s;
} Best;

static void consider(Best *best, const GArray *lane, guint index, CalorTimeSpan span)
{
  const CalorInterval *each = &g_array_index(lane, Entry, index).interval;
  CalorTimeSpan both = calor_span_clip(span, each->span);
  double time_s = each->time_s * ((double)both.end_ns - (double)both.start_ns)
                  / (double)(each->span.end_ns - each->span.start_ns);
  if (time_s > best->time_s || (best->interval == NULL && both.start_ns < both.end_ns))
    *best = (Best){ each, time_s };
}

const CalorInterval *calor_timeline_events_find(const CalorTimelineEvents *events, CalorLane kind,
                                                guint track, CalorTimeSpan span)
{
  guint32 id = calor_intern_lookup(&events->ids, kind, track);
  if (id == 0)
    return NULL;
  const GArray *lane = events->lanes->pdata[id - 1];
  span.end_ns = MAX(span.end_ns, span.start_ns + 1);
  guint begin = CALOR_BISECT(i, lane->len, g_array_index(lane, Entry, i).reach_ns <= span.start_ns);
  guint end = calor_count_before(lane, span.end_ns);
  Best best = { 0 };
  for (guint i = begin; i < end; i += (end - begin) / MAX_LOOKED_AT + 1)
    consider(&best, lane, i, span);
  for (guint i = 1; end >= begin + MAX_LOOKED_AT && i <= N_MOMENTS; i++) {
    guint64 time_ns = span.start_ns + (span.end_ns - span.start_ns) / N_MOMENTS * i;
    consider(&best, lane, MAX(calor_count_before(lane, time_ns), 1) - 1, span);
  }
  return best.interval;
}

const CalorInterval *const *calor_timeline_events_transitions(const CalorTimelineEvents *events,
                                                              CalorTimeSpan span, guint *count)
{
  const CalorInterval *const *all = (const CalorInterval *const *)events->transitions->pdata;
  guint begin = CALOR_BISECT(i, events->transitions->len, all[i]->span.end_ns < span.start_ns);
  *count =
      CALOR_BISECT(i, events->transitions->len - begin, all[begin + i]->span.end_ns < span.end_ns);
  return *count > 0 ? all + begin : NULL;
}
