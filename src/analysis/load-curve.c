#include "load-curve.h"

#define MAX_BINS 20000

CalorLoadCurve *calor_load_curve_new(const CalorRunData *run, const CalorSieve *sieve)
{
  /* Finer than two samples, the curve would show their jitter as gaps and overlaps. */
  guint64 bin_ns = MAX((guint64)(2e9 * run->sample_s), run->run->elapsed_ns / MAX_BINS) + 1;
  guint n_bins = (guint)(MAX(run->run->elapsed_ns, 1) / bin_ns) + 1;
  CalorLoadCurve *curve = g_malloc0(sizeof *curve + n_bins * sizeof(double));
  *curve = (CalorLoadCurve){ bin_ns, n_bins };

  /* An event raises the load from its start on and lowers it from its end on. `steps` has those
   * changes for whole bins, and the curve starts with the parts of bins. */
  g_autofree double *steps = g_new0(double, n_bins + 1);
  CalorCpuEvent event;
  for (CalorEventIter iter = { run }; calor_event_next(&iter, &event);) {
    if (run->stacks[event.stack].activity != CALOR_ACTIVITY_EFFECTIVE
        || (sieve != NULL && !calor_sieve_passes(sieve, run, &event)))
      continue;
    double rate = event.cpu_ns / (double)(event.span.end_ns - event.span.start_ns);
    const guint64 edges_ns[] = { event.span.start_ns, event.span.end_ns };
    for (guint i = 0; i < 2; i++, rate = -rate) {
      guint64 bin = edges_ns[i] / bin_ns;
      curve->n_cpus[bin] += rate * (double)(bin_ns - edges_ns[i] % bin_ns) / (double)bin_ns;
      steps[bin + 1] += rate;
    }
  }
  double level = 0;
  for (guint bin = 0; bin < n_bins; bin++) {
    level += steps[bin];
    curve->n_cpus[bin] += level;
  }
  /* The run covers only a part of the last bin. */
  if (run->run->elapsed_ns % bin_ns > 0)
    curve->n_cpus[n_bins - 1] *= (double)bin_ns / (double)(run->run->elapsed_ns % bin_ns);
  return curve;
}

double calor_load_curve_at(const CalorLoadCurve *curve, CalorTimeSpan span)
{
  return curve->n_cpus[(span.start_ns + span.end_ns) / 2 / curve->bin_ns];
}
