/* How the rows of a query look in a table: names, figures, bars, verdicts and their tooltips. */
#pragma once

#include "cell-view.h"
#include "column.h"
#include "compare/verdict.h"

/* What a full bar stands for; 0 for no bar. */
typedef struct {
  double value, difference;
} CalorBarScale;

/* The width of a value's text, in digits. */
int calor_figure_digits(double value, CalorMetric metric);
void calor_row_describe_label(const CalorRow *row, CalorCellContent *content);
void calor_row_describe_cell(const CalorRow *row, const CalorColumn *column, CalorBarScale scale,
                             CalorCellContent *content);
/* A word and a sign, so that it needs no colour. */
void calor_verdict_describe(CalorVerdict verdict, CalorUnit unit, CalorCellContent *content);

/* The whole name of a function, and where it is. */
char *calor_function_tooltip(const CalorProfile *profile, guint32 function);
/* The interval of a difference, and how sure its verdict is. */
char *calor_change_tooltip(const CalorChange *change, CalorUnit unit);
/* A NULL column is the label. Returns NULL when there is nothing to add. */
char *calor_row_tooltip(const CalorRow *row, const CalorColumn *column);

/* "62.0% (2.570s of 4.140s)" */
char *calor_share_describe(CalorCell value, CalorCell total, CalorUnit unit);
