/* How many CPUs did effective work over the time of a run. */
#pragma once

#include "sieve.h"

/* One allocation; free it with g_free(). */
typedef struct CalorLoadCurve {
  guint64 bin_ns;
  guint n_bins;
  double n_cpus[];
} CalorLoadCurve;

/* Counts what meets the sieve's conditions, or everything when it is NULL. */
CalorLoadCurve *calor_load_curve_new(const CalorRunData *run, const CalorSieve *sieve);
/* At the middle of a span. */
double calor_load_curve_at(const CalorLoadCurve *curve, CalorTimeSpan span);
