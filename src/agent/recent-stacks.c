#include "recent-stacks.h"

#include "trace-private.h"

enum {
  N_RECENT_STACKS = 512,
  MAX_FRAMES = 61,
  ADDRESS_BITS = 47,
};

#define ADDRESS_MASK ((UINT64_C(1) << ADDRESS_BITS) - 1)

struct CalorRecentStack {
  _Alignas(64) _Atomic uint32_t version; /* odd while it is written */
  uint32_t generation, id;
  uint32_t n_frames; /* over MAX_FRAMES for a stack that does not fit */
  uint64_t key;
  uint64_t frames[MAX_FRAMES]; /* each an address, under the distance to the next */
};

static CalorRecentStack recent_stacks[N_RECENT_STACKS];

uint32_t calor_recent_stack_find(uint64_t key, const uintptr_t *slot, uintptr_t top)
{
  const volatile CalorRecentStack *recent = &recent_stacks[key % N_RECENT_STACKS];
  uint32_t version = atomic_load_explicit(&recent->version, memory_order_acquire);
  uint32_t id = recent->id, n_frames = recent->n_frames;

  if (version % 2 != 0 || recent->key != key || recent->generation != calor_trace_generation
      || n_frames > MAX_FRAMES)
    return 0;
  for (uint32_t i = 0; i < n_frames; i++) {
    uint64_t frame = recent->frames[i];
    if ((uintptr_t)slot >= top || *slot != (frame & ADDRESS_MASK))
      return 0;
    slot += frame >> ADDRESS_BITS;
  }
  atomic_thread_fence(memory_order_acquire);
  return atomic_load_explicit(&recent->version, memory_order_relaxed) == version ? id : 0;
}

CalorRecentStack *calor_recent_stack_begin(uint64_t key)
{
  CalorRecentStack *recent = &recent_stacks[key % N_RECENT_STACKS];

  if (atomic_fetch_or(&recent->version, 1) % 2 != 0)
    return NULL;
  recent->key = key;
  recent->generation = calor_trace_generation;
  recent->n_frames = 0;
  return recent;
}

void calor_recent_stack_add(CalorRecentStack *recent, uintptr_t address, uint32_t distance)
{
  if (!recent)
    return;
  if (recent->n_frames >= MAX_FRAMES || address > ADDRESS_MASK || distance >> (64 - ADDRESS_BITS))
    recent->n_frames = MAX_FRAMES + 1;
  else
    recent->frames[recent->n_frames++] = (uint64_t)distance << ADDRESS_BITS | address;
}

void calor_recent_stack_end(CalorRecentStack *recent, uint32_t id)
{
  if (!recent)
    return;
  recent->id = id;
  atomic_store_explicit(&recent->version, recent->version + 1, memory_order_release);
}
