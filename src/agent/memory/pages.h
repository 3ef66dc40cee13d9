/* The memory tracer's own memory, which comes from no allocator and is not counted. */
#pragma once

#include "system-calls.h"

#include <sys/mman.h>

/* Zeros, or NULL. They take room when they are written, and a forked child gets no copy. */
static inline void *calor_pages_new(size_t size)
{
  void *pages = calor_map_zeros(size);
  if (!pages)
    return NULL;
  calor_syscall(SYS_madvise, pages, size, MADV_WIPEONFORK);
  calor_syscall(SYS_madvise, pages, size, MADV_NOHUGEPAGE);
  return pages;
}
