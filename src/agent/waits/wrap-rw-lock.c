/* Read-write locks. Readers that keep a writer out share the blame in the order that they leave. */
#include "wait.h"

static CalorWaitTarget describe(pthread_rwlock_t *lock)
{
  return (CalorWaitTarget){
    .type = CALOR_TRACE_RW_LOCK,
    .address = lock,
    .peer = __atomic_load_n(&lock->__data.__cur_writer, __ATOMIC_RELAXED),
    .is_lock = true,
    .is_shared = lock->__data.__shared,
  };
}

/* The body of a wrapper. */
#define LOCK(is_valid, attempt, name, lock, ...)                                                   \
  if (!calor_waits_are_traced() || !(is_valid))                                                    \
    return CALOR_WAIT_NEXT(name)(lock, ##__VA_ARGS__);                                             \
  if (CALOR_ATTEMPT(lock, name, CALOR_WAIT_NEXT(attempt)(lock)) == 0)                              \
    return 0;                                                                                      \
  return CALOR_WAIT(describe(lock), calor_outcome_of_error, name, lock, ##__VA_ARGS__)

CALOR_EXPORT int pthread_rwlock_init(pthread_rwlock_t *rwlock, const pthread_rwlockattr_t *attr)
{
  return CALOR_CREATE(CALOR_TRACE_RW_LOCK, pthread_rwlock_init, rwlock, attr);
}

CALOR_EXPORT int pthread_rwlock_destroy(pthread_rwlock_t *rwlock)
{
  return CALOR_DESTROY(CALOR_TRACE_RW_LOCK, pthread_rwlock_destroy, rwlock);
}

CALOR_EXPORT int pthread_rwlock_rdlock(pthread_rwlock_t *rwlock)
{
  LOCK(true, pthread_rwlock_tryrdlock, pthread_rwlock_rdlock, rwlock);
}

CALOR_EXPORT int pthread_rwlock_wrlock(pthread_rwlock_t *rwlock)
{
  LOCK(true, pthread_rwlock_trywrlock, pthread_rwlock_wrlock, rwlock);
}

CALOR_EXPORT int pthread_rwlock_timedrdlock(pthread_rwlock_t *rwlock,
                                            const struct timespec *abstime)
{
  LOCK(calor_deadline_is_valid(CLOCK_REALTIME, abstime), pthread_rwlock_tryrdlock,
       pthread_rwlock_timedrdlock, rwlock, abstime);
}

CALOR_EXPORT int pthread_rwlock_timedwrlock(pthread_rwlock_t *rwlock,
                                            const struct timespec *abstime)
{
  LOCK(calor_deadline_is_valid(CLOCK_REALTIME, abstime), pthread_rwlock_trywrlock,
       pthread_rwlock_timedwrlock, rwlock, abstime);
}

CALOR_EXPORT int pthread_rwlock_clockrdlock(pthread_rwlock_t *rwlock, clockid_t clockid,
                                            const struct timespec *abstime)
{
  LOCK(calor_deadline_is_valid(clockid, abstime), pthread_rwlock_tryrdlock,
       pthread_rwlock_clockrdlock, rwlock, clockid, abstime);
}

CALOR_EXPORT int pthread_rwlock_clockwrlock(pthread_rwlock_t *rwlock, clockid_t clockid,
                                            const struct timespec *abstime)
{
  LOCK(calor_deadline_is_valid(clockid, abstime), pthread_rwlock_trywrlock,
       pthread_rwlock_clockwrlock, rwlock, clockid, abstime);
}

CALOR_EXPORT int pthread_rwlock_tryrdlock(pthread_rwlock_t *rwlock)
{
  return CALOR_ATTEMPT(rwlock, pthread_rwlock_tryrdlock,
                       CALOR_WAIT_NEXT(pthread_rwlock_tryrdlock)(rwlock));
}

CALOR_EXPORT int pthread_rwlock_trywrlock(pthread_rwlock_t *rwlock)
{
  return CALOR_ATTEMPT(rwlock, pthread_rwlock_trywrlock,
                       CALOR_WAIT_NEXT(pthread_rwlock_trywrlock)(rwlock));
}

CALOR_EXPORT int pthread_rwlock_unlock(pthread_rwlock_t *rwlock)
{
  CALOR_RELEASE(rwlock, CALOR_WAIT_NEXT(pthread_rwlock_unlock));
  return CALOR_WAIT_NEXT(pthread_rwlock_unlock)(rwlock);
}
