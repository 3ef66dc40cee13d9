/* Finds the function that a call into an OpenMP runtime would have reached without the agent.
 * RTLD_NEXT is not enough: a runtime may be local to a plugin, and there may be several. */
#pragma once

#include "omp-cache.h"

/* A function's address, with these flags. */
typedef uint64_t CalorOmpBinding;

#define CALOR_OMP_IS_LLVM (UINT64_C(1) << 63)     /* or Intel's, which is the same runtime */
#define CALOR_OMP_IS_STAND_IN (UINT64_C(1) << 62) /* no runtime is loaded */

typedef struct {
  const char *name, *version;
  void *stand_in;                 /* for a program that has no runtime; may be NULL */
  _Atomic CalorOmpBinding common; /* if it came with the program, and so serves all callers */
} CalorOmpEntry;

/* The outlined function that the thread began last, or 0. It stands for a caller that is gone. */
extern _Thread_local uintptr_t calor_omp_body __attribute__((visibility("hidden")));

/* At the agent's start, before the program can have opened a library. */
void calor_omp_binding_start(void);

CalorOmpBinding calor_omp_bind_for_caller(CalorOmpEntry *entry, uintptr_t caller);

/* `caller` is any address in the calling module. With no function and no stand-in, it ends the
 * process as the loader would have. */
static inline CalorOmpBinding calor_omp_bind(CalorOmpEntry *entry, uintptr_t caller)
{
  CalorOmpBinding binding = atomic_load_explicit(&entry->common, memory_order_relaxed);
  return __builtin_expect(binding != 0, true) ? binding : calor_omp_bind_for_caller(entry, caller);
}

static inline void *calor_omp_function(CalorOmpBinding binding)
{
  return (void *)(binding & ~(CALOR_OMP_IS_LLVM | CALOR_OMP_IS_STAND_IN));
}

/* Whether wrappers trace this runtime. LLVM's has GCC's entry points too, but reports by itself. */
static inline bool calor_omp_is_gnu(CalorOmpBinding binding)
{
  return !(binding & (CALOR_OMP_IS_LLVM | CALOR_OMP_IS_STAND_IN));
}

/* Whether the code is the agent's or a runtime library's. */
bool calor_omp_is_internal(uintptr_t address);
