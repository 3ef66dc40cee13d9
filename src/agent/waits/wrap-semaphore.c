/* Semaphores. Nobody holds one, so nobody is blamed. */
#include "wait.h"

static bool try_to_take(sem_t *sem)
{
  int saved_errno = errno;
  bool is_taken = CALOR_WAIT_NEXT(sem_trywait)(sem) == 0;

  errno = saved_errno;
  return is_taken;
}

/* The body of a wrapper. Some of these calls act on a cancellation even when they need not wait. */
#define WAIT(is_valid, tests_cancel, name, sem, ...)                                               \
  CalorWaitTarget target = { .type = CALOR_TRACE_SEMAPHORE, .address = (sem) };                    \
  if (!calor_waits_are_traced() || !(is_valid))                                                    \
    return CALOR_WAIT_NEXT(name)(sem, ##__VA_ARGS__);                                              \
  if (tests_cancel)                                                                                \
    pthread_testcancel();                                                                          \
  return try_to_take(sem) ? 0 : CALOR_WAIT(target, calor_outcome_of_errno, name, sem, ##__VA_ARGS__)

CALOR_EXPORT int sem_init(sem_t *sem, int pshared, unsigned value)
{
  return CALOR_CREATE(CALOR_TRACE_SEMAPHORE, sem_init, sem, pshared, value);
}

CALOR_EXPORT int sem_destroy(sem_t *sem)
{
  return CALOR_DESTROY(CALOR_TRACE_SEMAPHORE, sem_destroy, sem);
}

CALOR_EXPORT int sem_close(sem_t *sem)
{
  return CALOR_DESTROY(CALOR_TRACE_SEMAPHORE, sem_close, sem);
}

CALOR_EXPORT int sem_wait(sem_t *sem)
{
  WAIT(true, true, sem_wait, sem);
}

CALOR_EXPORT int sem_timedwait(sem_t *sem, const struct timespec *abstime)
{
  WAIT(calor_deadline_is_valid(CLOCK_REALTIME, abstime), true, sem_timedwait, sem, abstime);
}

CALOR_EXPORT int sem_clockwait(sem_t *sem, clockid_t clock, const struct timespec *abstime)
{
  WAIT(calor_deadline_is_valid(clock, abstime), false, sem_clockwait, sem, clock, abstime);
}

CALOR_EXPORT int sem_post(sem_t *sem)
{
  return CALOR_WAKE(sem_post, sem);
}
