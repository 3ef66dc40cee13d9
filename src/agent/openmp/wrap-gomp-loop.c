/* The calls in which libgomp hands out iterations and sections. A static loop makes none. */
#include "omp-diversion-x86_64.h"
#include "omp-wrapper.h"

enum {
  MAX_TIMED_DEPTH = 6,
};

/* A wait in a doacross loop has an argument for each loop of the nest. */
static atomic_bool has_deep_nest;

static bool is_due(CalorOmpBinding binding)
{
  return calor_omp_is_gnu(binding) && calor_omp_is_due(CALOR_OMP_SCHEDULING);
}

static intptr_t start(const CalorOmpRequest *request)
{
  calor_omp_end_single(calor_omp_member);
  return is_due(request->binding) ? calor_omp_time_scheduling(request) : calor_omp_forward(request);
}

static intptr_t start_doacross(const CalorOmpRequest *request)
{
  if ((unsigned)request->arguments[0] > MAX_TIMED_DEPTH)
    has_deep_nest = true;
  return start(request);
}

#define WRAP_START(id, version, n) CALOR_GOMP_WRAP(id, version, n, calor_omp_is_in_gnu_team, start)
#define WRAP_NEXT(id, version) CALOR_GOMP_WRAP(id, version, 2, is_due, calor_omp_time_scheduling)

/* A loop over unsigned long long also tells its direction. */
#define WRAP_SCHEDULE(kind, version, ull_version, n, ull_n)                                        \
  WRAP_START(loop_##kind##_start, version, n);                                                     \
  WRAP_NEXT(loop_##kind##_next, version);                                                          \
  WRAP_START(loop_ull_##kind##_start, ull_version, ull_n);                                         \
  WRAP_NEXT(loop_ull_##kind##_next, ull_version)

#define WRAP_DOACROSS(id, version, n)                                                              \
  CALOR_GOMP_WRAP(loop_##id, version, n, calor_omp_is_in_gnu_team, start_doacross);                \
  CALOR_GOMP_WRAP(loop_ull_##id, version, n, calor_omp_is_in_gnu_team, start_doacross)

WRAP_SCHEDULE(static, 1.0, 2.0, 6, 7);
WRAP_SCHEDULE(dynamic, 1.0, 2.0, 6, 7);
WRAP_SCHEDULE(guided, 1.0, 2.0, 6, 7);
WRAP_SCHEDULE(runtime, 1.0, 2.0, 5, 6);
WRAP_SCHEDULE(ordered_static, 1.0, 2.0, 6, 7);
WRAP_SCHEDULE(ordered_dynamic, 1.0, 2.0, 6, 7);
WRAP_SCHEDULE(ordered_guided, 1.0, 2.0, 6, 7);
WRAP_SCHEDULE(ordered_runtime, 1.0, 2.0, 5, 6);
WRAP_SCHEDULE(nonmonotonic_dynamic, 4.5, 4.5, 6, 7);
WRAP_SCHEDULE(nonmonotonic_guided, 4.5, 4.5, 6, 7);
WRAP_SCHEDULE(nonmonotonic_runtime, 5.0, 5.0, 5, 6);
WRAP_SCHEDULE(maybe_nonmonotonic_runtime, 5.0, 5.0, 5, 6);
WRAP_START(loop_start, 5.0, 9);
WRAP_START(loop_ordered_start, 5.0, 9);
WRAP_START(loop_ull_start, 5.0, 10);
WRAP_START(loop_ull_ordered_start, 5.0, 10);
WRAP_DOACROSS(doacross_static_start, 4.5, 5);
WRAP_DOACROSS(doacross_dynamic_start, 4.5, 5);
WRAP_DOACROSS(doacross_guided_start, 4.5, 5);
WRAP_DOACROSS(doacross_runtime_start, 4.5, 4);
WRAP_DOACROSS(doacross_start, 5.0, 8);
WRAP_START(sections_start, 1.0, 1);
WRAP_START(sections2_start, 5.0, 3);
WRAP_NEXT(sections_next, 1.0);

static _Thread_local void *chosen_wait;

static void time_wait(intptr_t a, intptr_t b, intptr_t c, intptr_t d, intptr_t e, intptr_t f)
{
  const CalorOmpCall call = { chosen_wait, CALOR_CALL_SITE() };
  CalorOmpActivity before =
      calor_omp_switch(calor_omp_member, calor_omp_timed_call(CALOR_OMP_AWAITING_ITERATION), call);

  ((void (*)(intptr_t, ...))call.function)(a, b, c, d, e, f);
  calor_omp_switch(calor_omp_member, before, call);
}

static void *choose_wait(CalorOmpEntry *entry, CalorCallSite site)
{
  CalorOmpBinding binding = calor_omp_bind(entry, site.return_address);

  chosen_wait = calor_omp_function(binding);
  return calor_omp_is_gnu(binding) && !has_deep_nest
                 && calor_omp_is_due(CALOR_OMP_AWAITING_ITERATION)
             ? (void *)time_wait
             : chosen_wait;
}

#define DIVERT_WAIT(id)                                                                            \
  static __attribute__((used)) void *choose_##id(const uintptr_t *arguments, CalorCallSite site)   \
  {                                                                                                \
    static CalorOmpEntry entry = { "GOMP_" #id, "GOMP_4.5" };                                      \
    return choose_wait(&entry, site);                                                              \
  }                                                                                                \
  CALOR_OMP_DIVERSION(calor_omp_export_##id, choose_##id);                                         \
  CALOR_GOMP_EXPORT(id, 4.5)

DIVERT_WAIT(doacross_wait);
DIVERT_WAIT(doacross_ull_wait);
