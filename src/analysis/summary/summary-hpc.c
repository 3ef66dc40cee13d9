/* The summary's metrics of physical cores and of floating-point arithmetic. */
#include "load-curve.h"
#include "summary-rule.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#define POOR_CORE_UTILIZATION 50
/* Of the CPU time. */
#define NOTABLE_SCALAR 0.2

/* A core is as busy as its logical CPUs together, and at most wholly so. Time on no known CPU is
 * taken to have had cores of its own. */
static double busy_cores_s(const CalorSubject *subject, const CalorRunData *run)
{
  const CalorSieve *sieve = subject->context->sieve;
  const CalorSide *side = &sieve->profile->sides[run->result];
  g_autoptr(GPtrArray) curves = side->has_siblings ? calor_load_curves_by_core(run, sieve)
                                                   : g_ptr_array_new_with_free_func(g_free);
  if (!side->has_siblings)
    g_ptr_array_add(curves, calor_load_curve_new(run, sieve, CALOR_LOAD_EFFECTIVE));
  double busy_ns = 0;
  for (guint core = 0; core < curves->len; core++) {
    const CalorLoadCurve *curve = curves->pdata[core];
    for (guint bin = 0; curve != NULL && bin < curve->n_bins; bin++)
      busy_ns += fmin(curve->n_cpus[bin], core != 0 ? 1 : INFINITY)
                 * (double)calor_sieve_overlap_ns(sieve, calor_load_curve_span(curve, run, bin));
  }
  return busy_ns / 1e9;
}

static double core_utilization(const CalorSubject *subject, const char **why_missing)
{
  double offered_s = calor_subject_watched_s(subject) * subject->result->n_cores;
  if (offered_s > 0)
    return fmin(100 * calor_subject_mean(subject, busy_cores_s) / offered_s, 100);
  *why_missing = _("it has no time, or does not say how many CPUs there were");
  return NAN;
}

static char *format_core_utilization(const CalorSubject *subject, double value)
{
  char buffer[G_ASCII_DTOSTR_BUF_SIZE];
  g_autofree char *percent = calor_value_format(value, CALOR_UNIT_PERCENT);
  return g_strdup_printf(
      _("%s (%s out of %u physical cores)"), percent,
      g_ascii_formatd(buffer, sizeof buffer, "%.3f", value * subject->result->n_cores / 100),
      subject->result->n_cores);
}

/* With one CPU to a core, the advice on logical CPUs says it all. */
static char *advise_on_cores(const CalorSubject *subject, double value)
{
  if (value > POOR_CORE_UTILIZATION || subject->result->n_cores == subject->result->n_cpus
      || !calor_subject_is_notable(subject, INFINITY, 0))
    return NULL;
  return g_strdup(_("Half of the cores or more did no effective work. Run a thread on each core, "
                    "and bind them with OMP_PLACES=cores so that no two share one."));
}

const CalorRule calor_core_rules[] = {
  { N_("Effective Physical Core Utilization"),
    N_("The share of the physical cores that the program may use on which it did effective work."),
    1, CALOR_UNIT_PERCENT, .of_result = core_utilization, .advise = advise_on_cores,
    .format = format_core_utilization, .grouping = CALOR_BY_CORE },
  { 0 },
};

static double vectorization(const CalorSubject *subject, const char **why_missing)
{
  double value = calor_subject_sum(subject, CALOR_METRIC_VECTORIZATION);
  if (isnan(value))
    *why_missing = _("no sample fell in floating-point code");
  return value;
}

static char *format_vectorization(const CalorSubject *subject, double value)
{
  g_autofree char *percent = calor_value_format(value, CALOR_UNIT_PERCENT);
  double n_bits = calor_subject_sum(subject, CALOR_METRIC_VECTOR_WIDTH);
  if (isnan(n_bits))
    return g_strdup_printf(_("%s of floating-point time is packed"), percent);
  return g_strdup_printf(_("%s of floating-point time is packed, mostly in %.0f bits"), percent,
                         n_bits);
}

static char *advise_on_vectorization(const CalorSubject *subject, double value)
{
  if (value >= 50
      || calor_subject_sum(subject, CALOR_METRIC_SCALAR_TIME)
             <= NOTABLE_SCALAR * calor_subject_sum(subject, CALOR_METRIC_EFFECTIVE_TIME))
    return NULL;
  return g_strdup(_("Much time goes into scalar arithmetic. Build with -O3 -march=native, and ask "
                    "the compiler why the top floating-point loops are not vectorized: "
                    "-fopt-info-vec-missed with GCC, -Rpass-analysis=loop-vectorize with clang."));
}

const CalorRule calor_arithmetic_rules[] = {
  { N_("Vectorization"), NULL, 1, CALOR_UNIT_PERCENT, .of_result = vectorization,
    .advise = advise_on_vectorization, .format = format_vectorization,
    .metric = CALOR_METRIC_VECTORIZATION, .grouping = CALOR_BY_LOOP },
  CALOR_SUM_RULE(2, SCALAR_TIME, LOOP),
  CALOR_SUM_RULE(2, PACKED_TIME, LOOP),
  CALOR_SUM_RULE(3, PACKED_128, FUNCTION),
  CALOR_SUM_RULE(3, PACKED_256, FUNCTION),
  CALOR_SUM_RULE(3, PACKED_512, FUNCTION),
  { 0 },
};
