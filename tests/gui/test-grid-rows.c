/* The rows of a grid: stacks as text in, the visible rows as text out. */
#include "grid-request.h"

#include "../analysis/made-result.h"
#include "scratch-dir.h"

static const char STACKS[] = "50 main;solve;matvec\n20 main;solve;dot\n10 main;setup;dot\n"
                             "5 main;setup\n3 main;<b>&x";

static CalorGridRequest *make_request(const char *stacks, CalorGridKind kind)
{
  CalorGridRequest request = {
    .profile = MADE_PROFILE({ stacks }),
    .filter = calor_filter_new(),
    .kind = kind,
    .levels = { { CALOR_BY_FUNCTION }, 1, TRUE },
    .state = calor_row_state_new(),
  };

  return g_memdup2(&request, sizeof request);
}

static CalorGroup function(CalorGridRequest *request, const char *name)
{
  return made_group(request->profile, CALOR_BY_FUNCTION, name);
}

/* Runs a new query and takes over its state, as a grid does. */
static CalorRowList *run(CalorGridRequest *request, CalorGridMove move)
{
  request->move = move;
  g_clear_pointer(&request->tree, calor_tree_unref);

  g_autoptr(CalorGridAnswer) answer = calor_grid_request_run(request, NULL);
  calor_row_state_free(request->state);
  request->state = g_steal_pointer(&answer->state);
  return g_steal_pointer(&answer->list);
}

/* A dot for each level below the first, and brackets around the selected row. */
static void assert_rows(CalorGridRequest *request, CalorGridMove move, const char *expected)
{
  g_autoptr(CalorRowList) list = run(request, move);
  g_autoptr(GString) text = g_string_new(NULL);

  for (guint i = 0; i < list->rows->len; i++) {
    const CalorListedRow *listed = calor_row_list_get(list, i);
    g_autofree char *label = calor_row_label(listed->row);
    g_autofree char *dots = g_strnfill(MAX(calor_row_depth(listed->row), 1) - 1, '.');

    g_string_append_printf(text, listed->key == request->state->selected ? "%s%s[%s]" : "%s%s%s",
                           i ? " " : "", dots, label);
  }
  g_assert_cmpstr(text->str, ==, expected);
}

static void test_sort(void)
{
  g_autoptr(CalorGridRequest) request = make_request(STACKS, CALOR_GRID_BOTTOM_UP);

  assert_rows(request, CALOR_MOVE_KEEP, "[matvec] dot setup <b>&x");
  calor_row_state_set_sort(request->state, "CPU Time", FALSE);
  assert_rows(request, CALOR_MOVE_NONE, "<b>&x setup dot [matvec]");
  calor_row_state_set_sort(request->state, "", TRUE);
  assert_rows(request, CALOR_MOVE_NONE, "setup [matvec] dot <b>&x");
  calor_row_state_set_sort(request->state, "No Such Column", TRUE);
  assert_rows(request, CALOR_MOVE_NONE, "[matvec] dot setup <b>&x");
}

static void test_largest_change_first(void)
{
  g_autoptr(CalorGridRequest) request = make_request(STACKS, CALOR_GRID_BOTTOM_UP);

  calor_profile_unref(request->profile);
  request->profile = MADE_PROFILE({ "90 steady\n30 gone" }, { "91 steady\n50 fresh" });
  assert_rows(request, CALOR_MOVE_KEEP, "[fresh] gone steady");
}

static void test_state_outlives_a_filter(void)
{
  g_autoptr(CalorGridRequest) request = make_request(STACKS, CALOR_GRID_BOTTOM_UP);
  CalorCondition without = { function(request, "solve"), .exclude = TRUE, .with_callees = TRUE };

  request->group = function(request, "dot");
  assert_rows(request, CALOR_MOVE_FOLLOW, "matvec [dot] setup <b>&x");
  calor_row_state_set_open(request->state, request->state->selected, TRUE);
  assert_rows(request, CALOR_MOVE_NONE, "matvec [dot] .solve .setup setup <b>&x");

  g_array_append_val(request->filter->conditions, without);
  assert_rows(request, CALOR_MOVE_KEEP, "[dot] .setup setup <b>&x");
  without.group = function(request, "main");
  g_array_append_val(request->filter->conditions, without);
  assert_rows(request, CALOR_MOVE_KEEP, "");
  g_array_set_size(request->filter->conditions, 0);
  assert_rows(request, CALOR_MOVE_KEEP, "matvec [dot] .solve .setup setup <b>&x");
}

static void test_follow(void)
{
  g_autoptr(CalorGridRequest) bottom_up = make_request(STACKS, CALOR_GRID_BOTTOM_UP);
  g_autoptr(CalorGridRequest) top_down = make_request(STACKS, CALOR_GRID_TOP_DOWN);

  bottom_up->group = function(bottom_up, "main");
  assert_rows(bottom_up, CALOR_MOVE_FOLLOW, "matvec dot setup <b>&x");
  top_down->group = function(top_down, "dot");
  assert_rows(top_down, CALOR_MOVE_FOLLOW, "Total main .solve ..matvec ..[dot] .setup .<b>&x");
}

static void test_hot_path(void)
{
  const char hot_caller[] = "50 main;work\n10 main;work;helper";
  g_autoptr(CalorGridRequest) request = make_request(STACKS, CALOR_GRID_TOP_DOWN);
  g_autoptr(CalorGridRequest) other = make_request(hot_caller, CALOR_GRID_TOP_DOWN);

  assert_rows(request, CALOR_MOVE_HOT_PATH, "Total main .solve ..[matvec] ..dot .setup .<b>&x");
  assert_rows(other, CALOR_MOVE_HOT_PATH, "Total main .[work]");
}

static void test_search(void)
{
  g_autoptr(CalorGridRequest) bottom_up = make_request(STACKS, CALOR_GRID_BOTTOM_UP);
  g_autoptr(CalorGridRequest) top_down = make_request(STACKS, CALOR_GRID_TOP_DOWN);

  calor_row_state_set_search(bottom_up->state, "S");
  assert_rows(bottom_up, CALOR_MOVE_KEEP, "[setup]");
  calor_row_state_set_search(bottom_up->state, "nothing");
  assert_rows(bottom_up, CALOR_MOVE_KEEP, "");
  calor_row_state_set_search(top_down->state, "DOT");
  assert_rows(top_down, CALOR_MOVE_KEEP, "Total main .solve ..[dot] .setup ..dot");
}

static void test_search_of_two_levels(void)
{
  g_autoptr(CalorGridRequest) request = make_request(STACKS, CALOR_GRID_BOTTOM_UP);

  request->levels = (CalorGridLevels){ { CALOR_BY_MODULE, CALOR_BY_FUNCTION }, 2, FALSE };
  calor_row_state_set_search(request->state, "prog");
  assert_rows(request, CALOR_MOVE_KEEP, "[prog]");
  request->state->selected = 0;
  calor_row_state_set_search(request->state, "dot");
  assert_rows(request, CALOR_MOVE_KEEP, "prog .[dot]");
}

static void test_callers(void)
{
  g_autoptr(CalorGridRequest) request = make_request(STACKS, CALOR_GRID_CALLERS);

  request->group = function(request, "dot");
  assert_rows(request, CALOR_MOVE_KEEP, "[dot] .solve .setup");
}

static void test_deep_tree(void)
{
  const guint depth = 5000;
  g_autoptr(GString) stack = g_string_new("1 ");

  for (guint i = 1; i < depth; i++)
    g_string_append(stack, "recurse;");
  g_string_append(stack, "leaf");

  g_autoptr(CalorGridRequest) request = make_request(stack->str, CALOR_GRID_TOP_DOWN);
  g_autoptr(CalorRowList) list = run(request, CALOR_MOVE_HOT_PATH);
  g_assert_cmpuint(list->rows->len, ==, depth + 1);
  g_assert_cmpuint(calor_row_list_find(list, request->state->selected), ==, depth);
}

/* Whatever is open, each row comes below its parent, has a key of its own, and is in order. */
static void test_random_openings(void)
{
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  g_autoptr(GString) stacks = g_string_new("1 main");

  for (guint i = 0; i < 300; i++) {
    g_string_append_printf(stacks, "\n%d main", g_rand_int_range(random, 1, 50));
    for (int n = g_rand_int_range(random, 0, 8); n > 0; n--)
      g_string_append_printf(stacks, ";f%d", g_rand_int_range(random, 0, 6));
  }

  g_autoptr(CalorGridRequest) request = make_request(stacks->str, CALOR_GRID_BOTTOM_UP);
  for (guint round = 0; round < 60; round++) {
    g_autoptr(CalorRowList) list = run(request, CALOR_MOVE_NONE);
    const CalorRow *last_at_depth[12] = { calor_tree_root(list->tree) };
    guint n_expected = calor_row_children(calor_tree_root(list->tree))->len;

    for (guint i = 0; i < list->rows->len; i++) {
      const CalorListedRow *listed = calor_row_list_get(list, i);
      guint depth = calor_row_depth(listed->row);

      g_assert_true(calor_row_parent(listed->row) == last_at_depth[depth - 1]);
      g_assert_cmpuint(calor_row_list_find(list, listed->key), ==, i);
      if (last_at_depth[depth])
        g_assert_cmpfloat(calor_row_cell(listed->row, list->sort_column).number, <=,
                          calor_row_cell(last_at_depth[depth], list->sort_column).number);
      last_at_depth[depth] = listed->row;
      last_at_depth[depth + 1] = NULL;
      n_expected += listed->is_open ? calor_row_children(listed->row)->len : 0;
    }
    g_assert_cmpuint(list->rows->len, ==, n_expected);

    const CalorListedRow *toggled =
        calor_row_list_get(list, g_rand_int_range(random, 0, list->rows->len));
    calor_row_state_set_open(request->state, toggled->key, !toggled->is_open);
  }
}

int main(int argc, char **argv)
{
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/grid-rows/sort", test_sort);
  g_test_add_func("/grid-rows/state-outlives-a-filter", test_state_outlives_a_filter);
  g_test_add_func("/grid-rows/largest-change-first", test_largest_change_first);
  g_test_add_func("/grid-rows/follow", test_follow);
  g_test_add_func("/grid-rows/hot-path", test_hot_path);
  g_test_add_func("/grid-rows/search", test_search);
  g_test_add_func("/grid-rows/search-of-two-levels", test_search_of_two_levels);
  g_test_add_func("/grid-rows/callers", test_callers);
  g_test_add_func("/grid-rows/deep-tree", test_deep_tree);
  g_test_add_func("/grid-rows/random-openings", test_random_openings);
  return run_tests_in_scratch_dir();
}
