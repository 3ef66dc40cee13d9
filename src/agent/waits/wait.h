/* What the wrappers of waits share: a call that has to wait, from its beginning to its return, its
 * cancellation or a longjmp out of it. Nothing here changes errno.
 *
 * The macros note the call of the function that they are written in, so they belong in a wrapper
 * itself. `name` is a function of wait-next.h, and the last arguments are passed to it. */
#pragma once

#include "blame.h"
#include "sync-object.h"
#include "wait-next.h"

#include <errno.h>

typedef struct {
  CalorTraceObjectType type;
  const void *address; /* NULL for a join or a sleep */
  uint32_t peer;       /* the lock's holder or the thread to join, if that is known */
  bool is_lock;
  bool is_shared; /* with other processes */
  /* In a callback, beneath cleanup handlers of glibc's. Its own could not be removed in order, so
   * it gets none. */
  bool may_end_inside;
} CalorWaitTarget;

typedef enum {
  CALOR_WAIT_SERVED,
  CALOR_WAIT_GAVE_UP, /* at its deadline, for a signal, or by being cancelled */
  CALOR_WAIT_REFUSED, /* it did not wait at all */
} CalorWaitOutcome;

typedef struct {
  CalorWaitTarget target;
  const void *function;
  CalorCallSite site;
  bool is_traced;
  uint32_t stack;
  CalorWaiter waiter;
  uint64_t entered_ns;
  struct _pthread_cleanup_buffer cleanup;
} CalorWait;

static inline bool calor_waits_are_traced(void)
{
  return calor_trace_wants(CALOR_TRACE_WAITS);
}

/* These may be called whether waits are traced or not. No exception may pass between them. */
void calor_wait_begin(CalorWait *wait, CalorWaitTarget target, const void *function,
                      CalorCallSite site);
void calor_wait_end(CalorWait *wait, CalorWaitOutcome outcome);

/* The ways in which a call tells its outcome: by an error number, by errno, and as in C11. */
CalorWaitOutcome calor_outcome_of_error(int error);
CalorWaitOutcome calor_outcome_of_errno(long result);
CalorWaitOutcome calor_outcome_of_c11(int result);

/* For the thread that is about to signal, post or wake: it becomes the peer of those that wait. */
void calor_wait_wake(const void *address);

/* Some calls refuse a bad deadline even when they need not wait. */
static inline bool calor_deadline_is_valid(clockid_t clock, const struct timespec *deadline)
{
  return (clock == CLOCK_REALTIME || clock == CLOCK_MONOTONIC) && deadline
         && (unsigned long)deadline->tv_nsec < 1000000000;
}

/* Makes the call as a wait, and gives its result. */
#define CALOR_WAIT(target, outcome_of, name, ...)                                                  \
  ({                                                                                               \
    CalorWait wait_;                                                                               \
    calor_wait_begin(&wait_, target, CALOR_WAIT_NEXT(name), CALOR_CALL_SITE());                    \
    __auto_type result_ = calor_wait_next.name(__VA_ARGS__);                                       \
    calor_wait_end(&wait_, outcome_of(result_));                                                   \
    result_;                                                                                       \
  })

/* Gives the result of an attempt that does not wait. With 0, the thread holds the lock by `name`.
 */
#define CALOR_ATTEMPT(lock, name, attempt)                                                         \
  ({                                                                                               \
    int attempt_ = (attempt);                                                                      \
    if (__builtin_expect(attempt_ == 0 && calor_waits_are_traced(), true))                         \
      calor_blame_acquire((const void *)(lock), CALOR_WAIT_NEXT(name), CALOR_CALL_SITE(), 0);      \
    attempt_;                                                                                      \
  })

/* Comes before the call. */
#define CALOR_RELEASE(lock, function)                                                              \
  (calor_waits_are_traced()                                                                        \
       ? calor_blame_release((const void *)(lock), function, CALOR_CALL_SITE())                    \
       : (void)0)

/* Makes the call, whose first argument is the object, and gives its result. */
#define CALOR_CREATE(type, name, object, ...)                                                      \
  ({                                                                                               \
    if (calor_waits_are_traced())                                                                  \
      calor_sync_object_create(type, (const void *)(object), CALOR_WAIT_NEXT(name),                \
                               CALOR_CALL_SITE());                                                 \
    CALOR_WAIT_NEXT(name)(object, ##__VA_ARGS__);                                                  \
  })

#define CALOR_DESTROY(type, name, object)                                                          \
  (calor_sync_object_destroy(type, (const void *)(object)), CALOR_WAIT_NEXT(name)(object))

#define CALOR_WAKE(name, object) (calor_wait_wake(object), CALOR_WAIT_NEXT(name)(object))
