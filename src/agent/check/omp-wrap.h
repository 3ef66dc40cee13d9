/* What the wrappers of OpenMP calls have in common. Their handlers are inlined, so that
 * CALOR_FRAME() is the wrapper's. */
#pragma once

#include "omp-order.h"
#include "openmp/omp-wrapper.h"

CALOR_INLINE bool calor_is_checked(CalorOmpBinding binding)
{
  return calor_engine != CALOR_CHECK_UNDER_NOTHING && !(binding & CALOR_OMP_IS_STAND_IN);
}

/* LLVM's runtime has GCC's entry points too, and tells of teams and tasks through OMPT. */
CALOR_INLINE bool calor_is_checked_gnu(CalorOmpBinding binding)
{
  return calor_engine != CALOR_CHECK_UNDER_NOTHING && calor_omp_is_gnu(binding);
}

CALOR_INLINE intptr_t calor_forward(const CalorOmpRequest *request)
{
  calor_engine_enter(CALOR_FRAME());
  intptr_t result = calor_omp_forward(request);
  calor_engine_leave();
  return result;
}

#define CALOR_WRAP_GNU(id, version, n, handler)                                                    \
  CALOR_GOMP_WRAP(id, version, n, calor_is_checked_gnu, handler)

#define CALOR_WRAP_LLVM(id, n, handler) CALOR_KMPC_WRAP(id, n, calor_is_checked, handler)
