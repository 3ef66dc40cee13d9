#include "code/listing.h"
#include "made-result.h"
#include "scratch-dir.h"
#include "summary/summary.h"
#include "timeline/timeline.h"

#include <math.h>

#define MS 1000000

static const char calls[] = "5 main:1;a:10;leaf:30\n"
                            "3 main:2;b:20;leaf:31\n"
                            "2 main:2;b:21\n"
                            "1 main:3\n";

static guint32 function(CalorProfile *profile, const char *name)
{
  return made_group(profile, CALOR_BY_FUNCTION, name).id;
}

static void add_condition(CalorFilter *filter, CalorCondition condition)
{
  g_array_append_val(filter->conditions, condition);
}

static void test_trees(void)
{
  g_autoptr(CalorProfile) profile = MADE_PROFILE({ calls });
  g_autoptr(CalorFilter) all = calor_filter_new();
  assert_tree(calor_query_bottom_up(profile, all, &(CalorGrouping){ CALOR_BY_FUNCTION }, 1, TRUE),
              "leaf 8 (a 5 (main 5), b 3 (main 3)), b 2 (main 2), main 1");
  assert_tree(calor_query_top_down(profile, all), "main 11/1 (a 5/0 (leaf 5), b 5/2 (leaf 3))");
  assert_tree(calor_query_callers(profile, all, function(profile, "b")), "b 5/2 (main 5/2)");
  assert_tree(calor_query_callees(profile, all, function(profile, "b")), "b 5/2 (leaf 3)");
  assert_tree(made_table(profile, all, CALOR_BY_SOURCE_LINE),
              "prog.c:30 5, prog.c:31 3, prog.c:21 2, prog.c:3 1");
}

static void test_recursion_counts_once(void)
{
  g_autoptr(CalorProfile) profile =
      MADE_PROFILE({ "4 main;f;g;f;g;f\n2 main;f;g\n1 main;f\n1 main\n" });
  g_autoptr(CalorFilter) all = calor_filter_new();
  assert_tree(calor_query_totals(profile, all, CALOR_BY_FUNCTION), "main 8/1, f 7/5, g 6/2");
  assert_tree(calor_query_callers(profile, all, function(profile, "f")),
              "f 7/5 (g 4 (f 4 (g 4 (f 4 (main 4)))), main 3/1)");
}

static void test_inlines(void)
{
  g_autoptr(CalorProfile) profile =
      MADE_PROFILE({ "3 main:1;host:5+mid:8+tiny:9\n1 main:1;host:6\n" });
  g_autoptr(CalorFilter) filter = calor_filter_new();
  assert_tree(calor_query_top_down(profile, filter), "main 4/0 (host 4/1 (mid 3/0 (tiny 3)))");
  filter->show_inlines = FALSE;
  assert_tree(made_table(profile, filter, CALOR_BY_FUNCTION), "host 4");
  assert_tree(made_table(profile, filter, CALOR_BY_SOURCE_LINE), "prog.c:5 3, prog.c:6 1");
}

static void test_call_stack_modes(void)
{
  g_autoptr(CalorProfile) profile =
      MADE_PROFILE({ "4 libc.so.6!start;main;libc.so.6!qsort;libc.so.6!merge;compare\n"
                     "3 libc.so.6!start;main;libc.so.6!qsort;libc.so.6!merge\n"
                     "2 [cut];libm-2.17.so!outer;libm-2.17.so!inner\n"
                     "1 libc.so.6!start;main;libc-client.so!mail;libc-client.so!parse\n" });
  g_autoptr(CalorFilter) filter = calor_filter_new();
  assert_tree(calor_query_top_down(profile, filter),
              "main 8/0 (qsort 7/3 (compare 4), mail 1/0 (parse 1)), [Truncated] 2/0 (inner 2)");
  filter->call_stack_mode = CALOR_STACKS_USER_ONLY;
  assert_tree(made_table(profile, filter, CALOR_BY_FUNCTION),
              "compare 4, main 3, inner 2, parse 1");
  filter->call_stack_mode = CALOR_STACKS_ALL;
  assert_tree(made_table(profile, filter, CALOR_BY_FUNCTION),
              "compare 4, merge 3, inner 2, parse 1");
}

static void test_interrupts_are_no_calls(void)
{
  g_autoptr(CalorProfile) profile =
      MADE_PROFILE({ "2 f;libc.so.6!asm_sysvec_apic_timer_interrupt;libc.so.6!tick\n1 "
                     "f;libc.so.6!asm_exc_page_fault\n" });
  assert_tree(made_table(profile, NULL, CALOR_BY_FUNCTION), "f 2, asm_exc_page_fault 1");
}

static void test_shared_line_names_no_function(void)
{
  g_autoptr(CalorProfile) profile = MADE_PROFILE({ "2 f<int>:7\n1 f<long>:7\n" });
  g_autoptr(CalorTree) tree = made_table(profile, NULL, CALOR_BY_SOURCE_LINE);
  CalorCell cell = calor_row_cell(made_row(tree, "prog.c:7"),
                                  &(CalorColumn){ .attribute = CALOR_ATTRIBUTE_FUNCTION });
  g_assert_cmpstr(cell.text, ==, "[Several]");
}

static void test_charging(void)
{
  g_autoptr(CalorProfile) profile = MADE_PROFILE({ calls });
  g_autoptr(CalorFilter) filter = calor_filter_new();
  CalorGroup leaf = made_group(profile, CALOR_BY_FUNCTION, "leaf");
  g_array_append_val(filter->charged, leaf);
  assert_tree(made_table(profile, filter, CALOR_BY_SOURCE_LINE),
              "prog.c:10 5, prog.c:20 3, prog.c:21 2, prog.c:3 1");
}

static void test_conditions(void)
{
  g_autoptr(CalorProfile) profile =
      MADE_PROFILE({ "5 t0 main;a\n3 t1 work;a\n2 t1 work;b\n1 t2 work;c\n" });
  g_autoptr(CalorFilter) filter = calor_filter_new();
  add_condition(filter, (CalorCondition){ made_group(profile, CALOR_BY_THREAD, "t1") });
  add_condition(filter, (CalorCondition){ made_group(profile, CALOR_BY_THREAD, "102") });
  assert_tree(made_table(profile, filter, CALOR_BY_FUNCTION), "a 3, b 2, c 1");
  add_condition(filter, (CalorCondition){ made_group(profile, CALOR_BY_FUNCTION, "b"), TRUE });
  assert_tree(made_table(profile, filter, CALOR_BY_CORE), "cpu_1 3, cpu_0 1");
  g_array_set_size(filter->conditions, 0);
  add_condition(filter,
                (CalorCondition){ made_group(profile, CALOR_BY_FUNCTION, "work"), FALSE, TRUE });
  assert_tree(made_table(profile, filter, CALOR_BY_THREAD), "t1 (TID: 101) 5, t2 (TID: 102) 1");
  add_condition(filter, (CalorCondition){ made_group(profile, CALOR_BY_FUNCTION, "a") });
  assert_tree(made_table(profile, filter, CALOR_BY_FUNCTION), "a 3");
  add_condition(filter, (CalorCondition){ { CALOR_BY_MODULE, 0 } });
  assert_tree(made_table(profile, filter, CALOR_BY_FUNCTION), "");
}

static void test_time_filter_clips(void)
{
  g_autoptr(CalorProfile) profile = MADE_PROFILE({ "4 a\n10 [Unsampled]\n4 b\n" });
  g_autoptr(CalorFilter) filter = calor_filter_new();
  const CalorTimeCondition times[] = { { { 5 * MS / 2, 15 * MS } }, { { 6 * MS, 8 * MS }, TRUE } };
  g_array_append_vals(filter->times, times, 2);
  assert_tree(made_table(profile, filter, CALOR_BY_FUNCTION), "[Unsampled] 8, a 1.5, b 1");
}

static void test_stacks(void)
{
  g_autoptr(CalorProfile) profile = MADE_PROFILE({ "1 main:1;f:7\n3 main:1;f:8\n2 main:2;f:7\n" });
  g_autoptr(CalorTree) tree = made_table(profile, NULL, CALOR_BY_FUNCTION);
  GPtrArray *stacks = calor_row_stacks(made_row(tree, "f"));
  g_assert_cmpuint(stacks->len, ==, 2);
  g_autoptr(GArray) frames = calor_stack_frames(stacks->pdata[0]);
  g_assert_cmpuint(frames->len, ==, 2);
  g_assert_cmpuint(calor_profile_line_number(profile, g_array_index(frames, CalorPlace, 0).line, 0),
                   ==, 8);
  g_assert_cmpuint(calor_profile_line_number(profile, g_array_index(frames, CalorPlace, 1).line, 0),
                   ==, 1);
}

static void test_spin_and_overhead(void)
{
  g_autoptr(CalorProfile) profile = MADE_PROFILE({ "4 libgomp.so.1!run;work;libm.so.6!sin\n"
                                                   "3 libgomp.so.1!run;libc.so.6!syscall\n"
                                                   "2 main;libc.so.6!pthread_spin_lock\n" });
  g_autoptr(CalorTree) tree = made_table(profile, NULL, CALOR_BY_FUNCTION);
  const double expected_ms[] = { 9, 4, 2, 3 };
  for (CalorMetric metric = 0; metric < G_N_ELEMENTS(expected_ms); metric++)
    g_assert_cmpfloat_with_epsilon(
        calor_row_value(calor_tree_root(tree), 0, metric, CALOR_SCOPE_SELF),
        expected_ms[metric] / 1e3, 1e-9);
}

static void test_listing(void)
{
  g_autoptr(CalorProfile) profile =
      MADE_PROFILE({ "2 f:1\n5 f:3\n9 g:2\n", .source = "one\r\ntwo\rthree\xff\n" });
  g_autoptr(CalorFilter) all = calor_filter_new();
  CalorListingRequest request = { .function = function(profile, "f") };
  for (guint whole = 0; whole < 2; whole++) {
    request.whole_file = (gboolean)whole;
    g_autoptr(CalorListing) listing = calor_listing_new(profile, all, &request);
    g_assert_cmpstr(listing->text, ==, "one\ntwo\nthree\ufffd\n");
    g_assert_cmpint(listing->origin, ==, CALOR_SOURCE_STORED);
    g_assert_cmpuint(listing->hottest_line, ==, 3);
    g_assert_cmpuint(listing->lines->len, ==, 2 + whole);
  }
}

static void test_summary(void)
{
  g_autoptr(CalorProfile) profile = MADE_PROFILE(
      { "300 t0 main;f:7\n100 t1 [cut];libz.so!deflate\n100 t0 sleep\n", .sampler = "hw" });
  g_autoptr(CalorFilter) all = calor_filter_new();
  g_autoptr(CalorSummary) summary = calor_summary_new(profile, all);
  g_assert_cmpstr(summary->finding, ==,
                  "f takes 75% of the CPU time (0.300s of 0.400s). Its hottest line is prog.c:7.");
  const CalorSummaryItem *whole =
      &g_array_index(summary->items, CalorSummaryItem, summary->items->len - 1);
  g_assert_cmpstr(whole->texts[0], ==, "75.0%");
  g_assert_true(g_pattern_match_simple("*libz.so*sampling-mode=sw*", whole->advice));
  const double expected_s[] = { 0.1, 0.2, 0.1, 0, 0 };
  for (guint i = 0; i < G_N_ELEMENTS(expected_s); i++)
    g_assert_cmpfloat_with_epsilon(
        g_array_index(summary->histograms[0], CalorHistogramBar, i).elapsed_s, expected_s[i],
        0.003);
}

static void test_finding_names_code(void)
{
  g_autoptr(CalorProfile) profile = MADE_PROFILE({ "60 [Unsampled]\n40 libz.so!func@0x100\n" });
  g_autoptr(CalorFilter) all = calor_filter_new();
  g_autoptr(CalorSummary) summary = calor_summary_new(profile, all);
  g_assert_true(g_str_has_prefix(summary->finding, "func@0x100 in libz.so takes 40%"));
}

static char *random_stacks(GRand *rand)
{
  GString *text = g_string_new(NULL);
  for (guint line = 0; line < 30; line++) {
    g_string_append_printf(text, "%d t%d ", g_rand_int_range(rand, 1, 9),
                           g_rand_int_range(rand, 0, 3));
    for (int depth = g_rand_int_range(rand, 1, 8); depth > 0; depth--)
      g_string_append_printf(text, "%sf%d:%d%s%c", g_rand_int_range(rand, 0, 4) ? "" : "libc.so.6!",
                             g_rand_int_range(rand, 0, 4), g_rand_int_range(rand, 1, 4),
                             g_rand_int_range(rand, 0, 4) ? "" : "+f1:9", depth > 1 ? ';' : '\n');
  }
  return g_string_free(text, FALSE);
}

static double time_of(const CalorRow *row, CalorScope scope)
{
  return calor_row_value(row, 0, CALOR_METRIC_CPU_TIME, scope);
}

/* Takes the tree. */
static double first_level_sum(CalorTree *tree, CalorScope scope)
{
  g_autoptr(CalorTree) taken = tree;
  GPtrArray *rows = calor_tree_table(tree);
  double sum = 0;
  for (guint i = 0; i < rows->len; i++)
    sum += time_of(rows->pdata[i], scope);
  return sum;
}

static void check_function(CalorProfile *profile, const CalorFilter *filter, const CalorRow *row)
{
  CalorGroup group = calor_row_group(row);
  double total_s = time_of(row, CALOR_SCOPE_TOTAL);
  g_assert_cmpfloat_with_epsilon(
      first_level_sum(calor_query_callers(profile, filter, group.id), CALOR_SCOPE_TOTAL), total_s,
      1e-9);
  g_assert_cmpfloat_with_epsilon(
      first_level_sum(calor_query_callees(profile, filter, group.id), CALOR_SCOPE_TOTAL), total_s,
      1e-9);
  for (CalorScope scope = CALOR_SCOPE_SELF; scope <= CALOR_SCOPE_TOTAL; scope++) {
    CalorCondition condition = { group, .with_callees = scope == CALOR_SCOPE_TOTAL };
    g_autoptr(CalorTimeline) timeline = calor_timeline_new(profile, filter, 0, 0, &condition);
    CalorBucket buckets[7];
    calor_timeline_read(timeline, CALOR_ALL_TRACKS, (CalorTimeSpan){ 0, 700 * MS }, buckets, 7);
    double lit_s = 0;
    for (guint i = 0; i < G_N_ELEMENTS(buckets); i++)
      lit_s += buckets[i].highlighted * 0.1;
    g_assert_cmpfloat_with_epsilon(lit_s, time_of(row, scope), 1e-6);
  }
}

/* However the time is divided, all views agree on it. */
static void test_views_agree(void)
{
  g_autoptr(GRand) rand = g_rand_new_with_seed(7);
  for (guint round = 0; round < 12; round++) {
    g_autofree char *stacks = random_stacks(rand);
    g_autoptr(CalorProfile) profile = MADE_PROFILE({ stacks });
    g_autoptr(CalorFilter) filter = calor_filter_new();
    filter->call_stack_mode = round % 3;
    filter->show_inlines = round % 2 != 0;
    double all_s = (double)calor_profile_result(profile, 0)->n_samples / 1e3;
    for (CalorGrouping by = 0; by < CALOR_BY_SYNC_OBJECT; by++) {
      const CalorGrouping levels[] = { by, (by + round) % CALOR_BY_SYNC_OBJECT };
      g_assert_cmpfloat_with_epsilon(
          first_level_sum(calor_query_bottom_up(profile, filter, levels, 2, TRUE),
                          CALOR_SCOPE_SELF),
          all_s, 1e-9);
    }
    g_autoptr(CalorTree) totals = calor_query_totals(profile, filter, CALOR_BY_FUNCTION);
    for (guint i = 0; i < calor_tree_table(totals)->len; i++)
      check_function(profile, filter, calor_tree_table(totals)->pdata[i]);
  }
}

static void test_very_deep_stack(void)
{
  g_autoptr(GString) stacks = g_string_new("1 main");
  for (guint i = 0; i < 30000; i++)
    g_string_append(stacks, ";f");
  g_autoptr(CalorProfile) profile = MADE_PROFILE({ stacks->str });
  g_autoptr(CalorFilter) all = calor_filter_new();
  g_autoptr(CalorTree) tree = calor_query_top_down(profile, all);
  CalorRow *row = calor_tree_root(tree);
  while (calor_row_has_children(row))
    row = calor_row_children(row)->pdata[0];
  g_assert_cmpuint(calor_row_depth(row), ==, 30001);
}

static void test_short_names(void)
{
  static const char *const names[][2] = {
    { "std::vector<int>::at", "std::vector<int>::at" },
    { "std::vector<std::pair<int, long>, std::allocator<long> >::at", "std::vector<…>::at" },
    { "std::basic_ostream<char, std::char_traits<char> >::operator<<",
      "std::basic_ostream<…>::operator<<" },
    { "<alloc::vec::Vec<T, A> as core::ops::drop::Drop>::drop",
      "<alloc::vec::Vec<…> as core::ops::drop::Drop>::drop" },
    { "Solver.assemble_matrix.<locals>.<listcomp>", "Solver.assemble_matrix.<locals>.<listcomp>" },
    { "a name that is long and has a < that nothing closes",
      "a name that is long and has a < that nothing closes" },
  };
  for (guint i = 0; i < G_N_ELEMENTS(names); i++) {
    g_autofree char *shown = calor_name_shorten(names[i][0]);
    g_assert_cmpstr(shown, ==, names[i][1]);
  }
}

int main(int argc, char **argv)
{
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/queries/trees", test_trees);
  g_test_add_func("/queries/recursion-counts-once", test_recursion_counts_once);
  g_test_add_func("/queries/inlines", test_inlines);
  g_test_add_func("/queries/call-stack-modes", test_call_stack_modes);
  g_test_add_func("/queries/interrupts-are-no-calls", test_interrupts_are_no_calls);
  g_test_add_func("/queries/shared-line-names-no-function", test_shared_line_names_no_function);
  g_test_add_func("/queries/charging", test_charging);
  g_test_add_func("/queries/conditions", test_conditions);
  g_test_add_func("/queries/time-filter-clips", test_time_filter_clips);
  g_test_add_func("/queries/stacks", test_stacks);
  g_test_add_func("/queries/spin-and-overhead", test_spin_and_overhead);
  g_test_add_func("/queries/listing", test_listing);
  g_test_add_func("/queries/summary", test_summary);
  g_test_add_func("/queries/finding-names-code", test_finding_names_code);
  g_test_add_func("/queries/views-agree", test_views_agree);
  g_test_add_func("/queries/very-deep-stack", test_very_deep_stack);
  g_test_add_func("/queries/short-names", test_short_names);
  return run_tests_in_scratch_dir();
}
