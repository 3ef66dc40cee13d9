/* Hands out numbers without a lock, to threads, processes and signal handlers alike. The lowest
 * free one comes first, so that the memory behind the numbers stays small and warm. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

typedef _Atomic uint64_t CalorBitmapWord;

#define CALOR_BITMAP_WORDS(n_bits) (((n_bits) + 63) / 64)

/* Returns -1 when all are taken. */
static inline int calor_bitmap_claim(CalorBitmapWord *words, uint32_t n_bits)
{
  for (uint32_t word = 0; word < CALOR_BITMAP_WORDS(n_bits); word++) {
    uint64_t taken = atomic_load_explicit(&words[word], memory_order_relaxed);
    while (taken != UINT64_MAX) {
      uint32_t bit = __builtin_ctzll(~taken);
      if (word * 64 + bit >= n_bits)
        return -1;
      if (atomic_compare_exchange_weak(&words[word], &taken, taken | UINT64_C(1) << bit))
        return word * 64 + bit;
    }
  }
  return -1;
}

static inline void calor_bitmap_release(CalorBitmapWord *words, uint32_t bit)
{
  atomic_fetch_and(&words[bit / 64], ~(UINT64_C(1) << bit % 64));
}

/* The first taken number from `bit` on, or `n_bits`. */
static inline uint32_t calor_bitmap_next(CalorBitmapWord *words, uint32_t n_bits, uint32_t bit)
{
  for (; bit < n_bits; bit = (bit | 63) + 1) {
    uint64_t rest = atomic_load(&words[bit / 64]) >> bit % 64;
    if (rest != 0)
      return bit + __builtin_ctzll(rest);
  }
  return n_bits;
}

#define CALOR_FOR_EACH_CLAIMED(bit, words, n_bits)                                                 \
  for (uint32_t bit = calor_bitmap_next(words, n_bits, 0); (bit) < (n_bits);                       \
       (bit) = calor_bitmap_next(words, n_bits, (bit) + 1))
