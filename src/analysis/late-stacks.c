#include "late-stacks.h"

#include "event-metrics.h"

enum {
  LEAST_SAMPLES = 100000,
  /* A search opens every row, and each takes some milliseconds. */
  MOST_ROWS = 1024,
  /* About so many passes for single rows cost as much as one for all. */
  MOST_PASSES = 512,
};

static gboolean is_large(const CalorProfile *profile)
{
  guint64 n_samples = 0;
  for (guint i = 0; i < profile->n_results; i++)
    n_samples += profile->sides[i].info.n_samples;
  return n_samples >= LEAST_SAMPLES;
}

static gboolean is_of_threads(CalorGrouping grouping)
{
  return calor_is_actor_grouping(grouping) || grouping == CALOR_BY_CORE
         || grouping == CALOR_BY_PACKAGE;
}

/* The first level from `depth` on that is not of code. */
static guint skip_code(const CalorTree *tree, guint depth)
{
  while (depth < tree->n_groupings && calor_grouping_info(tree->groupings[depth])->is_code)
    depth++;
  return depth;
}

guint calor_tree_grouping_bits(const CalorTree *tree, guint n_levels)
{
  guint bits = (guint)(tree->kind == CALOR_TREE_BOTTOM_UP) << CALOR_BY_RANK;
  for (guint i = 0; i < n_levels; i++)
    bits |= 1U << tree->groupings[i];
  return bits;
}

guint calor_tree_find_late_depth(const CalorTree *tree)
{
  guint depth = skip_code(tree, 0), end = depth;
  while (end < tree->n_groupings && is_of_threads(tree->groupings[end]))
    end++;
  /* By line, these calls are charged to another node than the one that a sieve judges. */
  gboolean moves_calls =
      calor_tree_grouping_bits(tree, tree->n_groupings) & 1U << CALOR_BY_SOURCE_LINE
      && calor_series_of(tree->families) & (CALOR_MPI_SERIES | CALOR_SERIES_BIT(IO));
  gboolean saves_sums =
      calor_tree_grouping_bits(tree, end) != calor_tree_grouping_bits(tree, depth);
  return saves_sums && !moves_calls && skip_code(tree, end) == tree->n_groupings
                 && is_large(tree->profile)
             ? depth
             : 0;
}

gboolean calor_tree_wants_late_stacks(const CalorTree *tree)
{
  const CalorProfile *profile = tree->profile;
  guint depth = 0, n_rows = 0;
  for (; depth < tree->n_groupings && calor_is_actor_grouping(tree->groupings[depth]); depth++)
    n_rows = MAX(n_rows, calor_group_count(profile, tree->groupings[depth]));
  CalorGrouping first = tree->groupings[0];
  if (first == CALOR_BY_CORE || first == CALOR_BY_PACKAGE) {
    depth = 1;
    n_rows = calor_group_count(profile, first);
  }
  if (!is_large(profile) || depth == 0 || skip_code(tree, depth) < tree->n_groupings)
    return FALSE;
  /* A flat table has all the rows of its last level at once. */
  return tree->with_callers ? n_rows <= MOST_ROWS : depth == tree->n_groupings;
}

static CalorTally *keep_tally(CalorTree *tree, CalorTally tally)
{
  CalorTally *kept = g_memdup2(&tally, sizeof tally);
  g_ptr_array_add(tree->late_tallies, kept);
  return kept;
}

/* A new array by node: whether the row has nothing there. */
static guint8 *find_other_nodes(const CalorRow *row)
{
  guint32 n_nodes = row->tree->view->n_nodes;
  guint8 *others = memset(g_malloc(n_nodes), TRUE, n_nodes);
  for (guint i = 0; i < row->n_parts; i++)
    others[row->parts[i].node] = FALSE;
  return others;
}

/* Takes a pass over the events of the row, and returns a row of their sums. */
static CalorRow *sum_again(const CalorRow *row, guint groupings, gboolean with_stacks)
{
  CalorTree *tree = row->tree;
  g_autoptr(GPtrArray) owned = g_ptr_array_new_with_free_func(g_free);
  CalorSieve narrow = *tree->late_sieve;
  for (; row->depth > tree->late_depth; row = row->parent) {
    gsize size = calor_group_count(tree->profile, row->group.grouping) + 1;
    guint8 *fails = memset(g_malloc(size), TRUE, size);
    fails[row->group.id] = FALSE;
    g_ptr_array_add(owned, narrow.group_fails[row->group.grouping] = fails);
    narrow.has_context_conditions = TRUE;
  }
  if (row->depth > 0)
    g_ptr_array_add(owned, narrow.node_fails = find_other_nodes(row));
  CalorTally *tally =
      keep_tally(tree, calor_tally(&narrow, tree->families, groupings, with_stacks));
  /* It is as large as the view, and only trees that go down need it. */
  g_clear_pointer(&tally->first, g_free);
  CalorRow *twin = calor_row_new(tree, tally, tally->n_items);
  for (guint32 i = 0; i < tally->n_items; i++)
    twin->parts[twin->n_parts++] = (CalorPart){ tally->items[i].node, i, i + 1, i + 1 };
  return twin;
}

const CalorRow *calor_row_with_stacks(CalorRow *row)
{
  if (row->tally->has_stacks)
    return row;
  const CalorTree *tree = row->tree;
  guint of_code = (1U << CALOR_FIRST_ACTOR) - 1;
  guint groupings = calor_tree_grouping_bits(tree, tree->n_groupings) & of_code;
  if (row->with_stacks == NULL)
    row->with_stacks = sum_again(row, groupings | 1U << CALOR_BY_RANK, TRUE);
  return row->with_stacks;
}

void calor_tree_expect_opening(CalorTree *tree)
{
  g_atomic_int_set(&tree->opens_all, TRUE);
}

const CalorRow *calor_row_with_threads(CalorRow *row)
{
  CalorTree *tree = row->tree;
  guint groupings = calor_tree_grouping_bits(tree, tree->n_groupings);
  if (!g_atomic_int_get(&tree->opens_all) && tree->late_tallies->len < MOST_PASSES)
    return sum_again(row, groupings, FALSE);
  if (tree->whole_tally == NULL)
    tree->whole_tally =
        keep_tally(tree, calor_tally(tree->late_sieve, tree->families, groupings, TRUE));
  const guint32 *first = tree->whole_tally->first;
  CalorRow *twin = calor_row_new(tree, tree->whole_tally, row->n_parts);
  /* The parts of one node follow one another. */
  for (guint i = 0; i < row->n_parts; i++) {
    guint32 node = row->parts[i].node;
    if (i == 0 || node != row->parts[i - 1].node)
      twin->parts[twin->n_parts++] =
          (CalorPart){ node, first[node], first[node + 1], first[node + 1] };
  }
  return twin;
}
