/* Mutexes of POSIX and C11, which are one type in glibc. A lock first tries, and only one that
 * finds the mutex taken is a wait. */
#include "mutex.h"

#include <linux/futex.h>

#if __GLIBC_PREREQ(2, 32)
#include <sys/single_threaded.h>
#define IS_SINGLE_THREADED __libc_single_threaded
#else
#define IS_SINGLE_THREADED false
#endif

static CalorWaitTarget describe(pthread_mutex_t *mutex)
{
  int owner = CALOR_MUTEX_FIELD(mutex, __owner);

  return (CalorWaitTarget){
    .type = CALOR_TRACE_MUTEX,
    .address = mutex,
    .peer = (unsigned)owner <= FUTEX_TID_MASK ? owner : 0,
    .is_lock = true,
    .is_shared = CALOR_MUTEX_FIELD(mutex, __kind) & CALOR_MUTEX_SHARED,
  };
}

/* Trying is not always the same as locking a free mutex. It leaves a robust one locked that cannot
 * be recovered, it changes priorities, and ThreadSanitizer checks no lock order for it. */
static inline bool may_try(pthread_mutex_t *mutex)
{
  return !(CALOR_MUTEX_FIELD(mutex, __kind) & (CALOR_MUTEX_ROBUST | CALOR_MUTEX_HAS_CEILING))
         && calor_wait_next.is_glibc;
}

static inline bool looks_taken(pthread_mutex_t *mutex)
{
  /* A priority ceiling lies in the high bits, and so do a robust mutex's flags. */
  int mask = CALOR_MUTEX_FIELD(mutex, __kind) & CALOR_MUTEX_HAS_CEILING ? 3 : FUTEX_TID_MASK;

  return (CALOR_MUTEX_FIELD(mutex, __lock) & mask)
         && !(CALOR_MUTEX_FIELD(mutex, __count) > 0 && calor_mutex_is_mine(mutex));
}

/* For a call that did not wait. */
#define TAKE(mutex, name, call)                                                                    \
  ({                                                                                               \
    int taken_ = (call);                                                                           \
    CALOR_ATTEMPT(mutex, name, taken_ == EOWNERDEAD ? 0 : taken_);                                 \
    taken_;                                                                                        \
  })

/* The body of a wrapper. C11's success is 0 as well. */
#define LOCK(mutex, outcome_of, name, ...)                                                         \
  __auto_type next = CALOR_WAIT_NEXT(name);                                                        \
  if (!calor_waits_are_traced())                                                                   \
    return next(__VA_ARGS__);                                                                      \
  if (may_try(mutex)) {                                                                            \
    if (CALOR_ATTEMPT(mutex, name, CALOR_WAIT_NEXT(pthread_mutex_trylock)(mutex)) == 0)            \
      return 0;                                                                                    \
  } else if (!looks_taken(mutex)) {                                                                \
    return TAKE(mutex, name, next(__VA_ARGS__));                                                   \
  }                                                                                                \
  return CALOR_WAIT(describe(mutex), outcome_of, name, __VA_ARGS__)

CALOR_EXPORT int pthread_mutex_init(pthread_mutex_t *mutex, const pthread_mutexattr_t *mutexattr)
{
  return CALOR_CREATE(CALOR_TRACE_MUTEX, pthread_mutex_init, mutex, mutexattr);
}

CALOR_EXPORT int pthread_mutex_destroy(pthread_mutex_t *mutex)
{
  return CALOR_DESTROY(CALOR_TRACE_MUTEX, pthread_mutex_destroy, mutex);
}

/* The slow ways are reached by tail calls, and so see the program's call as their own. */
__attribute__((noinline)) static int lock_slowly(pthread_mutex_t *mutex)
{
  LOCK(mutex, calor_outcome_of_error, pthread_mutex_lock, mutex);
}

CALOR_EXPORT int pthread_mutex_lock(pthread_mutex_t *mutex)
{
  if (__builtin_expect(!calor_blame_is_quick(mutex) || !may_try(mutex), false))
    return lock_slowly(mutex);

  calor_blame_push(mutex, calor_wait_next.pthread_mutex_lock, CALOR_CALL_SITE());
  /* Nobody can take it meanwhile, and glibc then locks with no atomic instruction. */
  if (IS_SINGLE_THREADED && CALOR_MUTEX_FIELD(mutex, __lock) == 0
      && !(CALOR_MUTEX_FIELD(mutex, __kind) & CALOR_MUTEX_SHARED))
    return calor_wait_next.pthread_mutex_lock(mutex);
  if (__builtin_expect(calor_wait_next.pthread_mutex_trylock(mutex) == 0, true))
    return 0;
  calor_blame_pop();
  return lock_slowly(mutex);
}

CALOR_EXPORT int pthread_mutex_timedlock(pthread_mutex_t *mutex, const struct timespec *abstime)
{
  LOCK(mutex, calor_outcome_of_error, pthread_mutex_timedlock, mutex, abstime);
}

CALOR_EXPORT int pthread_mutex_clocklock(pthread_mutex_t *mutex, clockid_t clockid,
                                         const struct timespec *abstime)
{
  if (!calor_deadline_is_valid(clockid, abstime))
    return CALOR_WAIT_NEXT(pthread_mutex_clocklock)(mutex, clockid, abstime);
  LOCK(mutex, calor_outcome_of_error, pthread_mutex_clocklock, mutex, clockid, abstime);
}

CALOR_EXPORT int pthread_mutex_trylock(pthread_mutex_t *mutex)
{
  return TAKE(mutex, pthread_mutex_trylock, CALOR_WAIT_NEXT(pthread_mutex_trylock)(mutex));
}

__attribute__((noinline)) static int unlock_slowly(pthread_mutex_t *mutex)
{
  CALOR_RELEASE_MUTEX(mutex, pthread_mutex_unlock);
  return CALOR_WAIT_NEXT(pthread_mutex_unlock)(mutex);
}

/* To have recorded the hold, a wrapper has looked the functions up. */
CALOR_EXPORT int pthread_mutex_unlock(pthread_mutex_t *mutex)
{
  if (__builtin_expect(!calor_blame_may_pop(mutex), false))
    return unlock_slowly(mutex);
  calor_blame_pop();
  return calor_wait_next.pthread_mutex_unlock(mutex);
}

CALOR_EXPORT int mtx_init(mtx_t *mutex, int type)
{
  return CALOR_CREATE(CALOR_TRACE_MUTEX, mtx_init, mutex, type);
}

CALOR_EXPORT void mtx_destroy(mtx_t *mutex)
{
  CALOR_DESTROY(CALOR_TRACE_MUTEX, mtx_destroy, mutex);
}

CALOR_EXPORT int mtx_lock(mtx_t *mutex)
{
  LOCK((pthread_mutex_t *)mutex, calor_outcome_of_c11, mtx_lock, mutex);
}

CALOR_EXPORT int mtx_timedlock(mtx_t *mutex, const struct timespec *time_point)
{
  LOCK((pthread_mutex_t *)mutex, calor_outcome_of_c11, mtx_timedlock, mutex, time_point);
}

CALOR_EXPORT int mtx_trylock(mtx_t *mutex)
{
  return CALOR_ATTEMPT(mutex, mtx_trylock, CALOR_WAIT_NEXT(mtx_trylock)(mutex));
}

CALOR_EXPORT int mtx_unlock(mtx_t *mutex)
{
  CALOR_RELEASE_MUTEX((pthread_mutex_t *)mutex, mtx_unlock);
  return CALOR_WAIT_NEXT(mtx_unlock)(mutex);
}
