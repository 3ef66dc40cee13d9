#include "compare/regression.h"
#include "compare/statistics.h"
#include "compare/text-diff.h"
#include "made-result.h"
#include "scratch-dir.h"
#include "summary/summary.h"

#include <math.h>

static CalorChange change_of(CalorProfile *profile, const char *function)
{
  g_autoptr(CalorTree) tree = made_table(profile, NULL, CALOR_BY_FUNCTION);
  return calor_row_change(made_row(tree, function), CALOR_METRIC_CPU_TIME, CALOR_SCOPE_SELF);
}

static void test_matches_across_a_rebuild(void)
{
  g_autoptr(CalorProfile) profile = MADE_PROFILE(
      { "6 main:1;host:2+f:3\n2 main:1;g:4\n1 main:1;g:5\n",
        .source = "main\nhost\nhot(x + 1);\nfor j\nfor k\n" },
      { "1 main:3;g:7\n2 main:3;g:6\n5 main:3;host:4;f:5\n", "renamed", "/elsewhere/v2.c",
        "new\n\nmain\n  host\nhot(x + 2);\nfor k\nfor j\n", .first_address = 0x5000 });
  assert_tree(made_table(profile, NULL, CALOR_BY_FUNCTION), "f 6>5, g 3>3");
  assert_tree(made_table(profile, NULL, CALOR_BY_MODULE), "renamed 9>8");
  assert_tree(made_table(profile, NULL, CALOR_BY_SOURCE_LINE),
              "v2.c:5 6>5, v2.c:7 2>1, v2.c:6 1>2");
  assert_tree(made_table(profile, NULL, CALOR_BY_THREAD), "t0 (TID: 100) 9>8");
  g_assert_null(calor_profile_warnings(profile)[0]);
}

static void test_one_build_has_no_renamed_functions(void)
{
  g_autoptr(CalorProfile) same = MADE_PROFILE({ "2 lib!f(int)\n" }, { "1 lib!f(double)\n" });
  assert_tree(made_table(same, NULL, CALOR_BY_FUNCTION), "f 2>0, f 0>1");
  g_autoptr(CalorProfile) rebuilt =
      MADE_PROFILE({ "2 lib!f(int)\n" }, { "1 lib!f(double)\n", .first_address = 0x100 });
  assert_tree(made_table(rebuilt, NULL, CALOR_BY_FUNCTION), "f 2>1");
}

static void test_gate_refuses_a_crash(void)
{
  g_autoptr(CalorProfile) profile = MADE_PROFILE({ "500 f\n" }, { "5 f\n", .exit_code = 1 });
  g_autoptr(CalorFilter) all = calor_filter_new();
  gboolean has_regressed = FALSE;
  g_autofree char *outcome = NULL;
  g_autoptr(GError) error = NULL;
  g_assert_false(calor_regression_check(profile, all, NULL, 5, &has_regressed, &outcome, &error));
  g_assert_nonnull(strstr(error->message, "failed"));
}

static void test_team_beside_a_long_serial_part(void)
{
  g_autoptr(CalorProfile) profile =
      MADE_PROFILE({ "1000 t0 f\n1 t1 tick\n" }, { "1000 t0 f\n40 t1 g\n" },
                   { "1000 t0 f\n20 t1 g\n20 t2 g\n" });
  g_autoptr(CalorFilter) all = calor_filter_new();
  g_autoptr(CalorSummary) summary = calor_summary_new(profile, all);
  for (guint i = 0; i < 3; i++)
    g_assert_cmpuint(g_array_index(summary->scaling->points, CalorScalingPoint, i).n_threads, ==,
                     i + 1);
}

static void test_doubtful_settings(void)
{
  g_autoptr(CalorProfile) profile = MADE_PROFILE({ "5 f\n" }, { "5 sleep\n", .sampler = "hw" });
  const char *const *warnings = calor_profile_warnings(profile);
  g_assert_true(g_str_has_prefix(warnings[0], calor_profile_result(profile, 1)->name));
  g_assert_nonnull(strstr(warnings[0], "no samples"));
  g_assert_nonnull(strstr(warnings[1], "samplers differ"));
  g_autoptr(CalorFilter) all = calor_filter_new();
  gboolean has_regressed = FALSE;
  g_autofree char *outcome = NULL;
  g_assert_false(calor_regression_check(profile, all, NULL, 5, &has_regressed, &outcome, NULL));
}

static void test_single_run_verdicts(void)
{
  g_autoptr(CalorProfile) profile =
      MADE_PROFILE({ "900 a\n900 b\n900 c\n900 tuned\n300 old\n3 rare\n" },
                   { "930 a\n880 b\n900 c\n450 tuned\n300 fresh\n" });
  g_assert_cmpint(change_of(profile, "a").verdict, ==, CALOR_VERDICT_SAME);
  g_assert_cmpint(change_of(profile, "rare").verdict, ==, CALOR_VERDICT_SAME);
  g_assert_cmpint(change_of(profile, "old").verdict, ==, CALOR_VERDICT_GONE);
  g_assert_cmpint(change_of(profile, "fresh").verdict, ==, CALOR_VERDICT_NEW);
  CalorChange tuned = change_of(profile, "tuned");
  g_assert_cmpint(tuned.verdict, ==, CALOR_VERDICT_FASTER);
  g_assert_true(tuned.low > 0 && tuned.low < 0.45 && tuned.high > 0.45);
  g_autoptr(CalorFilter) all = calor_filter_new();
  g_autoptr(CalorSummary) summary = calor_summary_new(profile, all);
  g_assert_cmpstr(
      summary->finding, ==,
      "Elapsed time fell 11%, from 3.903s to 3.460s; tuned takes 0.450s less CPU time.");
}

static void test_slower_machine_is_no_change(void)
{
  g_autoptr(CalorProfile) slower =
      MADE_PROFILE({ "4000 a\n2000 b\n1000 c\n" }, { "5000 a\n2500 b\n1250 c\n" });
  g_assert_cmpint(change_of(slower, "a").verdict, ==, CALOR_VERDICT_SAME);
  g_autoptr(CalorProfile) rebuilt =
      MADE_PROFILE({ "4000 a\n2000 b\n1000 c\n" }, { "2000 a\n1000 b\n500 c\n" });
  g_assert_cmpint(change_of(rebuilt, "a").verdict, ==, CALOR_VERDICT_FASTER);
}

/* Each run is up to 15% off as a whole, and each function up to 4% by itself. */
static char *noisy_runs(GRand *rand, double factor_of_a)
{
  GString *text = g_string_new(NULL);
  for (guint run = 0; run < 8; run++) {
    double machine = g_rand_double_range(rand, 0.85, 1.15);
    g_string_append(text, run > 0 ? "--\n" : "");
    for (int name = 'a'; name <= 'd'; name++)
      g_string_append_printf(text, "%.0f %c\n",
                             500 * machine * g_rand_double_range(rand, 0.96, 1.04)
                                 * (name == 'a' ? factor_of_a : 1),
                             name);
  }
  return g_string_free(text, FALSE);
}

static void test_repeats_measure_noise(void)
{
  g_autoptr(GRand) rand = g_rand_new_with_seed(11);
  for (guint round = 0; round < 10; round++) {
    g_autofree char *before = noisy_runs(rand, 1);
    g_autofree char *after = noisy_runs(rand, 1.25);
    g_autoptr(CalorProfile) profile = MADE_PROFILE({ before }, { after });
    g_assert_cmpint(change_of(profile, "a").verdict, ==, CALOR_VERDICT_SLOWER);
    g_assert_cmpint(change_of(profile, "b").verdict, ==, CALOR_VERDICT_SAME);
    g_assert_cmpstr(change_of(profile, "b").confidence, ==, "high");
  }
}

static void test_scaling(void)
{
  g_autoptr(CalorProfile) profile =
      MADE_PROFILE({ "200 t0 setup\n200 t1 sleep\n800 t1 work\n" },
                   { "200 t0 setup\n200 t1 sleep\n200 t2 sleep\n400 t1 work\n400 t2 work\n" },
                   { "200 t0 setup\n200 t1 sleep\n200 t2 sleep\n200 t3 sleep\n200 t4 sleep\n"
                     "200 t1 work\n200 t2 work\n200 t3 work\n200 t4 work\n" });
  g_autoptr(CalorFilter) all = calor_filter_new();
  g_autoptr(CalorSummary) summary = calor_summary_new(profile, all);
  g_assert_true(g_str_has_prefix(summary->finding, "From 1 to 4 threads the speed-up is 2.50x, an "
                                                   "efficiency of 62%. setup does not scale"));
  g_assert_cmpuint(summary->scaling->losses->len, ==, 1);
  g_assert_cmpfloat_with_epsilon(
      g_array_index(summary->scaling->losses, CalorScalingLoss, 0).lost_s, 0.15, 0.005);

  g_array_append_vals(all->times, &(CalorTimeCondition){ { 900000000, G_MAXINT64 } }, 1);
  g_autoptr(CalorSummary) of_end = calor_summary_new(profile, all);
  g_assert_true(g_str_has_prefix(of_end->finding, "There is no speed-up"));
}

static void test_scaling_of_waiting_is_doubted(void)
{
  g_autoptr(CalorProfile) profile =
      MADE_PROFILE({ "90 f\n900 sleep\n" }, { "90 f\n" }, { "45 f\n45 t1 f\n" });
  g_assert_nonnull(strstr(calor_profile_warnings(profile)[0], "less than one CPU"));
  g_assert_null(calor_profile_warnings(profile)[1]);
}

static void test_critical_values(void)
{
  g_assert_cmpfloat_with_epsilon(calor_normal_critical(0.05), 1.960, 0.001);
  g_assert_cmpfloat_with_epsilon(calor_t_critical(0.05, 1), 12.706, 0.001);
  g_assert_cmpfloat_with_epsilon(calor_t_critical(0.01, 5), 4.032, 0.001);
  g_assert_cmpfloat_with_epsilon(calor_t_critical(0.001, 18), 3.922, 0.001);
}

static char *random_text(GRand *rand, guint *n_lines)
{
  GString *text = g_string_new(NULL);
  *n_lines = g_rand_int_range(rand, 0, 40);
  for (guint i = 0; i < *n_lines; i++)
    g_string_append_printf(text, "x = %d;\n", g_rand_int_range(rand, 0, 25));
  return g_string_free(text, FALSE);
}

static void test_diff_has_every_line_once(void)
{
  g_autoptr(GRand) rand = g_rand_new_with_seed(3);
  for (guint round = 0; round < 500; round++) {
    guint n_lines[2];
    g_autofree char *first = random_text(rand, &n_lines[0]);
    g_autofree char *second = random_text(rand, &n_lines[1]);
    g_autoptr(GArray) pairs = calor_text_diff(first, second);
    CalorLinePair last = { 0 };
    for (guint i = 0; i < pairs->len; i++) {
      CalorLinePair pair = g_array_index(pairs, CalorLinePair, i);
      g_assert_true(pair.first != 0 || pair.second != 0);
      g_assert_true(pair.first == 0 || pair.first == ++last.first);
      g_assert_true(pair.second == 0 || pair.second == ++last.second);
    }
    g_assert_true(last.first == n_lines[0] && last.second == n_lines[1]);
  }
}

int main(int argc, char **argv)
{
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/comparison/matches-across-a-rebuild", test_matches_across_a_rebuild);
  g_test_add_func("/comparison/one-build-has-no-renamed-functions",
                  test_one_build_has_no_renamed_functions);
  g_test_add_func("/comparison/gate-refuses-a-crash", test_gate_refuses_a_crash);
  g_test_add_func("/comparison/team-beside-a-long-serial-part",
                  test_team_beside_a_long_serial_part);
  g_test_add_func("/comparison/doubtful-settings", test_doubtful_settings);
  g_test_add_func("/comparison/single-run-verdicts", test_single_run_verdicts);
  g_test_add_func("/comparison/slower-machine-is-no-change", test_slower_machine_is_no_change);
  g_test_add_func("/comparison/repeats-measure-noise", test_repeats_measure_noise);
  g_test_add_func("/comparison/scaling", test_scaling);
  g_test_add_func("/comparison/scaling-of-waiting-is-doubted", test_scaling_of_waiting_is_doubted);
  g_test_add_func("/comparison/critical-values", test_critical_values);
  g_test_add_func("/comparison/diff-has-every-line-once", test_diff_has_every_line_once);
  return run_tests_in_scratch_dir();
}
