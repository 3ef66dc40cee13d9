/* Joins. Only the join of a thread that still runs is a wait. */
#include "wait.h"

/* The kernel's id of a thread's clock holds the thread's. It has none once it has ended. */
static uint32_t find_tid(pthread_t thread)
{
  clockid_t clock;

  if (!calor_waits_are_traced() || !thread || pthread_getcpuclockid(thread, &clock) != 0)
    return 0;
  return ~(clock >> 3);
}

/* The body of a wrapper. */
#define JOIN(outcome_of, name, thread, ...)                                                        \
  CalorWaitTarget target = { .type = CALOR_TRACE_JOIN, .peer = find_tid(thread) };                 \
  if (!target.peer)                                                                                \
    return CALOR_WAIT_NEXT(name)(thread, __VA_ARGS__);                                             \
  return CALOR_WAIT(target, outcome_of, name, thread, __VA_ARGS__)

CALOR_EXPORT int pthread_join(pthread_t th, void **thread_return)
{
  JOIN(calor_outcome_of_error, pthread_join, th, thread_return);
}

CALOR_EXPORT int pthread_timedjoin_np(pthread_t th, void **thread_return,
                                      const struct timespec *abstime)
{
  JOIN(calor_outcome_of_error, pthread_timedjoin_np, th, thread_return, abstime);
}

CALOR_EXPORT int pthread_clockjoin_np(pthread_t th, void **thread_return, clockid_t clockid,
                                      const struct timespec *abstime)
{
  JOIN(calor_outcome_of_error, pthread_clockjoin_np, th, thread_return, clockid, abstime);
}

CALOR_EXPORT int thrd_join(thrd_t thr, int *res)
{
  JOIN(calor_outcome_of_c11, thrd_join, thr, res);
}
