/* The queries, and how their rows expand. */
#include "late-sums.h"
#include "row-builder.h"

/* How many parts ahead their nodes and items are fetched. */
#define LOOK_AHEAD 16

static gboolean goes_down(const CalorTree *tree)
{
  return tree->kind == CALOR_TREE_TOP_DOWN || tree->kind == CALOR_TREE_CALLEES;
}

static gboolean can_expand(const CalorRow *row)
{
  const CalorTree *tree = row->tree;
  if (row->depth < tree->n_groupings || (tree->with_callers && !calor_tally_has_stacks(row->tally)))
    return TRUE;
  for (guint i = 0; (goes_down(tree) || tree->with_callers) && i < row->n_parts; i++) {
    CalorPart part = row->parts[i];
    if (goes_down(tree) ? part.self_end < part.end : tree->view->nodes[part.node].parent != 0)
      return TRUE;
  }
  return FALSE;
}

GPtrArray *calor_rows_check_children(GPtrArray *rows)
{
  for (guint i = 0; i < rows->len; i++)
    ((CalorRow *)rows->pdata[i])->has_children = can_expand(rows->pdata[i]);
  return rows;
}

/* The items of a node make one part. */
static void add_code_groups(CalorRowBuilder *builder, const CalorTree *tree, CalorPart part,
                            CalorGrouping grouping)
{
  const CalorItem *items = builder->tally->items;
  for (guint32 begin = part.begin, end = begin; begin < part.end; begin = end) {
    guint32 node = items[begin].node;
    while (end < part.end && items[end].node == node)
      end++;
    calor_row_builder_add(builder, calor_node_group(tree, node, grouping), 0,
                          (CalorPart){ node, begin, end, end });
  }
}

static void add_context_groups(CalorRowBuilder *builder, const CalorTree *tree, CalorPart part,
                               CalorGrouping grouping)
{
  for (guint32 i = part.begin; i < part.end; i++) {
    const CalorItem *item = &builder->tally->items[i];
    const CalorRunData *run = &g_array_index(tree->profile->runs, CalorRunData, item->run);
    CalorPart own = { item->node, i, i + 1, i + 1 };
    if (grouping != CALOR_BY_FRAME_DOMAIN) {
      calor_row_builder_add(
          builder, calor_context_group(tree->profile, run, &item->context, grouping), 0, own);
      continue;
    }
    const CalorKey *sets = builder->tally->sets;
    for (guint64 set = calor_item_set(builder->tally, item); set != 0; set = sets[set].first)
      calor_row_builder_add(builder, (guint32)sets[set].second, 0, own);
  }
}

static void add_caller(CalorRowBuilder *builder, const CalorTree *tree, CalorPart part)
{
  part.node = tree->view->nodes[part.node].parent;
  if (part.node != 0)
    calor_row_builder_add(builder, calor_node_group(tree, part.node, CALOR_BY_FUNCTION), 0, part);
}

static void add_callees(CalorRowBuilder *builder, const CalorTree *tree, CalorPart part)
{
  const CalorNode *nodes = tree->view->nodes;
  for (guint32 child = part.node + 1; child < nodes[part.node].end; child = nodes[child].end) {
    CalorPart below = calor_subtree_part(tree, child);
    if (below.begin < below.end)
      calor_row_builder_add(builder, calor_node_group(tree, child, CALOR_BY_FUNCTION), 0, below);
  }
}

static CalorGrouping grouping_below(const CalorRow *row)
{
  return calor_tree_grouping(row->tree, row->depth + 1);
}

static GPtrArray *expand(CalorRow *row)
{
  const CalorTree *tree = row->tree;
  if (!row->has_children)
    return g_ptr_array_new();
  gboolean is_grouping = row->depth < tree->n_groupings;
  CalorGrouping grouping = grouping_below(row);
  const CalorRow *source = calor_row_divisible(row, grouping, g_atomic_int_get(&tree->opens_all));
  CalorRowBuilder builder = { source->tally };
  gsize n_items = 0;
  for (guint i = 0; is_grouping && i < source->n_parts; i++)
    n_items += source->parts[i].end - source->parts[i].begin;
  calor_row_builder_expect(&builder, MAX(MIN(n_items, tree->view->n_nodes), source->n_parts));
  for (guint i = 0; i < source->n_parts; i++) {
    CalorPart ahead = source->parts[MIN(i + LOOK_AHEAD, source->n_parts - 1)];
    __builtin_prefetch(&source->tally->items[ahead.begin]);
    __builtin_prefetch(&tree->view->nodes[ahead.node]);
    if (is_grouping && calor_grouping_info(grouping)->is_code)
      add_code_groups(&builder, tree, source->parts[i], grouping);
    else if (is_grouping)
      add_context_groups(&builder, tree, source->parts[i], grouping);
    else if (goes_down(tree))
      add_callees(&builder, tree, source->parts[i]);
    else
      add_caller(&builder, tree, source->parts[i]);
  }
  return calor_rows_check_children(calor_row_builder_finish(&builder, row, grouping));
}

gboolean calor_row_opens_slowly(CalorRow *row)
{
  return row->has_children && !calor_tally_divides(row->tally, grouping_below(row))
         && g_atomic_pointer_get(&row->children) == NULL;
}

void calor_tree_expect_opening(CalorTree *tree)
{
  g_atomic_int_set(&tree->opens_all, TRUE);
}

GPtrArray *calor_row_children(CalorRow *row)
{
  /* A window reads expanded rows while a worker holds the lock to expand others. */
  if (g_atomic_pointer_get(&row->children) != NULL)
    return row->children;
  g_rec_mutex_lock(&row->tree->lock);
  if (row->children == NULL)
    g_atomic_pointer_set(&row->children, expand(row));
  g_rec_mutex_unlock(&row->tree->lock);
  return row->children;
}

CalorTree *calor_query_bottom_up(CalorProfile *profile, const CalorFilter *filter,
                                 const CalorGrouping *groupings, guint n_groupings,
                                 gboolean with_callers)
{
  CalorTree *tree =
      calor_tree_new(profile, filter, CALOR_TREE_BOTTOM_UP, groupings, n_groupings, with_callers);
  calor_row_children(tree->root);
  return tree;
}

CalorTree *calor_query_top_down(CalorProfile *profile, const CalorFilter *filter)
{
  CalorTree *tree = calor_tree_new(profile, filter, CALOR_TREE_TOP_DOWN, NULL, 0, FALSE);
  calor_row_children(tree->root);
  return tree;
}

static CalorTree *set_first_level(CalorTree *tree, CalorRowBuilder *builder, CalorGrouping grouping)
{
  tree->root->children =
      calor_rows_check_children(calor_row_builder_finish(builder, tree->root, grouping));
  tree->root->has_children = tree->root->children->len > 0;
  return tree;
}

/* A group's total is that of its outermost nodes. Its self time may also lie at inner ones, so a
 * part ends where an inner node starts the next. */
CalorTree *calor_query_some_totals(CalorProfile *profile, const CalorFilter *filter,
                                   CalorGrouping grouping, CalorSiteTest test, gconstpointer data)
{
  CalorTree *tree = calor_tree_new(profile, filter, CALOR_TREE_TOTALS, &grouping, 1, FALSE);
  guint32 n_groups = calor_group_count(profile, grouping);
  g_autofree CalorPart *open = g_new0(CalorPart, n_groups + 1);
  CalorRowBuilder builder = { &tree->tally };
  for (guint32 node = 1; node < tree->view->n_nodes; node++) {
    CalorPart part = calor_subtree_part(tree, node);
    if (part.begin == part.end
        || (test != NULL
            && !test(profile, calor_site(profile, tree->view->nodes[node].site), data)))
      continue;
    guint32 id = calor_node_group(tree, node, grouping);
    if (part.begin < open[id].end) {
      if (part.self_end == part.begin)
        continue;
      part.end = open[id].end;
      open[id].end = part.begin;
    }
    if (open[id].begin < open[id].end)
      calor_row_builder_add(&builder, id, 0, open[id]);
    open[id] = part;
  }
  for (guint32 id = 1; id <= n_groups; id++) {
    if (open[id].begin < open[id].end)
      calor_row_builder_add(&builder, id, 0, open[id]);
  }
  return set_first_level(tree, &builder, grouping);
}

CalorTree *calor_query_totals(CalorProfile *profile, const CalorFilter *filter,
                              CalorGrouping grouping)
{
  return calor_query_some_totals(profile, filter, grouping, NULL, NULL);
}

CalorTree *calor_query_callers(CalorProfile *profile, const CalorFilter *filter, guint32 function)
{
  CalorTree *tree = calor_tree_new(profile, filter, CALOR_TREE_CALLERS, NULL, 0, TRUE);
  const guint32 *first = tree->tally.first;
  g_autofree guint32 *innermost = g_new0(guint32, tree->view->n_nodes);
  CalorRowBuilder builder = { &tree->tally };
  for (guint32 node = 1; node < tree->view->n_nodes; node++) {
    gboolean is_function = calor_node_group(tree, node, CALOR_BY_FUNCTION) == function;
    innermost[node] = is_function ? node : innermost[tree->view->nodes[node].parent];
    CalorPart part = { innermost[node], first[node], first[node + is_function], first[node + 1] };
    if (part.node != 0 && part.begin < part.end)
      calor_row_builder_add(&builder, function, 0, part);
  }
  return set_first_level(tree, &builder, CALOR_BY_FUNCTION);
}

CalorTree *calor_query_callees(CalorProfile *profile, const CalorFilter *filter, guint32 function)
{
  CalorTree *tree = calor_tree_new(profile, filter, CALOR_TREE_CALLEES, NULL, 0, FALSE);
  CalorRowBuilder builder = { &tree->tally };
  for (guint32 node = 1; node < tree->view->n_nodes;) {
    if (calor_node_group(tree, node, CALOR_BY_FUNCTION) != function) {
      node++;
      continue;
    }
    CalorPart part = calor_subtree_part(tree, node);
    if (part.begin < part.end)
      calor_row_builder_add(&builder, function, 0, part);
    node = tree->view->nodes[node].end;
  }
  return set_first_level(tree, &builder, CALOR_BY_FUNCTION);
}
