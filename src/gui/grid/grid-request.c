#include "grid-request.h"

#include "row-search.h"

static CalorTree *query(const CalorGridRequest *request)
{
  const CalorGridLevels *levels = &request->levels;

  switch (request->kind) {
  case CALOR_GRID_BOTTOM_UP:
    return calor_query_bottom_up(request->profile, request->filter, levels->groupings,
                                 levels->n_groupings, levels->with_callers);
  case CALOR_GRID_TOP_DOWN:
    return calor_query_top_down(request->profile, request->filter);
  case CALOR_GRID_TOTALS:
    return calor_query_totals(request->profile, request->filter, CALOR_BY_FUNCTION);
  case CALOR_GRID_CALLERS:
    return calor_query_callers(request->profile, request->filter, request->group.id);
  case CALOR_GRID_CALLEES:
    return calor_query_callees(request->profile, request->filter, request->group.id);
  }
  g_assert_not_reached();
}

/* A bottom-up tree is searched by what it groups, and not by who calls that. */
static guint search_depth(const CalorGridRequest *request)
{
  return request->kind == CALOR_GRID_BOTTOM_UP ? request->levels.n_groupings : G_MAXUINT;
}

/* The deepest level that may hold the request's group; 0 for none. */
static guint group_depth(const CalorGridRequest *request)
{
  if (!request->group.id)
    return 0;
  if (request->kind != CALOR_GRID_BOTTOM_UP)
    return request->group.grouping == CALOR_BY_FUNCTION ? G_MAXUINT : 0;
  for (guint i = request->levels.n_groupings; i > 0; i--) {
    if (request->levels.groupings[i - 1] == request->group.grouping)
      return i;
  }
  return 0;
}

static void list_rows(const CalorGridRequest *request, CalorGridAnswer *answer,
                      GCancellable *cancellable)
{
  g_clear_pointer(&answer->list, calor_row_list_free);
  answer->list =
      calor_row_list_new(request->tree, answer->state, request->kind == CALOR_GRID_TOP_DOWN,
                         search_depth(request), cancellable);
}

static CalorRow *selected_row(const CalorGridAnswer *answer)
{
  guint index = calor_row_list_find(answer->list, answer->state->selected);

  return index == G_MAXUINT ? NULL : calor_row_list_get(answer->list, index)->row;
}

/* Whether the row is in the list then: a search may hide it. */
static gboolean reveal(const CalorGridRequest *request, CalorGridAnswer *answer, CalorRow *row,
                       GCancellable *cancellable)
{
  if (!row)
    return FALSE;
  calor_row_state_reveal(answer->state, row);
  if (!selected_row(answer))
    list_rows(request, answer, cancellable);
  return selected_row(answer) != NULL;
}

static gboolean reveal_group(const CalorGridRequest *request, CalorGridAnswer *answer,
                             GCancellable *cancellable)
{
  return group_depth(request) > 0
         && reveal(
             request, answer,
             calor_rows_find(request->tree, request->group, group_depth(request), cancellable),
             cancellable);
}

static void select_first(CalorGridAnswer *answer)
{
  const CalorRowList *list = answer->list;

  answer->state->selected = list->rows->len ? calor_row_list_get(list, 0)->key : 0;
  for (guint i = 0; i < list->rows->len; i++) {
    if (calor_row_list_get(list, i)->is_match) {
      answer->state->selected = calor_row_list_get(list, i)->key;
      break;
    }
  }
}

static void keep_selection(const CalorGridRequest *request, CalorGridAnswer *answer,
                           GCancellable *cancellable)
{
  const char *search = answer->state->search;

  /* With no rows the selection waits for a wider filter. */
  if (!answer->list->rows->len || selected_row(answer))
    return;
  if ((search && *search) || !reveal_group(request, answer, cancellable))
    select_first(answer);
  /* The one row at the top of callers or callees is of no use while closed. */
  if (request->kind >= CALOR_GRID_CALLERS) {
    calor_row_state_set_open(answer->state, answer->state->selected, TRUE);
    list_rows(request, answer, cancellable);
  }
}

CalorGridAnswer *calor_grid_request_run(CalorGridRequest *request, GCancellable *cancellable)
{
  CalorGridAnswer *answer = g_new0(CalorGridAnswer, 1);

  if (!request->tree)
    request->tree = query(request);
  answer->state = calor_row_state_copy(request->state);
  list_rows(request, answer, cancellable);

  if (request->move == CALOR_MOVE_KEEP) {
    keep_selection(request, answer, cancellable);
  } else if (request->move == CALOR_MOVE_FOLLOW) {
    if (!reveal_group(request, answer, cancellable))
      answer->state->selected = 0;
  } else if (request->move == CALOR_MOVE_HOT_PATH) {
    CalorRow *start = selected_row(answer) ?: calor_tree_root(request->tree);

    if (!reveal(request, answer, calor_row_hot_path_end(start), cancellable))
      select_first(answer);
  }
  return answer;
}

void calor_grid_request_free(CalorGridRequest *request)
{
  g_clear_pointer(&request->tree, calor_tree_unref);
  calor_row_state_free(request->state);
  calor_filter_free(request->filter);
  calor_profile_unref(request->profile);
  g_free(request);
}

void calor_grid_answer_free(CalorGridAnswer *answer)
{
  g_clear_pointer(&answer->list, calor_row_list_free);
  g_clear_pointer(&answer->state, calor_row_state_free);
  g_free(answer);
}
