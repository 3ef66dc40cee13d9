/* Charges the time that threads wait for a lock to the calls that took it meanwhile.
 *
 *   holder:  calor_blame_acquire() once it has the lock; calor_blame_release() before it lets go
 *   waiter:  calor_blame_begin_wait(), calor_blame_end_wait(), and then as a holder
 *
 * A lock is any address in the process but NULL, and is never read. The waiter emits its own wait.
 * While nobody waits, a holder pays a few nanoseconds. The rules of trace.h hold here too. */
#pragma once

#include "contention.h"
#include "trace.h"

enum {
  /* With more, a thread forgets where it took the inner ones, and their unlocks are blamed. */
  CALOR_MAX_HOLDS = 16,
};

typedef struct {
  uintptr_t key;        /* the lock, with flags in the high bits when its release has more to do */
  const void *function; /* the library's, that took it */
  CalorCallSite site;
} CalorHold;

typedef struct {
  uintptr_t n_items;
  uintptr_t quick_limit;    /* 0 until the thread's first holds are over */
  const void *studied_lock; /* whose next hold gets its stack */
  /* The first is never used, so that there is always a last one. */
  CalorHold items[1 + CALOR_MAX_HOLDS];
} CalorHolds;

extern _Thread_local CalorHolds calor_holds __attribute__((visibility("hidden")));

/* The next four are the steps of the two after them, for a wrapper that counts its instructions.
 * They need no tracing to be on, and say no without it. */

static inline bool calor_blame_is_quick(const void *lock)
{
  return calor_holds.n_items < calor_holds.quick_limit && lock != calor_holds.studied_lock
         && !calor_contention_is_likely(lock);
}

static inline void calor_blame_push(const void *lock, const void *function, CalorCallSite site)
{
  uintptr_t index = ++calor_holds.n_items;

  atomic_signal_fence(memory_order_seq_cst);
  calor_holds.items[index].key = (uintptr_t)lock;
  calor_holds.items[index].function = function;
  calor_holds.items[index].site = site;
}

static inline void calor_blame_pop(void)
{
  calor_holds.n_items--;
}

static inline bool calor_blame_may_pop(const void *lock)
{
  return calor_holds.items[calor_holds.n_items].key == (uintptr_t)lock
         && !calor_contention_is_likely(lock);
}

void calor_blame_acquire_slowly(const void *lock, const void *function, CalorCallSite site,
                                uint32_t stack);
void calor_blame_release_slowly(const void *lock, const void *function, CalorCallSite site);

/* `site` is a call in progress, and `stack` is its stack or 0. */
static inline void calor_blame_acquire(const void *lock, const void *function, CalorCallSite site,
                                       uint32_t stack)
{
  if (__builtin_expect(stack == 0 && calor_blame_is_quick(lock), true))
    calor_blame_push(lock, function, site);
  else
    calor_blame_acquire_slowly(lock, function, site, stack);
}

/* `function` and `site` are the unlock's. For an inner unlock of a recursive lock, which lets
 * nobody in, `function` is NULL. */
static inline void calor_blame_release(const void *lock, const void *function, CalorCallSite site)
{
  if (__builtin_expect(calor_blame_may_pop(lock), true))
    calor_blame_pop();
  else
    calor_blame_release_slowly(lock, function, site);
}

/* Tells the collector which locks the thread holds, so that a deadlock shows its cycle. It is due
 * before any kind of wait, and calor_blame_begin_wait() does it. */
void calor_blame_announce_holds(void);

typedef enum {
  CALOR_BLAME_TAKEN,        /* the waiter has the lock */
  CALOR_BLAME_TAKEN_SHARED, /* likewise, but the holder may have died or be in another process */
  CALOR_BLAME_NOT_RELEASED, /* it gave up, or the holder tells of its release only afterwards */
} CalorBlameEnd;

/* Give both the times that the wait's event has. The end returns the wait's peer, or 0. */
CalorWaiter calor_blame_begin_wait(const void *lock, uint32_t object, uint64_t now_ns);
uint32_t calor_blame_end_wait(CalorWaiter waiter, CalorBlameEnd end, uint64_t now_ns);
