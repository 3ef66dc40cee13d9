/* Makes rows from parts, and reads their values. */
#include "noise.h"
#include "tree-private.h"

typedef struct {
  guint32 row;
  CalorPart part;
} Entry;

static CalorRow *row_new(CalorTree *tree, guint n_parts)
{
  gsize values_size = tree->profile->n_results * sizeof(((CalorRow *)NULL)->values[0]);
  CalorRow *row = g_malloc0(sizeof *row + values_size + n_parts * sizeof(CalorPart));
  row->tree = tree;
  row->parts = (CalorPart *)((char *)row->values + values_size);
  g_ptr_array_add(tree->rows, row);
  return row;
}

static void row_free(gpointer data)
{
  CalorRow *row = data;
  g_clear_pointer(&row->children, g_ptr_array_unref);
  g_clear_pointer(&row->stacks, g_ptr_array_unref);
  g_free(row->changes[CALOR_SCOPE_SELF]);
  g_free(row->changes[CALOR_SCOPE_TOTAL]);
  g_free(row);
}

/* Returns their CPU time. */
static double add_items(CalorRow *row, CalorScope scope, guint32 begin, guint32 end)
{
  double cpu_s = 0;
  for (guint32 i = begin; i < end; i++) {
    const CalorItem *item = &row->tree->tally.items[i];
    for (guint metric = 0; metric < CALOR_N_METRICS; metric++)
      row->values[item->result][scope][metric] += item->values[metric];
    cpu_s += item->values[CALOR_METRIC_CPU_TIME];
  }
  return cpu_s;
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

static void sum_parts(CalorRow *row)
{
  double heaviest_s = -1;
  for (guint i = 0; i < row->n_parts; i++) {
    CalorPart part = row->parts[i];
    add_items(row, CALOR_SCOPE_SELF, part.begin, part.self_end);
    double cpu_s = add_items(row, CALOR_SCOPE_TOTAL, part.begin, part.end);
    if (cpu_s > heaviest_s) {
      heaviest_s = cpu_s;
      row->node = part.node;
    }
  }
  if (row->group.grouping >= CALOR_BY_SOURCE_LINE
      && calor_grouping_info(row->group.grouping)->is_code) {
    row->has_many_functions = has_many(row, CALOR_BY_FUNCTION);
    row->has_many_modules = has_many(row, CALOR_BY_MODULE);
  }
  for (guint result = 0; result < row->tree->profile->n_results; result++)
    row->weight += calor_row_value(row, result, CALOR_METRIC_CPU_TIME, CALOR_SCOPE_TOTAL);
}

void calor_row_builder_add(CalorRowBuilder *builder, guint32 id, guint32 variant, CalorPart part)
{
  if (builder->entries == NULL)
    builder->entries = g_array_new(FALSE, FALSE, sizeof(Entry));
  Entry entry = { calor_intern(&builder->keys, id, variant) - 1, part };
  g_array_append_val(builder->entries, entry);
}

static int compare_weights(gconstpointer a, gconstpointer b)
{
  double first = (*(CalorRow *const *)a)->weight;
  double second = (*(CalorRow *const *)b)->weight;
  return (first < second) - (first > second);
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
  guint n_rows = builder->keys.n_keys;
  GPtrArray *rows = g_ptr_array_sized_new(n_rows);
  if (n_rows == 0)
    return rows;
  g_autoptr(GArray) entries = g_steal_pointer(&builder->entries);
  g_autofree guint *n_parts = g_new0(guint, n_rows);
  for (guint i = 0; i < entries->len; i++)
    n_parts[g_array_index(entries, Entry, i).row]++;
  for (guint i = 0; i < n_rows; i++) {
    CalorRow *row = row_new(parent->tree, n_parts[i]);
    row->parent = parent;
    row->depth = parent->depth + 1;
    row->group = (CalorGroup){ grouping, (guint32)builder->keys.keys[i + 1].first };
    row->n_tested = count_tested(parent, n_rows);
    g_ptr_array_add(rows, row);
  }
  for (guint i = 0; i < entries->len; i++) {
    const Entry *entry = &g_array_index(entries, Entry, i);
    CalorRow *row = rows->pdata[entry->row];
    row->parts[row->n_parts++] = entry->part;
  }
  for (guint i = 0; i < n_rows; i++)
    sum_parts(rows->pdata[i]);
  g_ptr_array_sort(rows, compare_weights);
  calor_intern_table_clear(&builder->keys);
  return rows;
}

CalorTree *calor_tree_new(CalorProfile *profile, const CalorFilter *filter, CalorTreeKind kind,
                          const CalorGrouping *groupings, guint n_groupings)
{
  CalorTree *tree = g_atomic_rc_box_new0(CalorTree);
  tree->profile = calor_profile_ref(profile);
  tree->kind = kind;
  guint used = 0;
  for (guint i = 0; i < n_groupings; i++) {
    if (!(used & 1U << groupings[i]))
      tree->groupings[tree->n_groupings++] = groupings[i];
    used |= 1U << groupings[i];
  }
  g_autoptr(CalorSieve) sieve = calor_sieve_new(profile, filter);
  tree->view = g_atomic_rc_box_acquire(sieve->view);
  guint of_threads = ((1U << CALOR_N_ACTOR_KINDS) - 1) << CALOR_FIRST_ACTOR;
  guint of_cpus = 1U << CALOR_BY_CORE | 1U << CALOR_BY_PACKAGE;
  tree->tally = calor_tally(sieve, (used & of_threads) != 0, (used & of_cpus) != 0);
  g_rec_mutex_init(&tree->lock);
  tree->rows = g_ptr_array_new_with_free_func(row_free);

  CalorRow *root = tree->root = row_new(tree, 1);
  CalorPart all = calor_subtree_part(tree, 0);
  if (kind != CALOR_TREE_TOP_DOWN)
    all.self_end = all.end;
  root->parts[root->n_parts++] = all;
  root->n_tested = 1;
  root->has_children = all.end > 0;
  sum_parts(root);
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
  g_rec_mutex_clear(&tree->lock);
  calor_tally_clear(&tree->tally);
  calor_view_unref(tree->view);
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

GPtrArray *calor_tree_table(CalorTree *tree)
{
  g_rec_mutex_lock(&tree->lock);
  if (tree->table == NULL) {
    GPtrArray *level = g_ptr_array_new();
    g_ptr_array_extend(level, calor_row_children(tree->root), NULL, NULL);
    for (guint depth = 1; depth < tree->n_groupings; depth++) {
      g_autoptr(GPtrArray) parents = level;
      level = g_ptr_array_new();
      for (guint i = 0; i < parents->len; i++)
        g_ptr_array_extend(level, calor_row_children(parents->pdata[i]), NULL, NULL);
    }
    g_ptr_array_sort(level, compare_weights);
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

double calor_row_value(const CalorRow *row, guint result, CalorMetric metric, CalorScope scope)
{
  return row->values[result][scope][metric] / row->tree->profile->sides[result].info.n_runs;
}
