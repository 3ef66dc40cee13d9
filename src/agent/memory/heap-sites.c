/* Finds the totals of a stack, a thread and a task in the shared memory. */
#include "heap.h"

enum {
  /* From here on, new sites leave out the thread and the task, and so are bounded by the stacks. */
  MANY_SITES = CALOR_N_SITE_SLOTS / 2,
  MAX_PROBES = 256,
};

static uint32_t add_chunk(CalorHeap *heap)
{
  int index = calor_bitmap_claim(heap->shared->claimed_chunks, CALOR_MAX_SITE_CHUNKS);
  uint32_t older = heap->ledger->newest_chunk;

  if (index < 0)
    return 0;
  do
    heap->shared->older_chunks[index] = older;
  while (!atomic_compare_exchange_weak(&heap->ledger->newest_chunk, &older, index + 1));
  return index * CALOR_SITES_PER_CHUNK + 1;
}

uint32_t calor_heap_add_site(CalorHeap *heap, CalorSiteKey key)
{
  uint32_t last = heap->last_site, site;

  do {
    site = last % CALOR_SITES_PER_CHUNK != 0 ? last + 1 : add_chunk(heap);
    if (site == 0) {
      calor_trace_warn("the processes allocate from over a million stacks and threads at once; "
                       "further allocations have no stack, or are missing");
      return 0;
    }
  } while (!atomic_compare_exchange_strong(&heap->last_site, &last, site)
           && site % CALOR_SITES_PER_CHUNK != 1);

  calor_heap_site(heap, site)->key = key;
  heap->n_sites++;
  if (key.stack <= CALOR_WIRE_MAX_IDS && !atomic_exchange(&heap->has_met_stack[key.stack], true))
    heap->sampler.n_stacks++;
  return site;
}

/* Threads that meet at a slot each keep their site, and the loser's is not found again. */
static uint32_t find(CalorHeap *heap, CalorSiteKey key, bool may_add)
{
  uint64_t hash =
      calor_hash_step(calor_hash_step(CALOR_HASH_SEED, key.stack * 2 + key.is_estimated),
                      (uint64_t)key.task << 32 | key.tid);

  for (uint32_t i = 0; i < MAX_PROBES; i++) {
    _Atomic uint32_t *slot = &heap->site_slots[(hash + i * (i + 1) / 2) % CALOR_N_SITE_SLOTS];
    uint32_t site = *slot, none = 0;
    if (site == 0) {
      site = may_add ? calor_heap_add_site(heap, key) : 0;
      if (site != 0)
        atomic_compare_exchange_strong(slot, &none, site);
      return site;
    }

    const CalorSiteKey *known = &calor_heap_site(heap, site)->key;
    if (known->stack == key.stack && known->task == key.task && known->tid == key.tid
        && known->is_estimated == key.is_estimated)
      return site;
  }
  return 0;
}

uint32_t calor_heap_find_site(CalorHeap *heap, uint32_t stack, bool is_estimated)
{
  bool has_room = heap->n_sites < MANY_SITES;
  uint32_t site = find(
      heap, (CalorSiteKey){ stack, calor_trace_task(), calor_trace_tid(), is_estimated }, has_room);

  if (site == 0 && !has_room) {
    calor_trace_warn("a process allocates from over 250,000 stacks, threads and tasks; further "
                     "allocations keep their stack, and count for its first thread and no task");
    site = find(heap, (CalorSiteKey){ stack, .is_estimated = is_estimated }, true);
  }
  return site != 0 ? site : heap->spare_sites[is_estimated];
}
