/* The tasks that nest on a thread. The outer ones are kept in shared memory, where the collector
 * takes pieces of the long ones, and finds them when the thread is killed. */
#include "system-calls.h"
#include "tasks.h"

#include <sys/mman.h>

enum {
  FIRST_CAPACITY = 64,
  MAX_LEVELS = 1 << 18,
  MAX_STORED_DEPTH = 63,
  /* How far an end looks for its domain. */
  MAX_SKIPPED_LEVELS = 64,
  /* Tasks are what the timeline is for, so more of them are logged than of other events. */
  LOGS_PER_GAP = 5,
  BURST_TASKS = 128,
  ALWAYS_LOGGED_NS = 50000000,
};

typedef struct {
  CalorWireOpenEvent hidden; /* serves unless it is shown */
  uint32_t object, domain;
  bool is_shown;
} Level;

typedef struct {
  Level *levels;
  CalorWireOpenEvent *shown; /* NULL when there is none to be had */
  uint32_t depth, capacity;
  uint64_t n_too_deep;
  _Atomic uint64_t spent_ns;
  bool is_busy; /* a signal handler's tasks are then left out */
} TaskStack;

static _Thread_local TaskStack own;

void calor_tasks_emit(const CalorTraceEvent *event)
{
  uint64_t gap_ns = calor_trace_log_gap_ns(), duration_ns = event->end_ns - event->start_ns;
  bool is_long = duration_ns >= gap_ns || duration_ns >= ALWAYS_LOGGED_NS;
  bool is_last_piece = event->amounts[CALOR_TRACE_COUNT] == 0;

  if (((is_long || is_last_piece) && event->key.function < MAX_STORED_DEPTH)
      || calor_tasks_spend(&own.spent_ns, gap_ns / LOGS_PER_GAP, BURST_TASKS, event->end_ns))
    calor_trace_log(event, NULL, 0);
  else
    calor_trace_sum(event);
}

static void claim_shown(CalorThreadTrace *trace)
{
  CalorWireTasks *shared = calor_tasks_shared();
  int index = calor_bitmap_claim(shared->claimed_stacks, CALOR_MAX_TASK_STACKS);

  own.shown = index < 0 ? NULL : shared->stacks[index];
  trace->board->task_stack = index + 1;
  if (index < 0)
    calor_trace_warn("more than 2,048 threads had tasks at once; of the further ones, tasks that "
                     "never ended are missing");
}

static bool grow(CalorThreadTrace *trace)
{
  if (own.capacity == 0) {
    own.levels = calor_map_zeros(FIRST_CAPACITY * sizeof(Level));
    if (!own.levels)
      return false;
    own.capacity = FIRST_CAPACITY;
    claim_shown(trace);
    return true;
  }

  size_t size = own.capacity * sizeof(Level);
  long memory = own.capacity < MAX_LEVELS
                    ? calor_syscall(SYS_mremap, own.levels, size, 2 * size, MREMAP_MAYMOVE)
                    : -1;
  if (memory < 0)
    return false;
  own.levels = (Level *)memory;
  own.capacity *= 2;
  return true;
}

static CalorWireOpenEvent *event_at(uint32_t depth)
{
  return own.levels[depth].is_shown ? &own.shown[depth] : &own.levels[depth].hidden;
}

static void open_level(uint32_t depth, uint32_t stack, uint64_t start_ns, bool is_shown,
                       bool counts)
{
  Level *level = &own.levels[depth];
  const CalorTraceKey key = { CALOR_TRACE_IN_TASK, stack, level->object,
                              .function = depth < MAX_STORED_DEPTH ? depth : MAX_STORED_DEPTH };

  level->is_shown = is_shown && own.shown && depth < CALOR_TASK_STACK_SIZE;
  level->hidden.key.stack = stack;
  calor_trace_open_event(event_at(depth), key, 0, start_ns, counts);
}

static bool enter(void)
{
  if (own.is_busy)
    return false;
  own.is_busy = true;
  atomic_signal_fence(memory_order_seq_cst);
  return true;
}

static void leave(void)
{
  atomic_signal_fence(memory_order_seq_cst);
  own.is_busy = false;
}

void calor_tasks_begin(const CalorTaskName *name, CalorCallSite site, uint64_t time_ns)
{
  CalorThreadTrace *trace = calor_trace_self();

  if (!trace)
    calor_tasks_count_fault(CALOR_TASK_FAULT_UNKNOWN_THREAD);
  if (!trace || !enter())
    return;

  if (own.n_too_deep > 0 || (own.depth == own.capacity && !grow(trace))) {
    own.n_too_deep++;
    calor_tasks_count_fault(CALOR_TASK_FAULT_TOO_DEEP);
  } else {
    Level *level = &own.levels[own.depth];
    level->object = calor_tasks_path(name, calor_trace_task());
    level->domain = name->domain;

    uint32_t stack = calor_trace_stack(NULL, site);
    uint64_t now_ns = calor_trace_now();
    /* One that is told of afterwards may be over, and the collector must not take it up to now. */
    open_level(own.depth++, stack, time_ns != 0 ? time_ns : now_ns,
               time_ns == 0 || time_ns + CALOR_LEAST_LOG_GAP_NS > now_ns, true);
    calor_trace_set_task(level->object, now_ns);
  }
  leave();
}

/* The number of levels that stay when the innermost task of a domain ends; or -1. */
static long find_domain(uint32_t domain)
{
  for (uint32_t depth = own.depth; depth > 0 && own.depth - depth < MAX_SKIPPED_LEVELS; depth--) {
    if (own.levels[depth - 1].domain == domain)
      return depth - 1;
  }
  return -1;
}

static void end_down_to(uint32_t depth, uint64_t time_ns)
{
  uint64_t now_ns = calor_trace_now();
  CalorTraceEvent event;

  calor_trace_set_task(depth > 0 ? own.levels[depth - 1].object : 0, now_ns);
  while (own.depth > depth) {
    if (calor_trace_close_event(event_at(--own.depth), time_ns != 0 ? time_ns : now_ns, &event))
      calor_tasks_emit(&event);
    if (own.depth > depth)
      calor_tasks_count_fault(CALOR_TASK_FAULT_UNENDED);
  }
}

void calor_tasks_end(uint32_t domain, uint64_t time_ns)
{
  if (!enter())
    return;

  long depth = find_domain(domain);
  if (own.n_too_deep > 0)
    own.n_too_deep--;
  else if (depth >= 0)
    end_down_to(depth, time_ns);
  else if (calor_trace_self())
    calor_tasks_count_fault(CALOR_TASK_FAULT_UNBEGUN);
  leave();
}

/* A forked child is in its parent's tasks, which only the parent counts. */
void calor_tasks_restart_stack(void)
{
  CalorThreadTrace *trace = own.capacity > 0 ? calor_trace_self() : NULL;
  uint64_t now_ns = calor_trace_now();

  if (!trace) {
    own = (TaskStack){ 0 };
    return;
  }
  claim_shown(trace);
  for (uint32_t depth = 0; depth < own.depth; depth++)
    open_level(depth, own.levels[depth].hidden.key.stack, now_ns, true, false);
  if (own.depth > 0)
    calor_trace_set_task(own.levels[own.depth - 1].object, now_ns);
}

void calor_tasks_leave_stack(void)
{
  if (own.depth > 0 && calor_tasks_are_wanted()) {
    end_down_to(0, 0);
    calor_tasks_count_fault(CALOR_TASK_FAULT_UNENDED);
  }
  if (own.levels)
    calor_syscall(SYS_munmap, own.levels, own.capacity * sizeof(Level));
  own = (TaskStack){ 0 };
}
