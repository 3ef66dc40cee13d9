/* The list of events, the reasons why figures are missing, and the finding. */
#include "summary-hardware.h"

#include "compare/noise.h"
#include "events/figures.h"
#include "hardware-events.h"
#include "tree-private.h"

#include <math.h>

/* By the profile's event, from 1: its samples that pass the filter, in all runs of a result. */
static double *count_samples(const CalorSummaryContext *context, guint result)
{
  const CalorProfile *profile = context->profile;
  double *counts = g_new0(double, profile->events->n_events + 1);
  for (guint i = 0; i < profile->sides[result].info.n_runs; i++) {
    const CalorRunData *run = calor_run_data(profile, result, i);
    CalorRunEvent event;
    for (CalorEventIter iter = { run, CALOR_SERIES_BIT(EVENT) }; calor_event_next(&iter, &event);)
      counts[run->objects[event.context.object].event] +=
          calor_sieve_share(context->sieve, run, &event) > 0;
  }
  return counts;
}

static void add_event_list(const CalorSummaryContext *context)
{
  static const CalorAttributeInfo columns[] = {
    { N_("Event") },
    { N_("Count"), CALOR_UNIT_COUNT },
    { N_("Samples"), CALOR_UNIT_COUNT },
    { N_("Time on a Counter"), CALOR_UNIT_PERCENT },
    { N_("Result") },
  };
  const CalorProfile *profile = context->profile;
  if (!(profile->families & CALOR_METRICS_EVENTS))
    return;
  CalorSummaryList list = calor_summary_list_new(
      CALOR_SECTION_EVENTS, N_("Hardware Events"),
      N_("What was counted. An event that had to share a counter has its count scaled up."),
      columns, G_N_ELEMENTS(columns) - (profile->n_results == 1));
  g_autoptr(GPtrArray) n_samples = g_ptr_array_new_with_free_func(g_free);
  for (guint result = 0; result < profile->n_results; result++)
    g_ptr_array_add(n_samples, count_samples(context, result));

  for (guint i = 0; i < profile->events->n_events; i++) {
    const CalorCountedEvent *event = &profile->events->events[i];
    for (guint result = 0; result < profile->n_results; result++) {
      const CalorEventUse *use = &event->uses[result];
      gboolean is_folded = calor_result_is_folded(&profile->sides[result].info);
      const CalorCell cells[] = {
        { event->name, NAN },
        { NULL, calor_summary_event_count(context, result, event->name) },
        { NULL, is_folded ? NAN : ((double *)n_samples->pdata[result])[i + 1] },
        { NULL, use->enabled_ns > 0 ? 100 * calor_event_coverage(use) : NAN },
        { profile->sides[result].info.name, NAN },
      };
      if (use->is_counted)
        g_array_append_vals(list.cells, cells, list.n_columns);
    }
  }
  g_array_append_val(context->summary->lists, list);
}

/* With no counters, a dozen figures are missing for one reason. */
static void warn_of_missing(const CalorSummaryContext *context, guint result)
{
  static const CalorRule *const tables[] = { calor_pipeline_rules, calor_access_rules,
                                             calor_kernel_event_rules };
  const CalorResult *info = calor_profile_result(context->profile, result);
  g_autoptr(GPtrArray) reasons = g_ptr_array_new();
  g_autoptr(GPtrArray) labels = g_ptr_array_new_with_free_func(g_free);
  for (guint i = 0; i < G_N_ELEMENTS(tables); i++) {
    for (const CalorRule *rule = tables[i]; !calor_rule_is_end(rule); rule++) {
      const char *label = calor_rule_label(rule);
      if (!rule->is_shown(context->profile, rule)
          || !isnan(calor_summary_item(context->summary, label)->values[result]))
        continue;
      const char *why = calor_hardware_why_missing(&(CalorSubject){ context, rule, result, info });
      guint at = reasons->len;
      if (!g_ptr_array_find_with_equal_func(reasons, why, g_str_equal, &at)) {
        g_ptr_array_add(reasons, (gpointer)why);
        g_ptr_array_add(labels, g_strdup(_(label)));
        continue;
      }
      g_autofree char *earlier = labels->pdata[at];
      labels->pdata[at] = g_strjoin(", ", earlier, _(label), NULL);
    }
  }
  for (guint i = 0; i < reasons->len; i++)
    g_ptr_array_add(
        context->summary->warnings,
        g_strdup_printf(strchr(labels->pdata[i], ',') ? _("%s are not known for %s: %s.")
                                                      : _("%s is not known for %s: %s."),
                        (char *)labels->pdata[i], info->name, (char *)reasons->pdata[i]));
  const CalorEventUse *addresses =
      calor_event_use(context->profile, result, CALOR_EVENT_NAME_FAULT_ADDRESSES);
  if (addresses != NULL && addresses->why_missing != NULL)
    g_ptr_array_add(context->summary->warnings,
                    g_strdup_printf(_("Page faults by memory object are not known for %s: %s."),
                                    info->name, addresses->why_missing));
}

void calor_summary_add_hardware(const CalorSummaryContext *context)
{
  add_event_list(context);
  for (guint result = 0; result < context->profile->n_results; result++)
    warn_of_missing(context, result);
}

static char *find_most(const CalorSummaryContext *context, CalorGrouping grouping,
                       CalorMetric metric)
{
  const CalorRow *top = calor_summary_top_row(context->summary, grouping, metric);
  if (top == NULL)
    return NULL;
  g_autofree char *name = calor_row_label(top);
  return g_strdup_printf(_("%s has %.0f%% of the %s."), name,
                         100 * top->weight / top->parent->weight,
                         _(calor_metric_info(metric)->title));
}

char *calor_summary_find_hardware(const CalorSummaryContext *context)
{
  const CalorSummary *summary = context->summary;
  for (guint i = 0; i < summary->lists->len; i++) {
    const CalorSummaryList *list = &g_array_index(summary->lists, CalorSummaryList, i);
    if (g_strcmp0(list->section, CALOR_SECTION_NEXT) == 0)
      return g_strdup_printf(_("Run %s next."), g_array_index(list->cells, CalorCell, 0).text);
  }
  CalorMetric lead = calor_profile_lead_metric(context->profile);
  if (lead >= CALOR_FIRST_NAMED_METRIC)
    return find_most(context, CALOR_BY_FUNCTION, lead);
  if (context->profile->families & CALOR_METRICS_ACCESSES)
    return find_most(context, CALOR_BY_MEMORY_OBJECT,
                     context->profile->families & CALOR_METRICS_LOADS ? CALOR_METRIC_SAMPLED_LOADS
                                                                      : CALOR_METRIC_FAULTS);
  const CalorRow *all = summary->functions->root;
  CalorMetric worst = calor_row_bottleneck(all, 0);
  if (worst != CALOR_METRIC_CPU_TIME)
    return g_strdup_printf(_("The pipeline loses the most to %s: %.0f%% of its slots."),
                           _(calor_metric_info(worst)->title),
                           calor_row_value(all, 0, worst, CALOR_SCOPE_TOTAL));
  gboolean is_blind = calor_profile_result(context->profile, 0)->features & CALOR_SHOWS_PIPELINE
                      && !calor_result_has_figure(context->profile, 0, CALOR_METRIC_CPI, FALSE);
  return is_blind ? g_strdup(_("The processor's counters could not be read.")) : NULL;
}
