/* The nested groupings of a bottom-up grid. */
#pragma once

#include "grouping.h"

enum {
  CALOR_MAX_GRID_LEVELS = 4
};

typedef struct {
  CalorGrouping groupings[CALOR_MAX_GRID_LEVELS];
  guint n_groupings;
  gboolean with_callers;
} CalorGridLevels;

/* "Module / Function / Call Stack" */
char *calor_grid_levels_describe(const CalorGridLevels *levels);

/* Of the metrics that all its groupings can divide. */
CalorMetricFamily calor_grid_levels_families(const CalorGridLevels *levels);
