/* Hundreds of threads that each run most stacks have about as many sums as samples. So a large
 * tree whose first levels are threads, what holds them, or CPUs, is summed with no stacks. One of
 * its rows gets them when it is first asked for them, by a pass of its own.
 *
 * Likewise, one whose first levels are code is summed with no threads, and a row gets them when it
 * is opened. */
#pragma once

#include "tree-private.h"

/* Once the tree has its groupings. */
gboolean calor_tree_wants_late_stacks(const CalorTree *tree);
/* The number of its first levels that are summed with no threads or CPUs; 0 if none is. */
guint calor_tree_find_late_depth(const CalorTree *tree);
/* A bit for each of its first groupings, and one for ranks, whose spread a table gives. */
guint calor_tree_grouping_bits(const CalorTree *tree, guint n_levels);

static inline gboolean calor_row_lacks_threads(const CalorRow *row)
{
  return row->depth > 0 && row->depth == row->tree->late_depth && row->has_children;
}

/* One that stands in for such a row, and whose items have them. The tree is locked. */
const CalorRow *calor_row_with_threads(CalorRow *row);
/* The row itself, or one that stands in for it and whose items have stacks. The tree is locked. */
const CalorRow *calor_row_with_stacks(CalorRow *row);
