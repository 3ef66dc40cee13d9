/* The locks of the C library. The engines know them, but see no deadlock and tell no holder. */
#include "holds.h"

#include <errno.h>

/* NOLINTBEGIN(bugprone-macro-parentheses): the macros take types. */
typedef const struct timespec *Deadline;

/* An older glibc lacks these. */
int pthread_mutex_clocklock(pthread_mutex_t *lock, clockid_t clock, Deadline end);
int pthread_rwlock_clockrdlock(pthread_rwlock_t *lock, clockid_t clock, Deadline end);
int pthread_rwlock_clockwrlock(pthread_rwlock_t *lock, clockid_t clock, Deadline end);

/* The other bits of glibc's kind say whether it is robust, shared and so on. */
CALOR_INLINE CalorCheckWaitKind wait_for_mutex(const void *lock)
{
  int type = ((const pthread_mutex_t *)lock)->__data.__kind & 3;

  return type == PTHREAD_MUTEX_RECURSIVE || type == PTHREAD_MUTEX_ERRORCHECK
             ? CALOR_CHECK_AWAITS_REENTRANT_LOCK
             : CALOR_CHECK_AWAITS_LOCK;
}

#define TAKE(name, parameters, wait_kind, is_shared, call)                                         \
  CALOR_EXPORT int name parameters                                                                 \
  {                                                                                                \
    CalorCheckThread *self = calor_board_self();                                                   \
    CalorCheckWaitKind kind = wait_kind;                                                           \
    if (kind != CALOR_CHECK_NO_WAIT)                                                               \
      calor_holds_await(self, kind, (uintptr_t)lock, CALOR_FRAME());                               \
    calor_engine_enter(CALOR_FRAME());                                                             \
    int result = call;                                                                             \
    calor_engine_leave();                                                                          \
    calor_holds_resume(self);                                                                      \
    if (result == 0 || result == EOWNERDEAD)                                                       \
      calor_holds_add(self, (uintptr_t)lock, is_shared, CALOR_FRAME());                            \
    return result;                                                                                 \
  }

#define AWAIT(name, Type, wait_kind, is_shared)                                                    \
  TAKE(name, (Type * lock), wait_kind, is_shared, CALOR_REAL(name)(lock))
#define ATTEMPT(name, Type, is_shared) AWAIT(name, Type, CALOR_CHECK_NO_WAIT, is_shared)

#define DROP(name, Type)                                                                           \
  CALOR_EXPORT int name(Type *lock)                                                                \
  {                                                                                                \
    calor_holds_remove(calor_board_self(), (uintptr_t)lock, CALOR_FRAME());                        \
    calor_engine_enter(CALOR_FRAME());                                                             \
    int result = CALOR_REAL(name)(lock);                                                           \
    calor_engine_leave();                                                                          \
    return result;                                                                                 \
  }

AWAIT(pthread_mutex_lock, pthread_mutex_t, wait_for_mutex(lock), false)
AWAIT(pthread_spin_lock, pthread_spinlock_t, CALOR_CHECK_AWAITS_LOCK, false)
AWAIT(pthread_rwlock_wrlock, pthread_rwlock_t, CALOR_CHECK_AWAITS_LOCK, false)
AWAIT(pthread_rwlock_rdlock, pthread_rwlock_t, CALOR_CHECK_AWAITS_SHARED_LOCK, true)
AWAIT(mtx_lock, mtx_t, wait_for_mutex(lock), false)

ATTEMPT(pthread_mutex_trylock, pthread_mutex_t, false)
ATTEMPT(pthread_spin_trylock, pthread_spinlock_t, false)
ATTEMPT(pthread_rwlock_trywrlock, pthread_rwlock_t, false)
ATTEMPT(pthread_rwlock_tryrdlock, pthread_rwlock_t, true)
ATTEMPT(mtx_trylock, mtx_t, false)

DROP(pthread_mutex_unlock, pthread_mutex_t)
DROP(pthread_spin_unlock, pthread_spinlock_t)
DROP(pthread_rwlock_unlock, pthread_rwlock_t)
DROP(mtx_unlock, mtx_t)

/* Each engine knows only one of the two timed forms of a call, and would miss the lock. */

static Deadline in_real_time(struct timespec *real, clockid_t clock, Deadline end)
{
  const long second = 1000000000;
  struct timespec now;

  if (clock == CLOCK_REALTIME || end->tv_sec > INT32_MAX || clock_gettime(clock, &now) != 0)
    return end;
  clock_gettime(CLOCK_REALTIME, real);
  long ns = real->tv_nsec + end->tv_nsec - now.tv_nsec + second;
  real->tv_sec += end->tv_sec - now.tv_sec - 1 + ns / second;
  real->tv_nsec = ns % second;
  return real;
}

#define TIMED(name, Type, is_shared, call)                                                         \
  TAKE(name, (Type * lock, Deadline end), CALOR_CHECK_NO_WAIT, is_shared, call)

/* By the public name, since a sanitizer that was linked into the program comes before this library.
 */
#define CLOCKED(name, timed, Type)                                                                 \
  CALOR_EXPORT int name(Type *lock, clockid_t clock, Deadline end)                                 \
  {                                                                                                \
    struct timespec real;                                                                          \
    calor_engine_enter(CALOR_FRAME());                                                             \
    int result = timed(lock, in_real_time(&real, clock, end));                                     \
    calor_engine_leave();                                                                          \
    return result;                                                                                 \
  }

#define TIMED_PAIR(timed, clocked, is_shared)                                                      \
  TIMED(timed, pthread_rwlock_t, is_shared,                                                        \
        calor_engine == CALOR_CHECK_UNDER_HELGRIND && CALOR_REAL(clocked)                          \
            ? CALOR_REAL(clocked)(lock, CLOCK_REALTIME, end)                                       \
            : CALOR_REAL(timed)(lock, end))                                                        \
  CLOCKED(clocked, timed, pthread_rwlock_t)

TIMED(pthread_mutex_timedlock, pthread_mutex_t, false,
      CALOR_REAL(pthread_mutex_timedlock)(lock, end))
TIMED(mtx_timedlock, mtx_t, false, CALOR_REAL(mtx_timedlock)(lock, end))
CLOCKED(pthread_mutex_clocklock, pthread_mutex_timedlock, pthread_mutex_t)
TIMED_PAIR(pthread_rwlock_timedrdlock, pthread_rwlock_clockrdlock, true)
TIMED_PAIR(pthread_rwlock_timedwrlock, pthread_rwlock_clockwrlock, false)
/* NOLINTEND(bugprone-macro-parentheses) */
