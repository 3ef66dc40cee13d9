/* Tells Helgrind or ThreadSanitizer what it cannot see by itself. */
#pragma once

#include "openmp/omp-cache.h"
#include "wire-check.h"

#include <stddef.h>

#define CALOR_HIDDEN __attribute__((visibility("hidden")))
#define CALOR_INLINE static inline __attribute__((always_inline))
/* That of the wrapper which the program has called. */
#define CALOR_FRAME() ((const CalorCheckLink *)__builtin_frame_address(0))

extern CalorCheckHost calor_engine CALOR_HIDDEN;

CalorCheckHost calor_engine_find(void);
/* Has the sanitizer write its reports to STEM.PID. */
void calor_engine_redirect(const char *stem);
/* For the library's own memory. */
void calor_engine_ignore(const void *start, size_t size);

/* What came before a release happens before what follows any later acquisition of that key. Keys
 * share a fixed number of clocks: two that meet in one can hide a race, and never make one up. */
void calor_engine_release(uint64_t key);
void calor_engine_acquire(uint64_t key);

/* A lock that the engine does not know. A failed attempt is not told of at all. */
void calor_engine_create_lock(uintptr_t lock);
void calor_engine_destroy_lock(uintptr_t lock);
void calor_engine_take_lock(uintptr_t lock, bool is_attempt);
void calor_engine_drop_lock(uintptr_t lock);

void __tsan_func_entry(void *caller) __attribute__((weak));
void __tsan_func_exit(void) __attribute__((weak));

/* The sanitizer keeps stacks of its own, in which a wrapper would take the place of its caller. */
CALOR_INLINE void calor_engine_enter(const CalorCheckLink *frame)
{
  if (calor_engine == CALOR_CHECK_UNDER_SANITIZER)
    __tsan_func_entry((void *)frame->ip);
}

CALOR_INLINE void calor_engine_leave(void)
{
  if (calor_engine == CALOR_CHECK_UNDER_SANITIZER)
    __tsan_func_exit();
}
