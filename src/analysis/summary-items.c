/* The table of the summary's metrics, with the rules that flag them. */
#include "noise.h"
#include "summary-private.h"
#include "tree-private.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#define NOTABLE_WASTE 0.1
#define POOR_UTILIZATION 50
#define NOTABLE_ELAPSED_S 0.1

typedef struct Rule Rule;

/* One metric in one result. */
typedef struct {
  const CalorSummaryContext *context;
  const Rule *rule;
  guint index;
  const CalorResult *result;
  const CalorQuality *quality;
} Subject;

struct Rule {
  const char *label, *help; /* NULL for those of `metric` */
  guint level;
  CalorUnit unit;
  /* With neither, it is the sum of `metric`. With `of_run`, it is the mean over the runs. */
  double (*of_run)(const Subject *subject, const CalorRun *run);
  double (*of_result)(const Subject *subject, const char **why_missing);
  char *(*advise)(const Subject *subject, double value);
  char *(*format)(const Subject *subject, double value);
  CalorMetric metric;
  gboolean is_quality;
};

static double sum_of(const Subject *subject, CalorMetric metric)
{
  return calor_row_value(subject->context->summary->functions->root, subject->index, metric,
                         CALOR_SCOPE_TOTAL);
}

static double mean_of(const Subject *subject, double (*of_run)(const Subject *, const CalorRun *))
{
  double sum = 0;
  for (guint run = 0; run < subject->result->n_runs; run++)
    sum += of_run(subject, &subject->result->runs[run]);
  return sum / subject->result->n_runs;
}

static double elapsed(const Subject *subject, const CalorRun *run)
{
  return (double)calor_sieve_overlap_ns(subject->context->sieve,
                                        (CalorTimeSpan){ 0, run->elapsed_ns })
         / 1e9;
}

static double paused(const Subject *subject, const CalorRun *run)
{
  double paused_ns = 0;
  for (guint i = 0; i < run->pauses->len; i++)
    paused_ns += (double)calor_sieve_overlap_ns(subject->context->sieve,
                                                g_array_index(run->pauses, CalorTimeSpan, i));
  return paused_ns / 1e9;
}

static double threads(const Subject *subject, const CalorRun *run)
{
  return run->n_threads;
}

static double samples(const Subject *subject, const char **why_missing)
{
  return round(sum_of(subject, CALOR_METRIC_SAMPLES) * subject->result->n_runs);
}

static double lost_samples(const Subject *subject, const char **why_missing)
{
  double sum = 0;
  for (guint run = 0; run < subject->result->n_runs; run++)
    sum += (double)subject->result->runs[run].n_lost_samples;
  return sum;
}

static double unsampled(const Subject *subject, const char **why_missing)
{
  return (subject->quality->unsampled_s + subject->quality->kernel_s) / subject->result->n_runs;
}

static double utilization(const Subject *subject, const char **why_missing)
{
  double watched_s = mean_of(subject, elapsed) - mean_of(subject, paused);
  if (subject->result->n_cpus == 0 || watched_s <= 0) {
    *why_missing = watched_s <= 0 ? _("all of its time is paused or filtered out")
                                  : _("the result does not say how many CPUs there were");
    return NAN;
  }
  return 100 * sum_of(subject, CALOR_METRIC_EFFECTIVE_TIME) / watched_s / subject->result->n_cpus;
}

static double whole_stacks(const Subject *subject, const char **why_missing)
{
  if (!subject->result->manifest->has_stacks || subject->quality->sampled_s <= 0) {
    *why_missing = subject->result->manifest->has_stacks ? _("there are no samples")
                                                         : _("stacks were not collected");
    return NAN;
  }
  return 100 * (1 - subject->quality->cut_s / subject->quality->sampled_s);
}

static char *format_utilization(const Subject *subject, double value)
{
  char buffer[G_ASCII_DTOSTR_BUF_SIZE];
  g_autofree char *percent = calor_value_format(value, CALOR_UNIT_PERCENT);
  return g_strdup_printf(
      _("%s (%s out of %u logical CPUs)"), percent,
      g_ascii_formatd(buffer, sizeof buffer, "%.3f", value * subject->result->n_cpus / 100),
      subject->result->n_cpus);
}

static char *advise_on_waste(const Subject *subject, double value)
{
  if (value <= NOTABLE_WASTE * sum_of(subject, CALOR_METRIC_CPU_TIME))
    return NULL;
  if (subject->rule->metric == CALOR_METRIC_SPIN_TIME)
    return g_strdup(_("Threads spend much CPU time waiting for each other. Sort by Spin Time to "
                      "see where; then balance their work, or hold locks for less time."));
  return g_strdup(_("Much CPU time goes into managing threads. Sort by Overhead Time to see where; "
                    "then give each parallel region, task or lock more work."));
}

static char *advise_on_utilization(const Subject *subject, double value)
{
  if (value > POOR_UTILIZATION || mean_of(subject, elapsed) < NOTABLE_ELAPSED_S
      || calor_filter_is_narrowing(subject->context->filter))
    return NULL;
  if (value * subject->result->n_cpus < 50)
    return g_strdup(_("The program was off the CPU for most of the time: it waited for input, "
                      "output, a lock or a busy machine. Hotspots explain only the rest."));
  if (mean_of(subject, threads) <= 1)
    return g_strdup(_("The program has one thread, so the other CPUs stay idle. Its top hotspots "
                      "are the places to make parallel."));
  return g_strdup(_("Half of the CPUs or more did no effective work. Look in the timeline for "
                    "serial phases and for threads that wait."));
}

static char *advise_on_stacks(const Subject *subject, double value)
{
  return calor_quality_advise_on_stacks(subject->quality, subject->result->manifest);
}

static char *advise_on_unsampled(const Subject *subject, double value)
{
  return calor_quality_advise_on_unsampled(subject->quality, subject->result->manifest);
}

static char *advise_on_loss(const Subject *subject, double value)
{
  return value > 0 ? g_strdup(_("The collector could not keep up. Lengthen the sampling-interval, "
                                "or leave it a free CPU."))
                   : NULL;
}

static const Rule rules[] = {
  { N_("Elapsed Time"), N_("The wall-clock time from the program's start to its end."), 0,
    CALOR_UNIT_SECONDS, .of_run = elapsed },
  { .level = 1, .unit = CALOR_UNIT_SECONDS, .metric = CALOR_METRIC_CPU_TIME },
  { .level = 2, .unit = CALOR_UNIT_SECONDS, .metric = CALOR_METRIC_EFFECTIVE_TIME },
  { .level = 2,
    .unit = CALOR_UNIT_SECONDS,
    .metric = CALOR_METRIC_SPIN_TIME,
    .advise = advise_on_waste },
  { .level = 2,
    .unit = CALOR_UNIT_SECONDS,
    .metric = CALOR_METRIC_OVERHEAD_TIME,
    .advise = advise_on_waste },
  { N_("Total Thread Count"), N_("How many threads the program and its children had in all."), 1,
    CALOR_UNIT_COUNT, .of_run = threads },
  { N_("Paused Time"), N_("The elapsed time during which collection was paused."), 1,
    CALOR_UNIT_SECONDS, .of_run = paused },
  { N_("Effective CPU Utilization"),
    N_("Effective Time in percent of what the CPUs that the program may use could have given."), 1,
    CALOR_UNIT_PERCENT, .of_result = utilization, .advise = advise_on_utilization,
    .format = format_utilization },
  { N_("Samples"), N_("How many samples the figures rest on, in all runs."), 1, CALOR_UNIT_COUNT,
    .of_result = samples, .is_quality = TRUE },
  { N_("Lost Samples"), N_("Samples that were taken and dropped, as a buffer was full."), 1,
    CALOR_UNIT_COUNT, .of_result = lost_samples, .advise = advise_on_loss, .is_quality = TRUE },
  { N_("Unsampled Time"),
    N_("CPU Time that was measured but that no sample saw. It is charged to no function."), 1,
    CALOR_UNIT_SECONDS, .of_result = unsampled, .advise = advise_on_unsampled, .is_quality = TRUE },
  { N_("Whole Stacks"), N_("The part of the sampled time whose stack reaches the thread's start."),
    1, CALOR_UNIT_PERCENT, .of_result = whole_stacks, .advise = advise_on_stacks,
    .is_quality = TRUE },
};

static Subject subject_of(const CalorSummaryContext *context, const Rule *rule, guint result)
{
  return (Subject){ context, rule, result, calor_profile_result(context->profile, result),
                    &context->qualities[result] };
}

static double measure(const Subject *subject)
{
  const Rule *rule = subject->rule;
  if (rule->of_result == NULL)
    return rule->of_run != NULL ? mean_of(subject, rule->of_run) : sum_of(subject, rule->metric);
  const char *why_missing = NULL;
  double value = rule->of_result(subject, &why_missing);
  if (why_missing != NULL)
    g_ptr_array_add(subject->context->summary->warnings,
                    g_strdup_printf(_("%s is not known for %s: %s."), _(rule->label),
                                    subject->result->name, why_missing));
  return value;
}

static CalorChange judge(const CalorSummaryContext *context, const Rule *rule)
{
  const CalorProfile *profile = context->profile;
  if (rule->of_run == NULL)
    return calor_row_change(context->summary->functions->root, rule->metric, CALOR_SCOPE_TOTAL);
  g_autofree double *values = g_new(double, profile->runs->len);
  for (guint i = 0; i < profile->runs->len; i++) {
    const CalorRunData *run = &g_array_index(profile->runs, CalorRunData, i);
    Subject subject = subject_of(context, rule, run->result);
    values[i] = rule->of_run(&subject, run->run);
  }
  return calor_noise_judge(profile,
                           &(CalorMeasurement){ values, .is_whole = TRUE, .is_elapsed = TRUE });
}

static CalorSummaryItem item_new(const CalorSummaryContext *context, const Rule *rule)
{
  guint n_results = context->profile->n_results;
  const CalorMetricInfo *metric = calor_metric_info(rule->metric);
  CalorSummaryItem item = {
    rule->label != NULL ? rule->label : metric->title,
    rule->label != NULL ? rule->help : metric->help,
    rule->level,
    rule->unit,
    rule->is_quality,
    g_new(double, n_results),
    g_new0(char *, n_results + 1),
    .has_change = n_results == 2 && (rule->label == NULL || rule->of_run == elapsed),
  };
  for (guint result = 0; result < n_results; result++) {
    Subject subject = subject_of(context, rule, result);
    double value = item.values[result] = measure(&subject);
    item.texts[result] = rule->format != NULL && !isnan(value)
                             ? rule->format(&subject, value)
                             : calor_value_format(value, rule->unit);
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

void calor_summary_add_items(const CalorSummaryContext *context)
{
  GArray *items = context->summary->items = g_array_new(FALSE, FALSE, sizeof(CalorSummaryItem));
  g_array_set_clear_func(items, item_clear);
  for (guint i = 0; i < G_N_ELEMENTS(rules); i++) {
    CalorSummaryItem item = item_new(context, &rules[i]);
    g_array_append_val(items, item);
  }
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
