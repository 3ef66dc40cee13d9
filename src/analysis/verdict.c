#include "noise.h"
#include "tree-private.h"

#include <glib/gi18n-lib.h>
#include <math.h>

const char *calor_verdict_name(CalorVerdict verdict)
{
  static const char *const names[] = { N_("same"), N_("faster"), N_("slower"), N_("new"),
                                       N_("gone") };
  return names[verdict];
}

/* Samples fall on a row like draws from all of a run's CPU time, which the clock gives exactly.
 * One sample's worth is added for where the row starts and ends. */
static double sampling_variance(const CalorRow *row, guint result, CalorMetric metric,
                                CalorScope scope)
{
  const CalorRunData *run = calor_run_data(row->tree->profile, result, 0);
  gboolean is_time = calor_metric_info(metric)->unit == CALOR_UNIT_SECONDS;
  double quantum = is_time ? run->sample_s : 1;
  double value = calor_row_value(row, result, metric, scope);
  double share = value / fmax(quantum * (double)run->run->n_samples, 1e-12);
  return quantum * (value * fmax(1 - share, 0) + quantum);
}

CalorChange calor_row_change(const CalorRow *row, CalorMetric metric, CalorScope scope)
{
  CalorMeasurement measurement = {
    &row->values[0][scope][metric],
    sizeof row->values[0] / sizeof(double),
    { sampling_variance(row, 0, metric, scope), sampling_variance(row, 1, metric, scope) },
    .is_whole = row->depth == 0,
    .n_tested = row->n_tested,
  };
  return calor_noise_judge(row->tree->profile, &measurement);
}
