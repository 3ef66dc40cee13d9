/* Condition variables. A wait includes taking the mutex again, and then holds it. */
#include "mutex.h"
#include "python/python-gil.h"

#define IS_OF_GIL(cond) (calor_gil_has_part(cond) && calor_waits_are_traced())

#define WAIT(cond, mutex, outcome_of, name, ...)                                                   \
  ({                                                                                               \
    CalorWaitTarget target_ = { .type = CALOR_TRACE_CONDITION, .address = (cond) };                \
    CALOR_RELEASE_MUTEX(mutex, name);                                                              \
    int woken_ = CALOR_WAIT(target_, outcome_of, name, __VA_ARGS__);                               \
    if (calor_waits_are_traced() && calor_mutex_is_mine(mutex))                                    \
      calor_blame_acquire(mutex, calor_wait_next.name, CALOR_CALL_SITE(), 0);                      \
    woken_;                                                                                        \
  })

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define DEFINE_VERSIONED(prefix, version, name, ...)                                               \
  __asm__(".symver wrap_" #prefix #name ", " #name version ", remove");                            \
  CALOR_EXPORT int wrap_##prefix##name(__VA_ARGS__);                                               \
  int wrap_##prefix##name(__VA_ARGS__)

#define DEFINE_CONDITION_FUNCTIONS(prefix, version)                                                \
  DEFINE_VERSIONED(prefix, version, pthread_cond_init, pthread_cond_t *cond,                       \
                   const pthread_condattr_t *attributes)                                           \
  {                                                                                                \
    calor_gil_consider(cond);                                                                      \
    return CALOR_CREATE(CALOR_TRACE_CONDITION, prefix##pthread_cond_init, cond, attributes);       \
  }                                                                                                \
  DEFINE_VERSIONED(prefix, version, pthread_cond_destroy, pthread_cond_t *cond)                    \
  {                                                                                                \
    return CALOR_DESTROY(CALOR_TRACE_CONDITION, prefix##pthread_cond_destroy, cond);               \
  }                                                                                                \
  DEFINE_VERSIONED(prefix, version, pthread_cond_signal, pthread_cond_t *cond)                     \
  {                                                                                                \
    if (!IS_OF_GIL(cond))                                                                          \
      return CALOR_WAKE(prefix##pthread_cond_signal, cond);                                        \
    calor_gil_signal(cond, CALOR_WAIT_NEXT(prefix##pthread_cond_signal), CALOR_CALL_SITE());       \
    return calor_wait_next.prefix##pthread_cond_signal(cond);                                      \
  }                                                                                                \
  DEFINE_VERSIONED(prefix, version, pthread_cond_broadcast, pthread_cond_t *cond)                  \
  {                                                                                                \
    return CALOR_WAKE(prefix##pthread_cond_broadcast, cond);                                       \
  }                                                                                                \
  DEFINE_VERSIONED(prefix, version, pthread_cond_wait, pthread_cond_t *cond,                       \
                   pthread_mutex_t *mutex)                                                         \
  {                                                                                                \
    return WAIT(cond, mutex, calor_outcome_of_error, prefix##pthread_cond_wait, cond, mutex);      \
  }                                                                                                \
  DEFINE_VERSIONED(prefix, version, pthread_cond_timedwait, pthread_cond_t *cond,                  \
                   pthread_mutex_t *mutex, const struct timespec *abstime)                         \
  {                                                                                                \
    __auto_type next = CALOR_WAIT_NEXT(prefix##pthread_cond_timedwait);                            \
    if (IS_OF_GIL(cond) && calor_gil_wait(cond, next, CALOR_CALL_SITE()))                          \
      return next(cond, mutex, abstime);                                                           \
    return WAIT(cond, mutex, calor_outcome_of_error, prefix##pthread_cond_timedwait, cond, mutex,  \
                abstime);                                                                          \
  }
/* NOLINTEND(bugprone-macro-parentheses) */

DEFINE_CONDITION_FUNCTIONS(, "@@" CALOR_NEW_CONDITION_VERSION)
DEFINE_CONDITION_FUNCTIONS(old_, "@" CALOR_OLD_CONDITION_VERSION)

CALOR_EXPORT int pthread_cond_clockwait(pthread_cond_t *cond, pthread_mutex_t *mutex,
                                        clockid_t clock_id, const struct timespec *abstime)
{
  return WAIT(cond, mutex, calor_outcome_of_error, pthread_cond_clockwait, cond, mutex, clock_id,
              abstime);
}

CALOR_EXPORT int cnd_init(cnd_t *cond)
{
  return CALOR_CREATE(CALOR_TRACE_CONDITION, cnd_init, cond);
}

CALOR_EXPORT void cnd_destroy(cnd_t *cond)
{
  CALOR_DESTROY(CALOR_TRACE_CONDITION, cnd_destroy, cond);
}

CALOR_EXPORT int cnd_signal(cnd_t *cond)
{
  return CALOR_WAKE(cnd_signal, cond);
}

CALOR_EXPORT int cnd_broadcast(cnd_t *cond)
{
  return CALOR_WAKE(cnd_broadcast, cond);
}

CALOR_EXPORT int cnd_wait(cnd_t *cond, mtx_t *mutex)
{
  return WAIT(cond, (pthread_mutex_t *)mutex, calor_outcome_of_c11, cnd_wait, cond, mutex);
}

CALOR_EXPORT int cnd_timedwait(cnd_t *cond, mtx_t *mutex, const struct timespec *time_point)
{
  return WAIT(cond, (pthread_mutex_t *)mutex, calor_outcome_of_c11, cnd_timedwait, cond, mutex,
              time_point);
}
