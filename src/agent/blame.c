#include "blame.h"

#include <stddef.h>

enum {
  /* A holder may take a lock many times before one waiter wakes. It is blamed this often at most,
   * and each charge includes the short holds before it, as a sample would. */
  MIN_CHARGE_INTERVAL_NS = 10000,
  LESSON_BITS = 10,
  /* A thread's first holds are lessons, which costs little in all. */
  N_FIRST_LESSONS = 32,
};

/* The flags of a hold's key. */
#define HAS_STACK ((uintptr_t)1 << 63)
#define IS_LESSON ((uintptr_t)1 << 62)
#define IS_ANNOUNCED ((uintptr_t)1 << 61) /* to the collector */
#define FLAGS (HAS_STACK | IS_LESSON | IS_ANNOUNCED)

/* A hold that has been taken off the list. */
typedef struct {
  CalorHold call; /* all 0 when another thread took the lock, or when it was forgotten */
  uint32_t stack; /* or 0 */
} Hold;

_Thread_local CalorHolds calor_holds;
static _Thread_local uint32_t stacks[1 + CALOR_MAX_HOLDS];
static _Thread_local uint32_t n_lessons;

/* The frames of a function that took a lock and returned are gone by the unlock. So the stack is
 * taken at a few holds, and kept here by the lock's call and the unlock's stack: a check of that
 * key in the high half, and the stack in the low. */
static _Atomic uint64_t lessons[1 << LESSON_BITS];

static uint64_t make_lesson_key(const Hold *hold, uint32_t unlock_stack)
{
  return calor_hash_bits(hold->call.site.return_address ^ (uint64_t)unlock_stack << 40, 32);
}

static void learn(const Hold *hold, uint32_t unlock_stack)
{
  uint64_t key = make_lesson_key(hold, unlock_stack);

  atomic_store_explicit(&lessons[key >> (32 - LESSON_BITS)], key << 32 | hold->stack,
                        memory_order_relaxed);
}

static uint32_t recall(const Hold *hold, uint32_t unlock_stack)
{
  uint64_t key = make_lesson_key(hold, unlock_stack), lesson = lessons[key >> (32 - LESSON_BITS)];

  return lesson >> 32 == key ? (uint32_t)lesson : 0;
}

static const void *lock_of(const CalorHold *hold)
{
  return (const void *)(hold->key & ~FLAGS);
}

static bool is_lesson_due(const void *lock)
{
  if (lock == calor_holds.studied_lock) {
    calor_holds.studied_lock = NULL;
    return true;
  }
  if (n_lessons < N_FIRST_LESSONS)
    return ++n_lessons;
  calor_holds.quick_limit = CALOR_MAX_HOLDS;
  return false;
}

static void announce(CalorHold *hold)
{
  calor_trace_set_holder(lock_of(hold), calor_trace_tid());
  hold->key |= IS_ANNOUNCED;
}

void calor_blame_acquire_slowly(const void *lock, const void *function, CalorCallSite site,
                                uint32_t stack)
{
  bool is_lesson = is_lesson_due(lock);

  if (is_lesson && !stack)
    stack = calor_trace_stack(function, site);
  if (calor_holds.n_items >= CALOR_MAX_HOLDS)
    calor_holds.n_items = CALOR_MAX_HOLDS - 1;
  calor_blame_push(lock, function, site);

  CalorHold *hold = &calor_holds.items[calor_holds.n_items];
  stacks[calor_holds.n_items] = stack;
  hold->key |= (stack ? HAS_STACK : 0) | (is_lesson ? IS_LESSON : 0);
  if (calor_contention_find(lock))
    announce(hold);
}

void calor_blame_announce_holds(void)
{
  for (uintptr_t i = 1; i <= calor_holds.n_items; i++)
    announce(&calor_holds.items[i]);
}

static Hold take_hold(const void *lock)
{
  uintptr_t count = calor_holds.n_items, i = count;

  while (i > 0 && lock_of(&calor_holds.items[i]) != lock)
    i--;
  if (i == 0)
    return (Hold){ 0 };

  Hold hold = { calor_holds.items[i], calor_holds.items[i].key & HAS_STACK ? stacks[i] : 0 };
  for (; i < count; i++) {
    calor_holds.items[i] = calor_holds.items[i + 1];
    stacks[i] = stacks[i + 1];
  }
  atomic_signal_fence(memory_order_seq_cst);
  calor_holds.n_items = count - 1;
  return hold;
}

static uint32_t find_stack(const Hold *hold, const void *unlock_function, CalorCallSite site)
{
  if (!hold->call.key)
    return calor_trace_stack(unlock_function, site);

  uint32_t stack = hold->stack ? hold->stack : recall(hold, calor_trace_stack(NULL, site));
  if (stack)
    return stack;
  calor_holds.studied_lock = lock_of(&hold->call);
  return calor_trace_earlier_stack(hold->call.function, hold->call.site, site);
}

static void charge(CalorContention *contention, uint64_t now_ns)
{
  uint32_t tid = contention->blamed_tid;
  uint64_t start_ns = contention->settled_ns;
  CalorTraceEvent event = {
    .key = {
      .kind = CALOR_TRACE_BLAME,
      .stack = contention->blamed_stack,
      .object = contention->object,
      .region = contention->blamed_region,
      .tid = tid == calor_trace_tid() ? 0 : tid,
      .task = contention->blamed_task,
    },
    .start_ns = start_ns < now_ns ? start_ns : now_ns,
    .end_ns = now_ns,
  };

  event.amounts[CALOR_TRACE_TIME] = calor_contention_settle(contention, now_ns);
  if (event.amounts[CALOR_TRACE_TIME] > 0)
    calor_trace_emit(&event);
}

static void take_blame(CalorContention *contention, const Hold *hold, const void *function,
                       CalorCallSite site)
{
  uint64_t now_ns = calor_trace_now();
  int64_t unsettled_ns = (int64_t)(now_ns - contention->settled_ns);

  if (!contention->is_due && !contention->has_debt && unsettled_ns < MIN_CHARGE_INTERVAL_NS)
    return;
  /* Two calls through one helper may share an unlock, so what is long is worth its own stack. */
  if (unsettled_ns > 10 * MIN_CHARGE_INTERVAL_NS)
    calor_holds.studied_lock = lock_of(&hold->call);

  uint32_t stack = find_stack(hold, function, site);
  atomic_store_explicit(&contention->blamed_stack, stack, memory_order_relaxed);
  atomic_store_explicit(&contention->blamed_tid, calor_trace_tid(), memory_order_relaxed);
  atomic_store_explicit(&contention->blamed_region, calor_trace_context().region,
                        memory_order_relaxed);
  atomic_store_explicit(&contention->blamed_task, calor_trace_task(), memory_order_relaxed);
  atomic_store_explicit(&contention->is_due, false, memory_order_relaxed);
  charge(contention, now_ns);
  calor_contention_set_debt(contention, false);
}

void calor_blame_release_slowly(const void *lock, const void *function, CalorCallSite site)
{
  Hold hold = take_hold(lock);

  if (!function)
    return;
  if (hold.call.key & IS_LESSON)
    learn(&hold, calor_trace_stack(NULL, site));

  CalorContention *contention = calor_contention_find(lock);
  if (contention || hold.call.key & IS_ANNOUNCED)
    calor_trace_set_holder(lock, 0);
  if (contention) {
    calor_contention_release(contention);
    take_blame(contention, &hold, function, site);
  }
}

CalorWaiter calor_blame_begin_wait(const void *lock, uint32_t object, uint64_t now_ns)
{
  calor_blame_announce_holds();
  return calor_contention_enter(lock, object, now_ns);
}

uint32_t calor_blame_end_wait(CalorWaiter waiter, CalorBlameEnd end, uint64_t now_ns)
{
  uint32_t releaser = calor_contention_releaser(waiter);

  if (!waiter.contention)
    return 0;
  /* Waking up takes time, which is the last holder's doing too. */
  if (releaser && end != CALOR_BLAME_NOT_RELEASED)
    charge(waiter.contention, now_ns);
  else if (end == CALOR_BLAME_TAKEN_SHARED)
    calor_contention_settle(waiter.contention, now_ns);
  else
    calor_contention_set_debt(waiter.contention, true);
  calor_contention_leave(waiter, now_ns);
  return releaser;
}
