/* The columns of a tree and the cells of its rows, for reports and grids alike. */
#pragma once

#include "tree.h"

typedef enum {
  CALOR_COLUMN_ATTRIBUTE,
  CALOR_COLUMN_VALUE,
  CALOR_COLUMN_SHARE, /* the value, in percent of the root's total */
                      /* With a job: see CalorRankSpread. */
  CALOR_COLUMN_RANK_MIN,
  CALOR_COLUMN_RANK_MEAN,
  CALOR_COLUMN_RANK_MAX,
  CALOR_COLUMN_TOP_RANK,
  /* With two results. */
  CALOR_COLUMN_DIFFERENCE,
  CALOR_COLUMN_DIFFERENCE_LOW,
  CALOR_COLUMN_DIFFERENCE_HIGH,
  CALOR_COLUMN_VERDICT,
  CALOR_COLUMN_CONFIDENCE,
  /* With a scaling study. */
  CALOR_COLUMN_SPEEDUP,
  CALOR_COLUMN_EFFICIENCY,
} CalorColumnKind;

typedef struct {
  char *name;  /* the reports' contract: "Result 1:CPU Time" */
  char *title; /* short and translated, for a window: "r000hs" */
  char *help;  /* translated; may be NULL */
  CalorUnit unit;
  CalorColumnKind kind;
  CalorAttribute attribute;
  CalorMetric metric;
  CalorScope scope;
  guint result;
  gboolean is_key;     /* it says which row this is; a window shows the row's label instead */
  gboolean is_primary; /* a window shows it at first */
  gboolean is_extra;   /* a report leaves it out unless it is asked for */
} CalorColumn;

/* A text, a number, or missing: no text and NAN. */
typedef struct {
  const char *text;
  double number;
  gboolean is_estimate;
} CalorCell;

/* As calor_value_format(), with "~" before an estimate. */
char *calor_cell_format(CalorCell cell, CalorUnit unit);

/* CalorColumn, in the order of the report; owned by the tree. */
GPtrArray *calor_tree_columns(CalorTree *tree);
/* The column that the rows come sorted by, descending. */
const CalorColumn *calor_tree_sort_column(CalorTree *tree);

/* Its text lives as long as the profile. The root's key is "Total". */
CalorCell calor_row_cell(const CalorRow *row, const CalorColumn *column);
/* For people. An attribute that a row does not have is empty. */
char *calor_row_format(const CalorRow *row, const CalorColumn *column);
/* As calor_group_label(). */
char *calor_row_label(const CalorRow *row);

/* Stable; missing cells go last. A NULL column sorts by label. */
void calor_rows_sort(GPtrArray *rows, const CalorColumn *column, gboolean descending);
