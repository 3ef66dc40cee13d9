/* Chooses the blocks whose stacks are taken. Each is chosen with a chance of one in its weight,
 * which is fixed before the draw, so weighted bytes and counts have no bias.
 *
 * A kind of call starts with a weight of 1, and doubles it each time that its calls have doubled.
 * So a rare one stays exact beside a frequent one. In the end the weight is by bytes: about one
 * block is taken in each `exact_size` of them. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

enum {
  CALOR_CALL_KIND_BITS = 12,
  /* A kind is exact for 2 to this power of calls, and is then within about 1%. */
  CALOR_EXACT_CALL_BITS = 14,
  /* That number halves with each so many stacks, since new ones are dear and have a limit. */
  CALOR_STACKS_PER_HALVING = 512,
};

/* Shared by the threads, which may lose each other's counts at no harm. */
typedef struct {
  uint64_t exact_size;
  _Atomic uint32_t n_first_calls, n_stacks;
  _Atomic uint64_t n_calls[1 << CALOR_CALL_KIND_BITS];
} CalorBlockSampler;

static inline uint32_t calor_bit_width(uint64_t value)
{
  return value == 0 ? 0 : 64 - __builtin_clzll(value);
}

/* `caller` is any number that tells callers apart, and `random` the thread's own state. */
static inline bool calor_block_sampler_draw(CalorBlockSampler *sampler, uint64_t *random,
                                            uint64_t caller, uint64_t size, uint32_t *weight_bits)
{
  *weight_bits = 0;
  if (size >= sampler->exact_size)
    return true;

  uint32_t size_bits = calor_bit_width(size | 1);
  uint32_t most_bits = calor_bit_width(sampler->exact_size) - size_bits;
  _Atomic uint64_t *counter = &sampler->n_calls[(caller + size_bits) * UINT64_C(0x9e3779b97f4a7c15)
                                                >> (64 - CALOR_CALL_KIND_BITS)];
  uint64_t n_calls = *counter;
  uint32_t call_bits = calor_bit_width(n_calls) + sampler->n_stacks / CALOR_STACKS_PER_HALVING;
  uint32_t bits = call_bits > CALOR_EXACT_CALL_BITS ? call_bits - CALOR_EXACT_CALL_BITS : 0;

  if (sampler->n_first_calls < 1 << CALOR_EXACT_CALL_BITS) {
    sampler->n_first_calls++;
    bits = 0;
  }
  *weight_bits = bits < most_bits ? bits : most_bits;
  *random = *random * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
  if (*weight_bits > 0 && *random >> (64 - *weight_bits) != 0)
    return false;
  if (bits < most_bits)
    atomic_store_explicit(counter, n_calls + (UINT64_C(1) << bits), memory_order_relaxed);
  return true;
}
