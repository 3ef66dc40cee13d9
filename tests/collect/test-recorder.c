#include "recording-fixture.h"

#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

/* No process has this id, so files are found by their paths alone. */
#define NO_PID ((guint32)G_MAXINT32)

enum {
  BASE = 0x10000000,
  LENGTH = 0x1000000,
  STACK = 0x7000000,
};

typedef struct {
  CalorProcess *process;
  CalorThread *thread;
} Task;

static Task add_task(Recording *recording, CalorProcess *process, const char *name)
{
  return (Task){ process, calor_recorder_add_thread(recording->recorder, process, 1, name, 1) };
}

static Task start_task(Recording *recording, guint32 pid, const char *name)
{
  return add_task(recording, calor_recorder_exec(recording->recorder, NULL, pid, name, 1), name);
}

static void map(Recording *recording, Task task, guint64 start, const char *path, guint64 inode,
                const char *build_id)
{
  const CalorMapping mapping = { start, start + LENGTH, 0, path, build_id, 0, inode };

  calor_recorder_map(recording->recorder, task.process, &mapping);
}

static void sample_at(Recording *recording, Task task, guint64 address)
{
  const CalorRegisters registers = { .values[CALOR_REGISTER_IP] = address };

  calor_recorder_sample(recording->recorder, task.thread,
                        &(CalorRawSample){ 2, 1000, 0, &registers });
}

/* Takes a sample at the first address, under a chain of frame pointers to the others. */
static void sample_chain(Recording *recording, Task task, const guint64 *addresses, guint n,
                         const guint64 *kernel_addresses, guint n_kernel_addresses)
{
  g_autofree guint64 *words = g_new0(guint64, 2 * n);
  const CalorStackCopy copy = { STACK, (const guint8 *)words, 2 * (n - 1) * sizeof *words };
  const CalorRegisters registers = { .values = { [CALOR_REGISTER_IP] = addresses[0],
                                                 [CALOR_REGISTER_SP] = STACK,
                                                 [CALOR_REGISTER_FP] = STACK } };

  for (guint i = 1; i < n; i++) {
    words[2 * i - 2] = STACK + 2 * i * sizeof *words;
    words[2 * i - 1] = addresses[i];
  }
  calor_recorder_sample(
      recording->recorder, task.thread,
      &(CalorRawSample){ 2, 1000, 0, &registers, &copy, 1, kernel_addresses, n_kernel_addresses });
}

static const CalorModuleInfo *module_at(const CalorStream *stream, guint id)
{
  return &g_array_index(stream->modules, CalorModuleInfo, id);
}

static void test_fork_copies_and_exec_clears(void)
{
  g_auto(Recording) recording = recording_start(FALSE);
  CalorRecorder *recorder = recording.recorder;
  Task parent = start_task(&recording, NO_PID, "parent");

  map(&recording, parent, BASE, "[first]", 0, NULL);
  Task child = add_task(&recording, calor_recorder_fork(recorder, parent.process, 2, 1), "child");
  map(&recording, parent, BASE, "[second]", 0, NULL);
  sample_at(&recording, parent, BASE);
  sample_at(&recording, child, BASE);
  child = add_task(&recording, calor_recorder_exec(recorder, child.process, 2, "new", 1), "new");
  sample_at(&recording, child, BASE);
  assert_events(&recording, &calor_event_sample,
                "parent 1 [second]\nchild 1 [first]\nnew 1 [unknown]\n");
  g_assert_cmpuint(g_array_index(recording.stream->threads, CalorThreadInfo, 3).continues, ==, 2);
}

static void test_stacks(void)
{
  g_auto(Recording) recording = recording_start(TRUE);
  Task task = start_task(&recording, NO_PID, "t");
  const guint64 a = BASE + 8, agent = 2 * BASE + 8, b = 3 * BASE + 8, kernel[] = { ~8UL, ~16UL };

  map(&recording, task, BASE, "/gone/a", 0, NULL);
  map(&recording, task, 2 * BASE, "/gone/libcalor-agent.so", 0, NULL);
  map(&recording, task, 3 * BASE, "/gone/b", 0, NULL);
  calor_stream_writer_set_table_cap(recording.writer, 2);
  sample_chain(&recording, task, (guint64[]){ a, agent, b }, 3, NULL, 0);
  sample_chain(&recording, task, (guint64[]){ agent, a, b }, 3, NULL, 0);
  g_assert_true(calor_recorder_flush(recording.recorder, 3, NULL));
  sample_chain(&recording, task, (guint64[]){ a, b }, 2, kernel, 2);
  sample_chain(&recording, task, (guint64[]){ b }, 1, NULL, 0);
  calor_recorder_sample(recording.recorder, task.thread,
                        &(CalorRawSample){ 2, 1000, .kernel_addresses = kernel, 1 });
  calor_recorder_sample(recording.recorder, task.thread, &(CalorRawSample){ 2000, 1000 });
  assert_events(&recording, &calor_event_sample,
                "t 1 no-rule b a\n"
                "t 1 no-rule b a libcalor-agent.so\n"
                "t 1 no-rule b a vmlinux vmlinux\n"
                "t 1 no-rule b\n"
                "t 1 vmlinux\n");
  assert_events(&recording, &calor_event_unsampled, "t 1 [Unsampled]\n");
}

static void test_files_are_matched(void)
{
  g_auto(Recording) recording = recording_start(FALSE);
  g_autofree char *path = g_file_read_link("/proc/self/exe", NULL);
  Task task = start_task(&recording, NO_PID, "t");
  struct stat status;

  g_assert_cmpint(stat(path, &status), ==, 0);
  map(&recording, task, BASE, path, status.st_ino, NULL);
  map(&recording, task, 2 * BASE, path, status.st_ino + 1, NULL);
  map(&recording, task, 3 * BASE, path, 0, "0123");
  map(&recording, task, 4 * BASE, path, status.st_ino, NULL);
  map(&recording, task, 5 * BASE, "/gone/never-sampled", 0, NULL);
  for (guint64 i = 1; i <= 4; i++)
    sample_at(&recording, task, i * BASE);

  const CalorStream *stream = recording_read(&recording);
  g_assert_cmpuint(stream->modules->len, ==, 1 + 2);
  g_assert_cmpstr(module_at(stream, 1)->key, !=, "");
  g_assert_cmpstr(module_at(stream, 2)->key, ==, "");
  g_assert_cmpuint(stream->log->len, ==, 1);
  g_assert_nonnull(strstr(g_array_index(stream->log, CalorStreamLogEntry, 0).text, "replaced"));
}

static void test_own_maps(void)
{
  g_auto(Recording) recording = recording_start(FALSE);
  Task task = start_task(&recording, (guint32)getpid(), "t");

  calor_recorder_read_maps(recording.recorder, task.process);
  sample_at(&recording, task, (guint64)test_own_maps);
  sample_at(&recording, task, getauxval(AT_SYSINFO_EHDR));
  assert_events(&recording, &calor_event_sample, "t 1 test-collect-recorder\nt 1 [vdso]\n");
  g_assert_cmpuint(module_at(recording.stream, 2)->kind, ==, CALOR_MODULE_VDSO);
  g_assert_cmpstr(module_at(recording.stream, 2)->key, !=, "");
}

static void test_log_is_bounded(void)
{
  g_auto(Recording) recording = recording_start(FALSE);

  for (int i = 0; i < 3; i++)
    calor_recorder_log(recording.recorder, CALOR_LOG_WARNING, "again");
  g_assert_cmpuint(recording_read(&recording)->log->len, ==, 1);
  for (int i = 0; i < 1000; i++)
    calor_recorder_log(recording.recorder, CALOR_LOG_WARNING, "%d", i);

  const GArray *log = recording_read(&recording)->log;
  g_assert_cmpuint(log->len, <, 200);
  g_assert_nonnull(strstr(g_array_index(log, CalorStreamLogEntry, log->len - 1).text, "left out"));
}

int main(int argc, char **argv)
{
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/recorder/fork-and-exec", test_fork_copies_and_exec_clears);
  g_test_add_func("/recorder/stacks", test_stacks);
  g_test_add_func("/recorder/files-are-matched", test_files_are_matched);
  g_test_add_func("/recorder/own-maps", test_own_maps);
  g_test_add_func("/recorder/log", test_log_is_bounded);
  return g_test_run();
}
