#include "problem-report.h"

#include "nearest-name.h"
#include "problems/problem-filter.h"
#include "problems/problem-text.h"
#include "selection.h"
#include "sheet.h"

typedef enum {
  COLUMN_ID,
  COLUMN_PROBLEM,
  COLUMN_FUNCTION,
  COLUMN_FILE,
  COLUMN_LINE,
  COLUMN_VARIABLE,
  COLUMN_STATE,
  COLUMN_DESCRIPTION,
  COLUMN_THREAD,
  COLUMN_LOCK,
  COLUMN_HOLDER,
  COLUMN_LOCKS,
  COLUMN_ALLOCATION,
  COLUMN_MODULE,
  COLUMN_COUNT,
  COLUMN_RANKS,
  COLUMN_MESSAGE,
  COLUMN_STACK,
  N_COLUMNS,
} Column;

static const CalorField columns[N_COLUMNS] = {
  [COLUMN_ID] = { "ID", .is_key = TRUE, .is_primary = TRUE },
  [COLUMN_PROBLEM] = { "Problem", .is_primary = TRUE },
  [COLUMN_FUNCTION] = { "Function", .content = CALOR_FIELD_FUNCTION, .is_primary = TRUE },
  [COLUMN_FILE] = { "Source File", .is_primary = TRUE },
  [COLUMN_LINE] = { "Source Line", CALOR_UNIT_ID, .is_primary = TRUE },
  [COLUMN_VARIABLE] = { "Variable" },
  [COLUMN_STATE] = { "State" },
  [COLUMN_DESCRIPTION] = { "Description" },
  [COLUMN_THREAD] = { "Thread" },
  [COLUMN_LOCK] = { "Lock" },
  [COLUMN_HOLDER] = { "Awaited Thread" },
  [COLUMN_LOCKS] = { "Locks Held" },
  [COLUMN_ALLOCATION] = { "Allocation Site" },
  [COLUMN_MODULE] = { "Module" },
  [COLUMN_COUNT] = { "Occurrences", CALOR_UNIT_COUNT },
  [COLUMN_RANKS] = { "Ranks" },
  [COLUMN_MESSAGE] = { "Message" },
  [COLUMN_STACK] = { "Call Stack" },
};

guint calor_location_n_telling_frames(const CalorProblemLocation *location)
{
  guint n_frames = location->frames->len;

  while (n_frames > location->site + 1 && calor_location_frame(location, n_frames - 1)->is_library)
    n_frames--;
  return calor_location_site(location)->is_library ? location->frames->len : n_frames;
}

static char *describe_stack(const CalorProblemLocation *location)
{
  GString *text = g_string_new(NULL);

  for (guint i = 0, n_frames = calor_location_n_telling_frames(location); i < n_frames; i++) {
    g_autofree char *frame = calor_frame_describe(calor_location_frame(location, i));

    g_string_append_printf(text, "%s%s", i > 0 ? " <- " : "", frame);
  }
  return g_string_free(text, FALSE);
}

static void add_row(CalorTable *sheet, const CalorProblem *problem,
                    const CalorProblemLocation *location)
{
  const CalorProblemFrame *site = calor_location_site(location);
  const CalorProblemLocation *block = calor_problem_context(problem, CALOR_ROLE_ALLOCATION);
  g_autofree char *allocation = block ? calor_frame_describe(calor_location_site(block)) : NULL;
  g_autofree char *locks = calor_location_locks(location);
  g_autofree char *ranks = calor_problem_ranks(problem);
  g_autofree char *stack = describe_stack(location);
  const char *texts[N_COLUMNS] = {
    [COLUMN_ID] = problem->id,
    [COLUMN_PROBLEM] = calor_problem_type_title(problem->type),
    [COLUMN_FUNCTION] = site->function,
    [COLUMN_FILE] = site->file,
    [COLUMN_VARIABLE] = problem->subject,
    [COLUMN_STATE] = calor_problem_state_name(problem->state),
    [COLUMN_DESCRIPTION] = calor_location_role_title(location->role),
    [COLUMN_THREAD] = location->thread,
    [COLUMN_LOCK] = location->subject,
    [COLUMN_HOLDER] = location->peer,
    [COLUMN_LOCKS] = locks,
    [COLUMN_ALLOCATION] = allocation,
    [COLUMN_MODULE] = site->module,
    [COLUMN_RANKS] = ranks,
    [COLUMN_MESSAGE] = problem->message,
    [COLUMN_STACK] = stack,
  };
  CalorCell cells[N_COLUMNS];

  for (guint i = 0; i < N_COLUMNS; i++)
    cells[i] = CALOR_TEXT_CELL(texts[i] && *texts[i] ? texts[i] : NULL);
  cells[COLUMN_LINE].number = site->line ? (double)site->line : NAN;
  cells[COLUMN_COUNT].number = (double)problem->count;
  calor_sheet_add(sheet, 0, cells);
}

static gboolean fill_table(CalorReport *report, const GPtrArray *problems, GError **error)
{
  report->table = calor_sheet_new(CALOR_TABLE_FLAT);
  for (guint i = 0; i < N_COLUMNS; i++)
    calor_table_add_field(report->table, columns[i]);
  for (guint i = 0; i < problems->len; i++) {
    const CalorProblem *problem = problems->pdata[i];

    for (guint part = 0; part < problem->parts->len; part++)
      add_row(report->table, problem, problem->parts->pdata[part]);
  }

  return calor_select_sheet_rows(report, 0, error);
}

static void warn_of_idle_conditions(CalorReport *report, const CalorProblemSet *set)
{
  const GArray *conditions = report->request->problem_conditions;

  for (guint i = 0; conditions && set->problems->len && i < conditions->len; i++) {
    const CalorProblemCondition *condition = &g_array_index(conditions, CalorProblemCondition, i);
    g_autoptr(GPtrArray) values = calor_problems_values(set, condition->key);
    const char *key = calor_problem_filter_info(condition->key)->name;

    if (calor_problem_values_hold(values, condition->value))
      continue;

    g_autofree char *otherwise = g_strdup_printf("list the values with -filter '%s=?'", key);
    g_autofree char *hint = calor_nearest_name_hint(condition->value, values, otherwise);
    calor_report_warn(report, "no problem has %s=%s; %s", key, condition->value, hint);
  }
}

/* A table has no place for the finding, and an empty one must not pass for a clean run. */
static void warn_of_what_rows_lack(CalorReport *report, const CalorProblemSet *set)
{
  for (guint i = 0; i < set->n_checks; i++) {
    g_autofree char *shortfall = calor_check_describe_shortfall(set, i);
    const char *name = calor_profile_result(set->profile, i)->name;

    if (shortfall)
      calor_report_warn(report, "%s: %s", name, shortfall);
    if (set->checks[i].level == 1)
      calor_report_warn(report, "%s: ti1 does not look for data races; ti2 and ti3 do.", name);
    if (set->checks[i].n_suppressed > 0)
      calor_report_warn(report, "%s: suppressed problems: %u; -filter state=suppressed lists them",
                        name, set->checks[i].n_suppressed);
  }
  if (calor_problem_set_last_check(set)->n_doubted > 0)
    calor_report_warn(report, "%s", calor_atomics_advice());
}

static void parts_free(gpointer data)
{
  CalorProblemReport *parts = data;

  g_ptr_array_unref(parts->problems);
  g_ptr_array_unref(parts->notes);
  g_free(parts->finding);
  calor_problem_set_unref(parts->set);
  g_free(parts);
}

static CalorProblemReport *parts_new(const CalorReportRequest *request)
{
  CalorProblemReport *parts = g_new(CalorProblemReport, 1);
  CalorProblemSet *set = request->problems ? calor_problem_set_ref(request->problems)
                                           : calor_problem_set_new(request->profile, NULL, NULL);
  g_autoptr(GPtrArray) usual = calor_problems_select(set, NULL);

  *parts = (CalorProblemReport){ set, calor_problems_select(set, request->problem_conditions),
                                 calor_problem_set_finding(set),
                                 g_ptr_array_new_with_free_func(g_free) };
  if (request->limit && request->limit < parts->problems->len)
    g_ptr_array_set_size(parts->problems, (int)request->limit);
  if (parts->problems->len != usual->len)
    g_ptr_array_add(parts->notes, g_strdup_printf("This report shows %u of %u problems.",
                                                  parts->problems->len, set->problems->len));
  calor_problem_set_add_notes(set, parts->notes);
  return parts;
}

gboolean calor_problems_report_prepare(CalorReport *report, GError **error)
{
  const CalorReportRequest *request = report->request;
  CalorProblemReport *parts = report->data = parts_new(request);
  gboolean wants_table = (request->columns && request->columns->len)
                         || (request->sort_keys && request->sort_keys->len);

  report->free_data = parts_free;
  if (!wants_table && request->format == CALOR_FORMAT_TEXT)
    report->write = calor_problems_write_text;
  else if (!wants_table && request->format == CALOR_FORMAT_HTML)
    report->write = calor_problems_write_html;
  else
    warn_of_what_rows_lack(report, parts->set);
  for (guint i = 0; i < parts->set->warnings->len; i++)
    calor_report_warn(report, "%s", (const char *)parts->set->warnings->pdata[i]);
  warn_of_idle_conditions(report, parts->set);
  return fill_table(report, parts->problems, error);
}

gboolean calor_report_check_kind(const CalorReport *report, GError **error)
{
  const CalorReportRequest *request = report->request;
  const char *name = calor_profile_result(request->profile, 0)->name;
  CalorReportFeatures features = report->type->features;
  gboolean is_check = calor_profile_is_check(request->profile);

  if (!is_check && features & CALOR_REPORT_LISTS_PROBLEMS)
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT,
                "%s is a profile, and was not checked for threading errors; check the program "
                "with: calor -collect ti2 -- PROGRAM",
                name);
  else if (is_check && !(features & CALOR_REPORT_TAKES_CHECKS))
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT,
                "%s is a check for threading errors, and measured no time; read it with -report "
                "problems, or profile the program with -collect hotspots",
                name);
  else if (is_check && calor_filter_is_narrowing(request->filter))
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT,
                "%s is a check for threading errors, which has no times to filter; use -report "
                "problems with -filter",
                name);
  else
    return TRUE;
  return FALSE;
}
