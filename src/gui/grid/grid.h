/* A query of a session as a sortable, searchable tree. It follows the session's filter, metric
 * and selection while it is mapped.
 *
 * Signals:
 *   row-changed ()  calor_grid_get_row() has another answer
 */
#pragma once

#include "grid-levels.h"
#include "session.h"
#include "tree.h"

#include <adwaita.h>

typedef enum {
  CALOR_GRID_BOTTOM_UP,
  CALOR_GRID_TOP_DOWN,
  CALOR_GRID_TOTALS,
  /* These two are about the selected function, so their own rows leave the selection alone. */
  CALOR_GRID_CALLERS,
  CALOR_GRID_CALLEES,
} CalorGridKind;

#define CALOR_TYPE_GRID (calor_grid_get_type())
G_DECLARE_FINAL_TYPE(CalorGrid, calor_grid, CALOR, GRID, AdwBin)

/* Once, before it is mapped. */
void calor_grid_setup(CalorGrid *self, CalorSession *session, CalorGridKind kind);
/* For a bottom-up grid, which starts with functions and their callers. */
void calor_grid_set_levels(CalorGrid *self, const CalorGridLevels *levels);
/* Largest first, with the metric's columns before the others. */
void calor_grid_sort_by_metric(CalorGrid *self, CalorMetric metric);
/* Ends a search, and goes to the row of the session's selection, or else to the first. */
void calor_grid_start_over(CalorGrid *self);
/* Puts a control at the start of its toolbar. */
void calor_grid_add_tool(CalorGrid *self, GtkWidget *tool);

/* The selected row, or NULL. Keep a reference to its tree to keep the row. */
CalorRow *calor_grid_get_row(CalorGrid *self);
