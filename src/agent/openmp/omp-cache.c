#include "omp-cache.h"

_Alignas(64) CalorOmpFact calor_omp_facts[CALOR_OMP_CACHE_SETS][CALOR_OMP_CACHE_WAYS];

uint64_t calor_omp_cache_store(uint64_t key, uint64_t value)
{
  static _Atomic uint8_t turns[CALOR_OMP_CACHE_SETS];
  size_t set = (key >> 32) % CALOR_OMP_CACHE_SETS;
  CalorOmpFact *fact = &calor_omp_facts[set][turns[set]++ % CALOR_OMP_CACHE_WAYS];

  fact->value = value;
  fact->seal = key ^ value;
  return value;
}
