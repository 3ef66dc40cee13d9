/* The critical sections of libgomp, its atomics that lock, and ordered turns. */
#include "omp-lock.h"
#include "omp-wrapper.h"

static bool is_traced(CalorOmpBinding binding)
{
  return calor_trace_wants(CALOR_TRACE_OPENMP | CALOR_TRACE_WAITS) && calor_omp_is_gnu(binding);
}

static inline intptr_t enter(const CalorOmpRequest *request, CalorTraceObjectType type,
                             const void *key, const void *variable)
{
  if (calor_omp_request_section(type, key))
    calor_omp_begin_lock_wait(
        &(CalorOmpLock){ type, key, variable, request->call.site.return_address, request->call });
  calor_omp_forward(request);
  calor_omp_enter_section(type, key, &request->call, CALOR_BLAME_TAKEN);
  return 0;
}

static inline intptr_t leave(const CalorOmpRequest *request, CalorTraceObjectType type,
                             const void *key)
{
  calor_omp_leave_section(type, key, &request->call);
  return calor_omp_forward(request);
}

/* The key and the variable may refer to the request. */
#define WRAP_SECTION(id, is_wanted, type, key, variable)                                           \
  static intptr_t enter_##id(const CalorOmpRequest *request)                                       \
  {                                                                                                \
    return enter(request, type, key, variable);                                                    \
  }                                                                                                \
  static intptr_t leave_##id(const CalorOmpRequest *request)                                       \
  {                                                                                                \
    return leave(request, type, key);                                                              \
  }                                                                                                \
  CALOR_GOMP_WRAP_OR(id##_start, 1.0, 1, is_wanted, enter_##id, calor_omp_do_nothing);             \
  CALOR_GOMP_WRAP_OR(id##_end, 1.0, 1, is_wanted, leave_##id, calor_omp_do_nothing)

/* Keys for the locks that libgomp keeps to itself. */
static char unnamed_lock, atomic_lock;

#define NAME ((const void *)request->arguments[0])

WRAP_SECTION(critical, is_traced, CALOR_TRACE_OMP_CRITICAL, &unnamed_lock, NULL);
WRAP_SECTION(critical_name, is_traced, CALOR_TRACE_OMP_CRITICAL, NAME, NAME);
WRAP_SECTION(atomic, is_traced, CALOR_TRACE_OMP_ATOMIC, &atomic_lock, NULL);
WRAP_SECTION(ordered, calor_omp_is_in_gnu_team, CALOR_TRACE_OMP_ORDERED, calor_omp_member->team,
             NULL);
