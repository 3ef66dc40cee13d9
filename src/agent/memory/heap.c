/* The tracer's life in a process, and the size of the heap. */
#include "heap.h"
#include "system-calls.h"

#include "allocator.h"
#include "large-blocks.h"
#include "pages.h"
#include "parts.h"

/* Threads that change the heap often would fight over its size. Where there are several, each keeps
 * a little of its change to itself. */
enum {
  BUSY_CHANGES = 4096,
  LEAST_SLACK = 8192,
  HEAP_PER_SLACK = 1024,
};

CalorHeap *calor_heap;
_Thread_local CalorHeapThread calor_heap_thread;

static bool raise_to(_Atomic int64_t *record, int64_t level)
{
  for (int64_t old = *record; old < level;) {
    if (atomic_compare_exchange_weak(record, &old, level))
      return true;
  }
  return false;
}

void calor_heap_share_level(CalorHeap *heap)
{
  CalorHeapThread *self = &calor_heap_thread;
  CalorWireLedger *ledger = heap->ledger;
  int64_t change = self->unshared;

  self->unshared = 0;
  int64_t level = atomic_fetch_add(&ledger->heap, change) + change;
  if (change > 0 && raise_to(&ledger->highest_heap, level) && raise_to(&ledger->peak, level))
    atomic_store_explicit(&ledger->peak_ns, calor_trace_now(), memory_order_relaxed);

  if (self->is_ending)
    return;
  if (self->n_changes < BUSY_CHANGES) {
    if (++self->n_changes == BUSY_CHANGES)
      heap->n_busy_threads++;
    return;
  }
  uint32_t n_busy = heap->n_busy_threads;
  self->slack = n_busy > 1 ? LEAST_SLACK + (level > 0 ? level / HEAP_PER_SLACK / n_busy : 0) : 0;
}

static void end_thread(CalorHeap *heap)
{
  CalorHeapThread *self = &calor_heap_thread;

  if (!self->is_ending && self->n_changes == BUSY_CHANGES)
    heap->n_busy_threads--;
  self->is_ending = true;
  self->slack = 0;
  calor_heap_share_level(heap);
}

/* For a process too short for the collector to find in /proc. */
static uint64_t read_resident_pages(void)
{
  char text[64] = "";
  uint64_t n_pages = 0;

  calor_read_once("/proc/self/statm", text, sizeof text - 1);
  for (int i = 0, n_spaces = 0; text[i] && n_spaces < 2; i++) {
    if (text[i] == ' ')
      n_spaces++;
    else if (n_spaces == 1)
      n_pages = n_pages * 10 + text[i] - '0';
  }
  return n_pages;
}

static CalorHeap *open_heap(void)
{
  CalorWireMemory *shared = calor_channel_part(calor_agent.channel, &calor_agent.settings);
  CalorHeap *heap = calor_pages_new(sizeof *heap);
  int index = heap ? calor_bitmap_claim(shared->claimed_ledgers, CALOR_MAX_LEDGERS) : -1;

  if (index < 0) {
    calor_trace_warn(heap ? "over 16,000 processes ran at once; the allocations of further ones "
                            "are missing"
                          : CALOR_HEAP_NO_ROOM);
    return NULL;
  }

  heap->shared = shared;
  heap->ledger = &shared->ledgers[index];
  heap->ledger->owner = heap->owner = calor_trace_now() | 1;
  heap->ledger->hides_heap = calor_allocator.is_hidden;
  heap->sampler.exact_size = calor_agent.settings.exact_block_size;
  if (!calor_trace_send(CALOR_WIRE_MEMORY, &(CalorWireLedgerClaim){ index },
                        sizeof(CalorWireLedgerClaim), NULL, 0)) {
    calor_bitmap_release(shared->claimed_ledgers, index);
    calor_agent_count_lost(CALOR_WIRE_MEMORY);
    return NULL;
  }
  for (uint32_t i = 0; i < 2; i++)
    heap->spare_sites[i] = calor_heap_add_site(heap, (CalorSiteKey){ .is_estimated = i });
  return heap;
}

void calor_memory_notify(CalorPartMoment moment)
{
  CalorHeap *heap = calor_heap_get();

  if (moment == CALOR_PART_START && calor_trace_wants(CALOR_TRACE_BLOCKS)) {
    calor_allocator_adopt();
    calor_large_blocks_start();
  }
  if (!calor_trace_wants(CALOR_TRACE_MEMORY))
    return;
  if (moment == CALOR_PART_START) {
    calor_allocator_adopt();
    calor_heap = open_heap();
    calor_early_blocks_replay();
  } else if (moment == CALOR_PART_FORKED) {
    calor_heap_thread = (CalorHeapThread){ .is_in_allocator = calor_heap_thread.is_in_allocator };
    calor_heap = open_heap();
  } else if (heap && moment == CALOR_PART_THREAD_END) {
    end_thread(heap);
  } else if (heap && moment == CALOR_PART_LEAVING) {
    end_thread(heap);
    heap->ledger->last_resident_pages = read_resident_pages();
  }
}
