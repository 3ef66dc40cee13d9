#include "row-list.h"

#include "row-search.h"

#include <math.h>

typedef struct {
  CalorRowList *list;
  const CalorRowState *state;
  GHashTable *matches; /* NULL with no search */
  GArray *pending;     /* CalorListedRow, the next one last */
} Walk;

/* Two results are compared for what changed, and a new function has no time in the first. */
static const CalorColumn *find_metric_column(CalorTree *tree, CalorMetric metric)
{
  GPtrArray *columns = calor_tree_columns(tree);
  const CalorColumn *first = NULL;

  for (guint i = 0; i < columns->len; i++) {
    const CalorColumn *column = columns->pdata[i];

    if (column->kind == CALOR_COLUMN_ATTRIBUTE || column->metric != metric)
      continue;
    first = first ?: column;
    if (column->kind == CALOR_COLUMN_DIFFERENCE && first->scope == CALOR_SCOPE_SELF)
      return column;
  }
  return first;
}

static const CalorColumn *find_sort_column(CalorTree *tree, const CalorRowState *state)
{
  GPtrArray *columns = calor_tree_columns(tree);
  const char *name = state->sort_name;

  if (name && !*name)
    return NULL;
  for (guint i = 0; name && i < columns->len; i++) {
    if (g_str_equal(((CalorColumn *)columns->pdata[i])->name, name))
      return columns->pdata[i];
  }
  return find_metric_column(tree, state->usual_metric)
             ?: find_metric_column(tree, calor_tree_metric(tree));
}

static CalorMetric choose_bar_metric(const CalorRowList *list)
{
  const CalorColumn *column = list->sort_column;
  gboolean is_amount = column && column->kind != CALOR_COLUMN_ATTRIBUTE
                       && column->kind <= CALOR_COLUMN_DIFFERENCE
                       && !calor_metric_info(column->metric)->derive;

  return is_amount ? column->metric : calor_tree_metric(list->tree);
}

static int compare_changes(gconstpointer a, gconstpointer b, gpointer data)
{
  const Walk *walk = data;
  double first =
      fmax(fabs(calor_row_cell(*(CalorRow *const *)a, walk->list->sort_column).number), -1);
  double second =
      fmax(fabs(calor_row_cell(*(CalorRow *const *)b, walk->list->sort_column).number), -1);
  int order = (first > second) - (first < second);

  return walk->state->is_descending ? -order : order;
}

/* A difference sorts by its size, whichever way it goes. */
static void sort_rows(Walk *walk, GPtrArray *rows)
{
  const CalorColumn *column = walk->list->sort_column;

  if (column && column->kind == CALOR_COLUMN_DIFFERENCE)
    g_ptr_array_sort_with_data(rows, compare_changes, walk);
  else
    calor_rows_sort(rows, column, walk->state->is_descending);
}

static CalorRowMatch match_of(const Walk *walk, const CalorRow *row)
{
  return walk->matches ? GPOINTER_TO_INT(g_hash_table_lookup(walk->matches, row))
                       : CALOR_ROW_MISSES;
}

static void push_row(Walk *walk, CalorRow *row, CalorRowKey key)
{
  CalorRowOpening opening = calor_row_state_opening(walk->state, key);
  CalorRowMatch match = match_of(walk, row);
  gboolean is_open = opening == CALOR_ROW_OPEN
                     || (opening == CALOR_ROW_UNTOUCHED && match == CALOR_ROW_LEADS_TO_MATCH);
  CalorListedRow listed = { row, key, is_open && calor_row_has_children(row),
                            match == CALOR_ROW_MATCHES };

  g_array_append_val(walk->pending, listed);
}

static void push_children(Walk *walk, CalorRow *parent, CalorRowKey key)
{
  GPtrArray *all = calor_row_children(parent);
  g_autoptr(GPtrArray) children = g_ptr_array_sized_new(all->len);
  /* Below a match, every row shows. */
  gboolean is_narrowed = match_of(walk, parent) == CALOR_ROW_LEADS_TO_MATCH;

  for (guint i = 0; i < all->len; i++) {
    if (!is_narrowed || match_of(walk, all->pdata[i]) != CALOR_ROW_MISSES)
      g_ptr_array_add(children, all->pdata[i]);
  }
  sort_rows(walk, children);
  for (guint i = children->len; i-- > 0;)
    push_row(walk, children->pdata[i], calor_row_key_of_child(key, children->pdata[i]));
}

static void widen_scales(CalorRowList *list, const CalorRow *row)
{
  guint n_results = calor_profile_n_results(calor_tree_profile(list->tree));
  CalorMetric metric = list->bar_metric;

  for (guint i = 0; i < n_results; i++)
    list->largest_value =
        fmax(list->largest_value, calor_row_value(row, i, metric, CALOR_SCOPE_TOTAL));
  for (CalorScope scope = CALOR_SCOPE_SELF; n_results == 2 && scope <= CALOR_SCOPE_TOTAL; scope++)
    list->largest_difference =
        fmax(list->largest_difference,
             fabs(calor_row_value(row, 0, metric, scope) - calor_row_value(row, 1, metric, scope)));
}

CalorRowList *calor_row_list_new(CalorTree *tree, const CalorRowState *state, gboolean shows_root,
                                 guint search_depth, GCancellable *cancellable)
{
  CalorRowList *list = g_new0(CalorRowList, 1);
  CalorRow *root = calor_tree_root(tree);
  GPtrArray *top = calor_row_children(root);
  g_autoptr(GArray) pending = g_array_new(FALSE, FALSE, sizeof(CalorListedRow));
  g_autoptr(GHashTable) matches =
      state->search && *state->search
          ? calor_rows_match(tree, state->search, search_depth, cancellable)
          : NULL;
  Walk walk = { list, state, matches, pending };

  list->tree = calor_tree_ref(tree);
  list->rows = g_array_new(FALSE, FALSE, sizeof(CalorListedRow));
  list->sort_column = find_sort_column(tree, state);
  list->bar_metric = choose_bar_metric(list);
  if (!top->len || (matches && !g_hash_table_size(matches)))
    return list;

  /* A search leaves the bars as long as they were. */
  for (guint i = 0; matches && i < top->len; i++)
    widen_scales(list, top->pdata[i]);
  if (shows_root)
    push_row(&walk, root, CALOR_ROOT_KEY);
  else
    push_children(&walk, root, CALOR_ROOT_KEY);
  while (pending->len && !g_cancellable_is_cancelled(cancellable)) {
    CalorListedRow listed = g_array_index(pending, CalorListedRow, pending->len - 1);

    g_array_set_size(pending, pending->len - 1);
    g_array_append_val(list->rows, listed);
    widen_scales(list, listed.row);
    if (listed.is_open)
      push_children(&walk, listed.row, listed.key);
  }
  /* Where nothing changed, noise must not fill the bars. */
  list->largest_difference = fmax(list->largest_difference, list->largest_value / 4);
  return list;
}

void calor_row_list_free(CalorRowList *list)
{
  g_array_unref(list->rows);
  calor_tree_unref(list->tree);
  g_free(list);
}

guint calor_row_list_find(const CalorRowList *list, CalorRowKey key)
{
  for (guint i = 0; i < list->rows->len; i++) {
    if (calor_row_list_get(list, i)->key == key)
      return i;
  }
  return G_MAXUINT;
}
