#include "counted.h"
#include "events/named-metrics.h"
#include "scratch-dir.h"

#include <math.h>

#define assert_near(value, expected) g_assert_cmpfloat_with_epsilon(value, expected, 1e-6)

static double value(CalorTree *tree, const char *row, CalorMetric metric)
{
  return calor_row_value(made_row(tree, row), 0, metric, CALOR_SCOPE_SELF);
}

static CalorSummary *summarize(CalorProfile *profile)
{
  g_autoptr(CalorFilter) filter = calor_filter_new();
  return calor_summary_new(profile, filter);
}

static gboolean warns(const CalorSummary *summary, const char *pattern)
{
  for (guint i = 0; i < summary->warnings->len; i++) {
    if (g_pattern_match_simple(pattern, summary->warnings->pdata[i]))
      return TRUE;
  }
  return FALSE;
}

static void test_multiplexing(void)
{
  g_autoptr(CalorProfile) profile =
      MADE_PROFILE({ "1 main;a\n0 main;a | event event-sample event misses 30\n"
                     "0 main;b | event event-sample event misses 10\n"
                     "1 main | event event-total event misses 40 8 2\n"
                     "1 main | event event-total event counted 7 0 0\n",
                     .analysis = "runsa" });
  CalorMetric misses = calor_metric_of_event("misses");
  g_assert_cmpint(calor_profile_lead_metric(profile), ==, misses);
  g_assert_false(calor_profile_has_metric(profile, calor_metric_of_event("counted")));
  g_autoptr(CalorFilter) filter = made_filter(misses);
  assert_tree(calor_query_top_down(profile, filter), "main 160/0 (a 120, b 40)");
  g_autoptr(CalorSummary) summary = summarize(profile);
  g_assert_true(warns(summary, "*multiplexed*25%*"));
}

static void test_comparison(void)
{
  g_autoptr(CalorProfile) profile = MADE_PROFILE(
      { "1 f\n0 f | event event-sample event x 5\n0 f | event event-sample event y 7" },
      { "1 f\n0 f | event event-sample event y 9" });
  g_autoptr(CalorFilter) filter = made_filter(calor_metric_of_event("y"));
  assert_tree(made_table(profile, filter, CALOR_BY_FUNCTION), "f 7>9");
  filter->metric = calor_metric_of_event("x");
  assert_tree(made_table(profile, filter, CALOR_BY_FUNCTION), "f 5>nan/nan");
}

static void test_zen(void)
{
  g_autofree char *stacks = zen_5_pipeline();
  g_autoptr(CalorProfile) profile =
      MADE_PROFILE({ stacks, .analysis = "uarch-exploration", COUNTED_ZEN_5 });
  g_autoptr(CalorTree) tree = made_table(profile, NULL, CALOR_BY_FUNCTION);
  static const double chase[] = { 2, 10, 10, 0, 9, 5, 4, 1, 1, 0, 80, 72, 8 };
  for (guint i = 0; i < G_N_ELEMENTS(chase); i++)
    assert_near(value(tree, "chase", CALOR_METRIC_CPI + i), chase[i]);
  assert_near(value(tree, "decide", CALOR_METRIC_BRANCH_MISPREDICT), 38);
  g_assert_true(isnan(value(tree, "rare", CALOR_METRIC_CPI)));
  g_autoptr(CalorSummary) summary = summarize(profile);
  g_assert_nonnull(made_item(summary, "Memory Bound")->advice);
  g_assert_null(made_item(summary, "Core Bound")->advice);
  g_assert_nonnull(strstr(summary->finding, "Memory Bound"));
}

#define GRACEMONT                                                                                  \
  "CPU_CLK_UNHALTED.CORE 200 TOPDOWN_RETIRING.ALL 300 UOPS_RETIRED.MS 50 TOPDOWN_FE_BOUND.ALL "    \
  "200 "                                                                                           \
  "TOPDOWN_FE_BOUND.FRONTEND_LATENCY 150 TOPDOWN_BAD_SPECULATION.MISPREDICT 80 "                   \
  "TOPDOWN_BE_BOUND.ALL 400 TOPDOWN_BE_BOUND.MEM_SCHEDULER 100 MEM_SCHEDULER_BLOCK.ST_BUF 10 "     \
  "MEM_SCHEDULER_BLOCK.ALL 20 "

/* Intel's formulas, worked out for 800 slots of Skylake and 1,000 of each other core. */
static void test_intel(void)
{
  static const struct {
    int model;
    const char *counts;
    double figures[12];
  } cases[] = {
    { 0x55,
      "CPU_CLK_UNHALTED.THREAD 200 INST_RETIRED.ANY 200 UOPS_RETIRED.RETIRE_SLOTS 200 "
      "UOPS_RETIRED.MACRO_FUSED 40 UOPS_ISSUED.ANY 240 INT_MISC.RECOVERY_CYCLES 10 "
      "IDQ_UOPS_NOT_DELIVERED.CORE 120 IDQ_UOPS_NOT_DELIVERED.CYCLES_0_UOPS_DELIV.CORE 20 "
      "CPU_CLK_UNHALTED.ONE_THREAD_ACTIVE 1 CPU_CLK_UNHALTED.REF_XCLK 2 "
      "BR_MISP_RETIRED.ALL_BRANCHES 3 MACHINE_CLEARS.COUNT 1 CYCLE_ACTIVITY.STALLS_MEM_ANY 50 "
      "EXE_ACTIVITY.BOUND_ON_STORES 10 CYCLE_ACTIVITY.STALLS_TOTAL 70 EXE_ACTIVITY.1_PORTS_UTIL 10 "
      "EXE_ACTIVITY.2_PORTS_UTIL 40",
      { 25, 20, 5, 15, 10, 5, 10, 7.5, 2.5, 50, 30, 20 } },
    { 0x8f,
      "TOPDOWN.SLOTS_P 1000 UOPS_RETIRED.SLOTS 300 UOPS_RETIRED.HEAVY 50 INT_MISC.UOP_DROPPING 10 "
      "IDQ_UOPS_NOT_DELIVERED.CORE 210 IDQ_UOPS_NOT_DELIVERED.CYCLES_0_UOPS_DELIV.CORE 20 "
      "TOPDOWN.BACKEND_BOUND_SLOTS 400 TOPDOWN.MEMORY_BOUND_SLOTS 250 "
      "TOPDOWN.BR_MISPREDICT_SLOTS 80",
      { 30, 25, 5, 20, 11, 9, 10, 8, 2, 40, 25, 15 } },
    { 0xbe, GRACEMONT "LD_HEAD.ANY_AT_RET 40", { 30, 25, 5, 20, 15, 5, 10, 8, 2, 40, 25, 15 } },
    { 0xbe, GRACEMONT "LD_HEAD.ANY_AT_RET 90", { 30, 25, 5, 20, 15, 5, 10, 8, 2, 40, 40, 0 } },
  };
  for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(GString) text = g_string_new(NULL);
    add_counts(text, "f", cases[i].counts);
    g_autoptr(CalorProfile) profile =
        MADE_PROFILE({ text->str, .analysis = "uarch-exploration", COUNTED_INTEL(cases[i].model) });
    g_autoptr(CalorTree) tree = made_table(profile, NULL, CALOR_BY_FUNCTION);
    for (guint f = 0; f < G_N_ELEMENTS(cases[i].figures); f++)
      assert_near(value(tree, "f", CALOR_METRIC_RETIRING + f), cases[i].figures[f]);
  }
}

static void test_hybrid(void)
{
  g_autoptr(GString) text = g_string_new(NULL);
  add_counts(text, "both",
             "cpu_core/CPU_CLK_UNHALTED.THREAD/ 200 cpu_core/TOPDOWN.SLOTS_P/ 1200 "
             "cpu_core/UOPS_RETIRED.SLOTS/ 600 cpu_core/TOPDOWN.MEMORY_BOUND_SLOTS/ 300 "
             "cpu_atom/CPU_CLK_UNHALTED.CORE/ 160 cpu_atom/TOPDOWN_RETIRING.ALL/ 200");
  add_counts(text, "small", "cpu_atom/CPU_CLK_UNHALTED.CORE/ 20 cpu_atom/TOPDOWN_RETIRING.ALL/ 10");
  g_autoptr(CalorProfile) profile =
      MADE_PROFILE({ text->str, .analysis = "uarch-exploration", COUNTED_INTEL(0x97) });
  g_autoptr(CalorTree) tree = made_table(profile, NULL, CALOR_BY_FUNCTION);
  CalorRow *both = made_row(tree, "both");
  assert_near(value(tree, "both", CALOR_METRIC_RETIRING), 40);
  g_assert_false(calor_row_is_estimate(both, 0, CALOR_METRIC_RETIRING, CALOR_SCOPE_SELF));
  assert_near(value(tree, "both", CALOR_METRIC_MEMORY_BOUND), 25);
  g_assert_true(calor_row_is_estimate(both, 0, CALOR_METRIC_MEMORY_BOUND, CALOR_SCOPE_SELF));
  g_assert_true(isnan(value(tree, "small", CALOR_METRIC_MEMORY_BOUND)));
  g_assert_true(
      calor_row_is_estimate(made_row(tree, "small"), 0, CALOR_METRIC_RETIRING, CALOR_SCOPE_SELF));
}

static void test_three_kinds(void)
{
  g_autoptr(GString) text = g_string_new(NULL);
  add_counts(text, "f",
             "cpu_atom/CPU_CLK_UNHALTED.CORE/ 100 cpu_atom/INST_RETIRED.ANY/ 150 "
             "cpu_lowpower/CPU_CLK_UNHALTED.CORE/ 300 cpu_lowpower/INST_RETIRED.ANY/ 50");
  g_autoptr(CalorProfile) profile =
      MADE_PROFILE({ text->str, .analysis = "uarch-exploration", COUNTED_INTEL(0xc5) });
  g_autoptr(CalorTree) tree = made_table(profile, NULL, CALOR_BY_FUNCTION);
  assert_near(value(tree, "f", CALOR_METRIC_CPI), 2);
}

/* 1,000,000 + 2 * 10,000 + 4 * 20,000 + 8 * 50,000 + 16 * 100,000 operations in 0.1 s. */
static void test_gflops(void)
{
  g_autoptr(GString) text = g_string_new(NULL);
  add_counts(text, "f",
             "FP_ARITH_INST_RETIRED.SCALAR 1000 FP_ARITH_INST_RETIRED.128B_PACKED_DOUBLE 10 "
             "FP_ARITH_INST_RETIRED.4_FLOPS 20 FP_ARITH_INST_RETIRED.8_FLOPS 50 "
             "FP_ARITH_INST_RETIRED.512B_PACKED_SINGLE 100");
  g_autoptr(CalorProfile) profile =
      MADE_PROFILE({ text->str, .analysis = "hpc-performance", COUNTED_INTEL(0x8f) });
  g_autoptr(CalorSummary) summary = summarize(profile);
  assert_near(made_item(summary, "GFLOPS")->values[0], 0.031);
}

static void test_generic(void)
{
  g_autoptr(GString) text = g_string_new(NULL);
  add_counts(text, "f", "cycles:uP 300 instructions:u 200");
  g_autoptr(CalorProfile) profile = MADE_PROFILE({ text->str });
  g_autoptr(CalorSummary) summary = summarize(profile);
  assert_near(made_item(summary, "CPI Rate")->values[0], 1.5);
}

static void test_missing(void)
{
  g_autoptr(CalorProfile) profile =
      MADE_PROFILE({ "200 f\n0 f | event event-missing event cycles no-counters",
                     .analysis = "performance-snapshot" });
  g_autoptr(CalorSummary) summary = summarize(profile);
  g_assert_true(isnan(made_item(summary, "CPI Rate")->values[0]));
  g_assert_true(isnan(made_item(summary, "Memory Bound")->values[0]));
  g_assert_true(warns(summary, "CPI Rate, Retiring, *: no-counters."));
  g_assert_nonnull(strstr(summary->finding, "Run hotspots next."));
}

static void test_memory(void)
{
  g_autoptr(GString) text = g_string_new("10 f | event memory-bandwidth 3000000 1000000\n10 f\n"
                                         "10 f | event memory-bandwidth 1000000 1000000\n10 f\n");
  for (guint i = 0; i < 10; i++)
    g_string_append(text, "0 f | event memory-sample memory-variable table 1 100 300 5 2\n"
                          "0 f | event memory-sample memory-variable table 1 100 100 5 1\n");
  g_string_append(text, "0 f | event memory-sample memory-area [Stack] 1 100 4 1\n");
  g_autoptr(CalorProfile) profile = MADE_PROFILE({ text->str, .analysis = "memory-access" });
  g_autoptr(CalorTree) tree = made_table(profile, NULL, CALOR_BY_MEMORY_OBJECT);
  assert_near(value(tree, "table", CALOR_METRIC_SAMPLED_DRAM_LOADS), 2000);
  assert_near(value(tree, "table", CALOR_METRIC_LOAD_LATENCY), 200);
  assert_near(value(tree, "table", CALOR_METRIC_REMOTE_LOAD_SHARE), 50);
  g_assert_true(isnan(value(tree, "[Stack]", CALOR_METRIC_LOAD_LATENCY)));
  g_autoptr(CalorSummary) summary = summarize(profile);
  assert_near(made_item(summary, "DRAM Bandwidth")->values[0] / 1e6, 300);
  assert_near(made_item(summary, "Peak DRAM Bandwidth")->values[0] / 1e6, 400);
}

int main(int argc, char **argv)
{
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/figures/multiplexing", test_multiplexing);
  g_test_add_func("/figures/comparison", test_comparison);
  g_test_add_func("/figures/zen", test_zen);
  g_test_add_func("/figures/intel", test_intel);
  g_test_add_func("/figures/hybrid", test_hybrid);
  g_test_add_func("/figures/three-kinds", test_three_kinds);
  g_test_add_func("/figures/gflops", test_gflops);
  g_test_add_func("/figures/generic", test_generic);
  g_test_add_func("/figures/missing", test_missing);
  g_test_add_func("/figures/memory", test_memory);
  return run_tests_in_scratch_dir();
}
