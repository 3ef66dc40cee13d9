/* Makes a tree with its tally and its root, and frees it with all its rows. */
#include "late-sums.h"
#include "row-builder.h"

static void row_clear(gpointer data)
{
  CalorRow *row = data;
  g_clear_pointer(&row->children, g_ptr_array_unref);
  g_clear_pointer(&row->stacks, g_ptr_array_unref);
  g_free(row->spreads);
  g_free(row->changes[CALOR_SCOPE_SELF]);
  g_free(row->changes[CALOR_SCOPE_TOTAL]);
}

static void tally_free(gpointer tally)
{
  calor_tally_clear(tally);
  g_free(tally);
}

gboolean calor_tree_has_metric(const CalorTree *tree, CalorMetric metric)
{
  gboolean has_barriers = FALSE;
  for (guint i = 0; i < tree->n_groupings; i++)
    has_barriers |= tree->groupings[i] == CALOR_BY_BARRIER;
  return calor_metric_info(metric)->family & tree->families
         && calor_profile_has_metric(tree->profile, metric)
         && metric != (has_barriers ? CALOR_METRIC_REGION_COUNT : CALOR_METRIC_BARRIER_COUNT);
}

static void choose_metrics(CalorTree *tree, const CalorFilter *filter)
{
  CalorMetric wanted = filter->metric;
  CalorMetricFamily asked = calor_metric_info(wanted)->family;
  tree->families = tree->profile->families;
  for (guint i = 0; i < filter->conditions->len; i++) {
    if (g_array_index(filter->conditions, CalorCondition, i).group.grouping == CALOR_BY_TASK)
      tree->families &= ~CALOR_METRICS_PEAK;
  }
  for (guint i = 0; i < tree->n_groupings; i++) {
    const CalorGroupingInfo *info = calor_grouping_info(tree->groupings[i]);
    tree->families &= info->only != 0 ? info->only : tree->families;
    tree->region_depth = info->needs == CALOR_METRICS_REGIONS ? i + 1 : tree->region_depth;
    tree->task_depth = tree->groupings[i] == CALOR_BY_TASK ? i + 1 : tree->task_depth;
    asked |= info->needs;
  }
  tree->families &= asked | ~(CALOR_METRICS_TASKS | CALOR_METRICS_FRAMES);
  /* A flat table has only the rows of its last grouping. */
  if (tree->region_depth == 0 || (!tree->with_callers && tree->region_depth < tree->n_groupings))
    tree->families &= ~CALOR_METRICS_REGIONS;
  tree->metric = calor_metric_info(wanted)->derive == NULL ? wanted : CALOR_METRIC_CPU_TIME;
  if (!calor_tree_has_metric(tree, tree->metric))
    tree->metric = calor_profile_lead_metric(tree->profile);
  for (CalorMetric metric = 0; metric < CALOR_N_METRICS; metric++) {
    if (!calor_tree_has_metric(tree, tree->metric) && calor_metric_info(metric)->derive == NULL)
      tree->metric = metric;
  }
  if (!calor_tree_has_metric(tree, tree->metric))
    tree->metric = CALOR_METRIC_CPU_TIME;
}

CalorTree *calor_tree_new(CalorProfile *profile, const CalorFilter *filter, CalorTreeKind kind,
                          const CalorGrouping *groupings, guint n_groupings, gboolean with_callers)
{
  CalorTree *tree = g_atomic_rc_box_new0(CalorTree);
  tree->profile = calor_profile_ref(profile);
  tree->kind = kind;
  tree->is_narrowed = calor_filter_is_narrowing(filter);
  tree->with_callers = with_callers;
  guint used = 0;
  for (guint i = 0; i < n_groupings; i++) {
    if (!(used & 1U << groupings[i]))
      tree->groupings[tree->n_groupings++] = groupings[i];
    used |= 1U << groupings[i];
  }
  choose_metrics(tree, filter);
  tree->sieve = used & 1U << CALOR_BY_FRAME_DOMAIN ? calor_sieve_new_for_frames(profile, filter)
                                                   : calor_sieve_new(profile, filter);
  tree->view = tree->sieve->view;
  tree->plan = (CalorTallyPlan){ tree->families, used };
  tree->plan.divisions = calor_tree_first_divisions(tree);
  tree->tally = calor_tally(tree->sieve, tree->plan);
  tree->late_tallies = g_ptr_array_new_with_free_func(tally_free);
  g_rec_mutex_init(&tree->lock);
  tree->rows = g_ptr_array_new_with_free_func(row_clear);
  tree->blocks = g_ptr_array_new_with_free_func(g_free);

  CalorPart all = calor_subtree_part(tree, 0);
  if (kind != CALOR_TREE_TOP_DOWN)
    all.self_end = all.end;
  tree->root = calor_root_new(tree, all);
  tree->columns = calor_columns_new(tree);
  return tree;
}

CalorTree *calor_tree_ref(CalorTree *tree)
{
  return g_atomic_rc_box_acquire(tree);
}

static void tree_clear(gpointer data)
{
  CalorTree *tree = data;
  g_ptr_array_unref(tree->rows);
  g_ptr_array_unref(tree->blocks);
  g_ptr_array_unref(tree->columns);
  g_clear_pointer(&tree->table, g_ptr_array_unref);
  g_free(tree->paths);
  calor_intern_table_clear(&tree->path_ids);
  g_ptr_array_unref(tree->late_tallies);
  calor_sieve_free(tree->sieve);
  g_rec_mutex_clear(&tree->lock);
  calor_tally_clear(&tree->tally);
  calor_profile_unref(tree->profile);
}

void calor_tree_unref(CalorTree *tree)
{
  g_atomic_rc_box_release_full(tree, tree_clear);
}

CalorProfile *calor_tree_profile(const CalorTree *tree)
{
  return tree->profile;
}

CalorRow *calor_tree_root(CalorTree *tree)
{
  return tree->root;
}

CalorGrouping calor_tree_grouping(const CalorTree *tree, guint depth)
{
  return depth <= tree->n_groupings ? tree->groupings[depth - 1] : CALOR_BY_FUNCTION;
}

CalorMetric calor_tree_metric(const CalorTree *tree)
{
  return tree->metric;
}

GPtrArray *calor_tree_table(CalorTree *tree)
{
  g_rec_mutex_lock(&tree->lock);
  if (tree->table == NULL) {
    calor_tree_expect_opening(tree);
    GPtrArray *level = g_ptr_array_new();
    g_ptr_array_extend(level, calor_row_children(tree->root), NULL, NULL);
    for (guint depth = 1; depth < tree->n_groupings; depth++) {
      g_autoptr(GPtrArray) parents = level;
      level = g_ptr_array_new();
      for (guint i = 0; i < parents->len; i++)
        g_ptr_array_extend(level, calor_row_children(parents->pdata[i]), NULL, NULL);
    }
    calor_rows_order(level);
    tree->table = level;
  }
  g_rec_mutex_unlock(&tree->lock);
  return tree->table;
}
