#include "contention.h"

#include "trace.h"

#include <stddef.h>

/* A ledger is one word, so that it changes atomically. Its low bits count the waiters. The rest is
 * a balance, modulo its size: the times at which waiters left, less those at which they came, less
 * what was settled. Adding the present time once for each waiter gives what is owed. */
enum {
  COUNT_BITS = 16,
  TICK_BITS = 4, /* so that it holds 26 days */
  N_SETS = 1 << CALOR_CONTENTION_SET_BITS,
  N_WAYS = 16,
};

_Atomic uint32_t calor_contention_counts[N_SETS];

/* By way first, so that the pages of the later ways stay untouched. */
static CalorContention table[N_WAYS][N_SETS];

static uint64_t to_balance(uint64_t time_ns)
{
  return time_ns >> TICK_BITS << COUNT_BITS;
}

static uint32_t count_waiters(uint64_t ledger)
{
  return ledger & ((1 << COUNT_BITS) - 1);
}

static bool is_in_use(const CalorContention *contention)
{
  return count_waiters(contention->ledger) > 0 || contention->has_debt;
}

static _Atomic uint32_t *count_of(const CalorContention *contention)
{
  return &calor_contention_counts[(contention - table[0]) % N_SETS];
}

static CalorContention *look_up(const void *address)
{
  uint32_t set = calor_hash_bits((uintptr_t)address, CALOR_CONTENTION_SET_BITS);

  for (int way = 0; way < N_WAYS && table[way][set].address; way++)
    if (table[way][set].address == address)
      return &table[way][set];
  return NULL;
}

CalorContention *calor_contention_find(const void *address)
{
  CalorContention *contention = calor_contention_is_likely(address) ? look_up(address) : NULL;

  return contention && is_in_use(contention) ? contention : NULL;
}

/* Another address can take the place in the instant before its first waiter is counted. That
 * misplaces the blame for one wait, and leaves every count right. */
static CalorContention *claim(const void *address)
{
  uint32_t set = calor_hash_bits((uintptr_t)address, CALOR_CONTENTION_SET_BITS);

  for (int way = 0; way < N_WAYS; way++) {
    CalorContention *contention = &table[way][set];
    const void *old = contention->address;

    if (!is_in_use(contention)
        && atomic_compare_exchange_strong(&contention->address, &old, address))
      return contention;
    if (old == address)
      return contention;
  }
  calor_trace_warn("too many locks were waited for at once, so some waits lack their Blame Time");
  return NULL;
}

CalorWaiter calor_contention_enter(const void *address, uint32_t object, uint64_t now_ns)
{
  CalorContention *contention = look_up(address);

  if (!contention)
    contention = claim(address);
  if (!contention)
    return (CalorWaiter){ 0 };

  CalorWaiter waiter = { contention, contention->n_releases };
  if (!is_in_use(contention))
    atomic_store_explicit(&contention->settled_ns, now_ns, memory_order_relaxed);
  atomic_store_explicit(&contention->object, object, memory_order_relaxed);
  atomic_store_explicit(&contention->is_due, true, memory_order_relaxed);
  contention->ledger += 1 - to_balance(now_ns);
  ++*count_of(contention);
  return waiter;
}

uint32_t calor_contention_releaser(CalorWaiter waiter)
{
  const CalorContention *contention = waiter.contention;

  return contention && contention->n_releases != waiter.n_releases ? contention->releaser : 0;
}

void calor_contention_leave(CalorWaiter waiter, uint64_t now_ns)
{
  if (waiter.contention) {
    waiter.contention->ledger += to_balance(now_ns) - 1;
    --*count_of(waiter.contention);
  }
}

void calor_contention_release(CalorContention *contention)
{
  atomic_store_explicit(&contention->releaser, calor_trace_tid(), memory_order_relaxed);
  /* All that matters is that it changes. */
  atomic_store_explicit(&contention->n_releases, contention->n_releases + 1, memory_order_release);
}

uint64_t calor_contention_settle(CalorContention *contention, uint64_t now_ns)
{
  uint64_t ledger = contention->ledger, owed;

  do {
    owed = ledger - count_waiters(ledger) + count_waiters(ledger) * to_balance(now_ns);
    /* Another thread has read the clock later, and got here first. */
    if ((int64_t)owed <= 0)
      return 0;
  } while (!atomic_compare_exchange_weak(&contention->ledger, &ledger, ledger - owed));
  atomic_store_explicit(&contention->settled_ns, now_ns, memory_order_relaxed);
  return owed >> COUNT_BITS << TICK_BITS;
}

void calor_contention_set_debt(CalorContention *contention, bool has_debt)
{
  if (contention->has_debt != has_debt
      && atomic_exchange(&contention->has_debt, has_debt) != has_debt)
    *count_of(contention) += has_debt ? 1 : -1;
}

void calor_contention_restart(void)
{
  for (int set = 0; set < N_SETS; set++) {
    if (calor_contention_counts[set] == 0)
      continue;
    calor_contention_counts[set] = 0;
    for (int way = 0; way < N_WAYS && table[way][set].address; way++) {
      table[way][set].ledger = 0;
      table[way][set].has_debt = false;
    }
  }
}
