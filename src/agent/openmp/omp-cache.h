/* Remembers what was found out about code addresses, for all threads and with no lock. */
#pragma once

#include "trace-private.h"

enum {
  CALOR_OMP_CACHE_SETS = 2048,
  CALOR_OMP_CACHE_WAYS = 4,
};

/* The seal is the key XOR the value, so that half of a write matches no key. */
typedef struct {
  _Atomic uint64_t seal, value;
} CalorOmpFact;

extern CalorOmpFact calor_omp_facts[CALOR_OMP_CACHE_SETS][CALOR_OMP_CACHE_WAYS]
    __attribute__((visibility("hidden")));

/* Unloading a library changes every key. */
static inline uint64_t calor_omp_cache_key(uint64_t question, uintptr_t address)
{
  uint64_t generation = atomic_load_explicit(&calor_trace_generation, memory_order_relaxed);
  return calor_hash_step(calor_hash_step(generation << 48 | 1, question), address);
}

/* 0 when it is not known. */
static inline uint64_t calor_omp_cache_find(uint64_t key)
{
  const CalorOmpFact *set = calor_omp_facts[(key >> 32) % CALOR_OMP_CACHE_SETS];

  for (int i = 0; i < CALOR_OMP_CACHE_WAYS; i++) {
    uint64_t value = atomic_load_explicit(&set[i].value, memory_order_relaxed);
    if ((atomic_load_explicit(&set[i].seal, memory_order_relaxed) ^ value) == key)
      return value;
  }
  return 0;
}

/* Returns the value. */
uint64_t calor_omp_cache_store(uint64_t key, uint64_t value);
