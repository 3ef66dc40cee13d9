/* Spin locks. Their waits use the CPU, and are sampled as well. */
#include "wait.h"

CALOR_EXPORT int pthread_spin_init(pthread_spinlock_t *lock, int pshared)
{
  return CALOR_CREATE(CALOR_TRACE_SPIN_LOCK, pthread_spin_init, lock, pshared);
}

CALOR_EXPORT int pthread_spin_destroy(pthread_spinlock_t *lock)
{
  return CALOR_DESTROY(CALOR_TRACE_SPIN_LOCK, pthread_spin_destroy, lock);
}

CALOR_EXPORT int pthread_spin_lock(pthread_spinlock_t *lock)
{
  if (!calor_waits_are_traced())
    return CALOR_WAIT_NEXT(pthread_spin_lock)(lock);
  if (CALOR_ATTEMPT(lock, pthread_spin_lock, CALOR_WAIT_NEXT(pthread_spin_trylock)(lock)) == 0)
    return 0;

  CalorWaitTarget target = { CALOR_TRACE_SPIN_LOCK, (const void *)lock, .is_lock = true };
  return CALOR_WAIT(target, calor_outcome_of_error, pthread_spin_lock, lock);
}

CALOR_EXPORT int pthread_spin_trylock(pthread_spinlock_t *lock)
{
  return CALOR_ATTEMPT(lock, pthread_spin_trylock, CALOR_WAIT_NEXT(pthread_spin_trylock)(lock));
}

CALOR_EXPORT int pthread_spin_unlock(pthread_spinlock_t *lock)
{
  CALOR_RELEASE(lock, CALOR_WAIT_NEXT(pthread_spin_unlock));
  return CALOR_WAIT_NEXT(pthread_spin_unlock)(lock);
}
