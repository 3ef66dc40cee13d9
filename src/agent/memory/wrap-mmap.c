/* Anonymous mappings, in whole pages. The C library's own do not come through here.
 *
 * A change is entered after its call. By then another thread may have mapped the same addresses,
 * so a call removes only what is older than itself. */
#include "allocator.h"
#include "heap.h"
#include "large-blocks.h"

#include <linux/futex.h>
#include <stdarg.h>

/* Newer than glibc 2.28. */
#define KEEPS_OLD_MAPPING 4 /* MREMAP_DONTUNMAP */

enum {
  UNLOCKED,
  LOCKED,
  AWAITED,
};

/* With all signals blocked, no handler can want the lock or halt its holder. Returns the mask. */
static uint64_t lock(CalorHeap *heap)
{
  uint64_t mask = calor_signal_set_mask(SIG_BLOCK, UINT64_MAX);
  uint32_t state = UNLOCKED;

  if (!atomic_compare_exchange_strong(&heap->mappings_lock, &state, LOCKED)) {
    while (atomic_exchange(&heap->mappings_lock, AWAITED) != UNLOCKED)
      calor_syscall(SYS_futex, &heap->mappings_lock, FUTEX_WAIT_PRIVATE, AWAITED);
  }
  return mask;
}

static void unlock(CalorHeap *heap, uint64_t mask)
{
  if (atomic_exchange(&heap->mappings_lock, UNLOCKED) == AWAITED)
    calor_syscall(SYS_futex, &heap->mappings_lock, FUTEX_WAKE_PRIVATE, 1);
  calor_signal_set_mask(SIG_SETMASK, mask);
}

/* With the serial of the latest mapping. */
static CalorMappedRange range_of(const void *address, size_t size)
{
  const CalorHeap *heap = calor_heap_get();

  return (CalorMappedRange){ (uintptr_t)address,
                             ((uintptr_t)address + size + CALOR_PAGE_SIZE - 1) & -CALOR_PAGE_SIZE,
                             heap ? heap->n_mappings : 0 };
}

/* Removes what lay in the range, and enters it if it has a site. */
static void replace(CalorMappedRange range)
{
  CalorHeap *heap = calor_heap_get();
  if (!heap || (range.site == 0 && range.serial == 0))
    return;

  uint64_t mask = lock(heap);
  if (range.site != 0)
    range.serial = ++heap->n_mappings;
  for (CalorMappedRange piece; calor_range_tree_take(&heap->mappings, range, &piece);) {
    calor_heap_site(heap, piece.site)->totals[CALOR_SITE_UNMAPPED_BYTES] += piece.end - piece.start;
    heap->ledger->mapped -= (int64_t)(piece.end - piece.start);
  }
  if (range.site != 0 && calor_range_tree_add(&heap->mappings, range)) {
    calor_heap_site(heap, range.site)->totals[CALOR_SITE_MAPPED_BYTES] += range.end - range.start;
    heap->ledger->mapped += (int64_t)(range.end - range.start);
  } else if (range.site != 0) {
    calor_trace_warn(CALOR_HEAP_NO_ROOM);
  }
  unlock(heap, mask);
}

static bool is_traced(CalorMappedRange range)
{
  CalorHeap *heap = calor_heap_get();
  if (!heap || range.serial == 0)
    return false;

  uint64_t mask = lock(heap);
  bool overlaps = calor_range_tree_overlaps(&heap->mappings, range);
  unlock(heap, mask);
  return overlaps;
}

static void enter(void *address, size_t size, bool is_anonymous, const void *function,
                  CalorCallSite call)
{
  CalorHeap *heap = calor_heap_get();
  CalorMappedRange range = range_of(address, size);

  if (is_anonymous && calor_trace_wants(CALOR_TRACE_BLOCKS)
      && !calor_allocator_holds(call.return_address))
    calor_large_blocks_map(address, size, function, call);
  if (heap && is_anonymous && calor_heap_counts(call.return_address)
      && !calor_allocator_holds(call.return_address))
    range.site = calor_heap_find_site(heap, calor_trace_stack(function, call), false);
  replace(range);
}

/* A sanitizer's dlsym may map memory while these are looked up. */
static void *map_directly(void *addr, size_t len, int prot, int flags, int fd, off_t offset)
{
  long result = calor_syscall(SYS_mmap, addr, len, prot, flags, fd, offset);
  return result < 0 ? MAP_FAILED : (void *)result;
}

#define DEFINE_MMAP(name)                                                                          \
  CALOR_EXPORT void *name(void *addr, size_t len, int prot, int flags, int fd, off_t offset)       \
  {                                                                                                \
    __typeof__(calor_allocator.name) next = CALOR_ALLOCATOR_NEXT(name);                            \
    void *result = (next ? next : map_directly)(addr, len, prot, flags, fd, offset);               \
    if (result != MAP_FAILED)                                                                      \
      enter(result, len, (flags & MAP_ANONYMOUS) != 0, next, CALOR_CALL_SITE());                   \
    return result;                                                                                 \
  }

DEFINE_MMAP(mmap)
DEFINE_MMAP(mmap64)

CALOR_EXPORT int munmap(void *addr, size_t len)
{
  __typeof__(calor_allocator.munmap) next = CALOR_ALLOCATOR_NEXT(munmap);
  CalorMappedRange range = range_of(addr, len);

  calor_large_blocks_unmap(addr, len);
  int result = next ? next(addr, len) : (int)calor_syscall(SYS_munmap, addr, len);

  if (result == 0)
    replace(range);
  return result;
}

/* As with realloc, the old mapping goes and the new one is the caller's. */
CALOR_EXPORT void *mremap(void *addr, size_t old_len, size_t new_len, int flags, ...)
{
  __typeof__(calor_allocator.mremap) next = CALOR_ALLOCATOR_NEXT(mremap);
  CalorMappedRange old = range_of(addr, old_len);
  bool is_anonymous = is_traced(old) || calor_trace_wants(CALOR_TRACE_BLOCKS);
  va_list rest;

  va_start(rest, flags);
  void *wanted = flags & (MREMAP_FIXED | KEEPS_OLD_MAPPING) ? va_arg(rest, void *) : NULL;
  va_end(rest);

  void *result = next(addr, old_len, new_len, flags, wanted);
  if (result == MAP_FAILED)
    return result;
  if (!(flags & KEEPS_OLD_MAPPING)) {
    calor_large_blocks_unmap(addr, old_len);
    replace(old);
  }
  enter(result, new_len, is_anonymous, next, CALOR_CALL_SITE());
  return result;
}
