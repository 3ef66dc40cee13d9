/* The barriers of libgomp, and its single constructs. */
#include "omp-wrapper.h"

static intptr_t wait_at_barrier(const CalorOmpRequest *request)
{
  calor_omp_begin_barrier(calor_omp_member, request->call.site.return_address, request->call);
  return calor_omp_forward(request);
}

static intptr_t pass_barrier(const CalorOmpRequest *request)
{
  wait_at_barrier(request);
  calor_omp_end_barrier(calor_omp_member, true);
  return 0;
}

static intptr_t pass_unless_cancelled(const CalorOmpRequest *request)
{
  bool is_cancelled = (uint8_t)wait_at_barrier(request);
  calor_omp_end_barrier(calor_omp_member, !is_cancelled);
  return is_cancelled;
}

/* Another barrier of the same construct comes before or after this one. */
static intptr_t pass_inner_barrier(const CalorOmpRequest *request)
{
  intptr_t result = wait_at_barrier(request);
  calor_omp_end_barrier(calor_omp_member, false);
  return result;
}

static intptr_t start_single(const CalorOmpRequest *request)
{
  bool is_executor = (uint8_t)calor_omp_forward(request);
  calor_omp_begin_single(calor_omp_member, is_executor);
  return is_executor;
}

/* All but the executor wait here for its values. */
static intptr_t start_single_copy(const CalorOmpRequest *request)
{
  intptr_t values = pass_inner_barrier(request);
  if (values == 0)
    calor_omp_begin_single(calor_omp_member, true);
  return values;
}

CALOR_GOMP_WRAP_OR(barrier, 1.0, 1, calor_omp_is_in_gnu_team, pass_barrier, calor_omp_do_nothing);
CALOR_GOMP_WRAP(loop_end, 1.0, 1, calor_omp_is_in_gnu_team, pass_barrier);
CALOR_GOMP_WRAP(sections_end, 1.0, 1, calor_omp_is_in_gnu_team, pass_barrier);
CALOR_GOMP_WRAP(barrier_cancel, 4.0, 1, calor_omp_is_in_gnu_team, pass_unless_cancelled);
CALOR_GOMP_WRAP(loop_end_cancel, 4.0, 1, calor_omp_is_in_gnu_team, pass_unless_cancelled);
CALOR_GOMP_WRAP(sections_end_cancel, 4.0, 1, calor_omp_is_in_gnu_team, pass_unless_cancelled);
CALOR_GOMP_WRAP(workshare_task_reduction_unregister, 5.0, 1, calor_omp_is_in_gnu_team,
                pass_inner_barrier);
CALOR_GOMP_WRAP(single_start, 1.0, 1, calor_omp_is_in_gnu_team, start_single);
CALOR_GOMP_WRAP(single_copy_start, 1.0, 1, calor_omp_is_in_gnu_team, start_single_copy);
CALOR_GOMP_WRAP(single_copy_end, 1.0, 1, calor_omp_is_in_gnu_team, pass_inner_barrier);

CALOR_GOMP_WRAP_RECENT(barrier_ext, calor_omp_is_in_gnu_team, pass_barrier);
CALOR_GOMP_WRAP_RECENT(barrier_cancel_ext, calor_omp_is_in_gnu_team, pass_unless_cancelled);
