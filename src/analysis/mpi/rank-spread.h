/* How the ranks of a job differ in one row of a bottom-up tree. */
#pragma once

#include "tree.h"

/* A rank with nothing in the row counts as 0. All is NAN in a result with no ranks. */
typedef struct CalorRankSpread {
  double least, mean, most;
  double top_rank; /* the number of the one that has the most; NAN when none has any */
} CalorRankSpread;

/* Of the tree's metric. */
CalorRankSpread calor_row_spread(const CalorRow *row, guint result);
/* Each rank's sum of a metric, by its group's id. */
double *calor_row_by_rank(const CalorRow *row, guint result, CalorMetric metric);
