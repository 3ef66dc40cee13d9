/* Counts the blocks that come and go. All of them change the size of the heap; the sampled ones
 * also change the totals of their site. */
#include "heap.h"
#include "large-blocks.h"

static inline void count(CalorHeap *heap, CalorBlock block, bool is_freed)
{
  if (block.site != 0) {
    CalorWireSite *site = calor_heap_site(heap, block.site);
    uint64_t n_bytes = block.size << block.weight_bits;
    calor_site_note_peak(site, heap->ledger->peak);
    site->totals[is_freed ? CALOR_SITE_FREED_BYTES : CALOR_SITE_BYTES] += n_bytes;
    site->totals[is_freed ? CALOR_SITE_FREED_COUNT : CALOR_SITE_COUNT] += 1U << block.weight_bits;
  }
  calor_heap_change_level(heap, is_freed ? -(int64_t)block.size : (int64_t)block.size);
}

void calor_heap_freeing(void *block)
{
  CalorHeap *heap = calor_heap_get();
  CalorBlock known;

  if (calor_trace_wants(CALOR_TRACE_BLOCKS))
    calor_large_blocks_remove(block);
  else if (!heap)
    calor_early_blocks_remove(block);
  else if (calor_block_map_take(&heap->blocks, (uintptr_t)block, &known))
    count(heap, known, true);
}

void *calor_heap_allocated(void *block, size_t size, const void *function, CalorCallSite call)
{
  CalorHeapThread *self = &calor_heap_thread;
  CalorHeap *heap = calor_heap_get();

  if (calor_trace_wants(CALOR_TRACE_BLOCKS))
    calor_large_blocks_add(block, size, function, call);
  else if (block && !heap && !self->is_in_allocator)
    calor_early_blocks_add(block, size, function, call.return_address);
  if (!block || !heap || !calor_heap_counts(call.return_address))
    return block;

  /* A block that is still known there was freed in a way that is not seen. */
  CalorBlock stale, known = { size };
  if (calor_block_map_take(&heap->blocks, (uintptr_t)block, &stale))
    count(heap, stale, true);

  self->last_block = ~(uintptr_t)block;
  if (self->random == 0)
    self->random = calor_hash_step(calor_trace_now(), calor_trace_tid());
  /* The depth of the stack tells most callers of one function, such as operator new, apart. */
  if (calor_block_sampler_draw(&heap->sampler, &self->random,
                               calor_hash_step(call.return_address << 16, call.stack_pointer), size,
                               &known.weight_bits)) {
    known.site =
        calor_heap_find_site(heap, calor_heap_stack_of(function, call), known.weight_bits > 0);
    if (known.site == 0)
      return block;
  }
  if (calor_block_map_put(&heap->blocks, (uintptr_t)block, known))
    count(heap, known, false);
  else
    calor_trace_warn(CALOR_HEAP_NO_ROOM);
  return block;
}

CalorResize calor_heap_begin_resize(void *block)
{
  CalorHeap *heap = calor_heap_get();
  CalorResize resize = { block };

  calor_large_blocks_remove(block);
  resize.is_known = heap && calor_block_map_take(&heap->blocks, (uintptr_t)block, &resize.block);
  return resize;
}

void *calor_heap_end_resize(const CalorResize *resize, void *block, size_t size,
                            const void *function, CalorCallSite call)
{
  CalorHeap *heap = calor_heap_get();
  bool has_failed = !block && size != 0;

  if (!heap && !has_failed)
    calor_early_blocks_remove(resize->address);
  if (heap && resize->is_known
      && !(has_failed
           && calor_block_map_put(&heap->blocks, (uintptr_t)resize->address, resize->block)))
    count(heap, resize->block, true);
  return calor_heap_allocated(block, size, function, call);
}
