/* The columns and rows that a request asks for: -column, -sort-asc, -sort-desc and -limit. */
#pragma once

#include "report.h"

typedef struct {
  CalorField field;
  gboolean descending;
} CalorOrderStep;

/* Leaves the report's table with the fields that are to be written. */
gboolean calor_select_fields(CalorReport *report, GError **error);

/* CalorOrderStep for the request's sort keys among the table's fields, the least significant
 * first. */
GArray *calor_select_order(const CalorReport *report, GError **error);

/* A new array of a tree's rows: in the order of the steps, else in the tree's own, and at most
 * `limit` of them unless that is 0. */
GPtrArray *calor_select_rows(CalorTree *tree, GPtrArray *rows, const GArray *order, guint limit);

/* Likewise for the whole tree, with each row before its children. */
GPtrArray *calor_select_tree_rows(CalorTree *tree, const GArray *order, guint limit);
/* Likewise, in place, for a report whose table is a sheet. */
gboolean calor_select_sheet_rows(CalorReport *report, guint limit, GError **error);

/* The request's groupings as a bottom-up tree. The report owns it. */
CalorTree *calor_select_bottom_up(CalorReport *report);
/* The report owns it. */
CalorTree *calor_select_top_down(CalorReport *report);
