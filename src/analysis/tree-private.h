/* The inside of trees and rows. */
#pragma once

#include "compare/verdict.h"
#include "tally.h"

/* Some items of a row, and the node at which the row stands in their stacks. */
typedef struct {
  guint32 node;
  guint32 begin, self_end, end; /* the items before self_end count as self too */
} CalorPart;

typedef enum {
  CALOR_TREE_BOTTOM_UP,
  CALOR_TREE_TOP_DOWN,
  CALOR_TREE_TOTALS,
  CALOR_TREE_CALLERS,
  CALOR_TREE_CALLEES,
} CalorTreeKind;

typedef gboolean (*CalorSiteTest)(const CalorProfile *profile, const CalorSite *site,
                                  gconstpointer data);

struct CalorTree {
  CalorProfile *profile;
  CalorTreeKind kind;
  CalorGrouping groupings[CALOR_N_GROUPINGS];
  guint n_groupings;
  gboolean with_callers;
  CalorMetricFamily families;
  CalorMetric metric;
  gboolean is_narrowed; /* by its filter */
  guint region_depth;   /* that of its last rows of regions or barriers, or 0 */
  guint task_depth;     /* that of its rows of tasks, or 0 */
  CalorView *view;
  CalorTally tally;
  CalorTallyPlan plan;
  CalorSieve *sieve; /* for later tallies; see late-sums.h */
  CalorRow *root;
  GPtrArray *columns;

  GRecMutex lock; /* for what follows, and for the rows' children and stacks */
  GPtrArray *rows, *late_tallies;
  GPtrArray *blocks; /* the memory of its rows and their parts */
  gboolean opens_all;
  const CalorTally *whole_tally; /* a late one that tells all apart, or NULL */
  GPtrArray *table;
  guint32 *paths; /* by node: equal for equal functions and lines from the root down; or 0 */
  CalorInternTable path_ids;
};

struct CalorRow {
  CalorTree *tree;
  CalorRow *parent;
  guint depth;
  CalorGroup group;
  guint n_tested;          /* how many rows were judged along with it */
  const CalorTally *tally; /* whose items its parts are; all have the slots of the tree's */
  CalorRow *finer;         /* the same events with a later tally, or NULL */
  GPtrArray *children, *stacks;
  struct CalorRankSpread *spreads; /* of the tree's metric by result, once it was asked for */
  CalorChange *changes[2];         /* of the tree's metric by scope, once it was asked for */
  /* What follows changes with each part that is added, so it lies together. */
  guint32 node;       /* of its heaviest part */
  guint32 first_site; /* of its parts, under a grouping by line, address or block */
  guint8 has_many_functions, has_many_modules; /* at the nodes of those */
  guint8 has_children, is_stack;
  guint n_parts;
  CalorPart *parts;
  double weight;
  double values[]; /* by result, scope and slot: sums over the runs */
};

/* Its root holds every item, and has no children yet. */
CalorTree *calor_tree_new(CalorProfile *profile, const CalorFilter *filter, CalorTreeKind kind,
                          const CalorGrouping *groupings, guint n_groupings, gboolean with_callers);
/* Works out whether the rows can be expanded, and returns them. */
GPtrArray *calor_rows_check_children(GPtrArray *rows);
/* As calor_query_totals(), for the sites that pass a test. */
CalorTree *calor_query_some_totals(CalorProfile *profile, const CalorFilter *filter,
                                   CalorGrouping grouping, CalorSiteTest test, gconstpointer data);
/* For a row of a grouping, or a stack. */
guint32 calor_row_hottest_line(const CalorRow *row);
gboolean calor_tree_has_metric(const CalorTree *tree, CalorMetric metric);
gboolean calor_row_has_metric(const CalorRow *row, CalorMetric metric);
GPtrArray *calor_columns_new(const CalorTree *tree);

static inline guint32 calor_node_group(const CalorTree *tree, guint32 node, CalorGrouping grouping)
{
  return calor_site_groups(tree->profile, grouping)[tree->view->nodes[node].site];
}

/* By slot. */
static inline double *calor_row_sums(const CalorRow *row, guint result, CalorScope scope)
{
  return (double *)&row->values[(gsize)(2 * result + scope) * row->tree->tally.n_slots];
}

/* The sum that a row has for a metric. A task's own row has its time even within another task. */
static inline CalorMetric calor_row_sum(const CalorRow *row, CalorMetric metric)
{
  guint depth = row->tree->task_depth;
  return metric == CALOR_METRIC_TASK_TIME && depth != 0 && row->depth >= depth
             ? CALOR_METRIC_TASK_TYPE_TIME
             : metric;
}

/* All items at and below a node. */
static inline CalorPart calor_subtree_part(const CalorTree *tree, guint32 node)
{
  const guint32 *first = tree->tally.first;
  return (CalorPart){ node, first[node], first[node + 1], first[tree->view->nodes[node].end] };
}
