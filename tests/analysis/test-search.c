#include "function-search.h"
#include "row-search.h"

#include "made-result.h"
#include "scratch-dir.h"

static const char STACKS[] = "50 main;solve;solve_row\n20 main;solve;dot\n10 main;setup;dot\n"
                             "20 main;setup";

static void assert_matches(CalorProfile *profile, const CalorFilter *filter, const char *text,
                           guint n_functions, double matched_s, double total_s)
{
  g_autoptr(CalorFunctionMatches) matches = calor_functions_match(profile, filter, text);

  g_assert_cmpuint(g_hash_table_size(matches->functions), ==, n_functions);
  g_assert_cmpfloat_with_epsilon(matches->matched[0].number, matched_s, 1e-9);
  g_assert_cmpfloat_with_epsilon(matches->totals[0].number, total_s, 1e-9);
}

static void test_functions(void)
{
  g_autoptr(CalorProfile) profile = MADE_PROFILE({ STACKS });
  g_autoptr(CalorFilter) filter = calor_filter_new();
  CalorCondition setup = { made_group(profile, CALOR_BY_FUNCTION, "setup"), .with_callees = TRUE };

  assert_matches(profile, filter, "SOLVE", 2, 0.07, 0.1);
  assert_matches(profile, filter, "nothing", 0, 0, 0.1);
  g_array_append_val(filter->conditions, setup);
  assert_matches(profile, filter, "dot", 1, 0.01, 0.03);
}

static void assert_label(const CalorRow *row, const char *expected)
{
  g_autofree char *label = calor_row_label(row);

  g_assert_cmpstr(label, ==, expected);
}

static void test_rows(void)
{
  g_autoptr(CalorProfile) profile = MADE_PROFILE({ STACKS });
  g_autoptr(CalorFilter) filter = calor_filter_new();
  g_autoptr(CalorTree) tree = calor_query_top_down(profile, filter);
  CalorGroup dot = made_group(profile, CALOR_BY_FUNCTION, "dot");
  CalorRow *hottest_dot = calor_rows_find(tree, dot, G_MAXUINT, NULL);
  g_autoptr(GHashTable) matches = calor_rows_match(tree, "DOT", G_MAXUINT, NULL);

  assert_label(calor_row_parent(hottest_dot), "solve");
  g_assert_null(calor_rows_find(tree, dot, 2, NULL));
  g_assert_cmpint(GPOINTER_TO_INT(g_hash_table_lookup(matches, hottest_dot)), ==,
                  CALOR_ROW_MATCHES);
  g_assert_cmpint(GPOINTER_TO_INT(g_hash_table_lookup(matches, calor_row_parent(hottest_dot))), ==,
                  CALOR_ROW_LEADS_TO_MATCH);
  assert_label(calor_row_hot_path_end(calor_tree_root(tree)), "solve_row");
}

int main(int argc, char **argv)
{
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/search/functions", test_functions);
  g_test_add_func("/search/rows", test_rows);
  return run_tests_in_scratch_dir();
}
