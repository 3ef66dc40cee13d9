/* Reads the threads' boards: harvests their sums and their long waits, takes what is still open at
 * their end, and finds the context of a sample. */
#include "bisect.h"
#include "clocks.h"
#include "proc-fs.h"
#include "sw/agent-warnings.h"
#include "tracer-part.h"

#include <sys/syscall.h>
#include <unistd.h>

#define SHORTEST_HARVEST_NS (40 * CALOR_NS_PER_MS)
#define SHORTEST_PIECE_NS (400 * CALOR_NS_PER_MS)
/* With many threads, each of those periods grows by this much for each. */
#define NS_PER_THREAD (500 * CALOR_NS_PER_US)

enum {
  /* Reading a thread in /proc costs so many times more than reading its board. */
  PROC_COST = 4,
  /* The oldest part of a history may be overwritten while it is read. */
  SAFE_HISTORY_LENGTH = CALOR_HISTORY_LENGTH - CALOR_HISTORY_LENGTH / 16,
  /* The first period after which a sleeper is read again is this part of the longest. */
  SLEEP_STEPS = 8,
  HURRIED_DRAIN_MS = 5,
  /* A segment that is cut short matters when it is this part of its thread's life. */
  NOTABLE_PART = 50,
};

gboolean calor_tracer_add_board(CalorRecorder *recorder, CalorThread *thread,
                                const CalorWireHeader *header, const CalorWireTracedThread *wire)
{
  CalorTracer *tracer = recorder->tracer;
  guint64 own_clock_ns = 0;

  if (wire->board >= CALOR_MAX_BOARDS)
    return FALSE;
  /* Under the kernel's sampler, the record of an exec or an exit can be lost. */
  calor_tracer_end_thread(recorder, thread, MIN(header->time_ns, calor_monotonic_ns()));

  CalorTracedThread *traced = thread->traced = g_new0(CalorTracedThread, 1);
  traced->thread = thread;
  traced->board_index = wire->board;
  traced->board = &tracer->boards->boards[wire->board];
  traced->is_in_proc = header->process.pid_namespace == 0;
  traced->ledger.tick_ns = (gint64)calor_tick_ns();
  traced->ledger.last.time_ns = thread->start_ns;
  /* The clock runs on through exec. */
  traced->ledger.last.cpu_ns = calor_excess(MIN(wire->cpu_ns, calor_monotonic_ns()),
                                            calor_excess(header->time_ns, thread->start_ns));
  traced->link.data = traced;
  g_queue_push_tail_link(&tracer->threads, &traced->link);

  if (!tracer->has_met_thread && tracer->settings.features & CALOR_TRACE_WAITS) {
    calor_tracer_write_empty_wait(recorder, thread);
    if (!calor_proc_thread_clock(getpid(), (pid_t)syscall(SYS_gettid), &own_clock_ns))
      calor_agent_warn(recorder, CALOR_AGENT_NO_SCHEDULER_TIMES);
  }
  tracer->has_met_thread = TRUE;
  return TRUE;
}

void calor_tracer_read_name(CalorRecorder *recorder, const CalorTracedThread *traced)
{
  if (!traced->is_in_proc || recorder->tracer->settings.interval_ns == 0)
    return;

  g_autofree char *file = g_strdup_printf("task/%u/comm", traced->thread->tid);
  g_autofree char *name = calor_proc_read(traced->thread->process->pid, file);
  if (name && g_strchomp(name)[0] != '\0')
    calor_recorder_name_thread(recorder, traced->thread, name);
}

/* A board's number for a part, if it is one of the `n_parts`; else -1. */
static int index_of(guint32 number, guint32 n_parts)
{
  return number - 1 < n_parts ? (int)number - 1 : -1;
}

static int history_of(const CalorTracer *tracer, const CalorWireBoard *board)
{
  return index_of(board->history, tracer->settings.n_histories);
}

static void harvest_table(CalorRecorder *recorder, CalorTracedThread *traced,
                          CalorWireSumTable *table, gboolean is_last)
{
  const CalorProcess *process = traced->thread->process;

  for (int i = 0; i < CALOR_SUMS_PER_TABLE; i++) {
    guint8 state = atomic_load_explicit(&table->states[i], memory_order_relaxed);
    if (state == CALOR_SUM_FREE || (state != CALOR_SUM_FILLED && !is_last)
        || !atomic_compare_exchange_strong(&table->states[i], &state, CALOR_SUM_BUSY))
      continue;

    /* The news of its stack may still be on its way. */
    CalorTraceEvent sum = table->sums[i];
    gboolean is_due =
        is_last
        || (calor_tracer_knows_key(process, &sum.key)
            && calor_tracer_knows_key(process, &(CalorTraceKey){ .object = sum.key.task }));
    /* A thread that is killed as it starts a sum must not leave an old one there. */
    if (is_due)
      table->sums[i].end_ns = 0;
    table->states[i] = is_due ? CALOR_SUM_FREE : CALOR_SUM_FILLED;
    if (is_due && sum.end_ns != 0)
      calor_tracer_write(recorder, traced->thread, &sum, CALOR_WAIT_SUMMED);
    traced->has_events = TRUE;
  }
}

static void harvest_sums(CalorRecorder *recorder, CalorTracedThread *traced, gboolean is_last)
{
  CalorWireBoards *boards = recorder->tracer->boards;

  for (int i = 0; i < CALOR_TABLES_PER_THREAD; i++) {
    int index = index_of(traced->board->sum_tables[i], CALOR_MAX_SUM_TABLES);
    if (index < 0)
      continue;
    harvest_table(recorder, traced, &boards->sum_tables[index], is_last);
    if (is_last)
      calor_bitmap_release(boards->claimed_sum_tables, index);
  }
}

guint64 calor_tracer_piece_ns(const CalorTracer *tracer)
{
  return MAX(SHORTEST_PIECE_NS, tracer->threads.length * NS_PER_THREAD);
}

gboolean calor_tracer_take_open(CalorWireOpenEvent *open, guint64 end_ns, guint64 least_ns,
                                gboolean goes_on, CalorTraceEvent *event)
{
  guint64 from_ns = open->from_ns, start_ns = from_ns & ~CALOR_TIME_FLAG;

  end_ns = MAX(end_ns & ~CALOR_TIME_FLAG, start_ns);
  if (from_ns == 0 || end_ns - start_ns < least_ns)
    return FALSE;
  *event = (CalorTraceEvent){ open->key, start_ns, end_ns, .team_size = open->detail };
  event->amounts[CALOR_TRACE_TIME] = end_ns - start_ns;
  event->amounts[CALOR_TRACE_COUNT] = from_ns & CALOR_TIME_FLAG;
  return atomic_compare_exchange_strong(&open->from_ns, &from_ns, goes_on ? end_ns : 0);
}

static guint32 awaited_thread(const CalorWireBoards *boards, const CalorWireBoard *board)
{
  guint64 key = board->lock_key, holder = boards->holders[key % CALOR_N_HOLDERS];

  return key != 0 && holder >> 32 == key >> 32 ? (guint32)holder : board->wait.detail;
}

/* `state` is CALOR_WAIT_CONTINUED for a piece, or CALOR_WAIT_OPEN. */
static void harvest_wait(CalorRecorder *recorder, const CalorTracedThread *traced, guint64 time_ns,
                         guint64 least_ns, CalorWaitState state)
{
  CalorWireBoards *boards = recorder->tracer->boards;
  CalorWireBoard *board = &boards->boards[traced->board_index];
  guint64 dismissed_ns = board->dismissed_ns;
  CalorTraceEvent event;

  if (dismissed_ns != 0 && dismissed_ns <= time_ns) {
    /* A worker that is soon called again reports its wait itself, and may sum it. */
    if (state != CALOR_WAIT_OPEN && time_ns - dismissed_ns < SHORTEST_HARVEST_NS)
      return;
    if (calor_tracer_take_open(&board->wait, dismissed_ns, state == CALOR_WAIT_OPEN ? 0 : 1, FALSE,
                               &event))
      calor_tracer_write(recorder, traced->thread, &event, CALOR_WAIT_ENDED);
  } else if (calor_tracer_take_open(&board->wait, time_ns, least_ns, state != CALOR_WAIT_OPEN,
                                    &event)) {
    event.peer = state == CALOR_WAIT_OPEN ? awaited_thread(boards, board) : 0;
    calor_tracer_write(recorder, traced->thread, &event, state);
    if (event.amounts[CALOR_TRACE_COUNT] > 0 && !traced->thread->process->is_ending)
      calor_tracer_read_name(recorder, traced);
  }
}

static void harvest_call(CalorRecorder *recorder, const CalorTracedThread *traced, guint64 time_ns,
                         guint64 least_ns, CalorWaitState state)
{
  CalorWireBoard *board = &recorder->tracer->boards->boards[traced->board_index];
  CalorTraceEvent event;

  if (calor_tracer_take_open(&board->call, time_ns, least_ns, state != CALOR_WAIT_OPEN, &event))
    calor_tracer_write(recorder, traced->thread, &event, state);
}

void calor_tracer_end_thread(CalorRecorder *recorder, CalorThread *thread, guint64 time_ns)
{
  CalorTracer *tracer = recorder->tracer;
  g_autofree CalorTracedThread *traced = g_steal_pointer(&thread->traced);
  CalorTraceEvent event;

  if (!traced)
    return;

  CalorWireBoard *board = &tracer->boards->boards[traced->board_index];
  harvest_sums(recorder, traced, TRUE);
  harvest_wait(recorder, traced, time_ns, 0, CALOR_WAIT_OPEN);
  harvest_call(recorder, traced, time_ns, 0, CALOR_WAIT_OPEN);
  calor_tracer_parts_end_thread(recorder, traced, time_ns);
  for (int i = 0; i < CALOR_MAX_OPEN_SEGMENTS; i++) {
    if (!calor_tracer_take_open(&board->segments[i], time_ns, 0, FALSE, &event))
      continue;
    calor_tracer_write(recorder, thread, &event, CALOR_WAIT_OPEN);
    if (event.amounts[CALOR_TRACE_TIME] > calor_excess(time_ns, thread->start_ns) / NOTABLE_PART)
      calor_agent_warn(recorder, CALOR_AGENT_REGION_CUT);
  }
  /* A thread that is killed in its sleep has no last word. */
  if (traced->is_asleep && !traced->has_run)
    calor_tracer_close_ledger(recorder, traced, time_ns,
                              &(CalorWireTracedClock){ traced->ledger.last.cpu_ns, TRUE });

  int history = history_of(tracer, board);
  if (history >= 0)
    calor_bitmap_release(tracer->boards->claimed_histories, history);
  calor_bitmap_release(tracer->boards->claimed_boards, traced->board_index);
  g_queue_unlink(&tracer->threads, &traced->link);
}

static void harvest_all(CalorRecorder *recorder, guint64 time_ns, gboolean is_forced)
{
  CalorTracer *tracer = recorder->tracer;
  guint64 piece_ns = calor_tracer_piece_ns(tracer);
  guint64 sleep_ns = MAX(SHORTEST_PIECE_NS, tracer->threads.length * NS_PER_THREAD * PROC_COST);
  guint n_with_events = 0, n_awake = 0;

  for (const GList *link = tracer->threads.head; link; link = link->next) {
    CalorTracedThread *traced = link->data;
    harvest_sums(recorder, traced, FALSE);
    n_with_events += traced->has_events;
    traced->has_events = FALSE;
    if (traced->thread->process->is_ending)
      continue;
    harvest_call(recorder, traced, time_ns, piece_ns, CALOR_WAIT_CONTINUED);
    harvest_wait(recorder, traced, time_ns, piece_ns, CALOR_WAIT_CONTINUED);
    if (tracer->settings.features & CALOR_TRACE_WAITS)
      n_awake += calor_tracer_watch(recorder, traced, is_forced ? 0 : sleep_ns / SLEEP_STEPS,
                                    is_forced ? 0 : sleep_ns);
  }

  calor_tracer_parts_harvest(recorder, time_ns);

  guint64 period_ns = MAX(n_with_events, n_awake) * NS_PER_THREAD;
  tracer->boards->log_gap_ns = MAX(n_with_events, 1) * (guint64)CALOR_LEAST_LOG_GAP_NS;
  tracer->next_harvest_ns = time_ns + MAX(period_ns, SHORTEST_HARVEST_NS);
}

guint calor_recorder_harvest(CalorRecorder *recorder, guint64 time_ns, gboolean is_forced)
{
  CalorTracer *tracer = recorder->tracer;

  if (!tracer)
    return G_MAXINT;

  CalorChannel *channel = recorder->options.agent->channel;
  channel->n_edges_read = calor_pauses_follow(recorder->pauses, channel);
  if (is_forced || time_ns >= tracer->next_harvest_ns)
    harvest_all(recorder, time_ns, is_forced);
  if (atomic_exchange(&tracer->boards->n_lost_events, 0) > 0)
    calor_agent_warn(recorder, CALOR_AGENT_TRACE_LOST);

  /* It fades slowly, or the drains would hurry only every other time. */
  tracer->longest_look_back -= tracer->longest_look_back / 64;
  if (tracer->longest_look_back > CALOR_HISTORY_LENGTH / 4)
    return HURRIED_DRAIN_MS;
  return calor_ms_until(tracer->next_harvest_ns, time_ns);
}

static CalorWireState look_back(CalorTracer *tracer, const CalorWireBoard *board, guint64 time_ns)
{
  /* In this order, since the thread enters a dismissal in its history before it clears it. */
  guint64 dismissed_ns = board->dismissed_ns, n_changes = board->n_changes;
  int index = history_of(tracer, board);

  tracer->n_samples++;
  if (index < 0) {
    CalorWireState present = calor_board_state(board);
    gboolean has_context =
        present.context.region != 0 || present.context.fork_stack != 0 || present.context.task != 0;
    tracer->n_samples_astray += has_context;
    return (CalorWireState){ present.context };
  }

  const CalorWireChange *history = tracer->boards->histories[index];
  guint64 oldest = calor_excess(n_changes, SAFE_HISTORY_LENGTH);
  guint64 low = oldest
                + CALOR_BISECT(i, n_changes - oldest,
                               history[(oldest + i) % CALOR_HISTORY_LENGTH].time_ns <= time_ns);
  tracer->longest_look_back = MAX(tracer->longest_look_back, n_changes - low);
  if (low == 0)
    return (CalorWireState){ 0 };
  tracer->n_samples_astray += low == oldest;

  CalorWireChange change = history[(low - 1) % CALOR_HISTORY_LENGTH];
  if (dismissed_ns != 0 && dismissed_ns <= time_ns && change.time_ns <= dismissed_ns)
    return (CalorWireState){ { CALOR_TRACE_IDLE, change.context.fork_stack } };
  return (CalorWireState){ change.context, change.time_ns & CALOR_TIME_FLAG };
}

CalorTraceContext calor_tracer_place_sample(CalorRecorder *recorder, CalorThread *thread,
                                            const CalorRawSample *sample)
{
  CalorTracedThread *traced = thread->traced;
  CalorTraceContext stored = { 0 };

  if (!traced)
    return stored;

  CalorWireState state =
      sample->state ? *sample->state : look_back(recorder->tracer, traced->board, sample->time_ns);
  traced->has_run = TRUE;
  if (state.is_waiting)
    traced->busy_wait_ns += sample->cpu_time_ns;
  else if (state.context.region == CALOR_TRACE_IDLE)
    traced->busy_idle_ns += sample->cpu_time_ns;
  if (recorder->tracer->settings.features & CALOR_TRACE_OPENMP)
    stored.region = calor_tracer_region(recorder, thread->process, state.context.region);
  if (recorder->options.with_stacks)
    stored.fork_stack = calor_tracer_stack(recorder, thread->process, state.context.fork_stack);
  stored.task = calor_tracer_object(recorder, thread->process, state.context.task);
  return stored;
}
