#include "report-types.h"

#include "html-page.h"
#include "mpi/mpi-tables.h"
#include "problem-report.h"
#include "selection.h"
#include "terminal-text.h"

#define TABLE_FEATURES (CALOR_REPORT_HAS_COLUMNS | CALOR_REPORT_HAS_ORDER | CALOR_REPORT_HAS_METRIC)
#define STACK_FEATURES (CALOR_REPORT_SHOWS_CALLERS | CALOR_REPORT_HAS_METRIC)

static const CalorReportType types[] = {
  { "summary", "The finding, the main metrics with advice, and the facts of the run",
    calor_summary_report_prepare, CALOR_REPORT_TAKES_CHECKS },
  { "hotspots", "Where the time went, by function or by any grouping; or one function's lines",
    calor_hotspots_report_prepare,
    TABLE_FEATURES | CALOR_REPORT_HAS_GROUPINGS | CALOR_REPORT_HAS_SOURCE },
  { "top-down", "The call tree, with total and self time", calor_top_down_report_prepare,
    TABLE_FEATURES | CALOR_REPORT_SHOWS_CALLERS },
  { "callstacks", "The call stacks that lead to each hotspot", calor_callstacks_report_prepare,
    TABLE_FEATURES | CALOR_REPORT_HAS_GROUPINGS | CALOR_REPORT_SHOWS_CALLERS },
  { "folded", "One line for each stack, as flame graph tools read it", calor_folded_report_prepare,
    STACK_FEATURES },
  { "mpi-messages", "How many messages and bytes each rank sent to each other",
    calor_messages_report_prepare, CALOR_REPORT_HAS_COLUMNS | CALOR_REPORT_HAS_ORDER },
  { "mpi-collectives", "The time and the waiting in each collective call of MPI",
    calor_collectives_report_prepare, CALOR_REPORT_HAS_COLUMNS | CALOR_REPORT_HAS_ORDER },
  { "load-balance", "How long each rank worked, and how long it was in MPI",
    calor_balance_report_prepare, CALOR_REPORT_HAS_COLUMNS | CALOR_REPORT_HAS_ORDER },
  { "otf2", "The trace of MPI as an OTF2 archive, in the directory that -report-output names",
    calor_otf2_report_prepare, CALOR_REPORT_IS_EXPORT },
  { "gprof-cc", "Each function with its callers and callees, as gprof2dot -f axe reads it",
    calor_gprof_report_prepare, STACK_FEATURES },
  { "hw-events",
    "The count of each sampled event, by function or by any grouping; or one function's lines",
    calor_events_report_prepare,
    TABLE_FEATURES | CALOR_REPORT_HAS_GROUPINGS | CALOR_REPORT_HAS_SOURCE },
  { "problems", "The races and deadlocks that a check found; of two, what is new and what is fixed",
    calor_problems_report_prepare,
    CALOR_REPORT_HAS_COLUMNS | CALOR_REPORT_HAS_ORDER | CALOR_REPORT_TAKES_CHECKS
        | CALOR_REPORT_LISTS_PROBLEMS },
  { "flame-graph", "A flame graph with zoom and search; of two results, their difference",
    calor_flame_graph_report_prepare, STACK_FEATURES, "SVG", 1 << CALOR_FORMAT_HTML },
  { "pprof", "Every stack with its lines and metrics, for go tool pprof",
    calor_pprof_report_prepare, STACK_FEATURES, "a pprof file", .is_binary = TRUE },
  { "trace-events", "The timeline, for Perfetto", calor_trace_events_report_prepare,
    CALOR_REPORT_SHOWS_CALLERS, "JSON", 1 << CALOR_FORMAT_JSON },
};

const CalorReportType *calor_report_types(guint *n_types)
{
  *n_types = G_N_ELEMENTS(types);
  return types;
}

const CalorReportType *calor_report_type_find(const char *name)
{
  for (guint i = 0; i < G_N_ELEMENTS(types); i++) {
    if (g_str_equal(types[i].name, name))
      return &types[i];
  }
  return NULL;
}

static void warn_of_missing_callers(CalorReport *report)
{
  const CalorProfile *profile = report->request->profile;

  for (guint i = 0; i < calor_profile_n_results(profile); i++) {
    const CalorResult *result = calor_profile_result(profile, i);
    if (!result->manifest->has_stacks)
      calor_report_warn(report,
                        "%s has no call stacks, so callers and their totals are missing; collect "
                        "without -knob enable-stack-collection=false",
                        result->name);
  }
}

/* Who asks for an event that a result lacks may have misspelled one that it has. */
static char *metric_remedy(const CalorProfile *profile, guint result, CalorMetric wanted)
{
  g_autoptr(GArray) metrics = calor_profile_metrics(profile);
  GString *remedy = g_string_new(calor_metric_remedy(wanted));
  const char *joint = ", or choose";
  gboolean is_event = wanted >= CALOR_FIRST_NAMED_METRIC || wanted == CALOR_METRIC_FAULTS;

  for (guint i = 0; is_event && i < metrics->len; i++) {
    CalorMetric metric = g_array_index(metrics, CalorMetric, i);
    if (metric < CALOR_FIRST_NAMED_METRIC || !calor_result_has_metric(profile, result, metric))
      continue;
    g_string_append_printf(remedy, "%s event:%s", joint, calor_metric_info(metric)->title);
    joint = " or";
  }
  return g_string_free(remedy, FALSE);
}

static gboolean check_groupings(const CalorReportRequest *request, GError **error)
{
  const CalorProfile *profile = request->profile;
  const GArray *groupings = request->groupings;
  CalorMetricFamily shared = ~0U;

  for (guint i = 0; groupings && i < groupings->len; i++) {
    CalorGrouping grouping = g_array_index(groupings, CalorGrouping, i);
    const CalorGroupingInfo *info = calor_grouping_info(grouping);
    shared &= info->only ? info->only : shared;
    if (calor_profile_has_grouping(profile, grouping) && shared)
      continue;
    g_set_error(
        error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT, "cannot group by %s: %s", info->name,
        shared ? info->lack
               : "it has no metric in common with the groupings before it; make a report for each");
    return FALSE;
  }
  return TRUE;
}

static gboolean check_metric(const CalorReportRequest *request, GError **error)
{
  const CalorProfile *profile = request->profile;

  for (guint i = 0; i < calor_profile_n_results(profile); i++) {
    const CalorResult *result = calor_profile_result(profile, i);
    const CalorMetricInfo *metric = calor_metric_info(request->filter->metric);
    if (request->filter->metric == CALOR_METRIC_CPU_TIME
        || calor_result_has_metric(profile, i, request->filter->metric))
      continue;
    g_autofree char *remedy = metric_remedy(profile, i, request->filter->metric);
    if (metric->family & CALOR_METRICS_ALL_MPI)
      g_set_error(error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT, "%s has no %s: %s", result->name,
                  metric->title, calor_mpi_why_missing(profile, i, request->filter->metric));
    else
      g_set_error(error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT,
                  "%s has no %s; %s, or leave out -metric", result->name, metric->title, remedy);
    return FALSE;
  }
  return TRUE;
}

/* With no times, all of a result would pass for its first moment. */
static gboolean check_times(const CalorReportRequest *request, GError **error)
{
  for (guint i = 0; i < calor_profile_n_results(request->profile); i++) {
    const CalorResult *result = calor_profile_result(request->profile, i);
    if (request->filter->times->len == 0 || !result->manifest->lacks_timeline)
      continue;
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT,
                "%s has no timeline, as its file had no times; leave out -time-filter",
                result->name);
    return FALSE;
  }
  return TRUE;
}

CalorReport *calor_report_new(const CalorReportType *type, const CalorReportRequest *request,
                              const GPtrArray *warnings, GError **error)
{
  g_autoptr(CalorReport) report = g_new0(CalorReport, 1);
  report->type = type;
  report->request = request;
  report->warnings = g_ptr_array_new_with_free_func(g_free);

  for (const char *const *text = calor_profile_warnings(request->profile); text && *text; text++)
    calor_report_warn(report, "%s", *text);
  for (guint i = 0; warnings && i < warnings->len; i++)
    calor_report_warn(report, "%s", (const char *)warnings->pdata[i]);
  if (type->features & CALOR_REPORT_SHOWS_CALLERS)
    warn_of_missing_callers(report);

  if (!calor_report_check_kind(report, error) || !check_groupings(request, error)
      || !check_metric(request, error) || !check_times(request, error)
      || !type->prepare(report, error))
    return NULL;
  if (report->table && !request->lists_columns && !calor_select_fields(report, error))
    return NULL;
  return g_steal_pointer(&report);
}

void calor_report_free(CalorReport *report)
{
  g_clear_pointer(&report->table, calor_table_free);
  if (report->free_data)
    report->free_data(report->data);
  g_ptr_array_unref(report->warnings);
  g_free(report);
}

void calor_report_warn(CalorReport *report, const char *format, ...)
{
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *text = g_strdup_vprintf(format, arguments);
  va_end(arguments);

  if (!g_ptr_array_find_with_equal_func(report->warnings, text, g_str_equal, NULL))
    g_ptr_array_add(report->warnings, g_steal_pointer(&text));
}

void calor_report_write(const CalorReport *report, const CalorOutput *output)
{
  const CalorTable *table = report->table;

  if (report->request->lists_columns) {
    for (guint i = 0; table && i < table->fields->len; i++)
      calor_terminal_write(output->stream, "", "", calor_table_field(table, i)->name, 0);
  } else if (report->write) {
    report->write(report, output);
  } else if (report->request->format == CALOR_FORMAT_JSON) {
    calor_json_write_table(output->stream, table, report->warnings);
  } else if (report->request->format == CALOR_FORMAT_HTML) {
    calor_html_write_report(report, output);
  } else if (report->request->format == CALOR_FORMAT_CSV) {
    calor_csv_write_table(output, table);
  } else {
    calor_text_write_table(output, table);
  }
}
