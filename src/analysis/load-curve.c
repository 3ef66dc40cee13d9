#include "load-curve.h"

#define MAX_BINS 20000

CalorLoadCurve *calor_load_curve_empty(const CalorRunData *run)
{
  /* Finer than two samples, the curve would show their jitter as gaps and overlaps. */
  guint64 bin_ns = MAX((guint64)(2e9 * run->sample_s), run->run->elapsed_ns / MAX_BINS) + 1;
  guint n_bins = (guint)(MAX(run->run->elapsed_ns, 1) / bin_ns) + 1;
  CalorLoadCurve *curve = g_malloc0(sizeof *curve + (n_bins + 1) * sizeof(double));
  *curve = (CalorLoadCurve){ bin_ns, n_bins };
  return curve;
}

/* Until the curve is finished, each bin holds its rise over the one before. An event raises the
 * load from its start on and lowers it from its end on, in part within the bin of each. */
void calor_load_curve_add(CalorLoadCurve *curve, const CalorRunEvent *event)
{
  double rate = calor_event_rate(event);
  const guint64 edges_ns[] = { event->span.start_ns, event->span.end_ns };
  for (guint i = 0; i < 2; i++, rate = -rate) {
    /* Several times quicker than dividing integers. */
    double place = (double)(gint64)edges_ns[i] / (double)curve->bin_ns;
    guint bin = MIN((guint)place, curve->n_bins - 1);
    double later = place - bin;
    curve->n_cpus[bin] += rate * (1 - later);
    curve->n_cpus[bin + 1] += rate * later;
  }
}

void calor_load_curve_finish(CalorLoadCurve *curve, const CalorRunData *run)
{
  for (guint bin = 1; bin < curve->n_bins; bin++)
    curve->n_cpus[bin] += curve->n_cpus[bin - 1];
  /* The run covers only a part of the last bin. */
  guint64 rest_ns = run->run->elapsed_ns % curve->bin_ns;
  if (rest_ns > 0)
    curve->n_cpus[curve->n_bins - 1] *= (double)curve->bin_ns / (double)rest_ns;
}

/* `is_effective` is by stack, and small enough to stay in a cache. */
static gboolean counts(const CalorRunData *run, const guint8 *is_effective,
                       const CalorRunEvent *event, CalorLoad load)
{
  if (event->series == CALOR_SERIES_WAIT)
    return calor_event_type(run, event) == CALOR_OBJECT_PREEMPTION;
  return load == CALOR_LOAD_RUNNABLE || is_effective[event->stack];
}

CalorLoadCurve *calor_load_curve_new(const CalorRunData *run, const CalorSieve *sieve,
                                     CalorLoad load)
{
  CalorLoadCurve *curve = calor_load_curve_empty(run);
  guint wanted = CALOR_CPU_SERIES | (load == CALOR_LOAD_RUNNABLE ? CALOR_SERIES_BIT(WAIT) : 0);
  g_autofree guint8 *is_effective = g_new(guint8, run->stream->stacks->len);
  for (guint32 stack = 0; stack < run->stream->stacks->len; stack++)
    is_effective[stack] = run->stacks[stack].activity == CALOR_ACTIVITY_EFFECTIVE;
  gboolean do_all_pass = sieve == NULL
                         || (sieve->node_fails == NULL && !sieve->has_context_conditions
                             && sieve->task_marks == NULL && sieve->frames == NULL);
  CalorRunEvent event;
  for (CalorEventIter iter = { run, wanted }; calor_event_next(&iter, &event);) {
    if (counts(run, is_effective, &event, load)
        && (do_all_pass || calor_sieve_passes(sieve, run, &event)))
      calor_load_curve_add(curve, &event);
  }
  calor_load_curve_finish(curve, run);
  return curve;
}

CalorTimeSpan calor_load_curve_span(const CalorLoadCurve *curve, const CalorRunData *run, guint bin)
{
  return (CalorTimeSpan){ MIN(bin * curve->bin_ns, run->run->elapsed_ns),
                          MIN((bin + 1) * curve->bin_ns, run->run->elapsed_ns) };
}

double calor_load_curve_at(const CalorLoadCurve *curve, CalorTimeSpan span)
{
  return curve->n_cpus[(span.start_ns + span.end_ns) / 2 / curve->bin_ns];
}
