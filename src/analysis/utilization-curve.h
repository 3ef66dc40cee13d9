/* The utilization class at each moment of a run, by which waits are divided. */
#pragma once

#include "profile-private.h"

/* One allocation; free it with g_free(). */
typedef struct CalorUtilizationCurve CalorUtilizationCurve;

CalorUtilizationCurve *calor_utilization_curve_new(const CalorRunData *run, guint n_cpus);
/* Adds to each class the time that it had of a span within the run. */
void calor_utilization_curve_divide(const CalorUtilizationCurve *curve, CalorTimeSpan span,
                                    double times_ns[CALOR_N_UTILIZATIONS]);
