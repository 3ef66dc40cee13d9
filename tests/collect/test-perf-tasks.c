#include "clocks.h"
#include "hw/perf-tasks.h"
#include "recording-fixture.h"

/* Above what the kernel hands out, so that nothing is found in /proc. */
enum {
  ROOT = 1 << 30,
  OTHER,
};

#define AT(pid, tid, cpu, us) (&(CalorPerfOrigin){ pid, tid, cpu, (us)*CALOR_NS_PER_US })

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CalorPerfTasks, calor_perf_tasks_free)

static CalorPerfTasks *start(Recording *recording, gboolean sees_kernel, gboolean follow_child)
{
  const CalorPerfTaskOptions options = { ROOT, 0, CALOR_NS_PER_MS, follow_child, sees_kernel };
  CalorPerfTasks *tasks = calor_perf_tasks_new(recording->recorder, &options);

  /* The timer can fire before the exec is reported, which must not make a process. */
  calor_perf_tasks_sample(tasks, AT(ROOT, ROOT, 0, 999), &(CalorRawSample){ 0 });
  calor_perf_tasks_exec(tasks, AT(ROOT, ROOT, 0, 1000), "root");
  return tasks;
}

static void sample(CalorPerfTasks *tasks, const CalorPerfOrigin *origin)
{
  const CalorRegisters registers = { 0 };

  calor_perf_tasks_sample(tasks, origin, &(CalorRawSample){ origin->time_ns, 0, 0, &registers });
}

static void test_ordinary_user_gets_kernel_time(void)
{
  g_auto(Recording) recording = recording_start(FALSE);
  g_autoptr(CalorPerfTasks) tasks = start(&recording, FALSE, TRUE);

  sample(tasks, AT(ROOT, ROOT, 0, 2000));
  calor_perf_tasks_fork(tasks, AT(ROOT, ROOT, 0, 2100), ROOT, OTHER);
  calor_perf_tasks_rename(tasks, OTHER, "brief");
  calor_perf_tasks_switch(tasks, AT(ROOT, OTHER, 1, 2200), FALSE);
  calor_perf_tasks_exit(tasks, AT(ROOT, OTHER, 1, 2600));
  calor_perf_tasks_exit(tasks, AT(ROOT, ROOT, 0, 12000));
  assert_events(&recording, &calor_event_sample, "root 1000 [unknown]\n");
  assert_events(&recording, &calor_event_unsampled,
                "brief 400 [Unsampled]\nroot 9000 [Kernel]\nroot 1000 [Unsampled]\n");
}

static void test_early_sample_has_full_weight_and_the_total_holds(void)
{
  g_auto(Recording) recording = recording_start(FALSE);
  g_autoptr(CalorPerfTasks) tasks = start(&recording, TRUE, TRUE);

  calor_perf_tasks_fork(tasks, AT(ROOT, ROOT, 0, 1100), ROOT, OTHER);
  calor_perf_tasks_rename(tasks, OTHER, "brief");
  calor_perf_tasks_switch(tasks, AT(ROOT, ROOT, 0, 1900), TRUE);
  calor_perf_tasks_switch(tasks, AT(ROOT, OTHER, 0, 1900), FALSE);
  sample(tasks, AT(ROOT, OTHER, 0, 2000));
  calor_perf_tasks_exit(tasks, AT(ROOT, OTHER, 0, 2300));
  calor_perf_tasks_exit(tasks, AT(ROOT, ROOT, 0, 2400));
  assert_events(&recording, &calor_event_sample, "brief 1000 [unknown]\n");
  assert_events(&recording, &calor_event_unsampled, "root 300 [Unsampled]\n");
}

static void test_missed_samples_are_not_kernel_time(void)
{
  g_auto(Recording) recording = recording_start(FALSE);
  g_autoptr(CalorPerfTasks) tasks = start(&recording, FALSE, TRUE);

  calor_perf_tasks_miss_samples(tasks, 5 * CALOR_NS_PER_MS);
  calor_perf_tasks_exit(tasks, AT(ROOT, ROOT, 0, 11000));
  assert_events(&recording, &calor_event_unsampled, "root 10000 [Unsampled]\n");
}

static void test_lost_switch_counts_no_sleep(void)
{
  g_auto(Recording) recording = recording_start(FALSE);
  g_autoptr(CalorPerfTasks) tasks = start(&recording, FALSE, TRUE);

  calor_perf_tasks_miss_records(tasks, 0, 5 * CALOR_NS_PER_S);
  calor_perf_tasks_settle(tasks, 6 * CALOR_NS_PER_S, TRUE);
  assert_events(&recording, &calor_event_unsampled, "");
}

static void test_pause_counts_nothing(void)
{
  g_auto(Recording) recording = recording_start(FALSE);
  g_autoptr(CalorPerfTasks) tasks = start(&recording, FALSE, TRUE);

  calor_perf_tasks_set_paused(tasks, TRUE);
  sample(tasks, AT(ROOT, ROOT, 0, 2000));
  calor_perf_tasks_settle(tasks, 50 * CALOR_NS_PER_MS, TRUE);
  calor_perf_tasks_set_paused(tasks, FALSE);
  calor_perf_tasks_exit(tasks, AT(ROOT, ROOT, 0, 50500));
  assert_events(&recording, &calor_event_sample, "");
  assert_events(&recording, &calor_event_unsampled, "root 500 [Unsampled]\n");
}

static void test_exec_from_another_thread(void)
{
  g_auto(Recording) recording = recording_start(FALSE);
  g_autoptr(CalorPerfTasks) tasks = start(&recording, TRUE, TRUE);

  calor_perf_tasks_fork(tasks, AT(ROOT, ROOT, 0, 1100), ROOT, OTHER);
  calor_perf_tasks_switch(tasks, AT(ROOT, OTHER, 1, 1200), FALSE);
  calor_perf_tasks_exit(tasks, AT(ROOT, ROOT, 0, 1300));
  calor_perf_tasks_exec(tasks, AT(ROOT, ROOT, 1, 1400), "next");
  calor_perf_tasks_exit(tasks, AT(ROOT, ROOT, 1, 1900));
  assert_events(&recording, &calor_event_unsampled,
                "root 300 [Unsampled]\nroot 200 [Unsampled]\nnext 500 [Unsampled]\n");

  const GArray *processes = recording.stream->processes;
  g_assert_cmpuint(processes->len, ==, 1 + 2);
  g_assert_cmpuint(g_array_index(processes, CalorProcessInfo, 2).end_ns, ==, 1900000);
}

static void test_children_can_be_left_out(void)
{
  g_auto(Recording) recording = recording_start(FALSE);
  g_autoptr(CalorPerfTasks) tasks = start(&recording, TRUE, FALSE);

  calor_perf_tasks_fork(tasks, AT(ROOT, ROOT, 0, 1100), OTHER, OTHER);
  calor_perf_tasks_exec(tasks, AT(OTHER, OTHER, 1, 1200), "child");
  sample(tasks, AT(OTHER, OTHER, 1, 5000));
  assert_events(&recording, &calor_event_sample, "");
  g_assert_cmpuint(recording.stream->processes->len, ==, 1 + 1);
}

static void test_id_comes_again_after_a_lost_exit(void)
{
  g_auto(Recording) recording = recording_start(FALSE);
  g_autoptr(CalorPerfTasks) tasks = start(&recording, TRUE, TRUE);

  calor_perf_tasks_fork(tasks, AT(ROOT, ROOT, 0, 1100), OTHER, OTHER);
  calor_perf_tasks_fork(tasks, AT(ROOT, ROOT, 0, 1200), ROOT, OTHER);

  const GArray *processes = recording_read(&recording)->processes;
  g_assert_cmpuint(g_array_index(processes, CalorProcessInfo, 2).end_ns, ==, 1200000);
  g_assert_cmpuint(recording.stream->threads->len, ==, 1 + 3);
}

int main(int argc, char **argv)
{
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/perf-tasks/kernel-time", test_ordinary_user_gets_kernel_time);
  g_test_add_func("/perf-tasks/early-sample",
                  test_early_sample_has_full_weight_and_the_total_holds);
  g_test_add_func("/perf-tasks/missed-samples", test_missed_samples_are_not_kernel_time);
  g_test_add_func("/perf-tasks/lost-switch", test_lost_switch_counts_no_sleep);
  g_test_add_func("/perf-tasks/pause", test_pause_counts_nothing);
  g_test_add_func("/perf-tasks/exec-from-thread", test_exec_from_another_thread);
  g_test_add_func("/perf-tasks/no-follow-child", test_children_can_be_left_out);
  g_test_add_func("/perf-tasks/id-comes-again", test_id_comes_again_after_a_lost_exit);
  return g_test_run();
}
