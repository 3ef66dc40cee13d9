/* The memory tracer's own memory, which comes from no allocator and is not counted. */
#pragma once

#include "machine.h"

#include <sys/mman.h>

/* Zeros, or NULL. They take room when they are written, and a forked child gets no copy. */
static inline void *calor_pages_new(size_t size)
{
  long pages = calor_syscall(SYS_mmap, NULL, size, PROT_READ | PROT_WRITE,
                             MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (pages < 0)
    return NULL;
  calor_syscall(SYS_madvise, pages, size, MADV_WIPEONFORK);
  calor_syscall(SYS_madvise, pages, size, MADV_NOHUGEPAGE);
  return (void *)pages;
}
