/* Hundreds of threads that each run most stacks have about as many sums as samples, and so do CPUs,
 * regions, tasks and frames. So a large tree is summed in stages, each for some levels in a row
 * that are all of code or all of contexts. A row at the end of a stage gets the sums of the next
 * when it is first asked for them, by a pass of its own. */
#pragma once

#include "tree-private.h"

/* What the tally of a new tree is to tell apart, once the tree has its groupings and families. */
guint calor_tree_first_divisions(const CalorTree *tree);

/* The row itself, or one that stands in for it and whose items can be divided by the grouping. That
 * is one of code, or the one below the row. The tree is locked. */
const CalorRow *calor_row_divisible(CalorRow *row, CalorGrouping grouping, gboolean is_one_of_many);
