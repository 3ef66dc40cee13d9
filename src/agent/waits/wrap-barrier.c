/* Barriers. The thread that arrives last does not wait, and is the peer of the others. */
#include "wait.h"

/* The start of a barrier since glibc 2.23. Only the peer depends on it. */
typedef struct {
  _Atomic unsigned n_arrivals;
  unsigned round_start;
  unsigned n_threads;
} Barrier;

static bool looks_last(const Barrier *barrier)
{
  return barrier->n_threads > 0 && (barrier->n_arrivals + 1) % barrier->n_threads == 0;
}

/* glibc gives that result to the last one. */
static CalorWaitOutcome outcome_of(int result)
{
  return result == PTHREAD_BARRIER_SERIAL_THREAD ? CALOR_WAIT_REFUSED
                                                 : calor_outcome_of_error(result);
}

CALOR_EXPORT int pthread_barrier_init(pthread_barrier_t *barrier, const pthread_barrierattr_t *attr,
                                      unsigned count)
{
  return CALOR_CREATE(CALOR_TRACE_BARRIER, pthread_barrier_init, barrier, attr, count);
}

CALOR_EXPORT int pthread_barrier_destroy(pthread_barrier_t *barrier)
{
  return CALOR_DESTROY(CALOR_TRACE_BARRIER, pthread_barrier_destroy, barrier);
}

CALOR_EXPORT int pthread_barrier_wait(pthread_barrier_t *barrier)
{
  CalorWaitTarget target = { .type = CALOR_TRACE_BARRIER, .address = barrier };

  if (looks_last((const Barrier *)barrier))
    calor_wait_wake(barrier);
  return CALOR_WAIT(target, outcome_of, pthread_barrier_wait, barrier);
}
