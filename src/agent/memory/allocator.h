/* The allocator that the program would have used without the agent. */
#pragma once

#include "loaded-symbols.h"
#include "next.h"

#include <malloc.h>
#include <sys/mman.h>

/* clang-format off */
#define CALOR_ALLOCATOR_FUNCTIONS(X) \
  X(malloc) X(free) X(calloc) X(realloc) X(memalign) X(posix_memalign) X(aligned_alloc) \
  X(valloc) X(pvalloc) X(mmap) X(mmap64) X(mremap) X(munmap)
/* clang-format on */

typedef struct {
  /* NOLINTNEXTLINE(bugprone-macro-parentheses) */
#define CALOR_ALLOCATOR_FIELD(name) __typeof__(name) *name;
  CALOR_ALLOCATOR_FUNCTIONS(CALOR_ALLOCATOR_FIELD)
#undef CALOR_ALLOCATOR_FIELD
  bool is_hidden; /* the program defines its own malloc */
} CalorAllocator;

extern CalorAllocator calor_allocator __attribute__((visibility("hidden")));

void calor_allocator_resolve(void);

/* NULL for a call that the lookup itself makes, which does without the memory. */
#define CALOR_ALLOCATOR_NEXT(name)                                                                 \
  (calor_allocator.name ? calor_allocator.name : (calor_allocator_resolve(), calor_allocator.name))

/* At the agent's start: wraps the allocator's other entries, and warns of what cannot be seen. */
void calor_allocator_adopt(void);
/* Whether this code is that of an allocator other than the C library's. */
bool calor_allocator_holds(uintptr_t address);

/* wrap-allocator.c. Returns whether all went well. */
bool calor_allocator_redirect(const CalorLoadedObject *library);
