/* The answer to a query: rows that expand when asked. A tree is reference-counted, keeps its
 * profile alive, and owns its rows and every array that it returns. Any thread may use it; the
 * first expansion of a row costs about as much as the row has distinct stacks. */
#pragma once

#include "filter.h"

typedef struct CalorTree CalorTree;
typedef struct CalorRow CalorRow;

typedef enum {
  CALOR_SCOPE_SELF,
  CALOR_SCOPE_TOTAL, /* with callees; the same as self in a bottom-up tree */
} CalorScope;

/* The root of every tree holds all that passes the filter. */

/* One level for each grouping. With `with_callers`, the last level's rows go on into callers. */
CalorTree *calor_query_bottom_up(CalorProfile *profile, const CalorFilter *filter,
                                 const CalorGrouping *groupings, guint n_groupings,
                                 gboolean with_callers);
CalorTree *calor_query_top_down(CalorProfile *profile, const CalorFilter *filter);
/* One level of every group of code that is anywhere on a stack, with self and total. */
CalorTree *calor_query_totals(CalorProfile *profile, const CalorFilter *filter,
                              CalorGrouping grouping);
/* The root's one child is the function, unless it has no time; below that are its callers or its
 * callees. A recursive function counts each sample once, at its innermost call for callers and at
 * its outermost for callees. */
CalorTree *calor_query_callers(CalorProfile *profile, const CalorFilter *filter, guint32 function);
CalorTree *calor_query_callees(CalorProfile *profile, const CalorFilter *filter, guint32 function);

CalorTree *calor_tree_ref(CalorTree *tree);
void calor_tree_unref(CalorTree *tree);
CalorProfile *calor_tree_profile(const CalorTree *tree);
CalorRow *calor_tree_root(CalorTree *tree);
/* That of the rows at this depth, from 1. Below its groupings a tree has functions. */
CalorGrouping calor_tree_grouping(const CalorTree *tree, guint depth);
/* The filter's, unless its groupings cannot divide that. */
CalorMetric calor_tree_metric(const CalorTree *tree);
/* The rows of the last grouping, as a flat table, in the order of calor_row_children(). */
GPtrArray *calor_tree_table(CalorTree *tree);

CalorTree *calor_row_tree(const CalorRow *row);
CalorRow *calor_row_parent(const CalorRow *row);
guint calor_row_depth(const CalorRow *row);      /* 0 for the root */
CalorGroup calor_row_group(const CalorRow *row); /* no group for the root */
/* Costs nothing, and expands nothing. */
gboolean calor_row_has_children(const CalorRow *row);
/* Whether asking for its children would take a pass over the events, as in a large result's rows of
 * threads. */
gboolean calor_row_opens_slowly(CalorRow *row);
/* Says that most rows are about to be opened, which may then share one long pass. */
void calor_tree_expect_opening(CalorTree *tree);
/* By the falling total of the tree's metric. Copy the array to sort it. */
GPtrArray *calor_row_children(CalorRow *row);

/* In the metric's unit. For a result of several runs it is their mean. NAN where the result or the
 * row does not have the metric. */
double calor_row_value(const CalorRow *row, guint result, CalorMetric metric, CalorScope scope);

/* Whether that rests on a sample of the allocations. */
gboolean calor_row_is_estimate(const CalorRow *row, guint result, CalorMetric metric,
                               CalorScope scope);

/* Where a row's code is: for a sync object the call that waited longest, and for a region, a
 * barrier or a loop its statement. What is not known is 0. */
typedef struct {
  guint32 function;
  guint32 line; /* a line id: for a caller the hottest call, else the row's own line */
  gboolean is_inlined;
} CalorPlace;

CalorPlace calor_row_place(const CalorRow *row);
/* "solve at cg.c:88", or the function alone; empty when it has none. */
char *calor_place_describe(const CalorProfile *profile, CalorPlace place);

/* The distinct call stacks of a row's total, as rows with values and no children, in the same
 * order. Stacks differ in their functions or in the lines of their calls. */
GPtrArray *calor_row_stacks(CalorRow *row);
/* A new array of CalorPlace for one of those, leaf first. The leaf's line is its hottest. */
GArray *calor_stack_frames(const CalorRow *stack);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CalorTree, calor_tree_unref)
