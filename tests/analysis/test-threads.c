/* Waits, blame and OpenMP regions, in queries, summaries, timelines and comparisons. */
#include "made-result.h"
#include "scratch-dir.h"
#include "summary/summary.h"
#include "timeline/timeline.h"

#include <math.h>

#define MS ((guint64)1000000)
#define LOCK "libc.so.6!pthread_mutex_lock"
#define FORK "libgomp.so.1!GOMP_parallel"

#define assert_near(value, expected) g_assert_cmpfloat_with_epsilon(value, expected, 0.003)

/* One thread works for 200 ms while the other waits; then three work, and one waits. */
static const MadeResult locks = {
  "200 t0 main;hog:3\n"
  "200 t1 victim:7;" LOCK " | blame mutex nobody\n"
  "200 t1 victim:7;" LOCK " | wait mutex hot 0\n"
  "100 t0 main;work\n"
  "100 t1 work\n"
  "200 t2 sleep\n"
  "100 t2 work\n"
  "200 t3 sleep\n"
  "100 t3 idler:9;libc.so.6!pthread_cond_wait | wait condition\n",
  .analysis = "threading",
};

static const MadeResult regions = {
  "100 t0 main;fill:2\n"
  "200 t0 main;solve:5;" FORK " | segment solve:5 50\n"
  "200 t0 main;solve:5;" FORK ";solve:6;dot | in solve:5\n"
  "100 t1 sleep\n"
  "100 t1 main;solve:5;" FORK ";libgomp.so.1!start;solve:6;dot | in solve:5\n"
  "100 t1 main;solve:5;" FORK ";libgomp.so.1!gomp_barrier_wait | in solve:5\n"
  "100 t1 main;solve:5;" FORK ";libgomp.so.1!gomp_barrier_wait | idle\n"
  "100 t0 main;print\n",
  .analysis = "hpc-performance",
};

static CalorTree *table_by(CalorProfile *profile, CalorMetric metric, CalorGrouping grouping,
                           CalorCallStackMode mode)
{
  g_autoptr(CalorFilter) filter = calor_filter_new();
  filter->metric = metric;
  filter->call_stack_mode = mode;
  return made_table(profile, filter, grouping);
}

static double value(CalorTree *tree, const char *label, CalorMetric metric)
{
  return calor_row_value(made_row(tree, label), 0, metric, CALOR_SCOPE_SELF);
}

static CalorSummary *summarize(CalorProfile *profile)
{
  g_autoptr(CalorFilter) all = calor_filter_new();
  return calor_summary_new(profile, all);
}

static const CalorSummaryItem *item(const CalorSummary *summary, const char *start)
{
  for (guint i = 0; i < summary->items->len; i++) {
    if (g_str_has_prefix(g_array_index(summary->items, CalorSummaryItem, i).label, start))
      return &g_array_index(summary->items, CalorSummaryItem, i);
  }
  return NULL;
}

static void test_waits_by_object_and_caller(void)
{
  g_autoptr(CalorProfile) profile = MADE_PROFILE(locks);
  assert_tree(made_table(profile, NULL, CALOR_BY_SYNC_OBJECT),
              "Mutex hot 200, Condition Variable in idler at prog.c:9 100, Mutex nobody 0");
  g_autoptr(CalorTree) callees =
      table_by(profile, CALOR_METRIC_WAIT_TIME, CALOR_BY_FUNCTION, CALOR_STACKS_USER_PLUS_ONE);
  assert_near(value(callees, "pthread_mutex_lock", CALOR_METRIC_WAIT_TIME), 0.2);
  assert_near(value(callees, "victim", CALOR_METRIC_BLAME_TIME), 0.2);
  g_autoptr(CalorTree) callers =
      table_by(profile, CALOR_METRIC_WAIT_TIME, CALOR_BY_FUNCTION, CALOR_STACKS_USER_ONLY);
  assert_near(value(callers, "victim", CALOR_METRIC_BLAME_TIME), 0.2);
  assert_near(value(callers, "victim", CALOR_METRIC_WAIT_COUNT), 1);
  assert_near(value(callers, "victim", CALOR_METRIC_WAIT_POOR), 0.2);
  assert_near(value(callers, "idler", CALOR_METRIC_WAIT_OK), 0.1);

  g_autoptr(CalorTree) objects = made_table(profile, NULL, CALOR_BY_SYNC_OBJECT);
  g_assert_cmpuint(
      calor_profile_line_number(profile, calor_row_place(made_row(objects, "Mutex hot")).line, 0),
      ==, 7);
  g_assert_true(isnan(value(objects, "Mutex hot", CALOR_METRIC_CPU_TIME)));
}

static void test_filters_clip_waits(void)
{
  g_autoptr(CalorProfile) profile = MADE_PROFILE(locks);
  g_autoptr(CalorFilter) filter = calor_filter_new();
  g_array_append_vals(filter->times, &(CalorTimeCondition){ { 150 * MS, 230 * MS } }, 1);
  g_array_append_vals(filter->conditions,
                      &(CalorCondition){ made_group(profile, CALOR_BY_SYNC_OBJECT, "hot") }, 1);
  g_autoptr(CalorTree) tree = made_table(profile, filter, CALOR_BY_SYNC_OBJECT);
  g_assert_cmpuint(calor_tree_table(tree)->len, ==, 1);
  assert_near(value(tree, "Mutex hot", CALOR_METRIC_WAIT_TIME), 0.05);
  assert_near(value(tree, "Mutex hot", CALOR_METRIC_WAIT_POOR), 0.05);
  assert_near(value(tree, "Mutex hot", CALOR_METRIC_WAIT_COUNT), 0);
}

static void test_timeline_of_waits(void)
{
  g_autoptr(CalorProfile) profile = MADE_PROFILE(locks);
  g_autoptr(CalorFilter) all = calor_filter_new();
  g_autoptr(CalorTimeline) timeline = calor_timeline_new(profile, all, 0, 0, NULL);
  CalorBucket buckets[3];
  calor_timeline_read(timeline, 1, (CalorTimeSpan){ 0, 300 * MS }, buckets, 3);
  assert_near(buckets[1].waiting, 1);
  assert_near(buckets[1].all, 0);
  assert_near(buckets[2].waiting, 0);
  const CalorInterval *wait = calor_timeline_wait(timeline, 1, (CalorTimeSpan){ 90 * MS, 91 * MS });
  g_assert_true(calor_group_equal(wait->group, made_group(profile, CALOR_BY_SYNC_OBJECT, "hot")));
  g_assert_null(calor_timeline_wait(timeline, 1, (CalorTimeSpan){ 200 * MS, 300 * MS }));

  guint count = 0;
  const CalorInterval *const *transitions =
      calor_timeline_transitions(timeline, (CalorTimeSpan){ 0, 301 * MS }, &count);
  g_assert_cmpuint(count, ==, 1);
  g_assert_cmpuint(transitions[0]->peer_track, ==, 0);
  g_assert_cmpuint(transitions[0]->span.end_ns, ==, 200 * MS);
}

static void test_oversubscription_follows_the_quota(void)
{
  MadeResult made = { "200 t0 work\n200 t1 [Preempted] | wait preemption\n100 t0 work\n",
                      .analysis = "threading" };
  g_autoptr(CalorProfile) roomy = MADE_PROFILE(made);
  g_autoptr(CalorSummary) shared = summarize(roomy);
  assert_near(item(shared, "Thread Oversubscription")->values[0], 0);
  g_assert_nonnull(item(shared, "Preempted Time")->advice);

  made.quota_millicpus = 1000;
  g_autoptr(CalorProfile) cramped = MADE_PROFILE(made);
  g_autoptr(CalorSummary) summary = summarize(cramped);
  assert_near(item(summary, "Thread Oversubscription")->values[0], 0.2);
  g_assert_nonnull(item(summary, "Thread Oversubscription")->advice);
  g_assert_null(item(summary, "Preempted Time")->advice);
  g_autoptr(CalorTree) objects = made_table(cramped, NULL, CALOR_BY_SYNC_OBJECT);
  assert_near(value(objects, "[Preempted]", CALOR_METRIC_WAIT_OVER), 0.2);
}

static void test_deadlock(void)
{
  g_autoptr(CalorProfile) profile =
      MADE_PROFILE({ "1 t0 main\n1 t1 left\n1 t2 right\n"
                     "300 t0 main:1;libc.so.6!pthread_join | open join  1\n"
                     "200 t1 left:2;" LOCK " | open mutex b 2\n"
                     "100 t2 right:3;" LOCK " | open mutex a 1\n",
                     .analysis = "threading" });
  g_autoptr(CalorSummary) summary = summarize(profile);
  const CalorOpenWait *waits = (CalorOpenWait *)summary->open_waits->data;
  /* The program is said to have exited, so the joining thread is no news. */
  g_assert_cmpuint(summary->open_waits->len, ==, 2);
  g_assert_true(waits[0].is_deadlocked && waits[1].is_deadlocked);
  g_assert_cmpstr(waits[1].location, ==, "right at prog.c:3");
  g_assert_cmpstr(waits[1].peer, ==, waits[0].thread);
  g_assert_nonnull(strstr(summary->finding, "deadlock"));
}

static void test_regions(void)
{
  g_autoptr(CalorProfile) profile = MADE_PROFILE(regions);
  const char *region = "solve$omp$parallel@prog.c:5";
  g_autoptr(CalorTree) tree = made_table(profile, NULL, CALOR_BY_REGION);
  assert_tree(calor_tree_ref(tree),
              "solve$omp$parallel@prog.c:5 400, [Serial] 200, [OpenMP idle] 100");
  assert_near(value(tree, "[Serial]", CALOR_METRIC_REGION_TIME), 0.2);
  assert_near(value(tree, region, CALOR_METRIC_POTENTIAL_GAIN), 0.05);
  assert_near(value(tree, region, CALOR_METRIC_REGION_COUNT), 1);
  assert_near(value(tree, region, CALOR_METRIC_TEAM_SIZE), 2);
  assert_tree(made_table(profile, NULL, CALOR_BY_BARRIER), "solve$omp$join@prog.c:5 200");

  g_autoptr(CalorFilter) all = calor_filter_new();
  const CalorGrouping levels[] = { CALOR_BY_REGION, CALOR_BY_FUNCTION };
  g_autoptr(CalorTree) nested = calor_query_bottom_up(profile, all, levels, 2, TRUE);
  GPtrArray *serial = calor_row_children(calor_row_children(calor_tree_root(nested))->pdata[1]);
  g_assert_cmpuint(serial->len, ==, 2);
  g_assert_true(
      isnan(calor_row_value(serial->pdata[0], 0, CALOR_METRIC_REGION_TIME, CALOR_SCOPE_SELF)));

  g_autoptr(CalorTimeline) timeline = calor_timeline_new(profile, all, 0, 0, NULL);
  CalorBand bands[2];
  calor_timeline_read_bands(timeline, (CalorTimeSpan){ 0, 160 * MS }, bands, 2);
  g_assert_null(bands[0].segment);
  assert_near(bands[1].share, 0.75);
}

static void test_a_directive_adds_no_level(void)
{
  g_autoptr(CalorProfile) profile = MADE_PROFILE(regions);
  g_autoptr(CalorFilter) all = calor_filter_new();
  assert_tree(calor_query_top_down(profile, all),
              "main 700/0 (solve 500/0 (dot 300, GOMP_parallel 200), fill 100, print 100)");
}

static void test_summary_of_regions(void)
{
  g_autoptr(CalorProfile) profile = MADE_PROFILE(regions);
  g_autoptr(CalorSummary) summary = summarize(profile);
  assert_near(item(summary, "Serial Time")->values[0], 0.2);
  g_assert_nonnull(item(summary, "Serial Time")->advice);
  assert_near(item(summary, "Serial CPU Time")->values[0], 0.2);
  assert_near(item(summary, "Estimated Ideal Time")->values[0], 0.15);
  assert_near(item(summary, "Amdahl")->values[0], 0.5 / (0.2 + 0.3 / 4));
  g_assert_true(isnan(item(summary, "Master CPU Time")->values[0]));
  g_assert_true(isnan(item(summary, "Memory Bound")->values[0]));
  g_assert_nonnull(strstr(summary->finding, "serial; fill"));
}

static const char *advice_on_region(const CalorSummary *summary)
{
  const CalorRanking *ranking = (const CalorRanking *)summary->rankings->data;
  while (ranking->grouping != CALOR_BY_REGION)
    ranking++;
  return ranking->advice->pdata[0];
}

static void test_advice_tells_imbalance_from_a_busy_machine(void)
{
  g_autoptr(CalorProfile) unequal = MADE_PROFILE(regions);
  g_autoptr(CalorSummary) first = summarize(unequal);
  g_assert_nonnull(strstr(advice_on_region(first), "unequal work"));
  g_autoptr(CalorProfile) starved = MADE_PROFILE(
      { "200 f | segment f:1 50\n100 f | in f:1\n100 sleep\n", .analysis = "threading" });
  g_autoptr(CalorSummary) second = summarize(starved);
  g_assert_nonnull(strstr(advice_on_region(second), "off the CPU"));
}

static void test_no_openmp_gets_no_verdict(void)
{
  g_autoptr(CalorProfile) profile = MADE_PROFILE(
      { "200 t0 work\n200 t1 work\n", .analysis = "hpc-performance", .has_siblings = TRUE });
  g_autoptr(CalorSummary) summary = summarize(profile);
  g_assert_null(item(summary, "Serial"));
  g_assert_false(calor_profile_has_grouping(profile, CALOR_BY_REGION));
  assert_near(item(summary, "Effective CPU")->values[0], 50);
  /* Both threads ran on the first core. */
  g_assert_cmpfloat_with_epsilon(item(summary, "Effective Physical")->values[0], 50, 0.5);
}

static void test_untraced_waits_are_missing(void)
{
  g_autoptr(CalorProfile) profile = MADE_PROFILE({ "200 work\n", .analysis = "threading" });
  g_autoptr(CalorSummary) summary = summarize(profile);
  g_assert_true(isnan(item(summary, "Wait Time")->values[0]));
  g_assert_nonnull(strstr(summary->warnings->pdata[0], "not be traced"));
}

/* However logged segments and sums share a thread's time, the rest of it is serial. */
static void test_serial_time_is_the_rest(void)
{
  g_autoptr(GRand) rand = g_rand_new_with_seed(3);
  for (guint round = 0; round < 20; round++) {
    g_autoptr(GString) text = g_string_new(NULL);
    int serial_ms = 0;
    for (guint window = 0; window < 5; window++) {
      int before = g_rand_int_range(rand, 1, 20), logged = g_rand_int_range(rand, 1, 20),
          after = g_rand_int_range(rand, 1, 20);
      int summed = g_rand_int_range(rand, 0, before + after);
      g_string_append_printf(text, "%d f | segment f:1 0 99 %d\n%d f\n%d g | segment g:2 0\n%d f\n",
                             before + logged + after, summed, before, logged, logged + after);
      serial_ms += before + after - summed;
    }
    g_autoptr(CalorProfile) profile = MADE_PROFILE({ text->str, .analysis = "threading" });
    g_autoptr(CalorSummary) summary = summarize(profile);
    g_assert_cmpfloat_with_epsilon(item(summary, "Serial Time")->values[0], serial_ms / 1e3, 1e-6);
  }
}

static void test_open_region_is_not_serial(void)
{
  g_autoptr(CalorProfile) profile =
      MADE_PROFILE({ "50 f | segment f:1 0\n50 f | in f:1\n20 main\n300 g | in g:2\n",
                     .analysis = "threading", .is_killed = TRUE });
  g_autoptr(CalorSummary) summary = summarize(profile);
  assert_near(item(summary, "Serial Time")->values[0], 0.02);
}

static void test_comparing_waits(void)
{
  MadeResult fixed = { "300 t0 main;hog:3\n5 t1 victim:7;" LOCK " | wait mutex hot 0\n",
                       .analysis = "threading" };
  g_autoptr(CalorProfile) profile = MADE_PROFILE(locks, fixed);
  g_autoptr(CalorTree) tree = made_table(profile, NULL, CALOR_BY_SYNC_OBJECT);
  CalorRow *row = made_row(tree, "Mutex hot");
  g_assert_cmpint(calor_row_change(row, CALOR_METRIC_WAIT_TIME, CALOR_SCOPE_SELF).verdict, ==,
                  CALOR_VERDICT_FASTER);
  g_assert_cmpint(calor_row_change(row, CALOR_METRIC_WAIT_COUNT, CALOR_SCOPE_SELF).verdict, ==,
                  CALOR_VERDICT_SAME);

  g_autoptr(CalorProfile) mixed = MADE_PROFILE(locks, { "300 main;hog:3\n" });
  g_autoptr(CalorTree) objects = made_table(mixed, NULL, CALOR_BY_SYNC_OBJECT);
  CalorChange change =
      calor_row_change(made_row(objects, "Mutex hot"), CALOR_METRIC_WAIT_TIME, CALOR_SCOPE_SELF);
  g_assert_true(isnan(change.second));
  g_assert_null(change.confidence);
  g_assert_nonnull(strstr(calor_profile_warnings(mixed)[0], "Wait Time, Wait Count, Blame Time."));
  g_autoptr(CalorSummary) summary = summarize(mixed);
  g_assert_false(item(summary, "Wait Time")->has_change);
}

int main(int argc, char **argv)
{
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/threads/waits-by-object-and-caller", test_waits_by_object_and_caller);
  g_test_add_func("/threads/filters-clip-waits", test_filters_clip_waits);
  g_test_add_func("/threads/timeline-of-waits", test_timeline_of_waits);
  g_test_add_func("/threads/oversubscription-follows-the-quota",
                  test_oversubscription_follows_the_quota);
  g_test_add_func("/threads/deadlock", test_deadlock);
  g_test_add_func("/threads/regions", test_regions);
  g_test_add_func("/threads/a-directive-adds-no-level", test_a_directive_adds_no_level);
  g_test_add_func("/threads/summary-of-regions", test_summary_of_regions);
  g_test_add_func("/threads/advice-tells-imbalance-from-a-busy-machine",
                  test_advice_tells_imbalance_from_a_busy_machine);
  g_test_add_func("/threads/no-openmp-gets-no-verdict", test_no_openmp_gets_no_verdict);
  g_test_add_func("/threads/untraced-waits-are-missing", test_untraced_waits_are_missing);
  g_test_add_func("/threads/serial-time-is-the-rest", test_serial_time_is_the_rest);
  g_test_add_func("/threads/open-region-is-not-serial", test_open_region_is_not_serial);
  g_test_add_func("/threads/comparing-waits", test_comparing_waits);
  return run_tests_in_scratch_dir();
}
