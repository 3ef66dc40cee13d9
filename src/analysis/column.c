#include "column.h"

#include "attribute.h"
#include "compare/verdict.h"
#include "mpi/rank-spread.h"
#include "tree-private.h"

#include <glib/gi18n-lib.h>
#include <math.h>

static gboolean lists(const CalorAttribute *attributes, CalorAttribute attribute)
{
  while (*attributes != CALOR_ATTRIBUTE_NONE && *attributes != attribute)
    attributes++;
  return *attributes == attribute;
}

static CalorCell own_attribute(const CalorRow *row, CalorAttribute attribute)
{
  if ((attribute == CALOR_ATTRIBUTE_FUNCTION && row->has_many_functions)
      || (attribute == CALOR_ATTRIBUTE_MODULE && row->has_many_modules))
    return (CalorCell){ "[Several]", NAN };
  return calor_group_attribute(row->tree->profile, row->group,
                               row->tree->view->nodes[row->node].site, attribute);
}

/* The key of a level above holds for all below it, and goes before a detail of the row. */
static CalorCell attribute_cell(const CalorRow *row, const CalorColumn *column)
{
  if (row->is_stack)
    row = row->parent;
  if (row->depth == 0)
    return (CalorCell){ column == row->tree->columns->pdata[0] ? "Total" : NULL, NAN };
  const CalorRow *detailed = NULL;
  for (const CalorRow *at = row; at->depth > 0; at = at->parent) {
    const CalorGroupingInfo *info = calor_grouping_info(at->group.grouping);
    if (lists(info->keys, column->attribute))
      return own_attribute(at, column->attribute);
    if (detailed == NULL && lists(info->details, column->attribute))
      detailed = at;
    /* A caller or a callee is another function than the row above it. */
    if (at->depth > at->tree->n_groupings)
      break;
  }
  return detailed != NULL ? own_attribute(detailed, column->attribute) : (CalorCell){ NULL, NAN };
}

static double speedup(const CalorRow *row, const CalorColumn *column)
{
  guint base = row->tree->profile->narrowest_result;
  double base_s = calor_row_value(row, base, column->metric, column->scope);
  double own_s = calor_row_value(row, column->result, column->metric, column->scope);
  return base_s > 0 ? calor_ratio(base_s, own_s) : NAN;
}

static double number_of(const CalorRow *row, const CalorColumn *column)
{
  const CalorProfile *profile = row->tree->profile;
  double value = calor_row_value(row, column->result, column->metric, column->scope);
  switch (column->kind) {
  case CALOR_COLUMN_SHARE:
    return 100
           * calor_ratio(value, calor_row_value(row->tree->root, column->result, column->metric,
                                                CALOR_SCOPE_TOTAL));
  case CALOR_COLUMN_RANK_MIN:
    return calor_row_spread(row, column->result).least;
  case CALOR_COLUMN_RANK_MEAN:
    return calor_row_spread(row, column->result).mean;
  case CALOR_COLUMN_RANK_MAX:
    return calor_row_spread(row, column->result).most;
  case CALOR_COLUMN_TOP_RANK:
    return calor_row_spread(row, column->result).top_rank;
  case CALOR_COLUMN_DIFFERENCE:
    return value - calor_row_value(row, 1, column->metric, column->scope);
  case CALOR_COLUMN_DIFFERENCE_LOW:
    return calor_row_change(row, column->metric, column->scope).low;
  case CALOR_COLUMN_DIFFERENCE_HIGH:
    return calor_row_change(row, column->metric, column->scope).high;
  case CALOR_COLUMN_SPEEDUP:
    return speedup(row, column);
  case CALOR_COLUMN_EFFICIENCY:
    return 100 * speedup(row, column) * profile->sides[profile->narrowest_result].n_working_threads
           / profile->sides[column->result].n_working_threads;
  default:
    return value;
  }
}

static gboolean is_estimate(const CalorRow *row, const CalorColumn *column)
{
  gboolean is_difference = column->kind == CALOR_COLUMN_DIFFERENCE;
  return (is_difference || column->kind == CALOR_COLUMN_VALUE || column->kind == CALOR_COLUMN_SHARE)
         && (calor_row_is_estimate(row, column->result, column->metric, column->scope)
             || (is_difference && calor_row_is_estimate(row, 1, column->metric, column->scope)));
}

char *calor_cell_format(CalorCell cell, CalorUnit unit)
{
  g_autofree char *text = calor_value_format(cell.number, unit);
  return cell.is_estimate && !isnan(cell.number) ? g_strconcat("~", text, NULL)
                                                 : g_steal_pointer(&text);
}

CalorCell calor_row_cell(const CalorRow *row, const CalorColumn *column)
{
  if (column->kind == CALOR_COLUMN_ATTRIBUTE)
    return attribute_cell(row, column);
  if (column->unit != CALOR_UNIT_TEXT)
    return (CalorCell){ NULL, number_of(row, column), is_estimate(row, column) };
  CalorChange change = calor_row_change(row, column->metric, column->scope);
  gboolean is_verdict = column->kind == CALOR_COLUMN_VERDICT;
  if (change.confidence == NULL)
    return (CalorCell){ NULL, NAN };
  return (CalorCell){ is_verdict ? calor_verdict_name(change.verdict) : change.confidence, NAN };
}

char *calor_row_format(const CalorRow *row, const CalorColumn *column)
{
  CalorCell cell = calor_row_cell(row, column);
  if (column->kind != CALOR_COLUMN_ATTRIBUTE)
    return cell.text != NULL ? g_strdup(_(cell.text)) : calor_cell_format(cell, column->unit);
  if (isnan(cell.number))
    return g_strdup(cell.text != NULL ? cell.text : "");
  return calor_value_format(cell.number, column->unit);
}

char *calor_row_label(const CalorRow *row)
{
  return calor_group_label(row->tree->profile, row->group);
}

typedef struct {
  CalorRow *row;
  CalorCell cell;
} SortEntry;

static int compare_entries(gconstpointer a, gconstpointer b, gpointer descending)
{
  CalorCell first = ((const SortEntry *)a)->cell;
  CalorCell second = ((const SortEntry *)b)->cell;
  gboolean first_is_missing = first.text == NULL && isnan(first.number);
  gboolean second_is_missing = second.text == NULL && isnan(second.number);
  if (first_is_missing || second_is_missing)
    return first_is_missing - second_is_missing;
  int order = first.text != NULL && second.text != NULL
                  ? strverscmp(first.text, second.text)
                  : (first.number > second.number) - (first.number < second.number);
  return descending != NULL ? -order : order;
}

/* Addresses are texts, and sort as the numbers that they are. */
static CalorCell sort_key(CalorCell cell)
{
  if (cell.text != NULL && g_str_has_prefix(cell.text, "0x"))
    return (CalorCell){ NULL, (double)g_ascii_strtoull(cell.text, NULL, 16) };
  return cell;
}

void calor_rows_sort(GPtrArray *rows, const CalorColumn *column, gboolean descending)
{
  if (rows->len < 2)
    return;
  g_autofree SortEntry *entries = g_new(SortEntry, rows->len);
  g_autoptr(GPtrArray) labels = g_ptr_array_new_with_free_func(g_free);
  for (guint i = 0; i < rows->len; i++) {
    CalorRow *row = rows->pdata[i];
    if (column == NULL)
      g_ptr_array_add(labels, calor_row_label(row));
    CalorCell cell =
        column != NULL ? calor_row_cell(row, column) : (CalorCell){ labels->pdata[i], NAN };
    entries[i] = (SortEntry){ row, sort_key(cell) };
  }
  g_qsort_with_data(entries, (int)rows->len, sizeof *entries, compare_entries,
                    GINT_TO_POINTER(descending));
  for (guint i = 0; i < rows->len; i++)
    rows->pdata[i] = entries[i].row;
}
