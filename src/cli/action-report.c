#include "actions.h"

#include "compare/regression.h"
#include "problems.h"
#include "terminal-text.h"

#include <errno.h>
#include <string.h>

static CalorExit list_groups(CalorProfile *profile, CalorGrouping grouping)
{
  g_autoptr(GPtrArray) names = calor_group_names(profile, grouping);
  for (guint i = 0; i < names->len; i++)
    calor_terminal_write(stdout, "", "", names->pdata[i], 0);
  return calor_console_close(stdout, "the list");
}

static CalorExit export_report(const CalorRequest *request, const CalorReport *report)
{
  g_autoptr(GError) error = NULL;

  if (!report->export_to(report, request->output_path, &error))
    return calor_console_fail(CALOR_EXIT_FAILED, error);
  calor_request_say_warnings(request, report->warnings);
  return CALOR_EXIT_DONE;
}

/* The file is opened last, so that a report that fails leaves an earlier one as it was. */
static CalorExit write_report(const CalorRequest *request, const CalorReport *report)
{
  const char *path = request->output_path;
  FILE *stream = path ? fopen(path, "we") : stdout;
  if (!stream) {
    calor_console_say("cannot write %s: %s; give -report-output another path", path,
                      strerror(errno));
    return CALOR_EXIT_FAILED;
  }

  CalorOutput output = calor_console_output(stream);
  if (request->width != CALOR_UNSET)
    output.width = request->width;
  if (request->delimiter != CALOR_UNSET)
    output.delimiter = (char)request->delimiter;
  calor_report_write(report, &output);
  CalorExit status = calor_console_close(stream, path ? path : "the report");

  if (request->format != CALOR_FORMAT_JSON)
    calor_request_say_warnings(request, report->warnings);
  return status;
}

static CalorExit check_gate(const CalorRequest *request, CalorProfile *profile,
                            const CalorFilter *filter)
{
  g_autoptr(GError) error = NULL;
  g_autofree char *outcome = NULL;
  gboolean has_regressed = FALSE;

  if (!calor_regression_check(profile, filter, request->gate_metric, request->gate_percent,
                              &has_regressed, &outcome, &error))
    return calor_console_fail(CALOR_EXIT_FAILED, error);
  if (has_regressed || !request->is_quiet)
    calor_console_say("%s", outcome);
  return has_regressed ? CALOR_EXIT_REGRESSION : CALOR_EXIT_DONE;
}

static gpointer copy_text(gconstpointer text, gpointer unused)
{
  return g_strdup(text);
}

static CalorExit report_on(const CalorRequest *request, CalorProfile *profile)
{
  g_autoptr(CalorFilter) filter = calor_request_filter(request);
  g_autoptr(GPtrArray) warnings = g_ptr_array_copy(request->notices, copy_text, NULL);
  g_autoptr(GError) error = NULL;
  g_autoptr(CalorProblemSet) problems = calor_request_read_problems(request, profile, &error);
  CalorExit status = CALOR_EXIT_DONE;

  if (error)
    return calor_console_fail(CALOR_EXIT_USAGE, error);
  if (problems && calor_action_on_problems(request, problems, &status))
    return status;
  filter->metric = request->metric != CALOR_UNSET ? (CalorMetric)request->metric
                                                  : calor_profile_lead_metric(profile);
  for (guint i = 0; i < request->conditions->len; i++)
    calor_filter_add_named(filter, profile,
                           &g_array_index(request->conditions, CalorNamedCondition, i), warnings);

  CalorReportRequest wanted = {
    .profile = profile,
    .filter = filter,
    .format = request->format,
    .groupings = request->groupings,
    .columns = request->columns,
    .sort_keys = request->sort_keys,
    .limit = request->limit,
    .source_function = request->source_function,
    .source_search_dirs = (const char *const *)request->source_search_dirs->pdata,
    .hides_advice = request->hides_advice,
    .lists_columns = request->lists_columns,
    .problems = problems,
    .problem_conditions = request->problem_conditions,
  };
  g_autoptr(CalorReport) report = calor_report_new(request->report, &wanted, warnings, &error);
  if (!report)
    return calor_console_fail(CALOR_EXIT_USAGE, error);

  if (report->export_to)
    return export_report(request, report);

  status = write_report(request, report);
  if (status == CALOR_EXIT_DONE && request->problem_gate)
    return calor_action_gate_problems(request, problems);
  return status == CALOR_EXIT_DONE && request->has_gate ? check_gate(request, profile, filter)
                                                        : status;
}

CalorExit calor_action_report(const CalorRequest *request)
{
  g_autoptr(GError) error = NULL;
  g_auto(GStrv) result_dirs = calor_request_find_results(request, &error);

  if (!result_dirs)
    return calor_console_fail(CALOR_EXIT_FAILED, error);
  calor_request_finalize_for_use(request, (const char *const *)result_dirs);

  g_autoptr(CalorProfile) profile =
      calor_profile_open((const char *const *)result_dirs, NULL, &error);
  if (!profile)
    return calor_console_fail(CALOR_EXIT_FAILED, error);
  if (request->listed_grouping != CALOR_UNSET)
    return list_groups(profile, request->listed_grouping);
  return report_on(request, profile);
}
