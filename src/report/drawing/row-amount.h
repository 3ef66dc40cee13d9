/* What a row has of its tree's metric, for the views that show no other. */
#pragma once

#include "column.h"
#include "compare/verdict.h"

#include <glib/gi18n.h>
#include <math.h>

static inline const CalorMetricInfo *calor_row_metric(const CalorRow *row)
{
  return calor_metric_info(calor_tree_metric(calor_row_tree(row)));
}

/* NAN in a result that did not measure it. */
static inline double calor_row_amount(const CalorRow *row, guint result, CalorScope scope)
{
  return calor_row_value(row, result, calor_tree_metric(calor_row_tree(row)), scope);
}

/* For sizes and orders, where what was not measured takes no room. */
static inline double calor_row_weight(const CalorRow *row, guint result, CalorScope scope)
{
  return fmax(calor_row_amount(row, result, scope), 0);
}

/* For people, to whom bytes and counts are not faster. Translated. */
static inline const char *calor_verdict_word(CalorVerdict verdict, CalorUnit unit)
{
  if (unit == CALOR_UNIT_SECONDS
      || (verdict != CALOR_VERDICT_FASTER && verdict != CALOR_VERDICT_SLOWER))
    return _(calor_verdict_name(verdict));
  return verdict == CALOR_VERDICT_FASTER ? _("less") : _("more");
}

static inline CalorCell calor_row_amount_cell(const CalorRow *row, guint result, CalorScope scope)
{
  return (CalorCell){ NULL, calor_row_amount(row, result, scope),
                      calor_row_is_estimate(row, result, calor_tree_metric(calor_row_tree(row)),
                                            scope) };
}

/* "~54.2%" for an estimate that is not the whole. */
static inline char *calor_share_format(CalorCell part, CalorCell whole)
{
  double percent = whole.number > 0 ? 100 * part.number / whole.number : NAN;

  return calor_cell_format(
      (CalorCell){ NULL, percent, part.is_estimate && part.number < whole.number },
      CALOR_UNIT_PERCENT);
}

static inline char *calor_row_format_amount(const CalorRow *row, guint result, CalorScope scope)
{
  return calor_cell_format(calor_row_amount_cell(row, result, scope), calor_row_metric(row)->unit);
}
