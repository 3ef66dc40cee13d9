/* Reads a row and its values. */
#include "compare/noise.h"
#include "events/figures.h"
#include "tree-private.h"

#include <math.h>

gboolean calor_row_has_metric(const CalorRow *row, CalorMetric metric)
{
  CalorMetricFamily family = calor_metric_info(metric)->family;
  return family & row->tree->families
         && (family != CALOR_METRICS_REGIONS || row->depth <= row->tree->region_depth);
}

CalorTree *calor_row_tree(const CalorRow *row)
{
  return row->tree;
}

CalorRow *calor_row_parent(const CalorRow *row)
{
  return row->parent;
}

guint calor_row_depth(const CalorRow *row)
{
  return row->depth;
}

CalorGroup calor_row_group(const CalorRow *row)
{
  return row->group;
}

gboolean calor_row_has_children(const CalorRow *row)
{
  return row->has_children;
}

static CalorSums describe_sums(const CalorRow *row, guint result, CalorMetric metric,
                               CalorScope scope, const double *by_metric)
{
  const CalorTree *tree = row->tree;
  gboolean is_whole = row->depth == 0 && !tree->is_narrowed
                      && (scope == CALOR_SCOPE_TOTAL || tree->kind != CALOR_TREE_TOP_DOWN);
  return (CalorSums){
    metric,        by_metric, calor_row_sums(row, result, scope) + tree->tally.first_event_slot,
    tree->profile, result,    is_whole
  };
}

/* The loads that a ratio of sampled loads rests on; NAN for any other metric. */
static double count_load_samples(const CalorRow *row, guint result, CalorMetric metric,
                                 CalorScope scope)
{
  if (metric != CALOR_METRIC_LOAD_LATENCY && metric != CALOR_METRIC_REMOTE_LOAD_SHARE)
    return NAN;
  CalorMetric basis =
      metric == CALOR_METRIC_LOAD_LATENCY ? CALOR_METRIC_TIMED_LOADS : CALOR_METRIC_PLACED_LOADS;
  return round(calor_row_sums(row, result, scope)[row->tree->tally.slots[basis]]
               / fmax(row->tree->profile->sides[result].load_quantum, 1));
}

gboolean calor_row_is_estimate(const CalorRow *row, guint result, CalorMetric metric,
                               CalorScope scope)
{
  if (calor_is_figure(metric) && calor_row_has_metric(row, metric)) {
    CalorSums sums = describe_sums(row, result, metric, scope, NULL);
    return calor_figure_cell(&sums).is_estimate;
  }
  return count_load_samples(row, result, metric, scope) < CALOR_ENOUGH_RATIO_SAMPLES
         || (calor_metric_info(metric)->may_be_sampled
             && calor_row_value(row, result, CALOR_METRIC_ESTIMATED_BYTES, scope) > 0);
}

double calor_row_value(const CalorRow *row, guint result, CalorMetric metric, CalorScope scope)
{
  const CalorProfile *profile = row->tree->profile;
  const CalorMetricInfo *info = calor_metric_info(metric);
  const CalorTally *tally = &row->tree->tally;
  const double *sums = calor_row_sums(row, result, scope);
  if (!calor_row_has_metric(row, metric)
      || !(calor_is_figure(metric) || calor_result_has_metric(profile, result, metric))
      || count_load_samples(row, result, metric, scope) < CALOR_LEAST_RATIO_SAMPLES)
    return NAN;
  if (info->derive == NULL)
    return sums[calor_tally_slot(tally, calor_row_sum(row, metric))]
           / profile->sides[result].info.n_runs;
  double by_metric[CALOR_N_METRICS];
  for (CalorMetric each = 0; each < CALOR_N_METRICS; each++)
    by_metric[each] = sums[tally->slots[each]];
  CalorSums described = describe_sums(row, result, metric, scope, by_metric);
  return info->derive(&described);
}
