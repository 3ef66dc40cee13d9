#include "row-cells.h"

#include "row-amount.h"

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

/* The parts of the bars that have some. */
static const struct {
  CalorMetric whole, part;
  CalorColor color;
} bar_looks[] = {
  { CALOR_METRIC_CPU_TIME, CALOR_METRIC_EFFECTIVE_TIME, CALOR_COLOR_RUNNING },
  { CALOR_METRIC_CPU_TIME, CALOR_METRIC_SPIN_TIME, CALOR_COLOR_WASTED },
  { CALOR_METRIC_CPU_TIME, CALOR_METRIC_OVERHEAD_TIME, CALOR_COLOR_WASTED },
  { CALOR_METRIC_WAIT_TIME, CALOR_METRIC_WAIT_IDLE, CALOR_COLOR_IDLE },
  { CALOR_METRIC_WAIT_TIME, CALOR_METRIC_WAIT_POOR, CALOR_COLOR_POOR },
  { CALOR_METRIC_WAIT_TIME, CALOR_METRIC_WAIT_OK, CALOR_COLOR_OK },
  { CALOR_METRIC_WAIT_TIME, CALOR_METRIC_WAIT_IDEAL, CALOR_COLOR_IDEAL },
  { CALOR_METRIC_WAIT_TIME, CALOR_METRIC_WAIT_OVER, CALOR_COLOR_OVER },
};

static CalorColor color_of(CalorMetric metric)
{
  for (guint i = 0; i < G_N_ELEMENTS(bar_looks); i++) {
    if (bar_looks[i].part == metric)
      return bar_looks[i].color;
  }
  return calor_metric_color(metric);
}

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

void calor_verdict_describe(CalorVerdict verdict, CalorUnit unit, CalorCellContent *content)
{
  content->text = g_strdup(calor_verdict_word(verdict, unit));
  content->short_text = g_strjoin(" ", verdict_looks[verdict].sign, content->text, NULL);
  content->color = verdict_looks[verdict].color;
  content->is_faint = verdict == CALOR_VERDICT_SAME;
  content->is_strong = content->has_text_color = !content->is_faint;
}

int calor_figure_digits(double value, CalorMetric metric)
{
  const CalorMetricInfo *info = calor_metric_info(metric);
  /* Fewer bytes may take more characters: "999.0 kB" and "1.0 MB". */
  double widest = info->unit == CALOR_UNIT_BYTES ? copysign(999e3, value) : value;
  g_autofree char *text = calor_value_format(widest, info->unit);

  return (int)strlen(text) + info->may_be_sampled;
}

static void add_value_bar(const CalorRow *row, const CalorColumn *column, double scale,
                          CalorCellContent *content)
{
  CalorBarPart *part = content->bar_parts;

  content->has_bar = TRUE;
  content->figure_digits = calor_figure_digits(scale, column->metric);
  content->color = color_of(column->metric);
  content->bar_end = calor_row_value(row, column->result, column->metric, column->scope) / scale;
  for (guint i = 0; i < G_N_ELEMENTS(bar_looks); i++) {
    if (bar_looks[i].whole != column->metric)
      continue;
    *part++ = (CalorBarPart){ calor_row_value(row, column->result, bar_looks[i].part, column->scope)
                                  / scale,
                              bar_looks[i].color };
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

static gboolean is_missing(const CalorRow *row, const CalorColumn *column)
{
  CalorCell cell = calor_row_cell(row, column);

  return !cell.text && isnan(cell.number);
}

void calor_row_describe_cell(const CalorRow *row, const CalorColumn *column, CalorBarScale scale,
                             CalorCellContent *content)
{
  /* The rows below a region are no regions, so nothing is missing there. */
  if (column->kind != CALOR_COLUMN_ATTRIBUTE
      && calor_metric_info(column->metric)->family == CALOR_METRICS_REGIONS
      && is_missing(row, column))
    return;
  if (column->kind == CALOR_COLUMN_VERDICT && !is_missing(row, column)) {
    calor_verdict_describe(calor_row_change(row, column->metric, column->scope).verdict,
                           calor_metric_info(column->metric)->unit, content);
    return;
  }

  content->text = calor_row_format(row, column);
  content->is_figure = column->unit != CALOR_UNIT_TEXT;
  if (is_about_change(column)) {
    CalorChange change = calor_row_change(row, column->metric, column->scope);

    content->is_faint = change.verdict == CALOR_VERDICT_SAME;
    if (scale.difference > 0 && change.confidence)
      add_difference_bar(&change, scale.difference, content);
    content->figure_digits = calor_figure_digits(-scale.difference, column->metric);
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
  if (!change->confidence)
    return NULL;

  g_autofree char *low = calor_value_format(change->low, unit);
  g_autofree char *high = calor_value_format(change->high, unit);

  return g_strdup_printf(_("First minus second lies between %s and %s\nVerdict: %s, with %s "
                           "confidence"),
                         low, high, calor_verdict_word(change->verdict, unit),
                         _(change->confidence));
}

static void append_part(GString *text, const CalorRow *row, const CalorColumn *column,
                        CalorMetric part)
{
  double value = calor_row_value(row, column->result, part, column->scope);
  g_autofree char *figure = calor_value_format(value, calor_metric_info(part)->unit);
  gboolean is_all_work =
      part == CALOR_METRIC_EFFECTIVE_TIME
      && value == calor_row_value(row, column->result, column->metric, column->scope);

  if (value > 0 && !is_all_work)
    g_string_append_printf(text, "\n%s: %s", _(calor_metric_info(part)->title), figure);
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

  const CalorMetricInfo *info = calor_metric_info(column->metric);
  double value = calor_row_value(row, column->result, column->metric, column->scope);
  double total =
      calor_row_value(calor_tree_root(tree), column->result, column->metric, CALOR_SCOPE_TOTAL);
  if (!(total > 0) || isnan(value) || info->derive)
    return NULL;

  g_autofree char *share = calor_share_describe(
      (CalorCell){ NULL, value,
                   calor_row_is_estimate(row, column->result, column->metric, column->scope) },
      (CalorCell){ NULL, total,
                   calor_row_is_estimate(calor_tree_root(tree), column->result, column->metric,
                                         CALOR_SCOPE_TOTAL) },
      info->unit);
  GString *text = g_string_new(share);
  for (guint i = 0; i < G_N_ELEMENTS(bar_looks); i++) {
    if (bar_looks[i].whole == column->metric)
      append_part(text, row, column, bar_looks[i].part);
  }
  return g_string_free(text, FALSE);
}

char *calor_share_describe(CalorCell value, CalorCell total, CalorUnit unit)
{
  g_autofree char *share = calor_share_format(value, total);
  g_autofree char *part = calor_cell_format(value, unit);
  g_autofree char *whole = calor_cell_format(total, unit);

  return g_strdup_printf(_("%s (%s of %s)"), share, part, whole);
}
