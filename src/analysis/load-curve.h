/* How many CPUs or threads were at something over the time of a run. */
#pragma once

#include "sieve.h"

/* One allocation; free it with g_free(). All curves of a run have the same bins. */
typedef struct CalorLoadCurve {
  guint64 bin_ns;
  guint n_bins;
  double n_cpus[];
} CalorLoadCurve;

typedef enum {
  CALOR_LOAD_EFFECTIVE, /* CPUs that did effective work */
  CALOR_LOAD_RUNNABLE,  /* threads that ran or were preempted */
} CalorLoad;

/* Counts what meets the sieve's conditions, or everything when it is NULL. */
CalorLoadCurve *calor_load_curve_new(const CalorRunData *run, const CalorSieve *sieve,
                                     CalorLoad load);
/* Those of effective work, by CalorCpuPlace's core; NULL for a core that never ran. */
GPtrArray *calor_load_curves_by_core(const CalorRunData *run, const CalorSieve *sieve);
/* At the middle of a span. */
double calor_load_curve_at(const CalorLoadCurve *curve, CalorTimeSpan span);
/* The part of the run that a bin covers. */
CalorTimeSpan calor_load_curve_span(const CalorLoadCurve *curve, const CalorRunData *run,
                                    guint bin);
