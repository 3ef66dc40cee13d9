/* The addresses that threads are waiting for right now: who released each last, and how much of
 * the waiting is yet to be blamed on somebody. It takes no lock, so a signal handler may use it. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

enum {
  CALOR_CONTENTION_SET_BITS = 12,
};

typedef struct {
  _Alignas(64) _Atomic(const void *) address;
  _Atomic uint64_t ledger;
  _Atomic uint64_t settled_ns; /* when the ledger was last emptied */
  _Atomic uint32_t object;
  _Atomic uint32_t n_releases, releaser;
  _Atomic uint32_t blamed_tid, blamed_stack, blamed_region, blamed_task;
  atomic_bool is_due;   /* the next release is to be blamed, however soon it comes */
  atomic_bool has_debt; /* a waiter has left, and its time awaits that release */
} CalorContention;

/* For each set of addresses, its waiters and debts. */
extern _Atomic uint32_t calor_contention_counts[] __attribute__((visibility("hidden")));

static inline uint32_t calor_hash_bits(uint64_t key, unsigned n_bits)
{
  return key * UINT64_C(0x9e3779b97f4a7c15) >> (64 - n_bits);
}

/* One load. It is seldom true of an address that nobody waits for. */
static inline bool calor_contention_is_likely(const void *address)
{
  uint32_t set = calor_hash_bits((uintptr_t)address, CALOR_CONTENTION_SET_BITS);
  return atomic_load_explicit(&calor_contention_counts[set], memory_order_relaxed) != 0;
}

/* NULL when nobody waits for it. */
CalorContention *calor_contention_find(const void *address);

typedef struct {
  CalorContention *contention; /* NULL when the table had no room */
  uint32_t n_releases;         /* before it came */
} CalorWaiter;

CalorWaiter calor_contention_enter(const void *address, uint32_t object, uint64_t now_ns);
/* The last thread to release the address since the waiter came, or 0. */
uint32_t calor_contention_releaser(CalorWaiter waiter);
void calor_contention_leave(CalorWaiter waiter, uint64_t now_ns);

/* For the thread that is about to unlock, signal or post. */
void calor_contention_release(CalorContention *contention);

/* Takes the time that all have waited since this was last called. */
uint64_t calor_contention_settle(CalorContention *contention, uint64_t now_ns);
/* A debt keeps the address in the table with no waiter. */
void calor_contention_set_debt(CalorContention *contention, bool has_debt);

/* After a fork, the waiters are gone. */
void calor_contention_restart(void);
