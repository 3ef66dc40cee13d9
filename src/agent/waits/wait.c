#include "wait.h"

#include "python/python-gil.h"

/* glibc runs these handlers on cancellation, and also on a longjmp past their buffers. */
void _pthread_cleanup_push(struct _pthread_cleanup_buffer *buffer, void (*routine)(void *),
                           void *argument);
void _pthread_cleanup_pop(struct _pthread_cleanup_buffer *buffer, int execute);

/* What they wait for is told in OpenMP's own terms. */
static const char *const openmp_runtimes[] = {
  "libomp.", "libomp-", "libiomp5", "libgomp.", "libgomp-", NULL,
};

static uint32_t leave(const CalorWait *wait, CalorWaitOutcome outcome, uint64_t now_ns)
{
  const CalorWaitTarget *target = &wait->target;

  if (target->is_lock && outcome != CALOR_WAIT_REFUSED) {
    CalorBlameEnd taken = target->is_shared ? CALOR_BLAME_TAKEN_SHARED : CALOR_BLAME_TAKEN;
    return calor_blame_end_wait(
        wait->waiter, outcome == CALOR_WAIT_SERVED ? taken : CALOR_BLAME_NOT_RELEASED, now_ns);
  }

  uint32_t releaser = calor_contention_releaser(wait->waiter);
  calor_contention_leave(wait->waiter, wait->entered_ns);
  return releaser ? releaser : target->peer;
}

static void finish(CalorWait *wait, CalorWaitOutcome outcome)
{
  uint64_t now_ns = calor_trace_now();
  uint32_t peer = leave(wait, outcome, now_ns);

  if (outcome == CALOR_WAIT_REFUSED)
    calor_trace_drop_wait();
  else
    calor_trace_end_wait(outcome == CALOR_WAIT_SERVED ? peer : 0, now_ns);
}

static void abandon(void *wait)
{
  finish(wait, CALOR_WAIT_GAVE_UP);
}

void calor_wait_begin(CalorWait *wait, CalorWaitTarget target, const void *function,
                      CalorCallSite site)
{
  /* Waiting for its mutexes, or for another thread to take it over, adds time and no count. */
  bool is_for_gil = calor_gil_has_part(target.address);
  if (is_for_gil)
    target = (CalorWaitTarget){ .type = CALOR_TRACE_GIL };

  *wait = (CalorWait){ .target = target, .function = function, .site = site };
  wait->is_traced = calor_waits_are_traced() && !calor_trace_is_waiting()
                    && !calor_code_is_in(site.return_address, openmp_runtimes);
  if (!wait->is_traced)
    return;

  uint64_t now_ns = calor_trace_now();
  wait->stack = calor_trace_stack(function, site);
  CalorTraceWait trace = {
    .stack = wait->stack,
    .object = is_for_gil ? calor_gil_object()
                         : calor_sync_object_find(target.type, target.address, wait->stack),
    .peer = target.peer,
    .lock = target.is_lock ? target.address : NULL,
    .is_resumed = is_for_gil,
  };

  /* Waits that nobody is blamed for are entered as taking no time. */
  wait->entered_ns = target.is_lock ? now_ns : 0;
  calor_blame_announce_holds();
  if (target.address)
    wait->waiter = calor_contention_enter(target.address, trace.object, wait->entered_ns);
  if (target.is_lock && target.peer)
    calor_trace_set_holder(target.address, target.peer);
  calor_trace_begin_wait(&trace, now_ns);
  if (!target.may_end_inside)
    _pthread_cleanup_push(&wait->cleanup, abandon, wait);
}

void calor_wait_end(CalorWait *wait, CalorWaitOutcome outcome)
{
  if (wait->is_traced) {
    if (!wait->target.may_end_inside)
      _pthread_cleanup_pop(&wait->cleanup, false);
    finish(wait, outcome);
  }
  if (wait->target.is_lock && outcome == CALOR_WAIT_SERVED && calor_waits_are_traced())
    calor_blame_acquire(wait->target.address, wait->function, wait->site, wait->stack);
}

CalorWaitOutcome calor_outcome_of_error(int error)
{
  if (error == 0 || error == EOWNERDEAD)
    return CALOR_WAIT_SERVED;
  return error == ETIMEDOUT || error == EINTR ? CALOR_WAIT_GAVE_UP : CALOR_WAIT_REFUSED;
}

CalorWaitOutcome calor_outcome_of_errno(long result)
{
  return calor_outcome_of_error(result == -1 ? errno : 0);
}

CalorWaitOutcome calor_outcome_of_c11(int result)
{
  if (result == thrd_success)
    return CALOR_WAIT_SERVED;
  return result == thrd_timedout ? CALOR_WAIT_GAVE_UP : CALOR_WAIT_REFUSED;
}

void calor_wait_wake(const void *address)
{
  CalorContention *contention = calor_contention_find(address);

  if (contention)
    calor_contention_release(contention);
}
