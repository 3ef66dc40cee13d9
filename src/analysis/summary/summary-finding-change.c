/* What a finding says of the change between several results. */
#include "summary-private.h"

#include <math.h>

#define NOTABLE_PERCENT 10

static char *describe_elapsed(const CalorChange *change)
{
  g_autofree char *first = calor_seconds_format(change->first);
  g_autofree char *second = calor_seconds_format(change->second);
  double percent = 100 * fabs(change->difference) / change->first;
  if (change->verdict == CALOR_VERDICT_SAME && change->first > 0 && percent > NOTABLE_PERCENT)
    return g_strdup_printf(
        _("Elapsed time went from %s to %s, which these runs cannot tell from noise"), first,
        second);
  if (change->verdict == CALOR_VERDICT_SAME || change->first <= 0)
    return g_strdup_printf(_("Elapsed time is the same within noise (%s, then %s)"), first, second);
  if (change->difference > 0)
    return g_strdup_printf(_("Elapsed time fell %.0f%%, from %s to %s"), percent, first, second);
  return g_strdup_printf(_("Elapsed time rose %.0f%%, from %s to %s"), percent, first, second);
}

static CalorChange change_of(const CalorRow *row)
{
  return calor_row_change(row, CALOR_METRIC_CPU_TIME, CALOR_SCOPE_SELF);
}

static char *describe_cause(const CalorSummaryContext *context)
{
  GPtrArray *changes = context->summary->changes;
  CalorChange all = change_of(calor_tree_root(context->summary->functions));
  if (all.confidence == NULL)
    return g_strdup(_("CPU time is not known in both results"));
  if (changes->len == 0)
    return g_strdup(_("no function changed beyond noise"));
  gboolean has_changed = all.verdict != CALOR_VERDICT_SAME;
  /* What explains the outcome is the largest change in its direction. */
  const CalorRow *cause = changes->pdata[0];
  for (guint i = changes->len; has_changed && i > 0; i--) {
    if (change_of(changes->pdata[i - 1]).difference * all.difference > 0)
      cause = changes->pdata[i - 1];
  }
  double difference = change_of(cause).difference;
  g_autofree char *name = calor_summary_name_function(context, calor_row_group(cause).id);
  g_autofree char *own = calor_seconds_format(fabs(difference));
  g_autofree char *whole = calor_seconds_format(fabs(all.difference));
  if (!has_changed || difference / all.difference < 0 || difference / all.difference > 1)
    return difference > 0 ? g_strdup_printf(_("%s takes %s less CPU time"), name, own)
                          : g_strdup_printf(_("%s takes %s more CPU time"), name, own);
  return difference > 0
             ? g_strdup_printf(_("%s accounts for %s of the %s less CPU time"), name, own, whole)
             : g_strdup_printf(_("%s accounts for %s of the %s more CPU time"), name, own, whole);
}

static char *describe_other_cause(const CalorSummaryContext *context, const CalorChange *elapsed)
{
  static const char *const labels[] = { CALOR_LABEL_MPI_IMBALANCE, CALOR_LABEL_SERIAL,
                                        CALOR_LABEL_GAIN, "Wait Time" };
  for (guint i = 0; i < G_N_ELEMENTS(labels); i++) {
    const CalorSummaryItem *item = calor_summary_item(context->summary, labels[i]);
    if (item == NULL || !item->has_change || item->change.verdict == CALOR_VERDICT_SAME
        || item->change.difference / elapsed->difference < 0.5)
      continue;
    g_autofree char *first = calor_seconds_format(item->change.first);
    g_autofree char *second = calor_seconds_format(item->change.second);
    return g_strdup_printf(_("%s went from %s to %s."), _(item->label), first, second);
  }
  return g_strdup(_("CPU time does not explain the elapsed time: the program's waiting, its use of "
                    "threads or the machine's load changed."));
}

char *calor_summary_find_outcome(const CalorSummaryContext *context)
{
  const CalorSummaryItem *item = calor_summary_item(context->summary, CALOR_LABEL_ELAPSED);
  const CalorChange *elapsed = &item->change;
  g_autofree char *outcome =
      item->has_change ? describe_elapsed(elapsed) : g_strdup(_("Elapsed time cannot be compared"));
  g_autofree char *cause = describe_cause(context);
  g_autofree char *lead = g_strdup_printf("%s; %s.", outcome, cause);
  double cpu_difference = change_of(calor_tree_root(context->summary->functions)).difference;
  gboolean is_explained = !item->has_change || elapsed->verdict == CALOR_VERDICT_SAME
                          || isnan(cpu_difference) || cpu_difference / elapsed->difference > 0.5
                          || calor_filter_is_narrowing(context->filter);
  if (is_explained)
    return g_steal_pointer(&lead);
  g_autofree char *other = describe_other_cause(context, elapsed);
  return g_strjoin(" ", lead, other, NULL);
}

static char *find_scaling(const CalorSummaryContext *context)
{
  const CalorScaling *scaling = context->summary->scaling;
  const CalorScalingPoint *first = &g_array_index(scaling->points, CalorScalingPoint, 0);
  const CalorScalingPoint *last = first + scaling->points->len - 1;
  if (isnan(last->speedup))
    return g_strdup(_("There is no speed-up to give, as the filter leaves a result no time."));

  g_autofree char *speedup = calor_value_format(last->speedup, CALOR_UNIT_FACTOR);
  g_autofree char *lead =
      g_strdup_printf(_("From %u to %u threads the speed-up is %s, an efficiency of %.0f%%."),
                      first->n_threads, last->n_threads, speedup, last->efficiency_percent);
  if (scaling->losses->len == 0)
    return g_steal_pointer(&lead);
  const CalorScalingLoss *worst = &g_array_index(scaling->losses, CalorScalingLoss, 0);
  g_autofree char *name = calor_summary_name_function(context, worst->function);
  g_autofree char *lost = calor_seconds_format(worst->lost_s);
  return g_strdup_printf(_("%s %s does not scale, which costs %s."), lead, name, lost);
}

static char *find_fastest(const CalorSummaryContext *context)
{
  const CalorSummaryItem *elapsed = calor_summary_item(context->summary, CALOR_LABEL_ELAPSED);
  guint fastest = 0;
  guint slowest = 0;
  for (guint result = 0; result < context->summary->n_results; result++) {
    if (isnan(elapsed->values[result]))
      return g_strdup_printf(_("%s has no elapsed time. Compare two results to see what changed."),
                             calor_profile_result(context->profile, result)->name);
    fastest = elapsed->values[result] < elapsed->values[fastest] ? result : fastest;
    slowest = elapsed->values[result] > elapsed->values[slowest] ? result : slowest;
  }
  return g_strdup_printf(
      _("Elapsed time ranges from %s in %s to %s in %s. Compare two results to "
        "tell change from noise."),
      elapsed->texts[fastest], calor_profile_result(context->profile, fastest)->name,
      elapsed->texts[slowest], calor_profile_result(context->profile, slowest)->name);
}

char *calor_summary_find_trend(const CalorSummaryContext *context)
{
  return context->summary->scaling != NULL ? find_scaling(context) : find_fastest(context);
}
