#include "load-curve.h"

#define MAX_BINS 20000

typedef struct {
  const CalorRunData *run;
  const CalorSieve *sieve; /* may be NULL */
  CalorLoad load;
  GPtrArray *curves; /* by core, unless there is room for one alone */
} Maker;

static CalorLoadCurve *curve_new(const CalorRunData *run)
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
static inline void add(CalorLoadCurve *curve, CalorTimeSpan span, double amount_ns)
{
  double rate = amount_ns / (double)(gint64)(span.end_ns - span.start_ns);
  const guint64 edges_ns[] = { span.start_ns, span.end_ns };
  for (guint i = 0; i < 2; i++, rate = -rate) {
    /* Several times quicker than dividing integers. */
    double place = (double)(gint64)edges_ns[i] / (double)curve->bin_ns;
    guint bin = MIN((guint)place, curve->n_bins - 1);
    double later = place - bin;
    curve->n_cpus[bin] += rate * (1 - later);
    curve->n_cpus[bin + 1] += rate * later;
  }
}

static void finish(CalorLoadCurve *curve, const CalorRunData *run)
{
  for (guint bin = 1; bin < curve->n_bins; bin++)
    curve->n_cpus[bin] += curve->n_cpus[bin - 1];
  /* The run covers only a part of the last bin. */
  guint64 rest_ns = run->run->elapsed_ns % curve->bin_ns;
  if (rest_ns > 0)
    curve->n_cpus[curve->n_bins - 1] *= (double)curve->bin_ns / (double)rest_ns;
}

static CalorLoadCurve *curve_of(const Maker *maker, const CalorContext *context)
{
  guint32 core = maker->curves->len > 1
                     ? calor_cpu_place(maker->sieve->profile, maker->run, context)->core
                     : 0;
  if (maker->curves->pdata[core] == NULL)
    maker->curves->pdata[core] = curve_new(maker->run);
  return maker->curves->pdata[core];
}

static gboolean is_load(const Maker *maker, guint32 stack)
{
  return maker->load == CALOR_LOAD_RUNNABLE
         || maker->run->stacks[stack].activity == CALOR_ACTIVITY_EFFECTIVE;
}

static gboolean is_in_frames(const Maker *maker, guint sample)
{
  CalorRunEvent event;
  calor_event_read(maker->run, CALOR_SERIES_SAMPLED, sample, &event);
  return calor_sieve_passes_frames(maker->sieve, maker->run, &event);
}

/* Each of their stacks and contexts is judged once. */
static void add_samples(const Maker *maker)
{
  const CalorRunData *run = maker->run;
  const CalorSieve *sieve = maker->sieve;
  const CalorSamples *samples = &run->samples;
  g_autofree guint8 *counts = g_new(guint8, samples->stacks->len);
  for (guint32 i = 0; i < samples->stacks->len; i++) {
    guint32 stack = calor_sample_stack(run, i);
    counts[i] = is_load(maker, stack) && !(sieve && calor_sieve_fails_stack(sieve, run, stack));
  }
  g_autofree CalorLoadCurve **curves = g_new0(CalorLoadCurve *, samples->contexts->len);
  for (guint32 i = 0; i < samples->contexts->len; i++) {
    CalorContext context = calor_sample_context(run, i);
    if (sieve == NULL || calor_sieve_passes_context(sieve, run, &context))
      curves[i] = curve_of(maker, &context);
  }
  gboolean has_frames = sieve != NULL && sieve->frames != NULL;
  for (guint i = 0; i < run->run->n_samples; i++) {
    CalorLoadCurve *curve = curves[samples->context_indexes[i]];
    if (curve != NULL && counts[samples->stack_indexes[i]]
        && (!has_frames || is_in_frames(maker, i)))
      add(curve, calor_sample_span(run, i), (double)calor_sample_cpu_ns(run, i));
  }
}

static GPtrArray *curves_new(const CalorRunData *run, const CalorSieve *sieve, CalorLoad load,
                             guint n_curves)
{
  Maker maker = { run, sieve, load, g_ptr_array_new_with_free_func(g_free) };
  g_ptr_array_set_size(maker.curves, (int)n_curves);
  add_samples(&maker);
  guint others =
      CALOR_SERIES_BIT(UNSAMPLED) | (load == CALOR_LOAD_RUNNABLE ? CALOR_SERIES_BIT(WAIT) : 0);
  CalorRunEvent event;
  for (CalorEventIter iter = { run, others }; calor_event_next(&iter, &event);) {
    gboolean counts = event.series == CALOR_SERIES_WAIT
                          ? calor_event_type(run, &event) == CALOR_OBJECT_PREEMPTION
                          : is_load(&maker, event.stack);
    if (counts && (sieve == NULL || calor_sieve_passes(sieve, run, &event)))
      add(curve_of(&maker, &event.context), event.span, event.amount_ns);
  }
  for (guint i = 0; i < n_curves; i++) {
    if (maker.curves->pdata[i] != NULL)
      finish(maker.curves->pdata[i], run);
  }
  return maker.curves;
}

CalorLoadCurve *calor_load_curve_new(const CalorRunData *run, const CalorSieve *sieve,
                                     CalorLoad load)
{
  g_autoptr(GPtrArray) curves = curves_new(run, sieve, load, 1);
  return g_ptr_array_steal_index(curves, 0) ?: curve_new(run);
}

GPtrArray *calor_load_curves_by_core(const CalorRunData *run, const CalorSieve *sieve)
{
  return curves_new(run, sieve, CALOR_LOAD_EFFECTIVE,
                    sieve->profile->sides[run->result].cpus.n_keys + 1);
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
