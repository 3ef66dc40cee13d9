/* The call stacks of a row, and where its code is. */
#include "code/code-map.h"
#include "late-sums.h"
#include "row-builder.h"

#include <glib/gi18n.h>

static CalorPlace site_place(const CalorProfile *profile, guint32 id)
{
  const CalorSite *site = calor_site(profile, id);
  return (CalorPlace){ site->function, site->line, site->is_inlined };
}

static CalorPlace node_place(const CalorTree *tree, guint32 node)
{
  return site_place(tree->profile, tree->view->nodes[node].site);
}

static CalorPlace object_place(const CalorRow *row)
{
  const CalorTree *tree = row->tree;
  if (row->group.grouping == CALOR_BY_REGION || row->group.grouping == CALOR_BY_BARRIER)
    return site_place(tree->profile, calor_object_group(tree->profile, row->group)->site);
  guint32 node = row->node;
  while (node != 0 && tree->profile->is_library[calor_node_group(tree, node, CALOR_BY_FUNCTION)])
    node = tree->view->nodes[node].parent;
  CalorPlace place = node_place(tree, node);
  gboolean has_code =
      node != 0 && !calor_profile_function(tree->profile, place.function)->is_stand_in;
  return has_code ? place : (CalorPlace){ 0 };
}

CalorPlace calor_row_place(const CalorRow *row)
{
  const CalorTree *tree = row->tree;
  CalorGrouping grouping = row->group.grouping;
  if (calor_is_object_grouping(grouping))
    return object_place(row);
  if (grouping == CALOR_BY_LOOP) {
    const CalorLoop *loop = calor_loop(tree->profile, row->group.id);
    return (CalorPlace){ loop->function, loop->is_loop ? loop->line : 0 };
  }
  if (row->group.id == 0 || !calor_grouping_info(grouping)->is_code || grouping == CALOR_BY_MODULE)
    return (CalorPlace){ 0 };
  CalorPlace place = node_place(tree, row->node);
  gboolean is_caller = tree->with_callers && row->depth > MAX(tree->n_groupings, 1);
  if (!is_caller && (grouping == CALOR_BY_FUNCTION || grouping == CALOR_BY_SOURCE_FILE))
    place.line = 0;
  return place;
}

/* `unknown` is room for the nodes whose paths are still to be found. */
static guint32 find_path(CalorTree *tree, guint32 node, GArray *unknown)
{
  for (; node != 0 && tree->paths[node] == 0; node = tree->view->nodes[node].parent)
    g_array_append_val(unknown, node);
  guint32 path = tree->paths[node];
  for (guint i = unknown->len; i > 0; i--) {
    node = g_array_index(unknown, guint32, i - 1);
    CalorPlace place = node_place(tree, node);
    path = tree->paths[node] =
        calor_intern(&tree->path_ids, path, calor_pack_ids(place.function, place.line));
  }
  g_array_set_size(unknown, 0);
  return path;
}

static GPtrArray *find_stacks(CalorRow *row)
{
  CalorTree *tree = row->tree;
  if (tree->paths == NULL)
    tree->paths = g_new0(guint32, tree->view->n_nodes);
  g_autoptr(GArray) unknown = g_array_new(FALSE, FALSE, sizeof(guint32));
  const CalorRow *source = calor_row_divisible(row, CALOR_BY_FUNCTION, FALSE);
  CalorRowBuilder builder = { source->tally };
  for (guint p = 0; p < source->n_parts; p++) {
    for (guint32 i = source->parts[p].begin; i < source->parts[p].end; i++) {
      guint32 leaf = source->tally->items[i].node;
      calor_row_builder_add(&builder, calor_node_group(tree, leaf, CALOR_BY_FUNCTION),
                            find_path(tree, tree->view->nodes[leaf].parent, unknown),
                            (CalorPart){ leaf, i, i + 1, i + 1 });
    }
  }
  GPtrArray *stacks = calor_row_builder_finish(&builder, row, CALOR_BY_FUNCTION);
  for (guint i = 0; i < stacks->len; i++)
    ((CalorRow *)stacks->pdata[i])->is_stack = TRUE;
  return stacks;
}

GPtrArray *calor_row_stacks(CalorRow *row)
{
  g_rec_mutex_lock(&row->tree->lock);
  if (row->stacks == NULL)
    row->stacks = find_stacks(row);
  g_rec_mutex_unlock(&row->tree->lock);
  return row->stacks;
}

guint32 calor_row_hottest_line(const CalorRow *row)
{
  g_auto(CalorInternTable) lines = { 0 };
  g_autofree double *times_s = g_new0(double, row->n_parts + 1);
  guint32 hottest = 1;
  for (guint i = 0; i < row->n_parts; i++) {
    CalorPart part = row->parts[i];
    guint32 index = calor_intern(&lines, node_place(row->tree, part.node).line, 0);
    for (guint32 item = part.begin; item < part.end; item++)
      times_s[index] += calor_item_value(row->tally, item, row->tree->metric);
    hottest = times_s[index] > times_s[hottest] ? index : hottest;
  }
  return (guint32)lines.keys[hottest].first;
}

GArray *calor_stack_frames(const CalorRow *stack)
{
  GArray *frames = g_array_new(FALSE, FALSE, sizeof(CalorPlace));
  for (guint32 node = stack->node; node != 0; node = stack->tree->view->nodes[node].parent) {
    CalorPlace place = node_place(stack->tree, node);
    if (node == stack->node)
      place.line = calor_row_hottest_line(stack);
    g_array_append_val(frames, place);
  }
  return frames;
}

char *calor_place_describe(const CalorProfile *profile, CalorPlace place)
{
  const char *function =
      place.function ? calor_profile_function(profile, place.function)->name : "";
  if (place.line == 0 || calor_profile_line_file(profile, place.line) == 0)
    return g_strdup(function);
  g_autofree char *line =
      calor_group_label(profile, (CalorGroup){ CALOR_BY_SOURCE_LINE, place.line });
  return g_strdup_printf(_("%s at %s"), function, line);
}
