#include "omp-activity.h"

#include "blame.h"
#include "omp-directive.h"
#include "omp-lock.h"
#include "trace-private.h"

enum {
  /* A shorter gap before a task, or in waiting for tasks, is the runtime's work. */
  MIN_IDLE_NS = 2000,
  /* Waits for tasks that follow more closely are told of only once they have turned out long. */
  MIN_TASK_WAIT_INTERVAL_NS = 20000,
  TIMING_INTERVAL_NS = 5000,
  MAX_STRIDE = 128,
  /* A timed call that took longer was preempted or had to wait, unlike those that it stands for. */
  MAX_TYPICAL_CALL_NS = 10000,
  N_CLOCK_TRIALS = 32,
};

_Thread_local CalorOmpPace calor_omp_paces[2];

static _Thread_local uint64_t last_task_wait_ns;

/* Between two readings, the clock itself takes this long. */
static uint64_t clock_cost_ns(void)
{
  static _Atomic uint64_t known_ns;
  uint64_t least_ns = atomic_load_explicit(&known_ns, memory_order_relaxed);
  if (least_ns != 0)
    return least_ns;

  least_ns = UINT64_MAX;
  for (int i = 0; i < N_CLOCK_TRIALS; i++) {
    uint64_t start_ns = calor_trace_now(), cost_ns = calor_trace_now() - start_ns;
    least_ns = cost_ns < least_ns ? cost_ns : least_ns;
  }
  least_ns = calor_later(least_ns, 1);
  known_ns = least_ns;
  return least_ns;
}

static uint64_t extrapolate(uint64_t time_ns, unsigned weight)
{
  time_ns = calor_later(time_ns, clock_cost_ns()) - clock_cost_ns();
  return time_ns + (weight - 1) * (time_ns < MAX_TYPICAL_CALL_NS ? time_ns : MAX_TYPICAL_CALL_NS);
}

CalorOmpActivity calor_omp_timed_call(CalorOmpState state)
{
  CalorOmpPace *pace = &calor_omp_paces[state - CALOR_OMP_SCHEDULING];
  uint64_t now_ns = calor_trace_now(), weight = pace->n_calls;
  uint64_t stride = weight * TIMING_INTERVAL_NS / calor_later(now_ns - pace->timed_ns, 1);

  /* By chance it is up to a quarter less, lest it fall in step with the program. */
  stride = stride < MAX_STRIDE ? stride : MAX_STRIDE;
  stride -= (calor_hash_step(1, now_ns) >> 56) * stride / 1024;
  *pace = (CalorOmpPace){ .stride = stride, .timed_ns = now_ns };
  return (CalorOmpActivity){ .state = state, .weight = weight };
}

static bool traces_waits(const CalorOmpMember *member)
{
  return calor_trace_wants(CALOR_TRACE_WAITS) && member->team_size > 1;
}

static CalorTraceWait describe_wait(const CalorOmpMember *member, CalorOmpActivity activity,
                                    CalorOmpCall call)
{
  CalorTraceWait wait = { .is_resumed = activity.is_counted };

  if (activity.state >= CALOR_OMP_AT_BARRIER) {
    wait.stack = member->barrier_stack;
    wait.object = member->barrier;
  } else {
    wait.stack = calor_trace_stack(call.function, call.site);
    wait.object = calor_trace_object(CALOR_TRACE_OMP_TASKWAIT, NULL,
                                     calor_omp_directive_stack(activity.directive), 0);
  }
  return wait;
}

static void end_idling(CalorOmpMember *member, CalorOmpActivity *activity, CalorOmpCall call,
                       uint64_t min_idle_ns, uint64_t now_ns)
{
  uint64_t start_ns = member->tally.since_ns, time_ns = now_ns - start_ns;
  bool is_overhead = time_ns < min_idle_ns;

  calor_omp_tally_add(&member->tally, is_overhead ? CALOR_TRACE_SCHEDULING : CALOR_TRACE_IMBALANCE,
                      time_ns);
  if (!traces_waits(member))
    return;
  if (is_overhead || time_ns < CALOR_OMP_MIN_WAIT_NS) {
    if (member->has_open_wait)
      calor_trace_drop_wait();
    return;
  }
  if (!member->has_open_wait) {
    const CalorTraceWait wait = describe_wait(member, *activity, call);
    calor_trace_begin_wait(&wait, start_ns);
  }
  calor_trace_end_wait(0, now_ns);
  activity->is_counted = true;
}

static void begin_idling(CalorOmpMember *member, CalorOmpActivity activity, CalorOmpCall call)
{
  uint64_t now_ns = member->tally.since_ns;

  member->has_open_wait = traces_waits(member);
  if (activity.state == CALOR_OMP_AWAITING_TASKS) {
    member->has_open_wait &= now_ns - last_task_wait_ns >= MIN_TASK_WAIT_INTERVAL_NS;
    last_task_wait_ns = now_ns;
  }
  if (member->has_open_wait) {
    const CalorTraceWait wait = describe_wait(member, activity, call);
    calor_blame_announce_holds();
    calor_trace_begin_wait(&wait, now_ns);
  }
  if (activity.state == CALOR_OMP_AT_BARRIER)
    member->at_barriers[member->n_barriers % 2] = member->tally;
}

CalorOmpActivity calor_omp_switch(CalorOmpMember *member, CalorOmpActivity next, CalorOmpCall call)
{
  CalorOmpActivity last = member->activity;
  if (last.state == CALOR_OMP_WORKING && next.state == CALOR_OMP_WORKING)
    return last;

  uint64_t now_ns = calor_trace_now();
  if (last.state >= CALOR_OMP_AWAITING_TASKS)
    end_idling(member, &last, call, MIN_IDLE_NS, now_ns);
  else if (last.state != CALOR_OMP_WORKING)
    calor_omp_tally_add(&member->tally,
                        last.state == CALOR_OMP_SCHEDULING ? CALOR_TRACE_SCHEDULING
                                                           : CALOR_TRACE_LOCK,
                        extrapolate(now_ns - member->tally.since_ns, last.weight));
  member->activity = next;
  member->tally.since_ns = now_ns;
  if (next.state >= CALOR_OMP_AWAITING_TASKS)
    begin_idling(member, next, call);
  return last;
}

void calor_omp_begin_barrier(CalorOmpMember *member, uintptr_t directive, CalorOmpCall call)
{
  calor_omp_end_single(member);
  if (member->index == 0 || traces_waits(member))
    member->barrier = calor_trace_object(
        CALOR_TRACE_OMP_BARRIER, NULL, calor_omp_directive_stack(directive), member->team->region);
  if (traces_waits(member))
    member->barrier_stack = calor_trace_stack(call.function, call.site);
  calor_omp_switch(member, (CalorOmpActivity){ CALOR_OMP_AT_BARRIER }, call);
}

void calor_omp_end_barrier(CalorOmpMember *member, bool is_complete)
{
  uint64_t now_ns = calor_trace_now();

  if (member->activity.state >= CALOR_OMP_AT_BARRIER)
    end_idling(member, &member->activity, (CalorOmpCall){ 0 }, 0, now_ns);
  member->activity = (CalorOmpActivity){ CALOR_OMP_WORKING };
  if (is_complete)
    calor_omp_team_pass_barrier(member, now_ns);
}

void calor_omp_begin_join(CalorOmpMember *member)
{
  calor_omp_end_single(member);
  member->barrier = member->team->join;
  member->barrier_stack = member->team->fork_stack;
  calor_omp_switch(member, (CalorOmpActivity){ CALOR_OMP_AT_JOIN }, (CalorOmpCall){ 0 });
}

void calor_omp_begin_single(CalorOmpMember *member, bool is_executor)
{
  calor_omp_end_single(member);
  member->runs_single = is_executor;
  member->single_start_ns = calor_trace_now();
}

void calor_omp_end_single(CalorOmpMember *member)
{
  if (member->single_start_ns == 0)
    return;

  int64_t n_others = member->team_size > 1 ? member->team_size - 1 : 1;
  member->tally.single_ns += (int64_t)(calor_trace_now() - member->single_start_ns)
                             * (member->runs_single ? n_others : -1);
  member->single_start_ns = 0;
}
