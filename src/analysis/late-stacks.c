#include "late-stacks.h"

enum {
  LEAST_SAMPLES = 100000,
  /* A search opens every row, and each takes some milliseconds. */
  MOST_ROWS = 1024,
};

gboolean calor_tree_wants_late_stacks(const CalorTree *tree)
{
  const CalorProfile *profile = tree->profile;
  guint64 n_samples = 0;
  for (guint i = 0; i < profile->n_results; i++)
    n_samples += profile->sides[i].info.n_samples;
  guint depth = 0, n_rows = 0;
  for (; depth < tree->n_groupings && calor_is_actor_grouping(tree->groupings[depth]); depth++)
    n_rows = MAX(n_rows, calor_group_count(profile, tree->groupings[depth]));
  CalorGrouping first = tree->groupings[0];
  if (first == CALOR_BY_CORE || first == CALOR_BY_PACKAGE) {
    depth = 1;
    n_rows = calor_group_count(profile, first);
  }
  if (n_samples < LEAST_SAMPLES || depth == 0)
    return FALSE;
  for (guint i = depth; i < tree->n_groupings; i++) {
    if (!calor_grouping_info(tree->groupings[i])->is_code)
      return FALSE;
  }
  /* A flat table has all the rows of its last level at once. */
  return tree->with_callers ? n_rows <= MOST_ROWS : depth == tree->n_groupings;
}

static CalorTally *tally_row(const CalorRow *row)
{
  const CalorTree *tree = row->tree;
  g_autoptr(GPtrArray) owned = g_ptr_array_new_with_free_func(g_free);
  CalorSieve narrow = *tree->late_sieve;
  for (; row->depth > 0; row = row->parent) {
    gsize size = calor_group_count(tree->profile, row->group.grouping) + 1;
    guint8 *fails = memset(g_malloc(size), TRUE, size);
    fails[row->group.id] = FALSE;
    g_ptr_array_add(owned, narrow.group_fails[row->group.grouping] = fails);
    narrow.has_context_conditions = TRUE;
  }
  guint groupings = 1U << CALOR_BY_RANK;
  for (guint i = 0; i < tree->n_groupings; i++)
    groupings |= (guint)calor_grouping_info(tree->groupings[i])->is_code << tree->groupings[i];
  CalorTally tally = calor_tally(&narrow, tree->families, groupings, TRUE);
  /* It is as large as the view, and only trees that go down need it. */
  g_clear_pointer(&tally.first, g_free);
  return g_memdup2(&tally, sizeof tally);
}

const CalorRow *calor_row_with_stacks(CalorRow *row)
{
  if (row->tally->has_stacks)
    return row;
  if (row->with_stacks == NULL) {
    CalorTally *tally = tally_row(row);
    g_ptr_array_add(row->tree->late_tallies, tally);
    CalorRow *twin = row->with_stacks = calor_row_new(row->tree, tally, tally->n_items);
    for (guint32 i = 0; i < tally->n_items; i++)
      twin->parts[twin->n_parts++] = (CalorPart){ tally->items[i].node, i, i + 1, i + 1 };
  }
  return row->with_stacks;
}
