#include "made-result.h"
#include "scratch-dir.h"
#include "timeline/timeline.h"

#include <math.h>

#define MS 1000000

static const char nested[] = "30 main;step | event task a 30 1 0 0\n"
                             "10 main;f | within a\n"
                             "15 main;step | event task a>b 15 1 0 1\n"
                             "10 main;g | within a>b\n"
                             "5 main;step | event task a>b>a 5 1 0 2\n"
                             "5 main;f | within a>b>a\n"
                             "5 main;f | within a\n"
                             "4 main;step | event task b 4 1 0 0\n"
                             "4 main;g | within b\n"
                             "1 main;h\n";

static double total(CalorProfile *profile, const CalorFilter *filter, CalorGrouping grouping)
{
  g_autoptr(CalorTree) tree = made_table(profile, filter, grouping);
  return calor_row_value(calor_tree_root(tree), 0, filter->metric, CALOR_SCOPE_TOTAL);
}

static void set_condition(CalorFilter *filter, CalorCondition condition)
{
  g_array_append_val(g_array_set_size(filter->conditions, 0), condition);
}

static void test_nesting(void)
{
  g_autoptr(CalorProfile) profile = MADE_PROFILE({ nested });
  assert_tree(made_table(profile, NULL, CALOR_BY_TASK), "a 20, b 14, [Outside any task] 1");
  g_autoptr(CalorFilter) filter = made_filter(CALOR_METRIC_TASK_TIME);
  assert_tree(made_table(profile, filter, CALOR_BY_TASK), "a 30, b 19, [Outside any task] 0");
  g_assert_cmpfloat_with_epsilon(total(profile, filter, CALOR_BY_TASK), 0.034, 1e-9);
  assert_tree(made_table(profile, filter, CALOR_BY_THREAD), "t0 (TID: 100) 34");

  CalorGroup b = made_group(profile, CALOR_BY_TASK, "b");
  set_condition(filter, (CalorCondition){ b });
  assert_tree(made_table(profile, filter, CALOR_BY_FUNCTION), "step 19, g 0");
  filter->metric = CALOR_METRIC_CPU_TIME;
  assert_tree(made_table(profile, filter, CALOR_BY_FUNCTION), "g 14");
  set_condition(filter, (CalorCondition){ b, .with_callees = TRUE });
  assert_tree(made_table(profile, filter, CALOR_BY_FUNCTION), "g 14, f 5");
  set_condition(filter, (CalorCondition){ b, TRUE, TRUE });
  assert_tree(made_table(profile, filter, CALOR_BY_FUNCTION), "f 15, h 1");
}

static void test_task_rows(void)
{
  g_autoptr(CalorProfile) profile = MADE_PROFILE({ nested });
  g_autoptr(CalorFilter) filter = calor_filter_new();
  g_autoptr(CalorTimeline) timeline = calor_timeline_new(profile, filter, 0, 0, NULL);
  g_assert_cmpuint(calor_timeline_track(timeline, 0)->n_task_rows, ==, 3);
  const CalorInterval *task =
      calor_timeline_task(timeline, 0, 1, (CalorTimeSpan){ 12 * MS, 13 * MS });
  g_assert_true(calor_group_equal(task->group, made_group(profile, CALOR_BY_TASK, "b")));
  g_assert_cmpuint(task->span.end_ns, ==, 25 * MS);
  g_assert_null(calor_timeline_task(timeline, 0, 2, (CalorTimeSpan){ 12 * MS, 13 * MS }));
}

/* The last frame of "draw" comes in two pieces. */
static const char framed[] = "10 main | event frame domain draw 10 1\n"
                             "5 main | event frame domain net 5 1\n"
                             "0 main | event counter counter depth 2\n"
                             "10 main;quick\n"
                             "10 main | event frame domain draw 10 1\n"
                             "10 main;quick\n"
                             "20 main | event frame domain draw 20 1 2\n"
                             "20 main;stall\n"
                             "10 main | event frame domain draw 10 0\n"
                             "0 main | event counter counter depth -3\n"
                             "20 main;stall\n"
                             "60 t1 other\n";

static void test_frames(void)
{
  g_autoptr(CalorProfile) profile = MADE_PROFILE({ framed });
  g_autoptr(CalorFilter) filter = calor_filter_new();
  assert_tree(made_table(profile, filter, CALOR_BY_FRAME_DOMAIN),
              "draw 100, [Outside any frame] 20, net 10");
  g_assert_cmpfloat_with_epsilon(total(profile, filter, CALOR_BY_FRAME_DOMAIN), 0.120, 1e-9);
  set_condition(filter,
                (CalorCondition){ made_group(profile, CALOR_BY_FRAME_DOMAIN, "draw"), TRUE });
  assert_tree(made_table(profile, filter, CALOR_BY_THREAD), "t0 (TID: 100) 10, t1 (TID: 101) 10");

  g_array_set_size(filter->conditions, 0);
  filter->frames.only_slow = TRUE;
  assert_tree(made_table(profile, filter, CALOR_BY_MODULE), "prog 60");
  filter->frames = (CalorFrameCondition){ 10 * MS, 11 * MS };
  assert_tree(made_table(profile, filter, CALOR_BY_MODULE), "prog 40");
  filter->metric = CALOR_METRIC_FRAME_COUNT;
  assert_tree(made_table(profile, filter, CALOR_BY_FRAME_DOMAIN), "draw 2");
}

static void test_frames_in_views(void)
{
  g_autoptr(CalorProfile) profile = MADE_PROFILE({ framed });
  g_autoptr(CalorFilter) filter = calor_filter_new();
  g_autoptr(CalorSummary) summary = calor_summary_new(profile, filter);
  g_assert_nonnull(made_item(summary, "Slow Frames")->advice);
  const GArray *bins = g_array_index(summary->distributions, CalorDistribution, 0).bins;
  g_assert_cmpstr(g_array_index(bins, CalorDistributionBin, 0).label, ==, "10 ms to 12.5 ms");
  g_assert_cmpfloat(g_array_index(bins, CalorDistributionBin, 0).counts[0][0], ==, 2);
  g_assert_cmpfloat(g_array_index(bins, CalorDistributionBin, bins->len - 1).counts[0][1], ==, 1);
  const GArray *cells = g_array_index(summary->lists, CalorSummaryList, 0).cells;
  g_assert_cmpfloat_with_epsilon(g_array_index(cells, CalorCell, 2).number, 1.0 / 3, 1e-9);

  g_autoptr(CalorTimeline) timeline = calor_timeline_new(profile, filter, 0, 0, NULL);
  g_assert_cmpuint(calor_timeline_n_frame_rows(timeline), ==, 2);
  g_assert_true(calor_timeline_frame(timeline, 0, (CalorTimeSpan){ 45 * MS, 46 * MS })->is_slow);
  CalorCurvePoint points[4];
  calor_timeline_read_curve(timeline, 0, (CalorTimeSpan){ 0, 80 * MS }, points, 4);
  g_assert_cmpfloat(points[1].top, ==, 2);
  g_assert_cmpfloat(points[2].top, ==, -3);
  g_assert_true(isnan(points[3].mean));
}

/* Whatever the frames, the time within a domain and the time outside it make up the whole. */
static void test_random_frames(void)
{
  g_autoptr(GRand) random = g_rand_new_with_seed(7);
  for (guint round = 0; round < 10; round++) {
    g_autoptr(GString) text = g_string_new("1 main | event frame domain d0 1 1\n");
    for (guint i = 0; i < 30; i++) {
      int length = g_rand_int_range(random, 2, 12), n_frames = g_rand_int_range(random, 1, 3);
      g_string_append_printf(text, "%d main | event frame domain d%d %d %d\n", length,
                             g_rand_int_range(random, 0, 3), length / n_frames, n_frames);
      g_string_append_printf(text, "%d main | wait mutex m\n", g_rand_int_range(random, 1, 9));
    }
    g_autoptr(CalorProfile) profile = MADE_PROFILE({ text->str });
    g_autoptr(CalorFilter) filter = made_filter(CALOR_METRIC_WAIT_TIME);
    g_array_append_vals(filter->times, (&(CalorTimeCondition){ { 7 * MS, 77 * MS } }), 1);
    g_autoptr(CalorTree) tree = made_table(profile, filter, CALOR_BY_FRAME_DOMAIN);
    double within = calor_row_value(made_row(tree, "d0"), 0, filter->metric, CALOR_SCOPE_TOTAL);
    CalorGroup domain = made_group(profile, CALOR_BY_FRAME_DOMAIN, "d0");
    set_condition(filter, (CalorCondition){ domain });
    g_assert_cmpfloat_with_epsilon(total(profile, filter, CALOR_BY_FUNCTION), within, 1e-7);
    set_condition(filter, (CalorCondition){ domain, TRUE });
    g_assert_cmpfloat_with_epsilon(total(profile, filter, CALOR_BY_FUNCTION), 0.07 - within, 1e-7);
  }
}

int main(int argc, char **argv)
{
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/tasks/nesting", test_nesting);
  g_test_add_func("/tasks/rows", test_task_rows);
  g_test_add_func("/tasks/frames", test_frames);
  g_test_add_func("/tasks/frames-in-views", test_frames_in_views);
  g_test_add_func("/tasks/random-frames", test_random_frames);
  return run_tests_in_scratch_dir();
}
