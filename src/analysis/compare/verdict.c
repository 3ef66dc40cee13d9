#include "noise.h"
#include "tree-private.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#define ROUNDING_VARIANCE 1e-4

const char *calor_verdict_name(CalorVerdict verdict)
{
  static const char *const names[] = { N_("same"), N_("faster"), N_("slower"), N_("new"),
                                       N_("gone") };
  return names[verdict];
}

/* What is counted has no error, but for the rounding of what a filter clips. An estimate is a
 * Poisson number of samples, of which a figure that is less than the whole holds no more than fit.
 */
static double work_variance(const CalorRow *row, guint result, CalorMetric metric, CalorScope scope)
{
  const CalorMetricInfo *info = calor_metric_info(metric);
  double quantum = calor_run_data(row->tree->profile, result, 0)->sample_bytes;
  double estimated = calor_row_value(row, result, CALOR_METRIC_ESTIMATED_BYTES, scope);
  double value = fabs(calor_row_value(row, result, metric, scope));
  if (!info->may_be_sampled || quantum == 0)
    return ROUNDING_VARIANCE;
  /* A row that one result has sampled may have had no sample in the other. */
  if (!(estimated > 0) && !calor_row_is_estimate(row, 1 - result, metric, scope))
    return ROUNDING_VARIANCE;
  double variance =
      quantum * (fmin(estimated, info->unit == CALOR_UNIT_BYTES ? value : INFINITY) + quantum);
  return info->unit == CALOR_UNIT_BYTES ? variance
                                        : variance * pow(value / (estimated + quantum), 2);
}

/* Samples fall on a row like draws from all of a run's CPU time, which the clock gives exactly.
 * One sample's worth is added for where the row starts and ends. What is traced has no sampling
 * error, but the scheduler deals it out in slices, and it is taken to vary as much. */
static double sampling_variance(const CalorRow *row, guint result, CalorMetric metric,
                                CalorScope scope)
{
  const CalorRunData *run = calor_run_data(row->tree->profile, result, 0);
  const CalorMetricInfo *info = calor_metric_info(metric);
  if (info->is_work)
    return work_variance(row, result, metric, scope);

  double value = calor_row_value(row, result, metric, scope);
  double folded_quantum = row->tree->profile->noise->folded_quanta[result];
  if (folded_quantum > 0)
    return folded_quantum * (value + folded_quantum);

  double quantum = info->unit == CALOR_UNIT_SECONDS ? run->sample_s : 1;
  if (info->unit == CALOR_UNIT_BYTES)
    quantum = fmax(run->sample_bytes, 1);
  if (info->family & CALOR_METRICS_HARDWARE)
    quantum = calor_metric_quantum(row->tree->profile, result, metric);
  double share = info->family & CALOR_METRICS_SAMPLED
                     ? value / fmax(quantum * (double)run->run->n_samples, 1e-12)
                     : 0;
  return quantum * (value * fmax(1 - share, 0) + quantum);
}

static CalorChange judge(const CalorRow *row, CalorMetric metric, CalorScope scope)
{
  const CalorTree *tree = row->tree;
  const CalorMetricInfo *info = calor_metric_info(metric);
  double first = calor_row_value(row, 0, metric, scope);
  double second = calor_row_value(row, 1, metric, scope);
  if (isnan(first) || isnan(second) || info->derive != NULL)
    return (CalorChange){ CALOR_VERDICT_SAME, first, second, first - second, NAN, NAN };
  g_autofree double *values = g_new0(double, tree->profile->runs->len);
  for (const CalorPart *part = row->parts; part < row->parts + row->n_parts; part++) {
    for (guint32 i = part->begin; i < (scope == CALOR_SCOPE_SELF ? part->self_end : part->end); i++)
      values[row->tally->items[i].run] +=
          calor_item_value(row->tally, i, calor_row_sum(row, metric));
  }
  CalorMeasurement measurement = {
    values,
    { sampling_variance(row, 0, metric, scope), sampling_variance(row, 1, metric, scope) },
    .is_whole = row->depth == 0,
    .is_elapsed = !(info->family & CALOR_METRICS_SAMPLED) && !info->is_work,
    .n_tested = row->n_tested,
    .is_work = info->is_work,
  };
  return calor_noise_judge(tree->profile, &measurement);
}

CalorChange calor_row_change(const CalorRow *row, CalorMetric metric, CalorScope scope)
{
  if (metric != row->tree->metric)
    return judge(row, metric, scope);
  CalorChange **kept = &((CalorRow *)row)->changes[scope];
  if (g_atomic_pointer_get(kept) == NULL) {
    CalorChange change = judge(row, metric, scope);
    CalorChange *copy = g_memdup2(&change, sizeof change);
    if (!g_atomic_pointer_compare_and_exchange(kept, NULL, copy))
      g_free(copy);
  }
  return **kept;
}
