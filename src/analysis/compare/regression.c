#include "regression.h"

#include "summary/summary-private.h"

#include <math.h>

const char **calor_regression_metrics(void)
{
  return calor_summary_judged_labels();
}

/* A run that did not do all its work would pass any gate. */
static const char *find_fault(const CalorResult *result, const CalorResult *other)
{
  if (result->n_samples == 0 && !(result->families & (CALOR_METRICS_IO | CALOR_METRICS_MEMORY)))
    return "it has no samples";
  if (result->target_failure != NULL)
    return "its program failed";
  for (guint i = 0; i < result->n_runs; i++) {
    const CalorRun *run = &result->runs[i];
    gboolean is_timed_alike =
        run->end_reason == CALOR_END_DURATION && other->runs[0].end_reason == CALOR_END_DURATION;
    if (!run->has_ended || (run->end_reason != CALOR_END_EXITED && !is_timed_alike))
      return "it was cut short";
  }
  return NULL;
}

static gboolean check_result(const CalorProfile *profile, guint index, GError **error)
{
  const CalorResult *result = calor_profile_result(profile, index);
  const char *fault = find_fault(result, calor_profile_result(profile, 1 - index));
  if (fault != NULL)
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
                "cannot judge a regression with %s: %s; collect it again", result->name, fault);
  return fault == NULL;
}

static char *describe(const CalorSummaryItem *item, double percent, gboolean has_regressed)
{
  const CalorChange *change = &item->change;
  g_autofree char *limit = calor_value_format(percent, CALOR_UNIT_PERCENT);
  g_autofree char *step = calor_value_format(
      change->first > 0 ? -100 * change->difference / change->first : NAN, CALOR_UNIT_PERCENT);
  const char *conclusion = "within the limit";
  if (has_regressed)
    conclusion = "a regression beyond the limit";
  else if (change->verdict == CALOR_VERDICT_SAME)
    conclusion = "within noise, so no regression against the limit";
  return g_strdup_printf("%s went from %s to %s (%s%s): %s of %s, with %s confidence", item->label,
                         item->texts[0], item->texts[1],
                         change->first > 0 && change->difference < 0 ? "+" : "", step, conclusion,
                         limit, change->confidence);
}

gboolean calor_regression_check(CalorProfile *profile, const CalorFilter *filter,
                                const char *metric, double percent, gboolean *has_regressed,
                                char **outcome, GError **error)
{
  if (metric == NULL)
    metric = calor_filter_is_narrowing(filter) ? "CPU Time" : CALOR_LABEL_ELAPSED;
  g_autoptr(CalorSummary) summary = calor_summary_new(profile, filter);
  const CalorSummaryItem *item = calor_summary_item(summary, metric);
  if (item == NULL || !item->has_change) {
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT,
                "cannot judge a regression of %s; give two results that both have it, or another "
                "metric, such as CPU Time",
                metric);
    return FALSE;
  }
  if (!check_result(profile, 0, error) || !check_result(profile, 1, error))
    return FALSE;
  if (!calor_row_has_children(calor_tree_root(summary->functions))) {
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
                "cannot judge a regression: nothing passes the filter in either result; check it");
    return FALSE;
  }
  *has_regressed =
      item->change.high < 0 && -item->change.difference > item->change.first * percent / 100;
  *outcome = describe(item, percent, *has_regressed);
  return TRUE;
}
