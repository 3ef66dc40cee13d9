/* Applies the tables of rules, to give a summary its metrics. */
#include "compare/noise.h"
#include "mpi/mpi-tables.h"
#include "summary-hardware.h"
#include "summary-rule.h"
#include "tree-private.h"

#include <glib/gi18n-lib.h>
#include <math.h>

static const struct {
  const CalorRule *rules;
  CalorMetricFamily families;
  /* It is shown when an analysis has these; with none, when a result has the families. */
  CalorAnalysisFeatures features;
  gboolean is_of_mpi; /* it is shown for every job too, and for every trace of MPI */
  const char *section;
  const char *why_missing; /* other than that the program could not be traced */
  gboolean (*applies)(const CalorProfile *profile); /* one more condition */
} tables[] = {
  { calor_cpu_rules, CALOR_METRICS_CPU },
  { calor_core_rules, CALOR_METRICS_CPU, CALOR_SHOWS_HPC },
  { calor_rank_rules, CALOR_METRICS_RANKS },
  { calor_mpi_rules, CALOR_METRICS_MPI, .is_of_mpi = TRUE },
  { calor_mpi_imbalance_rules, CALOR_METRICS_MPI_WAITS, .is_of_mpi = TRUE },
  { calor_mpi_wait_rules, CALOR_METRICS_MPI_WAITS },
  { calor_mpi_call_rules, CALOR_METRICS_MPI },
  { calor_wait_rules, CALOR_METRICS_WAITS, CALOR_TRACES_WAITS },
  { calor_openmp_rules, CALOR_METRICS_REGIONS },
  { calor_arithmetic_rules, CALOR_METRICS_ARITHMETIC },
  { calor_pipeline_rules, CALOR_METRICS_CPU, .section = CALOR_SECTION_PIPELINE },
  { calor_access_rules, CALOR_METRICS_CPU, .section = CALOR_SECTION_ACCESS },
  { calor_kernel_event_rules, CALOR_METRICS_CPU, .section = CALOR_SECTION_EVENTS },
  { calor_io_rules, CALOR_METRICS_IO, CALOR_TRACES_IO, .section = CALOR_SECTION_IO },
  { calor_account_rules, CALOR_METRICS_IO_ACCOUNT, CALOR_TRACES_IO, .section = CALOR_SECTION_IO,
    .why_missing = N_("the program could not be traced, or /proc/PID/io could not be read") },
  { calor_peak_rules, CALOR_METRICS_LEVELS, CALOR_TRACES_MEMORY, .section = CALOR_SECTION_MEMORY },
  { calor_memory_rules, CALOR_METRICS_MEMORY, CALOR_TRACES_MEMORY,
    .section = CALOR_SECTION_MEMORY },
  { calor_python_rules, CALOR_METRICS_CPU, .section = CALOR_SECTION_PYTHON,
    .applies = calor_profile_has_python },
  { calor_gil_rules, CALOR_METRICS_WAITS, CALOR_TRACES_WAITS, .section = CALOR_SECTION_PYTHON,
    .applies = calor_profile_has_python },
  { calor_task_rules, CALOR_METRICS_TASKS, .section = CALOR_SECTION_TASKS },
  { calor_frame_rules, CALOR_METRICS_FRAMES, .section = CALOR_SECTION_FRAMES },
  { calor_quality_rules, CALOR_METRICS_CPU },
};

double calor_subject_sum(const CalorSubject *subject, CalorMetric metric)
{
  return calor_row_value(calor_summary_total(subject->context, metric), subject->index, metric,
                         CALOR_SCOPE_TOTAL);
}

double calor_subject_mean(const CalorSubject *subject, CalorRunMeasure of_run)
{
  double sum = 0;
  for (guint run = 0; run < subject->result->n_runs; run++)
    sum += of_run(subject, calor_run_data(subject->context->profile, subject->index, run));
  return sum / subject->result->n_runs;
}

static CalorSubject subject_of(const CalorSummaryContext *context, const CalorRule *rule,
                               guint result)
{
  return (CalorSubject){ context, rule, result, calor_profile_result(context->profile, result),
                         &context->qualities[result] };
}

static CalorUnit unit_of(const CalorRule *rule)
{
  return rule->label != NULL ? rule->unit : calor_metric_info(rule->metric)->unit;
}

static gboolean is_sum(const CalorRule *rule)
{
  return rule->of_run == NULL && rule->of_result == NULL;
}

static gboolean is_judged(const CalorRule *rule)
{
  return rule->is_judged || rule->is_part
         || (is_sum(rule) && !rule->is_neutral && calor_metric_info(rule->metric)->derive == NULL);
}

static void warn_of_missing(const CalorSummaryContext *context, const char *label, guint result,
                            const char *why)
{
  g_ptr_array_add(context->summary->warnings,
                  g_strdup_printf(_("%s is not known for %s: %s."), _(label),
                                  calor_profile_result(context->profile, result)->name, why));
}

/* The import's own warning names what its file lacks, and says why. */
static gboolean is_lacking(const CalorManifest *manifest, const CalorRule *rule)
{
  gboolean is_cpu_time = is_sum(rule) && rule->metric == CALOR_METRIC_CPU_TIME;
  return (manifest->lacks_timeline && !is_cpu_time)
         || (manifest->lacks_cpu_time && rule->of_run == NULL);
}

static double measure(const CalorSubject *subject)
{
  const CalorRule *rule = subject->rule;
  if (rule->is_shown == NULL && is_lacking(subject->result->manifest, rule))
    return NAN;
  if (is_sum(rule))
    return calor_subject_sum(subject, rule->metric);
  const char *why_missing = NULL;
  double value = rule->of_run != NULL ? calor_subject_mean(subject, rule->of_run)
                                      : rule->of_result(subject, &why_missing);
  if (isnan(value) && rule->why_missing != NULL)
    why_missing = _(rule->why_missing);
  if (why_missing != NULL)
    warn_of_missing(subject->context, calor_rule_label(rule), subject->index, why_missing);
  return value;
}

static CalorChange judge(const CalorSummaryContext *context, const CalorRule *rule)
{
  const CalorProfile *profile = context->profile;
  if (rule->of_run == NULL)
    return calor_row_change(calor_summary_total(context, rule->metric), rule->metric,
                            CALOR_SCOPE_TOTAL);
  g_autofree double *values = g_new(double, profile->runs->len);
  for (guint i = 0; i < profile->runs->len; i++) {
    const CalorRunData *run = &g_array_index(profile->runs, CalorRunData, i);
    CalorSubject subject = subject_of(context, rule, run->result);
    values[i] = rule->of_run(&subject, run);
  }
  gboolean is_sampled = rule->is_part && rule->metric == CALOR_METRIC_CPU_TIME;
  CalorMeasurement measurement = { values, .is_whole = !rule->is_part,
                                   .is_elapsed = unit_of(rule) == CALOR_UNIT_SECONDS && !is_sampled,
                                   .is_work = unit_of(rule) != CALOR_UNIT_SECONDS };
  for (guint result = 0; result < 2; result++) {
    double value = values[profile->sides[result].first_run];
    double quantum = rule->is_part ? calor_run_data(profile, result, 0)->sample_s : 0;
    measurement.sampling_variance[result] =
        pow(rule->jitter * value, 2) + quantum * (value + quantum);
  }
  return calor_noise_judge(profile, &measurement);
}

static CalorSummaryItem item_new(const CalorSummaryContext *context, const CalorRule *rule,
                                 CalorMetricFamily families)
{
  guint n_results = context->profile->n_results;
  CalorSummaryItem item = {
    calor_rule_label(rule),
    rule->help != NULL ? rule->help : calor_metric_info(rule->metric)->help,
    rule->level,
    unit_of(rule),
    rule->is_quality,
    g_new(double, n_results),
    g_new0(char *, n_results + 1),
    .has_change = n_results == 2 && is_judged(rule),
    .metric = rule->metric,
    .grouping = rule->grouping,
  };
  for (guint result = 0; result < n_results; result++) {
    CalorSubject subject = subject_of(context, rule, result);
    double value = item.values[result] =
        subject.result->families & families ? measure(&subject) : NAN;
    gboolean is_estimate = is_sum(rule)
                           && calor_row_is_estimate(calor_summary_total(context, rule->metric),
                                                    result, rule->metric, CALOR_SCOPE_TOTAL);
    item.is_estimate |= is_estimate;
    item.has_change &= !isnan(value);
    item.texts[result] =
        rule->format != NULL && !isnan(value)
            ? rule->format(&subject, value)
            : calor_cell_format((CalorCell){ NULL, value, is_estimate }, unit_of(rule));
    if (result + 1 == n_results && rule->advise != NULL && !isnan(value))
      item.advice = rule->advise(&subject, value);
  }
  if (item.has_change)
    item.change = judge(context, rule);
  return item;
}

static void item_clear(gpointer data)
{
  CalorSummaryItem *item = data;
  g_free(item->values);
  g_strfreev(item->texts);
  g_free(item->advice);
}

static void add_table(const CalorSummaryContext *context, guint index)
{
  const CalorProfile *profile = context->profile;
  CalorMetricFamily families = tables[index].families;
  gboolean is_shown = tables[index].features == 0 && profile->families & families;
  for (guint result = 0; result < profile->n_results; result++)
    is_shown |= (profile->sides[result].info.features & tables[index].features) != 0;
  is_shown |=
      tables[index].is_of_mpi && profile->families & (CALOR_METRICS_RANKS | CALOR_METRICS_MPI);
  if (!is_shown || (tables[index].applies != NULL && !tables[index].applies(profile)))
    return;
  const char *why = tables[index].why_missing != NULL ? _(tables[index].why_missing)
                                                      : _("the program could not be traced");
  /* What only some results lack has a warning of the profile's. */
  for (guint result = 0; result < profile->n_results; result++) {
    if (!(profile->families & families))
      warn_of_missing(context, calor_rule_label(tables[index].rules), result,
                      tables[index].is_of_mpi
                          ? calor_mpi_why_missing(profile, result, tables[index].rules->metric)
                          : why);
  }
  for (const CalorRule *rule = tables[index].rules; !calor_rule_is_end(rule); rule++) {
    if (rule->is_shown != NULL && !rule->is_shown(profile, rule))
      continue;
    CalorSummaryItem item = item_new(context, rule, families);
    item.section = tables[index].section;
    g_array_append_val(context->summary->items, item);
  }
}

void calor_summary_add_items(const CalorSummaryContext *context)
{
  context->summary->items = g_array_new(FALSE, FALSE, sizeof(CalorSummaryItem));
  g_array_set_clear_func(context->summary->items, item_clear);
  for (guint i = 0; i < G_N_ELEMENTS(tables); i++)
    add_table(context, i);
}

const char **calor_summary_judged_labels(void)
{
  GPtrArray *labels = g_ptr_array_new_null_terminated(0, NULL, TRUE);
  for (guint i = 0; i < G_N_ELEMENTS(tables); i++) {
    for (const CalorRule *rule = tables[i].rules; !calor_rule_is_end(rule); rule++) {
      if (is_judged(rule))
        g_ptr_array_add(labels, (gpointer)calor_rule_label(rule));
    }
  }
  return (const char **)g_ptr_array_free(labels, FALSE);
}

const CalorSummaryItem *calor_summary_item(const CalorSummary *summary, const char *label)
{
  for (guint i = 0; i < summary->items->len; i++) {
    const CalorSummaryItem *item = &g_array_index(summary->items, CalorSummaryItem, i);
    if (g_ascii_strcasecmp(item->label, label) == 0)
      return item;
  }
  return NULL;
}
