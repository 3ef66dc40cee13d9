/* Hundreds of threads that each run most stacks have about as many sums as samples. So a large
 * tree whose first levels are threads, what holds them, or CPUs, is summed with no stacks. One of
 * its rows gets them when it is first asked for them, by a pass of its own. */
#pragma once

#include "tree-private.h"

/* Once the tree has its groupings. */
gboolean calor_tree_wants_late_stacks(const CalorTree *tree);
/* The row itself, or one that stands in for it and whose items have stacks. The tree is locked. */
const CalorRow *calor_row_with_stacks(CalorRow *row);
