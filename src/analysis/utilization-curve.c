#include "utilization-curve.h"

#include "load-curve.h"

#include <math.h>

typedef struct {
  CalorUtilization utilization;
  guint32 n_before[CALOR_N_UTILIZATIONS]; /* the earlier bins of each class */
} Bin;

struct CalorUtilizationCurve {
  guint64 bin_ns;
  Bin bins[];
};

CalorUtilizationCurve *calor_utilization_curve_new(const CalorRunData *run, guint n_cpus)
{
  g_autofree CalorLoadCurve *effective = calor_load_curve_new(run, NULL, CALOR_LOAD_EFFECTIVE);
  g_autofree CalorLoadCurve *runnable = calor_load_curve_new(run, NULL, CALOR_LOAD_RUNNABLE);
  CalorUtilizationCurve *curve = g_malloc(sizeof *curve + effective->n_bins * sizeof(Bin));
  curve->bin_ns = effective->bin_ns;
  n_cpus = MAX(n_cpus, 1);
  Bin bin = { 0 };
  for (guint i = 0; i < effective->n_bins; i++) {
    guint n_busy = (guint)CLAMP(round(effective->n_cpus[i]), 0, n_cpus);
    bin.utilization = round(runnable->n_cpus[i]) > n_cpus ? CALOR_UTILIZATION_OVER
                                                          : calor_utilization_of(n_busy, n_cpus);
    curve->bins[i] = bin;
    bin.n_before[bin.utilization]++;
  }
  return curve;
}

void calor_utilization_curve_divide(const CalorUtilizationCurve *curve, CalorTimeSpan span,
                                    double times_ns[CALOR_N_UTILIZATIONS])
{
  const Bin *first = &curve->bins[span.start_ns / curve->bin_ns];
  const Bin *last = &curve->bins[span.end_ns / curve->bin_ns];
  for (guint i = 0; first != last && i < CALOR_N_UTILIZATIONS; i++)
    times_ns[i] += (double)((last->n_before[i] - first->n_before[i]) * curve->bin_ns);
  times_ns[first->utilization] -= (double)(span.start_ns % curve->bin_ns);
  times_ns[last->utilization] += (double)(span.end_ns % curve->bin_ns);
}
