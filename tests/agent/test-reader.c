/* Messages in, calls of the recorder out as text. The recorder here takes the place of the real
 * one, and frees what is ended, so that the sanitizers see any later use. */
#include "sw/agent-reader.h"

#include <sys/mman.h>

enum {
  INTERVAL_NS = 4000
};

struct CalorRecorder {
  CalorChannel *channel;
  CalorAgentReader *reader;
  GString *calls;
  guint n_processes;
};

struct CalorProcess {
  guint32 pid;
  guint n_mappings;
  GPtrArray *threads;
};

struct CalorThread {
  guint32 tid;
  CalorProcess *process;
};

#define NOTE(recorder, ...) g_string_append_printf((recorder)->calls, __VA_ARGS__)

static CalorProcess *new_process(CalorRecorder *recorder, guint32 pid, guint n_mappings)
{
  CalorProcess process = { pid, n_mappings, g_ptr_array_new_with_free_func(g_free) };
  recorder->n_processes++;
  return g_memdup2(&process, sizeof process);
}

void calor_recorder_end_process(CalorRecorder *recorder, CalorProcess *process, guint64 time_ns)
{
  recorder->n_processes--;
  g_ptr_array_unref(process->threads);
  g_free(process);
}

CalorProcess *calor_recorder_fork(CalorRecorder *recorder, CalorProcess *parent, guint32 pid,
                                  guint64 time_ns)
{
  NOTE(recorder, "fork %u with %u mappings; ", pid, parent->n_mappings);
  return new_process(recorder, pid, parent->n_mappings);
}

CalorProcess *calor_recorder_exec(CalorRecorder *recorder, CalorProcess *previous, guint32 pid,
                                  const char *name, guint64 time_ns)
{
  NOTE(recorder, "%s %u; ", previous ? "exec" : "start", pid);
  if (previous)
    calor_recorder_end_process(recorder, previous, time_ns);
  return new_process(recorder, pid, 0);
}

CalorThread *calor_recorder_add_thread(CalorRecorder *recorder, CalorProcess *process, guint32 tid,
                                       const char *name, guint64 time_ns)
{
  CalorThread *thread = g_memdup2(&(CalorThread){ tid, process }, sizeof *thread);
  g_assert_cmpuint(strlen(name), <, CALOR_WIRE_NAME_SIZE);
  g_ptr_array_add(process->threads, thread);
  return thread;
}

void calor_recorder_name_thread(CalorRecorder *recorder, CalorThread *thread, const char *name)
{
  NOTE(recorder, "name %u %s; ", thread->tid, name);
}

void calor_recorder_end_thread(CalorRecorder *recorder, CalorThread *thread, guint64 time_ns)
{
  g_assert_true(g_ptr_array_remove(thread->process->threads, thread));
}

void calor_recorder_map(CalorRecorder *recorder, CalorProcess *process, const CalorMapping *mapping)
{
  g_assert_cmpuint(mapping->runtime_start, <, mapping->runtime_end);
  process->n_mappings++;
}

void calor_recorder_catch_up(CalorRecorder *recorder, guint64 time_ns)
{
}

void calor_recorder_unmap(CalorRecorder *recorder, CalorProcess *process, guint64 runtime_start,
                          guint64 runtime_end)
{
  process->n_mappings--;
}

gboolean calor_recorder_is_mapped(CalorProcess *process, guint64 runtime_address)
{
  return process->n_mappings > 0;
}

void calor_recorder_read_maps(CalorRecorder *recorder, CalorProcess *process)
{
  NOTE(recorder, "read maps %u; ", process->pid);
}

void calor_recorder_sample(CalorRecorder *recorder, CalorThread *thread,
                           const CalorRawSample *sample)
{
  const guint8 *end = (const guint8 *)recorder->channel + calor_channel_size();
  for (guint i = 0; i < sample->n_copies; i++)
    g_assert_cmpuint(sample->copies[i].size, <=, end - sample->copies[i].bytes);
  NOTE(recorder, "%s %u %" G_GUINT64_FORMAT "; ", thread->process->n_mappings ? "sample" : "stray",
       thread->tid, sample->cpu_time_ns);
}

void calor_recorder_settle(CalorRecorder *recorder)
{
}

void calor_recorder_unsampled(CalorRecorder *recorder, CalorThread *thread, const char *frame_name,
                              guint64 start_ns, guint64 end_ns, guint64 cpu_time_ns)
{
  g_assert_cmpuint(start_ns, <=, end_ns);
  NOTE(recorder, "unsampled %u %" G_GUINT64_FORMAT "; ", thread->tid, cpu_time_ns);
}

void calor_recorder_lost(CalorRecorder *recorder, guint64 time_ns, guint64 n_samples)
{
  NOTE(recorder, "lost %" G_GUINT64_FORMAT "; ", n_samples);
}

gboolean calor_recorder_log(CalorRecorder *recorder, CalorLogLevel level, const char *format, ...)
{
  NOTE(recorder, "warning; ");
  return TRUE;
}

gboolean calor_recorder_trace(CalorRecorder *recorder, CalorProcess *process,
                              const CalorChannelMessage *raw)
{
  NOTE(recorder, "trace %u; ", process->pid);
  return TRUE;
}

void calor_recorder_expect_end(CalorProcess *process)
{
}

/* The reader asks whether a process lives. These made-up ones do, whatever runs on the host. */
int kill(pid_t pid, int number)
{
  g_assert_cmpint(number, ==, 0);
  return 0;
}

static void set_up(CalorRecorder *recorder, gconstpointer unused)
{
  recorder->channel = mmap(NULL, calor_channel_size(), PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  g_assert_true(recorder->channel != MAP_FAILED);
  recorder->reader = calor_agent_reader_new(recorder->channel, INTERVAL_NS);
  recorder->calls = g_string_new(NULL);
}

static void tear_down(CalorRecorder *recorder, gconstpointer unused)
{
  calor_agent_reader_finish(recorder->reader, recorder);
  g_assert_cmpuint(recorder->n_processes, ==, 0);
  calor_agent_reader_free(recorder->reader);
  munmap(recorder->channel, calor_channel_size());
  g_string_free(recorder->calls, TRUE);
}

static CalorWireHeader *post(CalorRecorder *recorder, CalorWireKind kind, guint32 pid, guint32 tid,
                             const void *body, gsize size)
{
  CalorWireHeader *header = calor_channel_claim(recorder->channel, kind, size);
  header->process = (CalorWireProcess){ pid };
  header->tid = tid;
  header->time_ns = calor_monotonic_ns();
  memcpy(header + 1, body, size);
  calor_channel_push(recorder->channel, header);
  return header;
}

static CalorWireSample *send_clock(CalorRecorder *recorder, CalorWireKind kind, guint32 pid,
                                   guint32 tid, guint64 cpu_ns)
{
  CalorWireSample body = { { .cpu_ns = cpu_ns } };
  return (void *)(post(recorder, kind, pid, tid, &body, sizeof body) + 1);
}

static void send_mapping(CalorRecorder *recorder, CalorWireKind kind, guint32 pid)
{
  post(recorder, kind, pid, 0, &(CalorWireMapping){ 0x1000, 0x2000 }, sizeof(CalorWireMapping));
}

static CalorWireHeader *send_relative(CalorRecorder *recorder, CalorWireKind kind, guint32 pid,
                                      guint32 relative)
{
  return post(recorder, kind, pid, pid, &(CalorWireProcess){ relative }, sizeof(CalorWireProcess));
}

#define assert_calls(recorder, expected)                                                           \
  G_STMT_START                                                                                     \
  {                                                                                                \
    calor_agent_reader_drain((recorder)->reader, recorder);                                        \
    g_assert_cmpstr((recorder)->calls->str, ==, expected);                                         \
    g_string_truncate((recorder)->calls, 0);                                                       \
  }                                                                                                \
  G_STMT_END

static void start_program(CalorRecorder *recorder)
{
  send_clock(recorder, CALOR_WIRE_START, 10, 10, 500);
  send_mapping(recorder, CALOR_WIRE_MAP, 10);
  assert_calls(recorder, "start 10; unsampled 10 500; ");
}

static void test_thread(CalorRecorder *recorder, gconstpointer unused)
{
  start_program(recorder);
  send_clock(recorder, CALOR_WIRE_THREAD_START, 10, 11, 20);
  g_strlcpy(send_clock(recorder, CALOR_WIRE_SAMPLE, 10, 11, 3000)->clock.name, "worker", 16);
  send_clock(recorder, CALOR_WIRE_THREAD_END, 10, 11, 3700);
  /* Read by an exiting thread just before. */
  send_clock(recorder, CALOR_WIRE_THREAD_CLOCK, 10, 11, 3600);
  assert_calls(recorder, "name 11 worker; sample 11 3000; unsampled 11 700; ");
}

static void test_exec_from_a_thread(CalorRecorder *recorder, gconstpointer unused)
{
  start_program(recorder);
  send_clock(recorder, CALOR_WIRE_THREAD_START, 10, 11, 0);
  send_clock(recorder, CALOR_WIRE_THREAD_CLOCK, 10, 11, 9000);
  post(recorder, CALOR_WIRE_EXEC, 10, 11, "", 0);
  send_clock(recorder, CALOR_WIRE_START, 10, 10, 9400);
  assert_calls(recorder, "unsampled 11 9000; exec 10; unsampled 10 400; ");
}

static void test_recurring_pid(CalorRecorder *recorder, gconstpointer unused)
{
  start_program(recorder);
  post(recorder, CALOR_WIRE_EXIT, 10, 0, "", 0);
  send_clock(recorder, CALOR_WIRE_START, 10, 10, 600);
  assert_calls(recorder, "start 10; unsampled 10 600; ");
}

static void test_fork_in_either_order(CalorRecorder *recorder, gconstpointer unused)
{
  start_program(recorder);
  guint64 before_ns = calor_monotonic_ns();
  send_relative(recorder, CALOR_WIRE_FORK_START, 20, 10);
  send_relative(recorder, CALOR_WIRE_FORKED, 10, 20)->time_ns = before_ns;
  assert_calls(recorder, "fork 20 with 1 mappings; ");

  send_relative(recorder, CALOR_WIRE_FORKED, 10, 30);
  send_mapping(recorder, CALOR_WIRE_UNMAP, 10);
  send_relative(recorder, CALOR_WIRE_FORK_START, 30, 10);
  assert_calls(recorder, "fork 30 with 1 mappings; ");
}

static void test_lost_samples(CalorRecorder *recorder, gconstpointer unused)
{
  start_program(recorder);
  recorder->channel->n_lost_samples = 2;
  send_clock(recorder, CALOR_WIRE_SAMPLE, 10, 10, 12500)->arrival = CALOR_WIRE_AFTER_DROP;
  assert_calls(recorder, "unsampled 10 8000; sample 10 4000; lost 2; ");
}

static void test_large_stacks_stand_for_one_another(CalorRecorder *recorder, gconstpointer unused)
{
  start_program(recorder);
  send_clock(recorder, CALOR_WIRE_SAMPLE, 10, 10, 1500)->bulk = CALOR_WIRE_LARGE_SKIPPED;
  send_clock(recorder, CALOR_WIRE_SAMPLE, 10, 10, 3500);
  send_clock(recorder, CALOR_WIRE_SAMPLE, 10, 10, 7500)->bulk = CALOR_WIRE_LARGE;
  send_clock(recorder, CALOR_WIRE_SAMPLE, 10, 10, 7800)->bulk = CALOR_WIRE_LARGE_SKIPPED;
  send_clock(recorder, CALOR_WIRE_THREAD_END, 10, 10, 7850);
  assert_calls(recorder, "sample 10 2000; sample 10 5000; unsampled 10 350; ");
}

static void test_unannounced_code(CalorRecorder *recorder, gconstpointer unused)
{
  send_clock(recorder, CALOR_WIRE_START, 10, 10, 0);
  send_clock(recorder, CALOR_WIRE_SAMPLE, 10, 10, 4000);
  send_mapping(recorder, CALOR_WIRE_MAP, 10);
  send_mapping(recorder, CALOR_WIRE_UNMAP, 10);
  assert_calls(recorder, "start 10; stray 10 4000; ");

  send_clock(recorder, CALOR_WIRE_SAMPLE, 10, 10, 8000);
  send_clock(recorder, CALOR_WIRE_SAMPLE, 10, 10, 12000);
  assert_calls(recorder, "read maps 10; stray 10 4000; stray 10 4000; ");
}

static void test_code_announced_after_its_sample(CalorRecorder *recorder, gconstpointer unused)
{
  send_clock(recorder, CALOR_WIRE_START, 10, 10, 0);
  send_clock(recorder, CALOR_WIRE_SAMPLE, 10, 10, 4000)->registers[CALOR_REGISTER_IP] = 0x1000;
  send_mapping(recorder, CALOR_WIRE_MAP, 10);
  assert_calls(recorder, "start 10; sample 10 4000; ");
}

static void test_impossible_sample(CalorRecorder *recorder, gconstpointer unused)
{
  start_program(recorder);
  send_clock(recorder, CALOR_WIRE_SAMPLE, 10, 10, 4000)->pieces[1].size = 1;
  assert_calls(recorder, "warning; ");
  send_clock(recorder, CALOR_WIRE_SAMPLE, 10, 10, G_MAXINT64);
  assert_calls(recorder, "warning; ");
}

static void test_no_agent(CalorRecorder *recorder, gconstpointer unused)
{
  calor_agent_reader_finish(recorder->reader, recorder);
  assert_calls(recorder, "warning; ");
}

/* Small numbers make the messages meet the same few processes and threads. */
static void test_noise(CalorRecorder *recorder, gconstpointer unused)
{
  for (int round = 0; round < 200; round++) {
    for (int i = 0; i < 100; i++) {
      guint32 body[sizeof(CalorWireSample) / sizeof(guint32) + 4] = { 0 };
      for (gsize k = 0; k < G_N_ELEMENTS(body); k++)
        if (g_test_rand_int_range(0, 3) == 0)
          body[k] = g_test_rand_int_range(0, 8) ? g_test_rand_int_range(0, 4) : g_test_rand_int();
      CalorWireHeader *header =
          post(recorder, g_test_rand_int_range(0, CALOR_WIRE_N_KINDS + 1),
               g_test_rand_int_range(0, 4), g_test_rand_int_range(0, 4), body, sizeof body);
      if (g_test_rand_int_range(0, 10) == 0)
        ((guint32 *)header)[g_test_rand_int_range(1, 8)] ^= 1U << g_test_rand_int_range(0, 8);
    }
    calor_agent_reader_set_paused(recorder->reader, g_test_rand_bit());
    calor_agent_reader_drain(recorder->reader, recorder);
  }
  g_assert_nonnull(strstr(recorder->calls->str, "warning"));
}

int main(int argc, char **argv)
{
  static const struct {
    const char *path;
    void (*run)(CalorRecorder *, gconstpointer);
  } tests[] = {
    { "/reader/thread", test_thread },
    { "/reader/exec-from-a-thread", test_exec_from_a_thread },
    { "/reader/recurring-pid", test_recurring_pid },
    { "/reader/fork-in-either-order", test_fork_in_either_order },
    { "/reader/lost-samples", test_lost_samples },
    { "/reader/large-stacks", test_large_stacks_stand_for_one_another },
    { "/reader/unannounced-code", test_unannounced_code },
    { "/reader/code-announced-after-its-sample", test_code_announced_after_its_sample },
    { "/reader/impossible-sample", test_impossible_sample },
    { "/reader/no-agent", test_no_agent },
    { "/reader/noise", test_noise },
  };

  g_test_init(&argc, &argv, NULL);
  for (gsize i = 0; i < G_N_ELEMENTS(tests); i++)
    g_test_add(tests[i].path, CalorRecorder, NULL, set_up, tests[i].run, tear_down);
  return g_test_run();
}
