/* Charges the time that threads wait for a lock to the calls that took it meanwhile.
 *
 *   holder:  calor_blame_acquire() once it has the lock; calor_blame_release() before it lets go
 *   waiter:  calor_blame_begin_wait(), calor_blame_end_wait(), and then as a holder
 *
 * A lock is any address but NULL, and is never read. The waiter emits its own wait. While nobody
 * waits, a holder pays a few nanoseconds. The rules of trace.h hold here too. */
#pragma once

#include "contention.h"
#include "trace.h"

enum {
  /* With more, a thread forgets where it took the inner ones, and their unlocks are blamed. */
  CALOR_MAX_HOLDS = 16,
};

typedef struct {
  const void *lock;
  const void *function; /* the library's, that took it */
  CalorCallSite site;
  uint32_t stack;    /* of that call, or 0 while nobody has needed it */
  bool is_lesson;    /* its stack is to be remembered for later holds */
  bool is_announced; /* to the collector */
} CalorHold;

typedef struct {
  CalorHold items[CALOR_MAX_HOLDS];
  uint32_t n_items;
  uint32_t n_lessons;
  const void *studied_lock; /* whose next hold is a lesson */
} CalorHolds;

extern _Thread_local CalorHolds calor_holds __attribute__((visibility("hidden")));

void calor_blame_look_closer(CalorHold *hold);
void calor_blame_release_slowly(const void *lock, const void *function, CalorCallSite site);

enum {
  /* A thread's first holds cost little in all, and may be the only ones. */
  CALOR_N_FIRST_LESSONS = 32,
};

/* `site` is a call in progress, and `stack` is its stack or 0. */
static inline void calor_blame_acquire(const void *lock, const void *function, CalorCallSite site,
                                       uint32_t stack)
{
  uint32_t index = calor_holds.n_items;
  index -= index == CALOR_MAX_HOLDS;
  calor_holds.n_items = index + 1;
  atomic_signal_fence(memory_order_seq_cst);

  CalorHold *hold = &calor_holds.items[index];
  *hold = (CalorHold){ .lock = lock, .function = function, .site = site, .stack = stack };
  if (__builtin_expect(calor_contention_is_likely(lock) || lock == calor_holds.studied_lock
                           || calor_holds.n_lessons < CALOR_N_FIRST_LESSONS,
                       false))
    calor_blame_look_closer(hold);
}

/* `function` and `site` are the unlock's. For an inner unlock of a recursive lock, which lets
 * nobody in, `function` is NULL. */
static inline void calor_blame_release(const void *lock, const void *function, CalorCallSite site)
{
  uint32_t index = calor_holds.n_items - 1;
  const CalorHold *hold = &calor_holds.items[index % CALOR_MAX_HOLDS];

  if (__builtin_expect(index < CALOR_MAX_HOLDS && hold->lock == lock && !hold->is_lesson
                           && !hold->is_announced && !calor_contention_is_likely(lock),
                       true))
    calor_holds.n_items = index;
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
