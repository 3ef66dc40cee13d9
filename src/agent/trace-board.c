/* Keeps each thread's board: its context, and the wait and the segments that it is in. A signal
 * handler that enters here on top of its own thread can upset one event, and nothing else. */
#include "trace-private.h"

#include <sys/resource.h>

static void claim_board(CalorThreadTrace *trace)
{
  static const CalorWireBoard blank;
  CalorWireBoards *boards = calor_channel_boards(calor_agent.channel);
  int index = calor_bitmap_claim(boards->claimed_boards, CALOR_MAX_BOARDS);

  trace->has_asked_for_board = true;
  if (index < 0) {
    calor_trace_warn("more than 32,768 threads ran at once; further ones were not traced");
    return;
  }
  const CalorWireTracedThread body = { calor_agent_read_clock(CLOCK_THREAD_CPUTIME_ID), index };
  calor_machine_copy(&boards->boards[index], &blank, sizeof blank);
  boards->boards[index].activity.context = trace->context;
  if (calor_trace_send(CALOR_WIRE_TRACED_THREAD, &body, sizeof body, NULL, 0)) {
    trace->board = &boards->boards[index];
  } else {
    calor_bitmap_release(boards->claimed_boards, index);
    calor_agent_count_lost(CALOR_WIRE_TRACED_THREAD);
  }
}

CalorThreadTrace *calor_trace_self(void)
{
  CalorAgentThread *thread = calor_threads_self();
  if (!thread || !calor_trace_is_running())
    return NULL;
  if (!thread->trace.has_asked_for_board)
    claim_board(&thread->trace);
  return thread->trace.board ? &thread->trace : NULL;
}

static void open_activity(CalorWireBoard *board)
{
  atomic_store_explicit(&board->version, board->version | 1, memory_order_relaxed);
  atomic_thread_fence(memory_order_release);
}

static void close_activity(CalorThreadTrace *trace, uint64_t time_ns)
{
  CalorWireBoard *board = trace->board;

  if (trace->history) {
    uint64_t n_changes = board->n_changes;
    trace->history[n_changes % CALOR_HISTORY_LENGTH] = (CalorWireChange){
      (time_ns & ~CALOR_TIME_FLAG) | (board->activity.wait_start_ns != 0),
      trace->context,
    };
    atomic_store_explicit(&board->n_changes, n_changes + 1, memory_order_release);
  }
  atomic_store_explicit(&board->version, (board->version | 1) + 1, memory_order_release);
}

bool calor_trace_close_event(CalorWireOpenEvent *open, uint64_t end_ns, CalorTraceEvent *event)
{
  uint64_t from_ns = atomic_exchange(&open->from_ns, 0);

  *event = (CalorTraceEvent){ open->key, from_ns & ~CALOR_TIME_FLAG };
  event->end_ns = calor_later(event->start_ns, end_ns);
  event->amounts[CALOR_TRACE_TIME] = event->end_ns - event->start_ns;
  event->amounts[CALOR_TRACE_COUNT] = from_ns & CALOR_TIME_FLAG;
  return from_ns != 0;
}

/* With the activity open. */
static void finish_wait(CalorWireBoard *board, uint32_t peer, uint64_t end_ns)
{
  uint64_t start_ns = board->activity.wait_start_ns;
  if (start_ns == 0)
    return;

  CalorTraceEvent event;
  bool is_unreported = calor_trace_close_event(&board->wait, end_ns, &event);
  event.peer = peer;
  board->activity.waited_ns += calor_later(start_ns, end_ns) - start_ns;
  board->activity.wait_start_ns = 0;
  if (is_unreported)
    calor_trace_emit(&event);
}

/* With the activity open. */
static void change_context(CalorThreadTrace *trace, CalorTraceContext context, uint64_t time_ns)
{
  CalorWireActivity *activity = &trace->board->activity;

  time_ns = calor_later(time_ns, activity->context_ns);
  finish_wait(trace->board, 0, time_ns);
  if (trace->context.region == CALOR_TRACE_IDLE && activity->context_ns != 0)
    activity->idle_ns += time_ns - activity->context_ns;
  trace->inherited_task = context.task;
  context.task = trace->own_task != 0 ? trace->own_task : context.task;
  activity->context = trace->context = context;
  activity->context_ns = time_ns;
}

/* The caller's, brought up to date with a dismissal. */
static CalorThreadTrace *settled_self(void)
{
  CalorThreadTrace *trace = calor_trace_self();
  uint64_t dismissed_ns = trace ? trace->board->dismissed_ns : 0;
  if (dismissed_ns == 0)
    return trace;

  CalorWireBoard *board = trace->board;
  if (dismissed_ns >= board->activity.context_ns) {
    open_activity(board);
    change_context(trace, (CalorTraceContext){ CALOR_TRACE_IDLE, trace->context.fork_stack },
                   dismissed_ns);
    close_activity(trace, dismissed_ns);
  }
  atomic_store_explicit(&board->dismissed_ns, 0, memory_order_release);
  return trace;
}

/* Asking claims no board. */
static CalorWireState own_state(void)
{
  const CalorAgentThread *thread = calor_threads_self();
  return thread && thread->trace.board ? calor_board_state(thread->trace.board)
                                       : (CalorWireState){ 0 };
}

CalorTraceContext calor_trace_context(void)
{
  return own_state().context;
}

uint32_t calor_trace_task(void)
{
  return own_state().context.task;
}

uint32_t calor_trace_inherited_task(void)
{
  const CalorThreadTrace *trace = settled_self();
  return trace ? trace->inherited_task : 0;
}

bool calor_trace_is_waiting(void)
{
  CalorWireState state = own_state();
  return state.is_waiting || state.context.region == CALOR_TRACE_IDLE;
}

static void claim_history(CalorThreadTrace *trace)
{
  if (trace->history || calor_agent.settings.n_histories == 0)
    return;

  CalorWireBoards *boards = calor_channel_boards(calor_agent.channel);
  int index = calor_bitmap_claim(boards->claimed_histories, calor_agent.settings.n_histories);

  if (index >= 0) {
    trace->history = boards->histories[index];
    trace->board->history = index + 1;
  }
}

void calor_trace_set_context(CalorTraceContext context, uint64_t now_ns)
{
  CalorThreadTrace *trace = settled_self();
  if (!trace)
    return;

  claim_history(trace);
  open_activity(trace->board);
  change_context(trace, context, now_ns);
  close_activity(trace, now_ns);
}

uint64_t calor_trace_context_time(void)
{
  return calor_trace_wants(CALOR_TRACE_EVENTS) || calor_agent.settings.n_histories > 0
             ? calor_trace_now()
             : 0;
}

void calor_trace_set_task(uint32_t task, uint64_t now_ns)
{
  CalorThreadTrace *trace = settled_self();
  if (!trace)
    return;

  claim_history(trace);
  trace->own_task = task;
  trace->context.task = task != 0 ? task : trace->inherited_task;
  open_activity(trace->board);
  trace->board->activity.context.task = trace->context.task;
  close_activity(trace, now_ns);
}

CalorTraceWorker *calor_trace_worker(void)
{
  const CalorThreadTrace *trace = calor_trace_self();
  return trace ? trace->board : NULL;
}

void calor_trace_dismiss(CalorTraceWorker *worker, uint64_t end_ns)
{
  if (worker && calor_trace_is_running())
    atomic_store_explicit(&worker->dismissed_ns, end_ns, memory_order_release);
}

static uint64_t key_of_lock(const void *lock)
{
  return calor_hash_step(calor_hash_step(CALOR_HASH_SEED, calor_agent.process.pid),
                         (uintptr_t)lock);
}

void calor_trace_set_holder(const void *lock, uint32_t tid)
{
  uint64_t key = key_of_lock(lock);
  if (calor_trace_is_running())
    atomic_store_explicit(
        &calor_channel_boards(calor_agent.channel)->holders[key % CALOR_N_HOLDERS],
        key >> 32 << 32 | tid, memory_order_relaxed);
}

void calor_trace_begin_wait(const CalorTraceWait *wait, uint64_t now_ns)
{
  CalorThreadTrace *trace = settled_self();
  if (!trace)
    return;

  CalorWireBoard *board = trace->board;
  const CalorTraceKey key = { CALOR_TRACE_WAIT, wait->stack, wait->object, trace->context.region,
                              .task = trace->context.task };
  open_activity(board);
  finish_wait(board, 0, now_ns);
  trace->n_waits++;
  board->activity.wait_start_ns = now_ns;
  board->lock_key = wait->lock ? key_of_lock(wait->lock) : 0;
  calor_trace_open_event(&board->wait, key, wait->peer, now_ns, !wait->is_resumed);
  close_activity(trace, now_ns);
}

void calor_trace_end_wait(uint32_t peer, uint64_t now_ns)
{
  CalorThreadTrace *trace = settled_self();
  if (!trace || trace->board->activity.wait_start_ns == 0)
    return;

  open_activity(trace->board);
  finish_wait(trace->board, peer, now_ns);
  close_activity(trace, now_ns);
}

void calor_trace_drop_wait(void)
{
  CalorThreadTrace *trace = settled_self();
  uint64_t start_ns = trace ? trace->board->activity.wait_start_ns : 0;
  if (start_ns == 0)
    return;

  trace->n_waits--;
  atomic_store_explicit(&trace->board->wait.from_ns, 0, memory_order_relaxed);
  calor_trace_end_wait(0, start_ns);
}

void calor_trace_begin_segment(const CalorTraceEvent *event)
{
  CalorThreadTrace *trace = calor_trace_self();
  CalorTraceKey key = event->key;
  if (!trace || trace->n_segments++ >= CALOR_MAX_OPEN_SEGMENTS)
    return;

  key.task = trace->context.task;
  calor_trace_open_event(&trace->board->segments[trace->n_segments - 1], key, event->team_size,
                         event->start_ns, true);
}

void calor_trace_end_segment(const CalorTraceEvent *event)
{
  CalorThreadTrace *trace = calor_trace_self();
  if (!trace || trace->n_segments == 0)
    return;

  bool is_unreported = --trace->n_segments >= CALOR_MAX_OPEN_SEGMENTS
                       || atomic_exchange(&trace->board->segments[trace->n_segments].from_ns, 0);
  if (event && is_unreported)
    calor_trace_emit(event);
}

void calor_trace_begin_call(CalorTraceKey key, uint64_t now_ns)
{
  CalorThreadTrace *trace = calor_trace_self();
  CalorTraceEvent abandoned;
  if (!trace)
    return;

  /* One that was left by a jump or an exception counts, though its time is unknown. */
  if (trace->board->call.from_ns != 0
      && calor_trace_close_event(&trace->board->call, 0, &abandoned))
    calor_trace_sum(&abandoned);
  key.task = trace->context.task;
  calor_trace_open_event(&trace->board->call, key, 0, now_ns, true);
}

bool calor_trace_end_call(uint64_t now_ns, CalorTraceEvent *event)
{
  CalorThreadTrace *trace = calor_trace_self();
  return trace && calor_trace_close_event(&trace->board->call, now_ns, event);
}

void calor_trace_start_thread(CalorThreadTrace *trace, CalorTraceContext context)
{
  /* The tasks of a forked child are its own again once it has been told of the fork. */
  uint32_t inherited_task = trace->inherited_task;

  context.task = inherited_task;
  *trace = (CalorThreadTrace){ .context = context, .inherited_task = inherited_task };
  /* Time off the CPU counts from the start, whether the thread makes a traced call or not. */
  if (calor_trace_wants(CALOR_TRACE_WAITS) || context.fork_stack != 0)
    calor_trace_self();
}

void calor_trace_send_clock(const CalorThreadTrace *trace, uint32_t tid, uint64_t cpu_ns)
{
  struct rusage usage;
  CalorWireTracedClock body = { cpu_ns, true };
  if (!calor_trace_wants(CALOR_TRACE_WAITS))
    return;

  if (tid == calor_trace_tid() && calor_syscall(SYS_getrusage, RUSAGE_THREAD, &usage) == 0)
    body.may_have_slept = usage.ru_nvcsw > trace->n_waits;
  calor_agent_send(CALOR_WIRE_TRACED_CLOCK, tid, &body, sizeof body, NULL);
}

void calor_trace_end_thread(CalorThreadTrace *trace)
{
  if (trace->board) {
    calor_trace_end_wait(0, calor_trace_now());
    calor_trace_send_clock(trace, calor_trace_tid(),
                           calor_agent_read_clock(CLOCK_THREAD_CPUTIME_ID));
  }
  *trace = (CalorThreadTrace){ .has_asked_for_board = true };
}
