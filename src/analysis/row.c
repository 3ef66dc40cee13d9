/* Makes rows from parts, and reads their values. */
#include "compare/noise.h"
#include "events/figures.h"
#include "late-sums.h"
#include "tree-private.h"

#include <math.h>

typedef struct {
  guint32 row; /* its id, until the rows are numbered */
  guint32 variant;
  CalorPart part;
} Entry;

CalorRow *calor_row_new(CalorTree *tree, const CalorTally *tally, guint n_parts)
{
  gsize values_size = sizeof(double) * tree->profile->n_results * 2 * tree->tally.n_slots;
  CalorRow *row = g_malloc0(sizeof *row + values_size + n_parts * sizeof(CalorPart));
  row->tree = tree;
  row->tally = tally;
  row->parts = (CalorPart *)((char *)row->values + values_size);
  g_ptr_array_add(tree->rows, row);
  return row;
}

static void row_free(gpointer data)
{
  CalorRow *row = data;
  g_clear_pointer(&row->children, g_ptr_array_unref);
  g_clear_pointer(&row->stacks, g_ptr_array_unref);
  g_free(row->spreads);
  g_free(row->changes[CALOR_SCOPE_SELF]);
  g_free(row->changes[CALOR_SCOPE_TOTAL]);
  g_free(row);
}

static void tally_free(gpointer tally)
{
  calor_tally_clear(tally);
  g_free(tally);
}

static double *sums_of(const CalorRow *row, guint result, CalorScope scope)
{
  return (double *)&row->values[(2 * result + scope) * row->tree->tally.n_slots];
}

/* Returns their sum of the tree's metric. */
static double add_items(CalorRow *row, CalorScope scope, guint32 begin, guint32 end)
{
  const CalorTally *tally = row->tally;
  guint weight_slot = calor_tally_slot(tally, calor_row_sum(row, row->tree->metric));
  double weight = 0;
  for (guint32 i = begin, n_slots = tally->n_slots; i < end; i++) {
    const double *values = &tally->values[tally->items[i].first_value];
    double *sums = sums_of(row, tally->items[i].result, scope);
    for (guint slot = 1; slot < n_slots; slot++)
      sums[slot] += values[slot];
    weight += values[weight_slot];
  }
  return weight;
}

static gboolean row_has_metric(const CalorRow *row, CalorMetric metric)
{
  CalorMetricFamily family = calor_metric_info(metric)->family;
  return family & row->tree->families
         && (family != CALOR_METRICS_REGIONS || row->depth <= row->tree->region_depth);
}

/* Below a region, the call that forked it may have nothing but the region's own figures. */
static gboolean has_values(const CalorRow *row)
{
  const CalorTree *tree = row->tree;
  for (CalorMetric metric = 0; metric < CALOR_N_METRICS; metric++) {
    guint slot = tree->tally.slots[metric];
    for (guint result = 0; slot != 0 && result < tree->profile->n_results; result++) {
      if (sums_of(row, result, CALOR_SCOPE_TOTAL)[slot] != 0 && row_has_metric(row, metric))
        return TRUE;
    }
  }
  for (guint slot = tree->tally.first_event_slot; slot < tree->tally.n_slots; slot++) {
    for (guint result = 0; result < tree->profile->n_results; result++) {
      if (sums_of(row, result, CALOR_SCOPE_TOTAL)[slot] != 0)
        return TRUE;
    }
  }
  return FALSE;
}

static gboolean has_many(const CalorRow *row, CalorGrouping grouping)
{
  guint32 own = calor_node_group(row->tree, row->node, grouping);
  for (guint i = 0; i < row->n_parts; i++) {
    if (calor_node_group(row->tree, row->parts[i].node, grouping) != own)
      return TRUE;
  }
  return FALSE;
}

/* Until the row is finished, its weight is that of its heaviest part. */
static void add_part(CalorRow *row, CalorPart part)
{
  if (row->tree->kind != CALOR_TREE_BOTTOM_UP)
    add_items(row, CALOR_SCOPE_SELF, part.begin, part.self_end);
  double weight = add_items(row, CALOR_SCOPE_TOTAL, part.begin, part.end);
  /* Samples that were summed with no stacks are nowhere. */
  gboolean has_place = part.node != 0 || calor_tally_has_stacks(row->tally);
  if (has_place && (row->node == 0 || weight > row->weight)) {
    row->weight = weight;
    row->node = part.node;
  }
  row->parts[row->n_parts++] = part;
}

static void finish_row(CalorRow *row)
{
  gboolean is_all_self = row->tree->kind == CALOR_TREE_BOTTOM_UP;
  row->weight = 0;
  for (guint result = 0; is_all_self && result < row->tree->profile->n_results; result++)
    memcpy(sums_of(row, result, CALOR_SCOPE_SELF), sums_of(row, result, CALOR_SCOPE_TOTAL),
           row->tally->n_slots * sizeof(double));
  if (row->group.grouping >= CALOR_BY_SOURCE_LINE && row->group.grouping <= CALOR_BY_BASIC_BLOCK) {
    row->has_many_functions = has_many(row, CALOR_BY_FUNCTION);
    row->has_many_modules = has_many(row, CALOR_BY_MODULE);
  }
  for (guint result = 0; result < row->tree->profile->n_results; result++)
    row->weight += fmax(calor_row_value(row, result, row->tree->metric, CALOR_SCOPE_TOTAL), 0);
}

void calor_row_builder_add(CalorRowBuilder *builder, guint32 id, guint32 variant, CalorPart part)
{
  if (builder->entries == NULL)
    builder->entries = g_array_new(FALSE, FALSE, sizeof(Entry));
  Entry entry = { id, variant, part };
  g_array_append_val(builder->entries, entry);
}

/* Rows count from 0, in the order of their first entries. Returns their ids. Many entries with no
 * variants are quicker to look up in an array. */
static GArray *number_rows(GArray *entries)
{
  Entry *all = (Entry *)entries->data;
  guint32 highest = 0, variants = 0;
  for (guint i = 0; i < entries->len; i++) {
    highest = MAX(highest, all[i].row);
    variants |= all[i].variant;
  }
  g_autofree guint32 *by_id =
      variants == 0 && highest / 16 < entries->len ? g_new0(guint32, highest + 1) : NULL;
  g_auto(CalorInternTable) keys = { 0 };
  GArray *ids = g_array_new(FALSE, FALSE, sizeof(guint32));
  for (guint i = 0; i < entries->len; i++) {
    guint32 id = all[i].row;
    if (by_id != NULL && by_id[id] == 0)
      by_id[id] = ids->len + 1;
    all[i].row = (by_id != NULL ? by_id[id] : calor_intern(&keys, id, all[i].variant)) - 1;
    if (all[i].row == ids->len)
      g_array_append_val(ids, id);
  }
  return ids;
}

static int compare_weights(gconstpointer a, gconstpointer b)
{
  const CalorRow *one = *(CalorRow *const *)a, *other = *(CalorRow *const *)b;
  /* Code that only waits has no CPU time to tell it apart, and code that only computes no bytes. */
  gboolean is_tie = one->weight == other->weight;
  CalorMetric next =
      one->tree->metric == CALOR_METRIC_CPU_TIME || one->tree->families & CALOR_METRICS_WAITS
          ? CALOR_METRIC_WAIT_TIME
          : CALOR_METRIC_CPU_TIME;
  double first = is_tie ? calor_row_value(one, 0, next, CALOR_SCOPE_TOTAL) : one->weight;
  double second = is_tie ? calor_row_value(other, 0, next, CALOR_SCOPE_TOTAL) : other->weight;
  return (first < second) - (first > second);
}

typedef struct {
  double weight;
  CalorRow *row;
} Ranked;

static int compare_ranked(gconstpointer a, gconstpointer b)
{
  const Ranked *one = a, *other = b;
  if (one->weight == other->weight)
    return compare_weights(&one->row, &other->row);
  return (one->weight < other->weight) - (one->weight > other->weight);
}

/* With the weights beside them, most comparisons fetch no row. */
static void sort_rows(GPtrArray *rows)
{
  g_autoptr(GArray) ranked = g_array_sized_new(FALSE, FALSE, sizeof(Ranked), rows->len);
  for (guint i = 0; i < rows->len; i++)
    g_array_append_vals(ranked, (&(Ranked){ ((CalorRow *)rows->pdata[i])->weight, rows->pdata[i] }),
                        1);
  g_array_sort(ranked, compare_ranked);
  for (guint i = 0; i < rows->len; i++)
    rows->pdata[i] = g_array_index(ranked, Ranked, i).row;
}

/* A level of groupings multiplies the rows that a reader looks through; any other level is taken as
 * a search among all functions. */
static guint count_tested(const CalorRow *parent, guint n_rows)
{
  const CalorTree *tree = parent->tree;
  if (tree->profile->noise == NULL)
    return 0;
  if (parent->depth >= tree->n_groupings)
    return MAX(MAX(n_rows, parent->n_tested), tree->profile->noise->n_functions);
  return (guint)MIN((guint64)n_rows * parent->n_tested, G_MAXUINT);
}

GPtrArray *calor_row_builder_finish(CalorRowBuilder *builder, CalorRow *parent,
                                    CalorGrouping grouping)
{
  g_autoptr(GArray) entries = g_steal_pointer(&builder->entries);
  if (entries == NULL)
    return g_ptr_array_new();
  g_autoptr(GArray) ids = number_rows(entries);
  guint n_rows = ids->len;
  GPtrArray *rows = g_ptr_array_sized_new(n_rows);
  g_autofree guint *n_parts = g_new0(guint, n_rows);
  for (guint i = 0; i < entries->len; i++)
    n_parts[g_array_index(entries, Entry, i).row]++;
  for (guint i = 0; i < n_rows; i++) {
    CalorRow *row = calor_row_new(parent->tree, builder->tally, n_parts[i]);
    row->parent = parent;
    row->depth = parent->depth + 1;
    row->group = (CalorGroup){ grouping, g_array_index(ids, guint32, i) };
    row->n_tested = count_tested(parent, n_rows);
    g_ptr_array_add(rows, row);
  }
  /* In this order the items are mostly read one after another. */
  for (guint i = 0; i < entries->len; i++) {
    const Entry *entry = &g_array_index(entries, Entry, i);
    const char *ahead = rows->pdata[entry[MIN(8, entries->len - 1 - i)].row];
    for (gsize offset = 0; offset < sizeof(CalorRow) + 128; offset += 64)
      __builtin_prefetch(ahead + offset);
    add_part(rows->pdata[entry->row], entry->part);
  }
  guint n_kept = 0;
  for (guint i = 0; i < n_rows; i++) {
    finish_row(rows->pdata[i]);
    if (has_values(rows->pdata[i]))
      rows->pdata[n_kept++] = rows->pdata[i];
  }
  g_ptr_array_set_size(rows, (int)n_kept);
  sort_rows(rows);
  return rows;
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
  tree->rows = g_ptr_array_new_with_free_func(row_free);

  CalorRow *root = tree->root = calor_row_new(tree, &tree->tally, 1);
  CalorPart all = calor_subtree_part(tree, 0);
  if (kind != CALOR_TREE_TOP_DOWN)
    all.self_end = all.end;
  add_part(root, all);
  root->n_tested = 1;
  root->has_children = all.end > 0;
  finish_row(root);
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
    sort_rows(level);
    tree->table = level;
  }
  g_rec_mutex_unlock(&tree->lock);
  return tree->table;
}

CalorTree *calor_row_tree(const CalorRow *row)
{
  return row->tree;
}

CalorRow *calor_row_parent(const CalorRow *row)
{
  return row->parent;
}

guint calor_row_depth(const CalorRow *row)
{
  return row->depth;
}

CalorGroup calor_row_group(const CalorRow *row)
{
  return row->group;
}

gboolean calor_row_has_children(const CalorRow *row)
{
  return row->has_children;
}

static CalorSums describe_sums(const CalorRow *row, guint result, CalorMetric metric,
                               CalorScope scope, const double *by_metric)
{
  const CalorTree *tree = row->tree;
  gboolean is_whole = row->depth == 0 && !tree->is_narrowed
                      && (scope == CALOR_SCOPE_TOTAL || tree->kind != CALOR_TREE_TOP_DOWN);
  return (CalorSums){
    metric,        by_metric, sums_of(row, result, scope) + tree->tally.first_event_slot,
    tree->profile, result,    is_whole
  };
}

/* The loads that a ratio of sampled loads rests on; NAN for any other metric. */
static double count_load_samples(const CalorRow *row, guint result, CalorMetric metric,
                                 CalorScope scope)
{
  if (metric != CALOR_METRIC_LOAD_LATENCY && metric != CALOR_METRIC_REMOTE_LOAD_SHARE)
    return NAN;
  CalorMetric basis =
      metric == CALOR_METRIC_LOAD_LATENCY ? CALOR_METRIC_TIMED_LOADS : CALOR_METRIC_PLACED_LOADS;
  return round(sums_of(row, result, scope)[row->tree->tally.slots[basis]]
               / fmax(row->tree->profile->sides[result].load_quantum, 1));
}

gboolean calor_row_is_estimate(const CalorRow *row, guint result, CalorMetric metric,
                               CalorScope scope)
{
  if (calor_is_figure(metric) && row_has_metric(row, metric)) {
    CalorSums sums = describe_sums(row, result, metric, scope, NULL);
    return calor_figure_cell(&sums).is_estimate;
  }
  return count_load_samples(row, result, metric, scope) < CALOR_ENOUGH_RATIO_SAMPLES
         || (calor_metric_info(metric)->may_be_sampled
             && calor_row_value(row, result, CALOR_METRIC_ESTIMATED_BYTES, scope) > 0);
}

double calor_row_value(const CalorRow *row, guint result, CalorMetric metric, CalorScope scope)
{
  const CalorProfile *profile = row->tree->profile;
  const CalorMetricInfo *info = calor_metric_info(metric);
  const CalorTally *tally = &row->tree->tally;
  const double *sums = sums_of(row, result, scope);
  if (!row_has_metric(row, metric)
      || !(calor_is_figure(metric) || calor_result_has_metric(profile, result, metric))
      || count_load_samples(row, result, metric, scope) < CALOR_LEAST_RATIO_SAMPLES)
    return NAN;
  if (info->derive == NULL)
    return sums[calor_tally_slot(tally, calor_row_sum(row, metric))]
           / profile->sides[result].info.n_runs;
  double by_metric[CALOR_N_METRICS];
  for (CalorMetric each = 0; each < CALOR_N_METRICS; each++)
    by_metric[each] = sums[tally->slots[each]];
  CalorSums described = describe_sums(row, result, metric, scope, by_metric);
  return info->derive(&described);
}
