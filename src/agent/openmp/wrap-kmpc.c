/* What OMPT leaves out in LLVM's and Intel's runtimes: which function a region runs, and the time
 * that it takes to hand out iterations and tasks. */
#include "omp-diversion-x86_64.h"
#include "omp-wrapper.h"
#include "ompt.h"

enum {
  BODY_ARGUMENT = 2,
};

static void *choose_fork(CalorOmpEntry *entry, const uintptr_t *arguments, CalorCallSite site)
{
  void *function = calor_omp_function(calor_omp_bind(entry, arguments[BODY_ARGUMENT]));

  if (calor_trace_wants(CALOR_TRACE_FORKS | CALOR_TRACE_OPENMP))
    calor_ompt_expect_fork((CalorOmpCall){ function, site }, arguments[BODY_ARGUMENT]);
  return function;
}

#define DIVERT_FORK(id)                                                                            \
  static __attribute__((used)) void *choose_##id(const uintptr_t *arguments, CalorCallSite site)   \
  {                                                                                                \
    static CalorOmpEntry entry = { "__kmpc_" #id, CALOR_LLVM_VERSION };                            \
    return choose_fork(&entry, arguments, site);                                                   \
  }                                                                                                \
  CALOR_OMP_DIVERSION(calor_omp_export_##id, choose_##id);                                         \
  CALOR_OMP_EXPORT(id, "__kmpc_" #id, CALOR_LLVM_VERSION)

DIVERT_FORK(fork_call);
DIVERT_FORK(fork_teams);

static bool is_scheduling_due(CalorOmpBinding binding)
{
  return calor_omp_is_due(CALOR_OMP_SCHEDULING);
}

static bool is_wait_due(CalorOmpBinding binding)
{
  return calor_omp_is_due(CALOR_OMP_AWAITING_ITERATION);
}

static intptr_t time_wait(const CalorOmpRequest *request)
{
  return calor_omp_forward_as(request, calor_omp_timed_call(CALOR_OMP_AWAITING_ITERATION));
}

CALOR_KMPC_WRAP(dispatch_next_4, 6, is_scheduling_due, calor_omp_time_scheduling);
CALOR_KMPC_WRAP(dispatch_next_4u, 6, is_scheduling_due, calor_omp_time_scheduling);
CALOR_KMPC_WRAP(dispatch_next_8, 6, is_scheduling_due, calor_omp_time_scheduling);
CALOR_KMPC_WRAP(dispatch_next_8u, 6, is_scheduling_due, calor_omp_time_scheduling);
CALOR_KMPC_WRAP(omp_task_alloc, 6, is_scheduling_due, calor_omp_time_scheduling);
CALOR_KMPC_WRAP(omp_task, 3, is_scheduling_due, calor_omp_time_scheduling);
CALOR_KMPC_WRAP(omp_task_with_deps, 7, is_scheduling_due, calor_omp_time_scheduling);
CALOR_KMPC_WRAP(doacross_wait, 3, is_wait_due, time_wait);
