#include "row-state.h"

CalorRowKey calor_row_key_of_child(CalorRowKey parent, const CalorRow *child)
{
  CalorGroup group = calor_row_group(child);
  guint64 key = parent * 0x9e3779b97f4a7c15 + ((guint64)group.grouping << 32 | group.id);

  key = (key ^ key >> 30) * 0xbf58476d1ce4e5b9;
  key = (key ^ key >> 27) * 0x94d049bb133111eb;
  /* The bit keeps it from 0 and from the root's key. */
  return (key ^ key >> 31) | 2;
}

CalorRowState *calor_row_state_new(void)
{
  CalorRowState *state = g_new0(CalorRowState, 1);

  state->usual_metric = CALOR_N_METRICS;
  state->is_descending = TRUE;
  state->openings = g_hash_table_new(NULL, NULL);
  calor_row_state_close_all(state);
  return state;
}

CalorRowState *calor_row_state_copy(const CalorRowState *state)
{
  CalorRowState *copy = g_memdup2(state, sizeof *state);
  GHashTableIter iter;
  gpointer key, opening;

  copy->sort_name = g_strdup(state->sort_name);
  copy->search = g_strdup(state->search);
  copy->openings = g_hash_table_new(NULL, NULL);
  g_hash_table_iter_init(&iter, state->openings);
  while (g_hash_table_iter_next(&iter, &key, &opening))
    g_hash_table_insert(copy->openings, key, opening);
  return copy;
}

void calor_row_state_free(CalorRowState *state)
{
  g_free(state->sort_name);
  g_free(state->search);
  g_hash_table_unref(state->openings);
  g_free(state);
}

CalorRowOpening calor_row_state_opening(const CalorRowState *state, CalorRowKey key)
{
  return GPOINTER_TO_INT(g_hash_table_lookup(state->openings, GSIZE_TO_POINTER(key)));
}

void calor_row_state_set_open(CalorRowState *state, CalorRowKey key, gboolean is_open)
{
  g_hash_table_insert(state->openings, GSIZE_TO_POINTER(key),
                      GINT_TO_POINTER(is_open ? CALOR_ROW_OPEN : CALOR_ROW_CLOSED));
}

void calor_row_state_close_all(CalorRowState *state)
{
  g_hash_table_remove_all(state->openings);
  calor_row_state_set_open(state, CALOR_ROOT_KEY, TRUE);
}

void calor_row_state_reveal(CalorRowState *state, const CalorRow *row)
{
  g_autoptr(GPtrArray) path = g_ptr_array_new();

  for (; calor_row_parent(row); row = calor_row_parent(row))
    g_ptr_array_add(path, (gpointer)row);
  state->selected = CALOR_ROOT_KEY;
  for (guint i = path->len; i-- > 0;) {
    calor_row_state_set_open(state, state->selected, TRUE);
    state->selected = calor_row_key_of_child(state->selected, path->pdata[i]);
  }
}

static gboolean is_closed(gpointer key, gpointer opening, gpointer unused)
{
  return GPOINTER_TO_INT(opening) == CALOR_ROW_CLOSED;
}

void calor_row_state_set_search(CalorRowState *state, const char *search)
{
  g_free(state->search);
  state->search = g_strdup(search);
  /* A row that was closed earlier must not hide what is looked for now. */
  g_hash_table_foreach_remove(state->openings, is_closed, NULL);
}

void calor_row_state_set_sort(CalorRowState *state, const char *name, gboolean is_descending)
{
  g_free(state->sort_name);
  state->sort_name = g_strdup(name);
  state->is_descending = is_descending;
}
