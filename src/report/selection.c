#include "selection.h"

#include "nearest-name.h"
#include "sheet.h"

#include <string.h>

#define SELF_SUFFIX ":Self"

static gboolean has_suffix(const char *text, const char *suffix)
{
  gsize length = strlen(text), suffix_length = strlen(suffix);
  return length >= suffix_length && !g_ascii_strcasecmp(text + length - suffix_length, suffix);
}

static gboolean is_named(const CalorField *field, const char *text)
{
  return !g_ascii_strcasecmp(field->name, text);
}

/* A table with no totals calls its self time plain "CPU Time", or "Result 1:CPU Time". */
static gboolean is_self_of(const CalorField *field, const char *text)
{
  if (!has_suffix(text, SELF_SUFFIX))
    return FALSE;
  g_autofree char *metric = g_strndup(text, strlen(text) - strlen(SELF_SUFFIX));
  g_autofree char *suffix = g_strconcat(":", metric, NULL);
  return is_named(field, metric) || has_suffix(field->name, suffix);
}

static gboolean contains(const CalorField *field, const char *text)
{
  return strcasestr(field->name, text) || is_self_of(field, text);
}

static gboolean usually_contains(const CalorField *field, const char *text)
{
  return field->is_extra ? is_named(field, text) : contains(field, text);
}

static char *dup_hint(const CalorTable *table, const char *text)
{
  g_autoptr(GPtrArray) names = g_ptr_array_new();
  for (guint i = 0; i < table->fields->len; i++)
    g_ptr_array_add(names, (gpointer)calor_table_field(table, i)->name);
  return calor_nearest_name_hint(text, names, "list the columns with -column '?'");
}

typedef gboolean (*MatchFunc)(const CalorField *field, const char *text);

static gboolean mark(const CalorTable *table, MatchFunc matches, const char *text,
                     gboolean *is_chosen)
{
  gboolean has_match = FALSE;
  for (guint i = 0; i < table->fields->len; i++) {
    if (matches(calor_table_field(table, i), text))
      is_chosen[i] = has_match = TRUE;
  }
  return has_match;
}

/* A script may name the columns of other analyses too, so one that is missing is only a warning. */
static gboolean mark_columns(CalorReport *report, gboolean *is_chosen, GError **error)
{
  const GPtrArray *texts = report->request->columns;
  guint n_unmatched = 0;

  for (guint i = 0; i < texts->len; i++) {
    const char *text = texts->pdata[i];
    if (mark(report->table, usually_contains, text, is_chosen)
        || mark(report->table, contains, text, is_chosen))
      continue;
    g_autofree char *hint = dup_hint(report->table, text);
    g_autofree char *message = g_strdup_printf("this report has no column '%s'; %s", text, hint);
    if (++n_unmatched == texts->len) {
      g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT, message);
      return FALSE;
    }
    calor_report_warn(report, "%s", message);
  }
  return TRUE;
}

static const CalorField *find_sort_field(const CalorTable *table, const char *text)
{
  static const MatchFunc best_first[] = { is_named, is_self_of, usually_contains, contains };

  for (guint rank = 0; rank < G_N_ELEMENTS(best_first); rank++) {
    for (guint i = 0; i < table->fields->len; i++) {
      if (best_first[rank](calor_table_field(table, i), text))
        return calor_table_field(table, i);
    }
  }
  return NULL;
}

/* An order is hard to follow without the column that it goes by. */
static void reveal_sort_fields(const CalorReport *report)
{
  const GArray *keys = report->request->sort_keys;
  for (guint i = 0; keys && i < keys->len; i++) {
    const CalorField *found =
        find_sort_field(report->table, g_array_index(keys, CalorSortKey, i).column);
    if (found) {
      CalorField *field = calor_table_field(report->table, found->position);
      field->is_extra = FALSE;
      field->is_primary = TRUE;
    }
  }
}

gboolean calor_select_fields(CalorReport *report, GError **error)
{
  GArray *fields = report->table->fields;
  gboolean has_choice = report->request->columns && report->request->columns->len;
  g_autofree gboolean *is_chosen = g_new0(gboolean, fields->len);
  guint n_kept = 0;

  if (!has_choice)
    reveal_sort_fields(report);
  else if (!mark_columns(report, is_chosen, error))
    return FALSE;
  for (guint i = 0; i < fields->len; i++) {
    CalorField field = *calor_table_field(report->table, i);
    field.is_primary |= is_chosen[i];
    if (field.is_key || (has_choice ? is_chosen[i] : !field.is_extra))
      *calor_table_field(report->table, n_kept++) = field;
  }
  g_array_set_size(fields, n_kept);
  return TRUE;
}

GArray *calor_select_order(const CalorReport *report, GError **error)
{
  const GArray *keys = report->request->sort_keys;
  g_autoptr(GArray) order = g_array_new(FALSE, FALSE, sizeof(CalorOrderStep));

  for (guint i = keys ? keys->len : 0; i > 0; i--) {
    const CalorSortKey *key = &g_array_index(keys, CalorSortKey, i - 1);
    const CalorField *field = find_sort_field(report->table, key->column);
    if (!field) {
      g_autofree char *hint = dup_hint(report->table, key->column);
      g_set_error(error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT,
                  "cannot sort by '%s': this report has no such column; %s", key->column, hint);
      return NULL;
    }
    CalorOrderStep step = { *field, key->descending };
    g_array_append_val(order, step);
  }
  return g_steal_pointer(&order);
}

GPtrArray *calor_select_rows(CalorTree *tree, GPtrArray *rows, const GArray *order, guint limit)
{
  GPtrArray *selected = g_ptr_array_sized_new(rows->len);

  g_ptr_array_extend(selected, rows, NULL, NULL);
  calor_rows_sort(selected, calor_tree_sort_column(tree), TRUE);
  for (guint i = 0; order && i < order->len; i++) {
    const CalorOrderStep *step = &g_array_index(order, CalorOrderStep, i);
    calor_rows_sort(selected, step->field.column, step->descending);
  }
  if (limit && limit < selected->len)
    g_ptr_array_set_size(selected, (int)limit);
  return selected;
}

GPtrArray *calor_select_tree_rows(CalorTree *tree, const GArray *order, guint limit)
{
  GPtrArray *rows = g_ptr_array_new();
  g_autoptr(GPtrArray) pending = g_ptr_array_new();

  g_ptr_array_add(pending, calor_tree_root(tree));
  while (pending->len && (!limit || rows->len < limit)) {
    CalorRow *row = g_ptr_array_steal_index_fast(pending, pending->len - 1);
    g_ptr_array_add(rows, row);
    if (!calor_row_has_children(row))
      continue;
    g_autoptr(GPtrArray) children = calor_select_rows(tree, calor_row_children(row), order, 0);
    for (guint i = children->len; i > 0; i--)
      g_ptr_array_add(pending, children->pdata[i - 1]);
  }
  return rows;
}

gboolean calor_select_sheet_rows(CalorReport *report, guint limit, GError **error)
{
  g_autoptr(GArray) order = calor_select_order(report, error);
  if (!order)
    return FALSE;

  for (guint i = 0; i < order->len; i++) {
    const CalorOrderStep *step = &g_array_index(order, CalorOrderStep, i);
    calor_sheet_sort(report->table, &step->field, step->descending);
  }
  calor_sheet_limit(report->table, limit ? limit : G_MAXUINT);
  return TRUE;
}

static CalorTree *adopt(CalorReport *report, CalorTree *tree)
{
  report->data = tree;
  report->free_data = (GDestroyNotify)calor_tree_unref;
  if (!calor_row_has_children(calor_tree_root(tree))
      && calor_filter_is_narrowing(report->request->filter))
    calor_report_warn(report, "no time passes the filter");
  CalorMetric asked = report->request->filter->metric;
  if (asked != calor_profile_lead_metric(report->request->profile) && asked != CALOR_METRIC_CPU_TIME
      && asked != calor_tree_metric(tree))
    calor_report_warn(report, "%s is not known under these groupings and filters, so rows go by %s",
                      calor_metric_info(asked)->title,
                      calor_metric_info(calor_tree_metric(tree))->title);
  return tree;
}

CalorTree *calor_select_bottom_up(CalorReport *report)
{
  static const CalorGrouping by_function = CALOR_BY_FUNCTION;
  const CalorReportRequest *request = report->request;
  const GArray *asked = request->groupings;
  gboolean is_asked = asked && asked->len;

  return adopt(report,
               calor_query_bottom_up(request->profile, request->filter,
                                     is_asked ? (const CalorGrouping *)asked->data : &by_function,
                                     is_asked ? asked->len : 1, FALSE));
}

CalorTree *calor_select_top_down(CalorReport *report)
{
  return adopt(report, calor_query_top_down(report->request->profile, report->request->filter));
}
