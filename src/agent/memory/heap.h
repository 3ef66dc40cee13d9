/* What the memory tracer keeps for a process and for a thread. The rules of trace.h hold. */
#pragma once

#include "block-map.h"
#include "block-sampler.h"
#include "range-tree.h"
#include "trace-private.h"
#include "wire-memory.h"

#define CALOR_HEAP_NO_ROOM                                                                         \
  "a process had no memory left for tracing its allocations, so some are missing; raise ulimit -v"

enum {
  CALOR_N_SITE_SLOTS = 1 << 19,
};

/* A forked child finds it wiped, and starts another. What it inherits stays its parent's. */
typedef struct {
  CalorWireMemory *shared;
  CalorWireLedger *ledger;
  uint64_t owner;
  uint32_t spare_sites[2]; /* an exact and an estimated one, for calls that find no room */
  _Alignas(64) CalorBlockMap blocks;
  CalorBlockSampler sampler;
  _Atomic uint32_t n_busy_threads, n_sites, last_site;
  _Atomic uint32_t site_slots[CALOR_N_SITE_SLOTS];
  _Atomic bool has_met_stack[CALOR_WIRE_MAX_IDS + 1];
  _Atomic uint32_t mappings_lock;
  _Atomic uint64_t n_mappings;
  CalorRangeTree mappings;
} CalorHeap;

typedef struct {
  bool is_in_allocator; /* whose calls, such as calloc's of malloc, are not the program's */
  bool is_ending;
  uint32_t n_changes;
  int64_t unshared, slack; /* its change of the heap that the ledger lacks, and how far it may go */
  uint64_t random;
  uintptr_t last_block; /* inverted, so that a leak checker does not take it for a reference */
} CalorHeapThread;

extern CalorHeap *calor_heap __attribute__((visibility("hidden")));
extern _Thread_local CalorHeapThread calor_heap_thread __attribute__((visibility("hidden")));

/* NULL unless the process is being traced. */
static inline CalorHeap *calor_heap_get(void)
{
  CalorHeap *heap = calor_heap;
  bool is_open = heap && calor_trace_wants(CALOR_TRACE_MEMORY) && heap->ledger;
  return is_open && heap->ledger->owner == heap->owner ? heap : NULL;
}

/* Whether a call is the program's own, and neither the allocator's nor the agent's. */
static inline bool calor_heap_is_programs(uintptr_t return_address)
{
  extern const char __ehdr_start[] __attribute__((visibility("hidden")));
  extern const char _etext[] __attribute__((visibility("hidden")));

  return !calor_heap_thread.is_in_allocator
         && (return_address < (uintptr_t)__ehdr_start || return_address > (uintptr_t)_etext);
}

/* Whether new memory from this caller counts. What is given back always does. */
static inline bool calor_heap_counts(uintptr_t return_address)
{
  return calor_heap_is_programs(return_address)
         && calor_agent.channel->state == CALOR_CHANNEL_RUNNING;
}

/* A call that is over has no stack pointer. */
static inline uint32_t calor_heap_stack_of(const void *function, CalorCallSite call)
{
  return call.stack_pointer != 0 ? calor_trace_stack(function, call)
                                 : calor_trace_caller_stack(function, call.return_address);
}

/* heap.c */

void calor_heap_share_level(CalorHeap *heap);

static inline void calor_heap_change_level(CalorHeap *heap, int64_t n_bytes)
{
  CalorHeapThread *self = &calor_heap_thread;

  self->unshared += n_bytes;
  if (self->unshared > self->slack || self->unshared < -self->slack)
    calor_heap_share_level(heap);
}

/* heap-sites.c. Sites are counted from 1. */

/* 0 when there is no room. */
uint32_t calor_heap_add_site(CalorHeap *heap, CalorSiteKey key);
/* That of the calling thread and its task. */
uint32_t calor_heap_find_site(CalorHeap *heap, uint32_t stack, bool is_estimated);

static inline CalorWireSite *calor_heap_site(const CalorHeap *heap, uint32_t site)
{
  return &heap->shared->sites[site - 1];
}

/* heap-blocks.c */

/* Returns `block`, which may be NULL. A call that is over has a `call` with no stack pointer. */
void *calor_heap_allocated(void *block, size_t size, const void *function, CalorCallSite call);
/* Comes before the allocator gets it back, since it may at once be another thread's. */
void calor_heap_freeing(void *block);

/* The two ends of a call that may or may not replace a block. */
typedef struct {
  void *address;
  CalorBlock block;
  bool is_known;
} CalorResize;

CalorResize calor_heap_begin_resize(void *block);
void *calor_heap_end_resize(const CalorResize *resize, void *block, size_t size,
                            const void *function, CalorCallSite call);

/* early-blocks.c, which holds the calls before the agent's start until then. */

void calor_early_blocks_add(void *block, size_t size, const void *function,
                            uintptr_t return_address);
void calor_early_blocks_remove(void *block);
void calor_early_blocks_replay(void);
