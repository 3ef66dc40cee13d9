#include "problems.h"

#include "problems/problem-filter.h"
#include "problems/suppression.h"

/* The file is read now, so that a fault in it does not show only after a long run. */
gboolean calor_parse_suppression_file(CalorRequest *request, const CalorOption *option,
                                      const char *value, GError **error)
{
  g_autoptr(GError) fault = NULL;
  g_autoptr(CalorSuppressionFile) file = calor_suppression_file_read(value, &fault);

  if (!file)
    return calor_usage_error(error, "cannot use -%s: %s", option->name, fault->message);
  g_ptr_array_add(request->suppression_files, (gpointer)value);
  return TRUE;
}

gboolean calor_parse_new_suppression_file(CalorRequest *request, const CalorOption *option,
                                          const char *value, GError **error)
{
  request->report = calor_report_type_find("problems");
  request->new_suppression_file = value;
  return TRUE;
}

gboolean calor_request_lists_problems(const CalorRequest *request)
{
  return request->report && request->report->features & CALOR_REPORT_LISTS_PROBLEMS;
}

const char *calor_request_first_report(const CalorRequest *request)
{
  return calor_analysis_type_is_check(request->analysis) ? "problems" : "hotspots";
}

void calor_add_problem_filter_keys(const CalorRequest *request, GArray *choices)
{
  for (int key = 0; key < CALOR_N_PROBLEM_FILTERS; key++) {
    const CalorProblemFilterInfo *info = calor_problem_filter_info(key);

    calor_choices_add(choices, (CalorChoice){ info->name, key, info->help });
  }
}

void calor_request_add_problem_condition(CalorRequest *request, int key, const char *value,
                                         gboolean excludes)
{
  CalorProblemCondition condition = { key, value, excludes };

  g_array_append_val(request->problem_conditions, condition);
}

static gboolean shapes_a_report(const CalorRequest *request)
{
  return request->format != CALOR_UNSET || request->delimiter != CALOR_UNSET
         || request->width != CALOR_UNSET || request->output_path || request->limit
         || request->columns->len || request->sort_keys->len || request->problem_gate;
}

gboolean calor_request_check_problems(CalorRequest *request, GError **error)
{
  if (request->action == CALOR_ACTION_COLLECT && request->suppression_files->len
      && !calor_analysis_type_is_check(request->analysis))
    return calor_usage_error(error,
                             "-suppression-file does not apply to %s; it goes with ti1, ti2 "
                             "and ti3",
                             request->analysis->name);
  if (request->new_suppression_file && shapes_a_report(request))
    return calor_usage_error(error, "-create-suppression-file writes no report; give it only -r, "
                                    "-filter and -suppression-file");
  if (request->problem_gate == CALOR_GATE_NEW_PROBLEM && request->result_dirs->len != 2)
    return calor_usage_error(error,
                             "-exit-on-problems new needs two results; give -r BEFORE -r AFTER");
  return TRUE;
}
