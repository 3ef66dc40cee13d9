/* The functions that every allocator has. The C library's reallocarray, the C++ library's operator
 * new and Fortran's ALLOCATE all end in these. Blocks are passed on as they are. */
#include "allocator.h"
#include "heap.h"

#include <errno.h>

/* Runs a statement that calls the allocator. */
#define INSIDE(statement)                                                                          \
  do {                                                                                             \
    bool was_inside = calor_heap_thread.is_in_allocator;                                           \
    calor_heap_thread.is_in_allocator = true;                                                      \
    statement;                                                                                     \
    calor_heap_thread.is_in_allocator = was_inside;                                                \
  } while (0)

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define DEFINE_ALLOCATION(name, parameters, arguments, n_bytes)                                    \
  CALOR_EXPORT void *name parameters                                                               \
  {                                                                                                \
    __typeof__(calor_allocator.name) next = CALOR_ALLOCATOR_NEXT(name);                            \
    void *block = NULL;                                                                            \
    if (next)                                                                                      \
      INSIDE(block = next arguments);                                                              \
    return calor_heap_allocated(block, n_bytes, next, CALOR_CALL_SITE());                          \
  }
/* NOLINTEND(bugprone-macro-parentheses) */

/* clang-format off */
DEFINE_ALLOCATION(malloc, (size_t size), (size), size)
DEFINE_ALLOCATION(calloc, (size_t nmemb, size_t size), (nmemb, size), nmemb * size)
DEFINE_ALLOCATION(memalign, (size_t alignment, size_t size), (alignment, size), size)
DEFINE_ALLOCATION(aligned_alloc, (size_t alignment, size_t size), (alignment, size), size)
DEFINE_ALLOCATION(valloc, (size_t size), (size), size)
DEFINE_ALLOCATION(pvalloc, (size_t size), (size), size)
/* clang-format on */

CALOR_EXPORT int posix_memalign(void **memptr, size_t alignment, size_t size)
{
  __typeof__(calor_allocator.posix_memalign) next = CALOR_ALLOCATOR_NEXT(posix_memalign);
  int result = ENOMEM;

  if (next)
    INSIDE(result = next(memptr, alignment, size));
  if (result == 0)
    calor_heap_allocated(*memptr, size, next, CALOR_CALL_SITE());
  return result;
}

CALOR_EXPORT void *realloc(void *ptr, size_t size)
{
  __typeof__(calor_allocator.realloc) next = CALOR_ALLOCATOR_NEXT(realloc);
  CalorResize resize = calor_heap_begin_resize(ptr);
  void *block = NULL;

  if (next)
    INSIDE(block = next(ptr, size));
  return calor_heap_end_resize(&resize, block, size, next, CALOR_CALL_SITE());
}

CALOR_EXPORT void free(void *ptr)
{
  __typeof__(calor_allocator.free) next = CALOR_ALLOCATOR_NEXT(free);

  calor_heap_freeing(ptr);
  if (next)
    next(ptr);
}
