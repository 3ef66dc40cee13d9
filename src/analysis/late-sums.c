#include "late-sums.h"

#include "event-metrics.h"
#include "row-builder.h"

enum {
  LEAST_SAMPLES = 100000,
  /* About so many passes for single rows cost as much as one for all. */
  MOST_PASSES = 256,
};

static gboolean is_large(const CalorTree *tree)
{
  guint64 n_samples = 0;
  for (guint i = 0; i < tree->profile->n_results; i++)
    n_samples += tree->profile->sides[i].info.n_samples;
  return n_samples >= LEAST_SAMPLES && tree->families & CALOR_METRICS_SAMPLED;
}

/* A table gives the spread over ranks. */
static guint constant_divisions(const CalorTree *tree)
{
  return tree->kind == CALOR_TREE_BOTTOM_UP ? 1U << CALOR_BY_RANK : 0;
}

static guint all_divisions(const CalorTree *tree)
{
  return constant_divisions(tree) | CALOR_CODE_GROUPINGS | tree->plan.groupings;
}

/* Of the stage that has this level. Below the groupings are callers. */
static guint stage_divisions(const CalorTree *tree, guint level)
{
  guint contexts = 0;
  while (level < tree->n_groupings && !calor_grouping_info(tree->groupings[level])->is_code)
    contexts |= 1U << tree->groupings[level++];
  return constant_divisions(tree) | (contexts != 0 ? contexts : CALOR_CODE_GROUPINGS);
}

guint calor_tree_first_divisions(const CalorTree *tree)
{
  /* By line, these calls are charged to another node than the one that a sieve judges, so no pass
   * can pick out those of a row of code. */
  gboolean moves_calls = tree->plan.groupings & 1U << CALOR_BY_SOURCE_LINE
                         && calor_series_of(tree->families) & CALOR_CALL_SERIES;
  guint first = stage_divisions(tree, 0), all = all_divisions(tree);
  gboolean has_contexts_below_code = (first | CALOR_CODE_GROUPINGS) != all;
  return is_large(tree) && !(moves_calls && has_contexts_below_code) ? first : all;
}

static guint8 *all_failing(gsize size)
{
  return memset(g_malloc(size), TRUE, size);
}

/* Each of these returns a new array for a sieve, by which only the row's own pass. */
static guint8 *other_nodes(const CalorRow *row)
{
  guint8 *fails = all_failing(row->tree->view->n_nodes);
  for (guint i = 0; i < row->n_parts; i++)
    fails[row->parts[i].node] = FALSE;
  return fails;
}

static guint8 *other_groups(const CalorRow *row)
{
  guint8 *fails = all_failing(calor_group_count(row->tree->profile, row->group.grouping) + 1);
  fails[row->group.id] = FALSE;
  return fails;
}

static guint8 *other_sets(const CalorRow *row, const CalorSieve *sieve)
{
  const CalorInternTable *sets = &sieve->frames->sets;
  guint8 *fails = all_failing(sets->n_keys + 1);
  for (guint32 set = 1; set <= sets->n_keys; set++) {
    for (guint64 rest = set; rest != 0; rest = sets->keys[rest].first) {
      if (sets->keys[rest].second == row->group.id)
        fails[set] = sieve->set_fails[set];
    }
  }
  return fails;
}

/* It borrows the arrays of the tree's sieve, and those that it adds to `owned`. */
static CalorSieve narrow_to(const CalorRow *row, GPtrArray *owned)
{
  const CalorSieve *wide = row->tree->sieve;
  CalorSieve narrow = *wide;
  for (; row->depth > 0; row = row->parent) {
    CalorGrouping grouping = row->group.grouping;
    if (grouping == CALOR_BY_FRAME_DOMAIN) {
      g_ptr_array_add(owned, narrow.set_fails = other_sets(row, wide));
    } else if (!calor_grouping_info(grouping)->is_code) {
      g_ptr_array_add(owned, narrow.group_fails[grouping] = other_groups(row));
      narrow.has_context_conditions = TRUE;
    } else if (narrow.node_fails == wide->node_fails) {
      /* The nodes of the lowest row of code are within those of the higher ones. */
      g_ptr_array_add(owned, narrow.node_fails = other_nodes(row));
    }
  }
  return narrow;
}

/* Takes a pass over the events of the row, and returns a row of their sums. */
static CalorRow *sum_again(const CalorRow *row, guint divisions)
{
  CalorTree *tree = row->tree;
  g_autoptr(GPtrArray) owned = g_ptr_array_new_with_free_func(g_free);
  CalorSieve narrow = narrow_to(row, owned);
  CalorTallyPlan plan = tree->plan;
  plan.divisions = divisions;
  CalorTally *tally = g_new(CalorTally, 1);
  *tally = calor_tally(&narrow, plan);
  g_ptr_array_add(tree->late_tallies, tally);
  /* It is as large as the view, and only trees that go down need it. */
  g_autofree guint32 *first = g_steal_pointer(&tally->first);
  CalorRow *twin = calor_row_new(tree, tally, MIN(tally->n_items, tree->view->n_nodes));
  twin->has_children = TRUE;
  for (guint32 i = 0; i < tally->n_items;) {
    guint32 node = tally->items[i].node;
    twin->parts[twin->n_parts++] = (CalorPart){ node, i, first[node + 1], first[node + 1] };
    i = first[node + 1];
  }
  return twin;
}

/* The same row in a tree that tells all apart at once. */
static CalorRow *whole_twin(CalorRow *row)
{
  CalorTree *tree = row->tree;
  if (row->finer != NULL && row->finer->tally == tree->whole_tally)
    return row->finer;
  if (row->depth == 0) {
    row->finer = sum_again(row, all_divisions(tree));
    tree->whole_tally = row->finer->tally;
    return row->finer;
  }
  const GPtrArray *twins = calor_row_children(whole_twin(row->parent));
  g_autoptr(GHashTable) by_id = g_hash_table_new(NULL, NULL);
  for (guint i = 0; i < twins->len; i++)
    g_hash_table_insert(by_id, GUINT_TO_POINTER(calor_row_group(twins->pdata[i]).id),
                        twins->pdata[i]);
  for (guint i = 0; i < row->parent->children->len; i++) {
    CalorRow *sibling = row->parent->children->pdata[i];
    /* Sums that cancel out may leave a row here, by rounding, and none there. */
    sibling->finer = g_hash_table_lookup(by_id, GUINT_TO_POINTER(sibling->group.id))
                         ?: calor_row_new(tree, tree->whole_tally, 0);
  }
  return row->finer;
}

const CalorRow *calor_row_divisible(CalorRow *row, CalorGrouping grouping, gboolean is_one_of_many)
{
  const CalorTree *tree = row->tree;
  if (calor_tally_divides(row->tally, grouping))
    return row;
  if (row->finer != NULL && calor_tally_divides(row->finer->tally, grouping))
    return row->finer;
  if (is_one_of_many || tree->whole_tally != NULL || tree->late_tallies->len >= MOST_PASSES)
    return whole_twin(row);
  guint level = calor_grouping_info(grouping)->is_code ? tree->n_groupings : row->depth;
  return row->finer = sum_again(row, stage_divisions(tree, level));
}
