#include "compare/regression.h"
#include "made-job.h"
#include "mpi/rank-spread.h"
#include "scratch-dir.h"
#include "timeline/timeline.h"

#include <math.h>

static const char io[] =
    "10 main;load:3;libc.so.6!read | event io file /d/in 10 1 0 4000 0 12\n"
    "10 sleep\n"
    "40 main;save:7;libc.so.6!write | event io file /d/out 20 2000 1 8000 1 3\n"
    "40 main;work | event io file /d/map 0 7 1 0 5\n"
    "40 [Unattributed] | event io unattributed - 0 0 1 100 0\n"
    "40 main | event io-account 4100 8000\n"
    "40 main;work\n";

static void test_io(void)
{
  g_autoptr(CalorProfile) profile = MADE_PROFILE({ io, .analysis = "io" });
  g_autoptr(CalorFilter) filter = made_filter(calor_profile_lead_metric(profile));
  assert_tree(made_table(profile, filter, CALOR_BY_FILE),
              "/d/out 20, /d/in 10, /d/map 0, [Unattributed I/O] 0");
  g_autoptr(CalorTree) lines = made_table(profile, filter, CALOR_BY_SOURCE_LINE);
  g_assert_true(calor_tree_table(lines)->pdata[0] == made_row(lines, "prog.c:7"));

  g_autoptr(CalorSummary) summary = calor_summary_new(profile, filter);
  g_assert_nonnull(strstr(summary->finding, "/d/out (0.020s)"));
  g_assert_nonnull(strstr(summary->finding, "save (chiefly at prog.c:7)"));
  g_assert_cmpstr(made_item(summary, "Bytes Read")->texts[0], ==, "4.1 kB");
  g_assert_cmpstr(made_item(summary, "Kernel Bytes Read")->texts[0], ==, "4.1 kB");
  g_assert_cmpstr(made_item(summary, "Unattributed Bytes")->texts[0], ==, "100 B");
  g_assert_cmpfloat(made_item(summary, "I/O Count")->values[0], ==, 2001);
  g_assert_cmpfloat(made_item(summary, "Major Faults")->values[0], ==, 7);
  g_assert_nonnull(made_item(summary, "Tiny Writes")->advice);
  const CalorDistribution *sizes = &g_array_index(summary->distributions, CalorDistribution, 0);
  g_assert_cmpstr(g_array_index(sizes->bins, CalorDistributionBin, 0).label, ==, "4 B to 8 B");
  g_assert_cmpfloat(g_array_index(sizes->bins, CalorDistributionBin, 0).counts[0][1], ==, 2000);

  g_autoptr(CalorTimeline) timeline = calor_timeline_new(profile, filter, 0, 0, NULL);
  CalorTimeSpan writing = { 10 * MS, 30 * MS };
  CalorBucket bucket;
  CalorCurvePoint point;
  calor_timeline_read(timeline, CALOR_ALL_TRACKS, writing, &bucket, 1);
  g_assert_cmpfloat(bucket.io, ==, 0.5);
  calor_timeline_read_curve(timeline, 1, writing, &point, 1);
  g_assert_cmpfloat_with_epsilon(point.mean, 200000, 1e-3);
  g_assert_cmpuint(calor_timeline_io_call(timeline, 0, writing)->n_bytes_written, ==, 8000);

  filter->metric = CALOR_METRIC_BYTES_WRITTEN;
  g_array_append_vals(filter->times, &(CalorTimeCondition){ writing }, 1);
  g_array_append_vals(filter->conditions,
                      &(CalorCondition){ made_group(profile, CALOR_BY_FILE, "out") }, 1);
  assert_tree(made_table(profile, filter, CALOR_BY_FUNCTION), "write 4000");
}

static void test_long_call_among_short_ones(void)
{
  g_autoptr(GString) text = g_string_new(NULL);
  for (guint i = 0; i < 1000; i++)
    g_string_append_printf(text, "%s\n",
                           i == 501 ? "900 main | event io file /d/slow 900 1 0 1 0 1\n900 sleep"
                                    : "1 main | event io file /d/quick 1 1 0 1 0 1\n1 sleep");
  g_string_append(text, "5 main");
  g_autoptr(CalorProfile) profile = MADE_PROFILE({ text->str, .analysis = "io" });
  g_autoptr(CalorFilter) filter = calor_filter_new();
  CalorCondition slow = { made_group(profile, CALOR_BY_FILE, "slow") };
  g_autoptr(CalorTimeline) timeline = calor_timeline_new(profile, filter, 0, 0, &slow);
  CalorTimeSpan whole = { 0, 1899UL * MS };
  g_assert_cmpuint(calor_timeline_io_call(timeline, 0, whole)->group.id, ==, slow.group.id);
  CalorBucket bucket;
  calor_timeline_read(timeline, 0, whole, &bucket, 1);
  g_assert_cmpfloat_with_epsilon(bucket.io_highlighted, 900.0 / 1899, 1e-3);
}

static void test_missing_is_not_zero(void)
{
  g_autoptr(CalorProfile) profile =
      MADE_PROFILE({ "5 main", .analysis = "io" }, { "5 main" },
                   { "5 [Unattributed] | event io unattributed - 0 0 1 100\n5 main",
                     .analysis = "io", .sampler = "hw" });
  g_assert_cmpint(calor_profile_lead_metric(profile), ==, CALOR_METRIC_CPU_TIME);
  g_autoptr(CalorFilter) filter = calor_filter_new();
  g_autoptr(CalorSummary) summary = calor_summary_new(profile, filter);
  const double *times_s = made_item(summary, "I/O Wait Time")->values;
  g_assert_true(times_s[0] == 0 && isnan(times_s[1]) && isnan(times_s[2]));
}

#define HEAP(exact, sampled)                                                                       \
  "10 main;keep:4;libc.so.6!malloc | event allocation " #exact " 10\n"                             \
  "10 main;churn:8;libc.so.6!malloc | event allocation " #sampled " 9000 " #sampled                \
  " 9000 " #sampled "\n"                                                                           \
  "10 main;rare;libc.so.6!malloc | event allocation 10000 100 10000 100 10000\n"                   \
  "0 main;churn:8;libc.so.6!malloc | event heap-peak 500 5\n"                                      \
  "0 main | event memory-level 500 500 0 -1\n"                                                     \
  "5 main\n"                                                                                       \
  "0 main;keep:4;libc.so.6!malloc | event heap-peak " #exact " 10\n"                               \
  "0 main | event memory-level 700 " #exact " 0 -1\n"                                              \
  "5 main\n"
#define MEMORY(...)                                                                                \
  {                                                                                                \
    __VA_ARGS__, .analysis = "memory-consumption"                                                  \
  }

static void test_memory(void)
{
  g_autoptr(CalorProfile) profile =
      MADE_PROFILE(MEMORY(HEAP(100000, 900000) "--\n" HEAP(300000, 900000)));
  g_autoptr(CalorFilter) filter = made_filter(calor_profile_lead_metric(profile));
  assert_tree(made_table(profile, filter, CALOR_BY_FUNCTION),
              "churn 900000, keep 200000, rare 10000, main 0");
  g_autoptr(CalorTree) tree = made_table(profile, filter, CALOR_BY_FUNCTION);
  g_autofree char *sampled =
      calor_row_format(made_row(tree, "churn"), calor_tree_sort_column(tree));
  g_autofree char *exact = calor_row_format(made_row(tree, "keep"), calor_tree_sort_column(tree));
  g_assert_cmpstr(sampled, ==, "~900.0 kB");
  g_assert_cmpstr(exact, ==, "200.0 kB");
  g_assert_nonnull(strstr(calor_profile_warnings(profile)[0], "estimates"));
  g_assert_cmpfloat(
      calor_row_value(calor_tree_root(tree), 0, CALOR_METRIC_PEAK_BYTES, CALOR_SCOPE_TOTAL), ==,
      200000);

  g_autoptr(CalorSummary) summary = calor_summary_new(profile, filter);
  g_assert_true(g_str_has_prefix(summary->finding, "churn (chiefly at prog.c:8) allocates 81%"));
  g_assert_cmpstr(made_item(summary, "Peak Heap Size")->texts[0], ==, "200.0 kB");
  g_assert_true(isnan(made_item(summary, "Peak Resident Size")->values[0]));

  g_autoptr(CalorTimeline) timeline = calor_timeline_new(profile, filter, 0, 0, NULL);
  CalorCurvePoint points[2];
  g_assert_cmpuint(calor_timeline_n_curves(timeline), ==, 1);
  calor_timeline_read_curve(timeline, 0, (CalorTimeSpan){ 0, 10 * MS }, points, 2);
  g_assert_true(points[0].top == 100000 && points[1].top == 700);
}

static void test_ranks_that_only_free(void)
{
  MadeJob job = { 2, .end_ns = 20 * MS,
                  .samples = { "10 main:8 | event allocation 0 0 300 3\n",
                               "10 main:8 | event allocation 0 0 100 1\n" } };
  g_autoptr(CalorProfile) profile = made_job_open(&job);
  g_autoptr(CalorFilter) filter = made_filter(CALOR_METRIC_KEPT_BYTES);
  g_autoptr(CalorTree) tree = made_table(profile, filter, CALOR_BY_FUNCTION);
  CalorRankSpread spread = calor_row_spread(calor_tree_root(tree), 0);
  g_assert_cmpfloat(spread.least, ==, -300);
  g_assert_cmpfloat(spread.most, ==, -100);
}

/* A rise of 5% is a change where it was counted, and noise where it rests on 90 samples. */
static void test_verdicts(void)
{
  g_autoptr(CalorProfile) profile =
      MADE_PROFILE(MEMORY(HEAP(100000, 900000)), MEMORY(HEAP(105000, 945000)));
  g_autoptr(CalorFilter) filter = made_filter(CALOR_METRIC_ALLOCATED_BYTES);
  g_autoptr(CalorTree) tree = made_table(profile, filter, CALOR_BY_FUNCTION);
  g_assert_cmpint(
      calor_row_change(made_row(tree, "keep"), filter->metric, CALOR_SCOPE_SELF).verdict, ==,
      CALOR_VERDICT_SLOWER);
  g_assert_cmpint(
      calor_row_change(made_row(tree, "churn"), filter->metric, CALOR_SCOPE_SELF).verdict, ==,
      CALOR_VERDICT_SAME);

  g_autoptr(CalorSummary) summary = calor_summary_new(profile, filter);
  g_assert_true(g_str_has_prefix(
      summary->finding, "Peak Heap Size went from 100.0 kB to 105.0 kB, most of all in keep."));
  gboolean has_regressed = FALSE;
  g_autofree char *outcome = NULL;
  g_assert_true(
      calor_regression_check(profile, filter, "Peak Heap Size", 2, &has_regressed, &outcome, NULL));
  g_assert_true(has_regressed);
}

static void test_sizes(void)
{
  static const struct {
    double n_bytes;
    const char *text;
  } sizes[] = { { -0.2, "0 B" }, { 999, "999 B" }, { 999960, "1.0 MB" }, { -12.3e6, "-12.3 MB" } };
  for (guint i = 0; i < G_N_ELEMENTS(sizes); i++) {
    g_autofree char *text = calor_value_format(sizes[i].n_bytes, CALOR_UNIT_BYTES);
    g_assert_cmpstr(text, ==, sizes[i].text);
  }
}

int main(int argc, char **argv)
{
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/resources/io", test_io);
  g_test_add_func("/resources/long-call-among-short-ones", test_long_call_among_short_ones);
  g_test_add_func("/resources/missing-is-not-zero", test_missing_is_not_zero);
  g_test_add_func("/resources/memory", test_memory);
  g_test_add_func("/resources/ranks-that-only-free", test_ranks_that_only_free);
  g_test_add_func("/resources/verdicts", test_verdicts);
  g_test_add_func("/resources/sizes", test_sizes);
  return run_tests_in_scratch_dir();
}
