#include "compare/noise.h"
#include "load-curve.h"
#include "summary-hardware.h"
#include "summary-private.h"
#include "tree-private.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#define N_HOTSPOTS 5
#define N_CHANGES 10
#define FEW_SAMPLES 100
#define NOTABLE_LINELESS 0.1

static void add_bars(GArray *bars, guint most_busy, guint n_cpus)
{
  while (bars->len <= most_busy) {
    CalorHistogramBar bar = { bars->len, calor_utilization_of(bars->len, n_cpus) };
    g_array_append_val(bars, bar);
  }
}

static GArray *histogram_new(const CalorSieve *sieve, guint index, CalorLoad load)
{
  const CalorResult *result = calor_profile_result(sieve->profile, index);
  GArray *bars = g_array_new(FALSE, FALSE, sizeof(CalorHistogramBar));
  if (result->n_cpus == 0 || result->manifest->lacks_cpu_time
      || (load == CALOR_LOAD_RUNNABLE && !(result->families & CALOR_METRICS_WAITS)))
    return bars;
  add_bars(bars, result->n_cpus, result->n_cpus);
  for (guint i = 0; i < result->n_runs; i++) {
    const CalorRunData *run = calor_run_data(sieve->profile, index, i);
    g_autofree CalorLoadCurve *curve = calor_load_curve_new(run, sieve, load);
    guint most = load == CALOR_LOAD_RUNNABLE ? run->run->n_threads : result->n_cpus;
    for (guint bin = 0; bin < curve->n_bins; bin++) {
      guint64 time_ns =
          calor_sieve_unpaused_ns(sieve, run->run, calor_load_curve_span(curve, run, bin));
      guint n_busy = time_ns > 0 ? (guint)CLAMP(round(curve->n_cpus[bin]), 0, most) : 0;
      add_bars(bars, n_busy, result->n_cpus);
      g_array_index(bars, CalorHistogramBar, n_busy).elapsed_s +=
          (double)time_ns / 1e9 / result->n_runs;
    }
  }
  return bars;
}

static double change_size(const CalorRow *row)
{
  return fabs(calor_row_change(row, CALOR_METRIC_CPU_TIME, CALOR_SCOPE_SELF).difference);
}

static int compare_changes(gconstpointer a, gconstpointer b)
{
  double first = change_size(*(CalorRow *const *)a);
  double second = change_size(*(CalorRow *const *)b);
  return (first < second) - (first > second);
}

static void add_rows(CalorSummary *summary, CalorProfile *profile, const CalorFilter *filter)
{
  summary->functions =
      calor_query_bottom_up(profile, filter, &(CalorGrouping){ CALOR_BY_FUNCTION }, 1, FALSE);
  GPtrArray *rows = calor_tree_table(summary->functions);
  summary->hotspots = g_ptr_array_new();
  summary->changes = g_ptr_array_new();
  for (guint i = 0; i < rows->len; i++) {
    CalorRow *row = rows->pdata[i];
    if (i < N_HOTSPOTS && row->weight > 0)
      g_ptr_array_add(summary->hotspots, row);
    if (summary->n_results == 2
        && calor_row_change(row, CALOR_METRIC_CPU_TIME, CALOR_SCOPE_SELF).verdict
               != CALOR_VERDICT_SAME)
      g_ptr_array_add(summary->changes, row);
  }
  g_ptr_array_sort(summary->changes, compare_changes);
  g_ptr_array_set_size(summary->changes, MIN((int)summary->changes->len, N_CHANGES));
}

static void add_notes(const CalorSummaryContext *context)
{
  GPtrArray *notes = context->summary->notes;
  guint last = context->summary->n_results - 1;
  const CalorResult *result = calor_profile_result(context->profile, last);
  const CalorQuality *quality = &context->qualities[last];
  for (guint i = 0; last > 0 && i <= last; i++) {
    const CalorResult *each = calor_profile_result(context->profile, i);
    if (each->target_failure != NULL)
      g_ptr_array_add(notes, g_strdup_printf("%s: %s", each->name, each->target_failure));
  }
  if (quality->lineless_s > NOTABLE_LINELESS * quality->sampled_s)
    g_ptr_array_add(
        notes,
        g_strdup_printf(quality->has_some_lines
                            ? _("A part of %s has no debug information, so it shows functions but "
                                "no lines. Build everything that is linked into it with -g.")
                            : _("%s has no debug information, so it shows functions "
                                "but no lines. Build it with -g, keeping -O2, or "
                                "install its debug package."),
                        quality->lineless_module));
  if (quality->generated_s > NOTABLE_LINELESS * quality->sampled_s)
    g_ptr_array_add(
        notes, g_strdup(_("Much time is in generated code with no names. Have the runtime write "
                          "/tmp/perf-PID.map while it runs, as node --perf-basic-prof does.")));
  if (result->n_samples > 0 && result->n_samples < FEW_SAMPLES && !result->manifest->lacks_timeline)
    g_ptr_array_add(
        notes,
        g_strdup_printf(_("The figures rest on only %lu samples. Give the program more work, use "
                          "-repeat, or shorten the sampling-interval under the hw sampler."),
                        result->n_samples));
  if (last == 0 && result->n_runs > 1)
    g_ptr_array_add(notes, g_strdup_printf(_("Times are the means of %u runs."), result->n_runs));
}

/* These passes over the events need none of the tables, and run beside those. */
static gpointer measure_runs(gpointer data)
{
  const CalorSummaryContext *context = data;
  CalorSummary *summary = context->summary;
  summary->histograms = g_new(GArray *, summary->n_results);
  summary->concurrency = g_new(GArray *, summary->n_results);
  for (guint result = 0; result < summary->n_results; result++) {
    context->qualities[result] = calor_quality_measure(context->sieve, result);
    summary->histograms[result] = histogram_new(context->sieve, result, CALOR_LOAD_EFFECTIVE);
    summary->concurrency[result] = histogram_new(context->sieve, result, CALOR_LOAD_RUNNABLE);
  }
  return NULL;
}

static CalorTree *table_if_any(CalorProfile *profile, const CalorFilter *filter,
                               CalorGrouping grouping)
{
  return calor_profile_has_grouping(profile, grouping)
             ? calor_query_bottom_up(profile, filter, &grouping, 1, FALSE)
             : NULL;
}

const CalorRow *calor_summary_total(const CalorSummaryContext *context, CalorMetric metric)
{
  CalorMetricFamily family = calor_metric_info(metric)->family;
  if (family == CALOR_METRICS_TASKS || family == CALOR_METRICS_FRAMES)
    return (family == CALOR_METRICS_TASKS ? context->tasks : context->frames)->root;
  return context->summary->functions->root;
}

CalorSummaryList calor_summary_list_new(const char *section, const char *title, const char *help,
                                        const CalorAttributeInfo *columns, guint n_columns)
{
  GArray *cells = g_array_new(FALSE, FALSE, sizeof(CalorCell));
  return (
      CalorSummaryList){ section, title, help, columns, n_columns, cells, g_string_chunk_new(256) };
}

static void list_clear(gpointer data)
{
  CalorSummaryList *list = data;
  g_array_unref(list->cells);
  g_string_chunk_free(list->texts);
}

static void add_lists(const CalorSummaryContext *context)
{
  GArray *lists = context->summary->lists = g_array_new(FALSE, FALSE, sizeof(CalorSummaryList));
  g_array_set_clear_func(lists, list_clear);

  calor_summary_add_next_steps(context);
  calor_summary_add_counters(context);
  calor_summary_add_hardware(context);
  for (guint i = lists->len; i-- > 0;) {
    if (g_array_index(lists, CalorSummaryList, i).cells->len == 0)
      g_array_remove_index(lists, i);
  }
}

CalorSummary *calor_summary_new(CalorProfile *profile, const CalorFilter *asked)
{
  /* Each of its tables has its own metric. */
  g_autoptr(CalorFilter) filter = calor_filter_copy(asked);
  filter->metric = CALOR_METRIC_CPU_TIME;
  CalorSummary *summary = g_new0(CalorSummary, 1);
  summary->n_results = profile->n_results;
  summary->notes = g_ptr_array_new_with_free_func(g_free);
  summary->warnings = g_ptr_array_new_with_free_func(g_free);
  for (guint i = 0; i < profile->warnings->len; i++)
    g_ptr_array_add(summary->warnings, g_strdup(profile->warnings->pdata[i]));
  g_autoptr(CalorSieve) sieve = calor_sieve_new(profile, filter);
  CalorQuality qualities[CALOR_MAX_RESULTS];
  g_autoptr(CalorTree) tasks = table_if_any(profile, filter, CALOR_BY_TASK);
  g_autoptr(CalorTree) frames = table_if_any(profile, filter, CALOR_BY_FRAME_DOMAIN);
  CalorSummaryContext context = { summary, profile, filter, sieve, qualities, tasks, frames };
  GThread *measurer = g_thread_new("calor-summary", measure_runs, &context);
  add_rows(summary, profile, filter);
  summary->scaling = calor_scaling_new(profile, filter);
  summary->method = profile->noise != NULL ? calor_noise_describe(profile) : NULL;
  g_thread_join(measurer);

  calor_summary_add_items(&context);
  calor_summary_add_facts(&context);
  calor_summary_add_rankings(&context);
  calor_summary_add_distributions(&context);
  add_lists(&context);
  calor_summary_add_open_waits(&context);
  calor_summary_add_finding(&context);
  add_notes(&context);
  return summary;
}

void calor_summary_free(CalorSummary *summary)
{
  for (guint result = 0; result < summary->n_results; result++) {
    g_array_unref(summary->histograms[result]);
    g_array_unref(summary->concurrency[result]);
  }
  g_free(summary->histograms);
  g_free(summary->concurrency);
  g_array_unref(summary->rankings);
  g_array_unref(summary->distributions);
  g_array_unref(summary->lists);
  g_array_unref(summary->open_waits);
  g_free(summary->finding);
  g_free(summary->method);
  g_array_unref(summary->items);
  g_array_unref(summary->facts);
  g_ptr_array_unref(summary->hotspots);
  g_ptr_array_unref(summary->changes);
  calor_tree_unref(summary->functions);
  g_clear_pointer(&summary->scaling, calor_scaling_free);
  g_ptr_array_unref(summary->notes);
  g_ptr_array_unref(summary->warnings);
  g_free(summary);
}
