/* omp_lock_t and omp_nest_lock_t, in every runtime. A lock is tried first, which is exact and costs
 * nothing. OMPT would not do: LLVM 14 reports a test that fails as a wait that never ends. */
#include "omp-lock.h"
#include "omp-wrapper.h"
#include "ompt.h"

#define LOCK ((const void *)request->arguments[0])

/* Another tool is not to see a test in place of the program's call. */
static bool is_traced(CalorOmpBinding binding)
{
  return calor_trace_wants(CALOR_TRACE_OPENMP | CALOR_TRACE_WAITS)
         && (calor_omp_is_gnu(binding) || calor_ompt_is_started);
}

static bool has_waits(CalorOmpBinding binding)
{
  return calor_trace_wants(CALOR_TRACE_WAITS);
}

static bool has_blame(CalorOmpBinding binding)
{
  return has_waits(binding) && is_traced(binding);
}

static intptr_t init(const CalorOmpRequest *request)
{
  calor_sync_object_create(CALOR_TRACE_OMP_LOCK, LOCK, request->call.function, request->call.site);
  return calor_omp_forward(request);
}

static intptr_t destroy(const CalorOmpRequest *request)
{
  calor_sync_object_destroy(CALOR_TRACE_OMP_LOCK, LOCK);
  return calor_omp_forward(request);
}

/* A nest lock's new depth, or else whether the lock was free. */
static inline int try_lock(const CalorOmpRequest *request, CalorOmpEntry *test_entry)
{
  CalorOmpBinding binding = calor_omp_bind(test_entry, request->call.site.return_address);
  return ((int (*)(const void *))calor_omp_function(binding))(LOCK);
}

static inline intptr_t set(const CalorOmpRequest *request, CalorOmpEntry *test_entry)
{
  uint32_t stack = 0;

  if (!try_lock(request, test_entry)) {
    calor_omp_begin_lock_wait(
        &(CalorOmpLock){ CALOR_TRACE_OMP_LOCK, LOCK, LOCK, .call = request->call });
    calor_omp_forward(request);
    stack = calor_omp_end_lock_wait(CALOR_BLAME_TAKEN);
  }
  if (calor_trace_wants(CALOR_TRACE_WAITS))
    calor_blame_acquire(LOCK, request->call.function, request->call.site, stack);
  return 0;
}

static intptr_t test(const CalorOmpRequest *request)
{
  int depth = (int)calor_omp_forward(request);
  if (depth != 0)
    calor_blame_acquire(LOCK, request->call.function, request->call.site, 0);
  return depth;
}

static inline intptr_t unset_lock(const CalorOmpRequest *request, CalorOmpEntry *test_entry)
{
  calor_blame_release(LOCK, request->call.function, request->call.site);
  return calor_omp_forward(request);
}

/* Taking it once more tells its depth, and costs its owner little. */
static intptr_t unset_nest_lock(const CalorOmpRequest *request, CalorOmpEntry *test_entry)
{
  int depth = try_lock(request, test_entry) - 1;

  if (depth >= 0)
    calor_omp_forward(request);
  calor_blame_release(LOCK, depth > 1 ? NULL : request->call.function, request->call.site);
  return calor_omp_forward(request);
}

#define WRAP(verb, id, kind, suffix, version, is_wanted, handler)                                  \
  CALOR_OMP_WRAPPER(verb##_##id, "omp_" #verb "_" #kind suffix, version, 1, is_wanted, handler,    \
                    NULL)                                                                          \
  CALOR_OMP_EXPORT(verb##_##id, "omp_" #verb "_" #kind suffix, version)

#define WRAP_KIND(id, kind, suffix, version)                                                       \
  WRAP(init, id, kind, suffix, version, has_waits, init);                                          \
  WRAP(destroy, id, kind, suffix, version, has_waits, destroy);                                    \
  WRAP(test, id, kind, suffix, version, has_blame, test);                                          \
  static intptr_t unset_##id##_lock(const CalorOmpRequest *request)                                \
  {                                                                                                \
    return unset_##kind(request, &entry_test_##id);                                                \
  }                                                                                                \
  WRAP(unset, id, kind, suffix, version, has_blame, unset_##id##_lock);                            \
  static intptr_t set_##id##_lock(const CalorOmpRequest *request)                                  \
  {                                                                                                \
    return set(request, &entry_test_##id);                                                         \
  }                                                                                                \
  WRAP(set, id, kind, suffix, version, is_traced, set_##id##_lock)

/* Fortran's names end in an underscore. */
#define WRAP_VERSION(id, version)                                                                  \
  WRAP_KIND(id, lock, "", version);                                                                \
  WRAP_KIND(id##_nest, nest_lock, "", version);                                                    \
  WRAP_KIND(id##_fortran, lock, "_", version);                                                     \
  WRAP_KIND(id##_fortran_nest, nest_lock, "_", version)

WRAP_VERSION(old, "OMP_1.0");
WRAP_VERSION(gnu, "OMP_3.0");
WRAP_VERSION(llvm, CALOR_LLVM_VERSION);
