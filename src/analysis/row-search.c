#include "row-search.h"

#include <math.h>
#include <string.h>

/* Its total in all results that measured it. */
static double sum_time(const CalorRow *row)
{
  CalorTree *tree = calor_row_tree(row);
  double sum = 0;

  for (guint i = 0; i < calor_profile_n_results(calor_tree_profile(tree)); i++)
    sum += fmax(calor_row_value(row, i, calor_tree_metric(tree), CALOR_SCOPE_TOTAL), 0);
  return sum;
}

/* `known` remembers the answer for each group, as a function has many rows in a call tree. */
static gboolean label_matches(const CalorProfile *profile, CalorGroup group, const char *text,
                              GHashTable *known)
{
  gpointer key = GSIZE_TO_POINTER((gsize)group.id * CALOR_N_GROUPINGS + group.grouping), answer;

  if (!g_hash_table_lookup_extended(known, key, NULL, &answer)) {
    g_autofree char *label = calor_group_label(profile, group);

    answer = GINT_TO_POINTER(strcasestr(label, text) != NULL);
    g_hash_table_insert(known, key, answer);
  }
  return GPOINTER_TO_INT(answer);
}

/* Opening every row may take seconds, so the levels at the end are left out if no group that they
 * could have matches. */
static guint useful_depth(CalorTree *tree, const char *text, guint max_depth, GHashTable *known)
{
  const CalorProfile *profile = calor_tree_profile(tree);

  for (; max_depth > 1 && max_depth != G_MAXUINT; max_depth--) {
    CalorGrouping grouping = calor_tree_grouping(tree, max_depth);

    for (guint32 id = calor_group_count(profile, grouping); id > 0; id--) {
      if (label_matches(profile, (CalorGroup){ grouping, id }, text, known))
        return max_depth;
    }
  }
  return max_depth;
}

GHashTable *calor_rows_match(CalorTree *tree, const char *text, guint max_depth,
                             GCancellable *cancellable)
{
  GHashTable *matches = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) known = g_hash_table_new(NULL, NULL);
  g_autoptr(GPtrArray) pending = g_ptr_array_new();

  max_depth = useful_depth(tree, text, max_depth, known);
  if (max_depth > 1)
    calor_tree_expect_opening(tree);
  g_ptr_array_extend(pending, calor_row_children(calor_tree_root(tree)), NULL, NULL);
  while (pending->len && !g_cancellable_is_cancelled(cancellable)) {
    CalorRow *row = g_ptr_array_steal_index(pending, pending->len - 1);

    if (label_matches(calor_tree_profile(tree), calor_row_group(row), text, known)) {
      g_hash_table_insert(matches, row, GINT_TO_POINTER(CALOR_ROW_MATCHES));
      while ((row = calor_row_parent(row)) && !g_hash_table_contains(matches, row))
        g_hash_table_insert(matches, row, GINT_TO_POINTER(CALOR_ROW_LEADS_TO_MATCH));
    } else if (calor_row_depth(row) < max_depth && calor_row_has_children(row)) {
      g_ptr_array_extend(pending, calor_row_children(row), NULL, NULL);
    }
  }
  return matches;
}

static int compare_by_falling_time(gconstpointer a, gconstpointer b, gpointer unused)
{
  double first = sum_time(a), second = sum_time(b);

  return (first < second) - (first > second);
}

CalorRow *calor_rows_find(CalorTree *tree, CalorGroup group, guint max_depth,
                          GCancellable *cancellable)
{
  g_autoptr(GSequence) frontier = g_sequence_new(NULL);
  CalorRow *best = NULL;
  guint n_slow = 0;

  /* No row has more time than its parent, so only those that outweigh the best need a look. */
  g_sequence_append(frontier, calor_tree_root(tree));
  while (!g_sequence_is_empty(frontier) && !g_cancellable_is_cancelled(cancellable)) {
    CalorRow *row = g_sequence_get(g_sequence_get_begin_iter(frontier));

    if (best && compare_by_falling_time(row, best, NULL) >= 0)
      break;
    g_sequence_remove(g_sequence_get_begin_iter(frontier));
    if (calor_row_opens_slowly(row) && n_slow++ > 0)
      continue;

    GPtrArray *children = calor_row_children(row);
    for (guint i = 0, n_slow_children = 0; i < children->len; i++) {
      CalorRow *child = children->pdata[i];
      CalorGroup own = calor_row_group(child);

      if (own.grouping == group.grouping && own.id == group.id) {
        if (!best || compare_by_falling_time(child, best, NULL) < 0)
          best = child;
      } else if (calor_row_depth(child) < max_depth && calor_row_has_children(child)) {
        /* The first has the most time, and sorting in thousands more would be in vain. */
        if (!calor_row_opens_slowly(child) || n_slow_children++ == 0)
          g_sequence_insert_sorted(frontier, child, compare_by_falling_time, NULL);
      }
    }
  }
  return best;
}

CalorRow *calor_row_hot_path_end(CalorRow *row)
{
  while (calor_row_has_children(row) && calor_row_children(row)->len) {
    GPtrArray *children = calor_row_children(row);
    double own = sum_time(row);

    /* Not its self time, which in a tree of callers is all of it. */
    for (guint i = 0; i < children->len; i++)
      own -= sum_time(children->pdata[i]);
    if (sum_time(children->pdata[0]) < fmax(own, G_MINDOUBLE))
      break;
    row = children->pdata[0];
  }
  return row;
}
