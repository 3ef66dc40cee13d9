/* One-time initialization. A call waits when it finds another thread in the routine. */
#include "wait.h"

enum {
  /* glibc's flags in the low bits of the control. */
  STATE_MASK = 3,
  IN_PROGRESS = 1,
  DONE = 2,
  RUNNER_BITS = 6,
};

typedef struct {
  CalorWait wait;
  void (*routine)(void); /* NULL once the wait is over */
} Call;

static _Thread_local Call *waiting_call;
/* By a hash of the control: the thread that came to it first. */
static _Atomic uint32_t runners[1 << RUNNER_BITS];

/* The waiter runs the routine itself after the other thread threw or was cancelled, and in a forked
 * child. It may throw in turn, so the wait has to end first. */
static void run_instead(void)
{
  void (*routine)(void) = waiting_call->routine;

  waiting_call->routine = NULL;
  calor_wait_end(&waiting_call->wait, CALOR_WAIT_GAVE_UP);
  routine();
}

static _Atomic uint32_t *runner_of(const int *control)
{
  return &runners[calor_hash_bits((uintptr_t)control, RUNNER_BITS)];
}

/* Another library keeps other values there. */
static bool has_to_wait(const int *control)
{
  int state = __atomic_load_n(control, __ATOMIC_RELAXED) & STATE_MASK;

  if (state == DONE || !calor_waits_are_traced() || !calor_wait_next.is_glibc)
    return false;
  if (state != IN_PROGRESS)
    *runner_of(control) = calor_trace_tid();
  return state == IN_PROGRESS && !calor_trace_is_waiting();
}

/* glibc's call_once is its pthread_once. */
static int wait_for(int *control, void (*routine)(void), const void *function, CalorCallSite site)
{
  CalorWaitTarget target = { CALOR_TRACE_ONCE, control, .peer = *runner_of(control),
                             .may_end_inside = true };
  Call call = { .routine = routine };

  waiting_call = &call;
  calor_wait_begin(&call.wait, target, function, site);
  int result = CALOR_WAIT_NEXT(pthread_once)(control, run_instead);
  if (call.routine)
    calor_wait_end(&call.wait, CALOR_WAIT_SERVED);
  waiting_call = NULL;
  return result;
}

CALOR_EXPORT int pthread_once(pthread_once_t *once_control, void (*init_routine)(void))
{
  __auto_type next = CALOR_WAIT_NEXT(pthread_once);

  return has_to_wait(once_control) ? wait_for(once_control, init_routine, next, CALOR_CALL_SITE())
                                   : next(once_control, init_routine);
}

CALOR_EXPORT void call_once(once_flag *flag, void (*func)(void))
{
  __auto_type next = CALOR_WAIT_NEXT(call_once);

  if (has_to_wait(&flag->__data))
    wait_for(&flag->__data, func, next, CALOR_CALL_SITE());
  else
    next(flag, func);
}
