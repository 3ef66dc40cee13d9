#include "row-cells.h"

#include <glib/gi18n.h>
#include <math.h>

static const struct {
  const char *sign;
  CalorColor color;
} verdict_looks[] = {
  [CALOR_VERDICT_SAME] = { "≈", CALOR_COLOR_NOISE },
  [CALOR_VERDICT_FASTER] = { "▼", CALOR_COLOR_FASTER },
  [CALOR_VERDICT_SLOWER] = { "▲", CALOR_COLOR_SLOWER },
  [CALOR_VERDICT_NEW] = { "+", CALOR_COLOR_SLOWER },
  [CALOR_VERDICT_GONE] = { "−", CALOR_COLOR_FASTER },
};

static gboolean is_about_change(const CalorColumn *column)
{
  return column->kind >= CALOR_COLUMN_DIFFERENCE && column->kind <= CALOR_COLUMN_CONFIDENCE;
}

static gboolean is_function(CalorGroup group)
{
  return group.id && group.grouping == CALOR_BY_FUNCTION;
}

void calor_row_describe_label(const CalorRow *row, CalorCellContent *content)
{
  content->text = calor_row_parent(row) ? calor_row_label(row) : g_strdup(_("Total"));
  if (is_function(calor_row_group(row))) {
    content->short_text = calor_name_shorten(content->text);
    if (calor_row_place(row).is_inlined)
      content->note = g_strdup(_("inlined"));
  }
}

void calor_verdict_describe(CalorVerdict verdict, CalorCellContent *content)
{
  content->text = g_strdup(_(calor_verdict_name(verdict)));
  content->short_text = g_strjoin(" ", verdict_looks[verdict].sign, content->text, NULL);
  content->color = verdict_looks[verdict].color;
  content->is_faint = verdict == CALOR_VERDICT_SAME;
  content->is_strong = content->has_text_color = !content->is_faint;
}

static void add_value_bar(const CalorRow *row, const CalorColumn *column, double scale,
                          CalorCellContent *content)
{
  double value = calor_row_value(row, column->result, column->metric, column->scope);

  content->has_bar = TRUE;
  content->color = CALOR_COLOR_RUNNING;
  content->bar_end = value / scale;
  if (column->metric == CALOR_METRIC_CPU_TIME) {
    content->color = CALOR_COLOR_WASTED;
    content->bar_parts[0] = (CalorBarPart){
      calor_row_value(row, column->result, CALOR_METRIC_EFFECTIVE_TIME, column->scope) / scale,
      CALOR_COLOR_RUNNING
    };
  }
}

/* From the middle: to the left for less time, and to the right for more. */
static void add_difference_bar(const CalorChange *change, double scale, CalorCellContent *content)
{
  double tip = 0.5 - change->difference / scale / 2;

  content->has_bar = TRUE;
  content->color = verdict_looks[change->verdict].color;
  content->bar_start = fmin(tip, 0.5);
  content->bar_end = fmax(tip, 0.5);
}

void calor_row_describe_cell(const CalorRow *row, const CalorColumn *column, CalorBarScale scale,
                             CalorCellContent *content)
{
  if (column->kind == CALOR_COLUMN_VERDICT) {
    calor_verdict_describe(calor_row_change(row, column->metric, column->scope).verdict, content);
    return;
  }

  content->text = calor_row_format(row, column);
  content->is_figure = column->unit != CALOR_UNIT_TEXT;
  if (is_about_change(column)) {
    CalorChange change = calor_row_change(row, column->metric, column->scope);

    content->is_faint = change.verdict == CALOR_VERDICT_SAME;
    if (scale.difference > 0)
      add_difference_bar(&change, scale.difference, content);
  } else if (column->kind != CALOR_COLUMN_ATTRIBUTE) {
    double number = calor_row_cell(row, column).number;

    content->is_faint = number == 0 || isnan(number);
    if (scale.value > 0)
      add_value_bar(row, column, scale.value, content);
  }
}

char *calor_function_tooltip(const CalorProfile *profile, guint32 id)
{
  /* More would not fit on a screen; Copy gives all of a name. */
  const glong max_chars = 2000;
  const CalorFunction *function = calor_profile_function(profile, id);
  glong n_chars = g_utf8_strlen(function->full_name, -1);
  g_autofree char *name = g_utf8_substring(function->full_name, 0, MIN(n_chars, max_chars));
  GString *text = g_string_new(name);

  if (n_chars > max_chars)
    g_string_append(text, "…");
  if (function->file)
    g_string_append_printf(text, "\n%s", calor_profile_file_path(profile, function->file));
  return g_string_free(text, FALSE);
}

char *calor_change_tooltip(const CalorChange *change, CalorUnit unit)
{
  g_autofree char *low = calor_value_format(change->low, unit);
  g_autofree char *high = calor_value_format(change->high, unit);

  return g_strdup_printf(_("First minus second lies between %s and %s\nVerdict: %s, with %s "
                           "confidence"),
                         low, high, _(calor_verdict_name(change->verdict)), _(change->confidence));
}

char *calor_row_tooltip(const CalorRow *row, const CalorColumn *column)
{
  CalorTree *tree = calor_row_tree(row);
  CalorGroup group = calor_row_group(row);

  if (!column)
    return is_function(group) ? calor_function_tooltip(calor_tree_profile(tree), group.id) : NULL;
  if (is_about_change(column)) {
    CalorChange change = calor_row_change(row, column->metric, column->scope);

    return calor_change_tooltip(&change, calor_metric_info(column->metric)->unit);
  }
  if (column->kind != CALOR_COLUMN_VALUE && column->kind != CALOR_COLUMN_SHARE)
    return NULL;

  double value = calor_row_value(row, column->result, column->metric, column->scope);
  double total =
      calor_row_value(calor_tree_root(tree), column->result, column->metric, CALOR_SCOPE_TOTAL);
  return total > 0 ? calor_share_describe(value, total, calor_metric_info(column->metric)->unit)
                   : NULL;
}

char *calor_share_describe(double value, double total, CalorUnit unit)
{
  g_autofree char *share =
      calor_value_format(total > 0 ? 100 * value / total : NAN, CALOR_UNIT_PERCENT);
  g_autofree char *part = calor_value_format(value, unit);
  g_autofree char *whole = calor_value_format(total, unit);

  return g_strdup_printf(_("%s (%s of %s)"), share, part, whole);
}
