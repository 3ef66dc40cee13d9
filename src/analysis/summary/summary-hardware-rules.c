/* The summary's metrics of the pipeline, of memory and of the kernel's events. */
#include "events/figures.h"
#include "events/named-metrics.h"
#include "events/rates.h"
#include "hardware-events.h"
#include "summary-hardware.h"
#include "tree-private.h"

#include <math.h>

/* In a second of CPU time. A fault takes a microsecond or two. */
#define NOTABLE_FAULTS 50000

static gboolean asks_for(const CalorProfile *profile, guint result, CalorMetric figure)
{
  guint figures = calor_analysis_figures(profile->sides[result].info.manifest->analysis);
  return (figures & 1U << (figure - CALOR_METRIC_CPI)) != 0;
}

/* What an analysis promises is shown even when it is missing. The exceptions are the parts of what
 * is missing as a whole, and what a processor with a table has in another form. */
static gboolean shows(const CalorProfile *profile, CalorMetric figure)
{
  gboolean is_main = figure == CALOR_METRIC_MEMORY_BOUND || figure == CALOR_METRIC_FLOPS;
  for (guint result = 0; result < profile->n_results; result++) {
    if (calor_result_has_figure(profile, result, figure, FALSE))
      return TRUE;
    gboolean is_promised = calor_figure_why_missing(profile, result, figure) != NULL
                           || (calor_result_processor(profile, result) == &calor_generic_processor
                               && figure != CALOR_METRIC_SMT_CONTENTION);
    gboolean is_moot = calor_metric_info(figure)->is_part
                       && !calor_result_has_figure(profile, result, CALOR_METRIC_RETIRING, FALSE);
    if (asks_for(profile, result, figure) && (is_main || (is_promised && !is_moot)))
      return TRUE;
  }
  return FALSE;
}

static gboolean shows_figure(const CalorProfile *profile, const CalorRule *rule)
{
  return shows(profile, rule->metric);
}

/* Memory Bound stands below Back-End Bound where that is shown, and else among memory's figures. */
static gboolean shows_memory_bound(const CalorProfile *profile, const CalorRule *rule)
{
  return shows(profile, rule->metric)
         && (rule->level == 2) == shows(profile, CALOR_METRIC_BACK_END_BOUND);
}

static gboolean names(const CalorProfile *profile, const char *event)
{
  for (guint result = 0; result < profile->n_results; result++) {
    const CalorEventUse *use = calor_event_use(profile, result, event);
    if (use != NULL && (use->is_counted || use->why_missing != NULL))
      return TRUE;
  }
  return FALSE;
}

static gboolean shows_event(const CalorProfile *profile, const CalorRule *rule)
{
  return names(profile, rule->event);
}

static gboolean shows_metric(const CalorProfile *profile, const CalorRule *rule)
{
  return calor_profile_has_metric(profile, rule->metric)
         || (rule->event != NULL && names(profile, rule->event));
}

static gboolean shows_bandwidth(const CalorProfile *profile, const CalorRule *rule)
{
  for (guint i = 0; i < profile->runs->len; i++) {
    if (calor_stream_events(g_array_index(profile->runs, CalorRunData, i).stream,
                            &calor_event_memory_bandwidth))
      return TRUE;
  }
  return names(profile, rule->event);
}

const char *calor_hardware_why_missing(const CalorSubject *subject)
{
  const CalorProfile *profile = subject->context->profile;
  const CalorRule *rule = subject->rule;
  guint result = subject->index;
  const CalorEventUse *use = rule->event ? calor_event_use(profile, result, rule->event) : NULL;
  gboolean is_figure = calor_is_figure(rule->metric);
  if (use != NULL && use->why_missing != NULL)
    return use->why_missing;
  if (use != NULL ? use->is_counted
      : is_figure ? calor_result_has_figure(profile, result, rule->metric, FALSE)
                  : rule->event != NULL && rule->metric != 0
                        && calor_result_has_metric(profile, result, rule->metric))
    return calor_filter_is_narrowing(subject->context->filter)
               ? _("too few samples pass the filter")
               : _("there are too few samples; give the program more work");
  if (!is_figure || !asks_for(profile, result, rule->metric))
    return _("it was not collected");
  const char *why = calor_figure_why_missing(profile, result, rule->metric);
  if (why == NULL && !calor_result_has_figure(profile, result, CALOR_METRIC_CPI, FALSE))
    why = calor_figure_why_missing(profile, result, CALOR_METRIC_CPI);
  return why != NULL ? why : _("Calor has no formula for this processor");
}

double calor_summary_event_count(const CalorSummaryContext *context, guint result, const char *name)
{
  const CalorEventUse *use = calor_event_use(context->profile, result, name);
  if (use == NULL)
    return NAN;
  guint n_runs = context->profile->sides[result].info.n_runs;
  double sampled = calor_row_value(context->summary->functions->root, result,
                                   calor_metric_of_event(name), CALOR_SCOPE_TOTAL);
  return calor_event_count(use, sampled * n_runs, !calor_filter_is_narrowing(context->filter))
         / n_runs;
}

static double event_count(const CalorSubject *subject, const char **why_missing)
{
  return calor_summary_event_count(subject->context, subject->index, subject->rule->event);
}

static char *advise_on_faults(const CalorSubject *subject, double value)
{
  if (!(value > NOTABLE_FAULTS * calor_subject_sum(subject, CALOR_METRIC_CPU_TIME))
      || !calor_subject_is_notable(subject, INFINITY, 0))
    return NULL;
  return g_strdup(_("The kernel spends much time mapping pages in. Reuse buffers where they are "
                    "allocated anew, or ask for huge pages with madvise()."));
}

static double gflops(const CalorSubject *subject, const char **why_missing)
{
  double watched_s = calor_subject_watched_s(subject);
  return watched_s > 0 ? calor_subject_sum(subject, CALOR_METRIC_FLOPS) / watched_s / 1e9 : NAN;
}

static double bandwidth(const CalorSubject *subject, const CalorRunData *run, gboolean is_peak)
{
  const CalorSieve *sieve = subject->context->sieve;
  g_autoptr(CalorSteps) steps = calor_bandwidth_steps(sieve, run, CALOR_N_BANDWIDTH_VALUES);
  double area = 0, time_ns = 0, peak = 0;
  CalorTimeSpan all = steps != NULL ? calor_steps_extent(steps) : (CalorTimeSpan){ 0 };
  for (CalorTimeSpan step = all; step.start_ns < all.end_ns; step.start_ns = step.end_ns) {
    step.end_ns = MIN(calor_steps_next(steps, step.start_ns), all.end_ns);
    double length_ns = (double)calor_sieve_unpaused_ns(sieve, run->run, step);
    double rate = calor_steps_mean(steps, step);
    area += rate * length_ns;
    time_ns += length_ns;
    peak = length_ns > 0 ? fmax(peak, rate) : peak;
  }
  if (time_ns == 0)
    return NAN;
  return is_peak ? peak : area / time_ns;
}

static double mean_bandwidth(const CalorSubject *subject, const CalorRunData *run)
{
  return bandwidth(subject, run, FALSE);
}

static double peak_bandwidth(const CalorSubject *subject, const CalorRunData *run)
{
  return bandwidth(subject, run, TRUE);
}

static char *format_access_time(const CalorSubject *subject, double value)
{
  double cpu_s = calor_subject_sum(subject, CALOR_METRIC_CPU_TIME);
  g_autofree char *time = calor_seconds_format(value);
  return cpu_s > 0 ? g_strdup_printf(_("%s (%.0f%% of CPU Time)"), time, 100 * value / cpu_s)
                   : g_steal_pointer(&time);
}

#define FIGURE(depth, name)                                                                        \
  CALOR_SUM_RULE(depth, name, FUNCTION, .advise = calor_advise_on_figure, .is_shown = shows_figure)
#define MEMORY_BOUND(depth)                                                                        \
  CALOR_SUM_RULE(depth, MEMORY_BOUND, FUNCTION, .advise = calor_advise_on_figure,                  \
                 .is_shown = shows_memory_bound)
#define EVENT(label, help, name, ...)                                                              \
  {                                                                                                \
    label, help, 1, CALOR_UNIT_COUNT, .of_result = event_count, .is_shown = shows_event,           \
                                      .event = CALOR_EVENT_NAME_##name, __VA_ARGS__                \
  }

const CalorRule calor_pipeline_rules[] = {
  FIGURE(1, CPI),
  FIGURE(1, RETIRING),
  FIGURE(2, LIGHT_OPERATIONS),
  FIGURE(2, HEAVY_OPERATIONS),
  FIGURE(1, FRONT_END_BOUND),
  FIGURE(2, FETCH_LATENCY),
  FIGURE(2, FETCH_BANDWIDTH),
  FIGURE(1, BAD_SPECULATION),
  FIGURE(2, BRANCH_MISPREDICT),
  FIGURE(2, MACHINE_CLEARS),
  FIGURE(1, BACK_END_BOUND),
  MEMORY_BOUND(2),
  FIGURE(2, CORE_BOUND),
  FIGURE(1, SMT_CONTENTION),
  FIGURE(1, BRANCH_MISS_RATE),
  { N_("GFLOPS"), N_("Billions of floating-point operations in a second of elapsed time."), 1,
    CALOR_UNIT_RATIO, .of_result = gflops, .metric = CALOR_METRIC_FLOPS, .is_shown = shows_figure },
  { 0 },
};

const CalorRule calor_access_rules[] = {
  MEMORY_BOUND(1),
  FIGURE(1, LOADS),
  FIGURE(1, STORES),
  FIGURE(1, L1_MISSES),
  FIGURE(1, L2_MISSES),
  FIGURE(1, LLC_MISSES),
  FIGURE(1, CACHE_MISS_RATE),
  FIGURE(1, REMOTE_SHARE),
  CALOR_SUM_RULE(1, LOAD_LATENCY, MEMORY_OBJECT, .is_shown = shows_metric,
                 .event = CALOR_EVENT_NAME_LOADS),
  { N_("DRAM Bandwidth"),
    N_("What the memory controllers read and wrote, on average and for all programs."), 1,
    CALOR_UNIT_BYTE_RATE, .of_run = mean_bandwidth, .is_shown = shows_bandwidth,
    .event = CALOR_EVENT_NAME_BANDWIDTH },
  { N_("Peak DRAM Bandwidth"), N_("The most between two readings."), 2, CALOR_UNIT_BYTE_RATE,
    .of_run = peak_bandwidth, .is_shown = shows_bandwidth, .event = CALOR_EVENT_NAME_BANDWIDTH },
  CALOR_SUM_RULE(1, ACCESS_TIME, FUNCTION, .format = format_access_time, .is_shown = shows_metric),
  EVENT(N_("Page Faults"), N_("How often a page had to be mapped in."), FAULTS,
        .advise = advise_on_faults),
  { 0 },
};

const CalorRule calor_kernel_event_rules[] = {
  EVENT(N_("Context Switches"), N_("How often a thread left its CPU, to wait or for another."),
        SWITCHES),
  EVENT(N_("CPU Migrations"), N_("How often a thread moved to another CPU, and left its caches."),
        MIGRATIONS),
  { 0 },
};
