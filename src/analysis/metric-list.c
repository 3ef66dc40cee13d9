/* Which metrics a profile has, which depends on what was recorded, and which leads. */
#include "events/event-set.h"
#include "events/figures.h"

static const CalorEventUse *use_of(const CalorProfile *profile, guint result, CalorMetric metric)
{
  static const CalorEventUse none = { 0 };
  int index = calor_event_index(profile->events, metric);
  return index >= 0 ? &profile->events->events[index].uses[result] : &none;
}

gboolean calor_result_has_metric(const CalorProfile *profile, guint result, CalorMetric metric)
{
  const CalorResult *info = &profile->sides[result].info;
  if (metric >= CALOR_FIRST_NAMED_METRIC)
    return use_of(profile, result, metric)->is_sampled;
  if (calor_is_figure(metric))
    return calor_result_has_figure(profile, result, metric, TRUE);
  CalorMetricFamily family = calor_metric_info(metric)->family;
  return family & info->families
         && !(family & CALOR_METRICS_SAMPLED && info->manifest->lacks_cpu_time
              && info->families & CALOR_METRICS_EVENTS);
}

gboolean calor_profile_has_metric(const CalorProfile *profile, CalorMetric metric)
{
  for (guint result = 0; result < profile->n_results; result++) {
    if (calor_result_has_metric(profile, result, metric))
      return TRUE;
  }
  return FALSE;
}

GArray *calor_profile_metrics(const CalorProfile *profile)
{
  GArray *metrics = g_array_new(FALSE, FALSE, sizeof(CalorMetric));
  for (guint i = 0; i < CALOR_N_METRICS + profile->events->n_events; i++) {
    CalorMetric metric =
        i < CALOR_N_METRICS ? i : profile->events->events[i - CALOR_N_METRICS].metric;
    if (calor_profile_has_metric(profile, metric))
      g_array_append_val(metrics, metric);
  }
  return metrics;
}

/* Where an analysis has figures, those come first, and the events behind them last. */
CalorMetricRank calor_profile_metric_rank(const CalorProfile *profile, CalorMetric metric)
{
  CalorMetricRank rank = calor_metric_info(metric)->rank;
  for (guint result = 0; metric >= CALOR_FIRST_NAMED_METRIC && result < profile->n_results;
       result++) {
    if (use_of(profile, result, metric)->is_planned)
      return CALOR_RANK_EXTRA;
    if (calor_result_has_figure(profile, result, CALOR_METRIC_CPI, TRUE)
        && calor_analysis_figures(profile->sides[result].info.manifest->analysis) != 0)
      rank = CALOR_RANK_USUAL;
  }
  return rank;
}

static gboolean all_have(const CalorProfile *profile, CalorMetric metric)
{
  for (guint result = 0; result < profile->n_results; result++) {
    if (!calor_result_has_metric(profile, result, metric))
      return FALSE;
  }
  return TRUE;
}

CalorMetric calor_profile_lead_metric(const CalorProfile *profile)
{
  static const CalorMetric leads[] = { CALOR_METRIC_ALLOCATED_BYTES, CALOR_METRIC_IO_TIME };
  gboolean is_about_events = !all_have(profile, CALOR_METRIC_CPU_TIME)
                             || profile->sides[0].info.features & CALOR_COUNTS_CHOSEN;
  for (guint i = 0; is_about_events && i < profile->events->n_events; i++) {
    if (all_have(profile, profile->events->events[i].metric))
      return profile->events->events[i].metric;
  }
  for (guint i = 0; i < G_N_ELEMENTS(leads); i++) {
    if (all_have(profile, leads[i]) && !(profile->sides[0].info.features & CALOR_SAMPLES_ADDRESSES))
      return leads[i];
  }
  return CALOR_METRIC_CPU_TIME;
}
