/* The test's own stacks go through the recorder one by one, in batches, and with helpers. */
#include "../unwind/own-process.h"
#include "recording-fixture.h"

#include <sys/mman.h>
#include <unistd.h>

enum {
  N_STACKS = 300,
  N_SAMPLES = 4000,
  N_THREADS = 4,
  N_WAYS = 3,
};

typedef struct {
  CalorRegisters registers;
  CalorStackCopy copy;
} Stack;

static Stack stacks[N_STACKS], *next_stack = stacks;
static void (*generated_call)(void (*)(void));
static int depth;
static volatile int sink;

static void descend(void);

static int compare(const void *a, const void *b)
{
  descend();
  return 0;
}

static void through_libc(void)
{
  int pair[2] = { 0 };

  qsort(pair, 2, sizeof *pair, compare);
}

/* Its rule needs the expression evaluator. */
static void through_realigned_frame(void)
{
  _Alignas(64) volatile int aligned = 0;
  volatile char varying[sink + 1];

  varying[0] = 0;
  descend();
  sink = aligned + varying[0];
}

/* Only /proc tells of this code, and the recorder asks there in the middle of a batch. */
static void through_generated_code(void)
{
  generated_call(descend);
  sink = 0;
}

static void descend(void)
{
  static void (*const ways[N_WAYS])(void) = { through_libc, through_realigned_frame,
                                              through_generated_code };
  ucontext_t context = { 0 };

  if (depth-- > 0) {
    ways[g_test_rand_int_range(0, N_WAYS)]();
  } else if (next_stack < stacks + N_STACKS) { /* ASan's qsort() compares more than once. */
    getcontext(&context);
    next_stack->registers = registers_of(&context);
    next_stack->copy =
        copy_stack(next_stack->registers.values[CALOR_REGISTER_SP], thread_stack_top());
    next_stack++;
  }
  sink = 0;
}

/* push %rbp; mov %rsp,%rbp; call *%rdi; pop %rbp; ret */
static void take_stacks(void)
{
  static const guint8 code[] = { 0x55, 0x48, 0x89, 0xe5, 0xff, 0xd7, 0x5d, 0xc3 };

  generated_call = memcpy(mmap(NULL, sizeof code, PROT_READ | PROT_WRITE | PROT_EXEC,
                               MAP_PRIVATE | MAP_ANONYMOUS, -1, 0),
                          code, sizeof code);
  while (next_stack < stacks + N_STACKS) {
    depth = g_test_rand_int_range(0, 8);
    descend();
  }
}

static void release(gpointer held)
{
  g_ptr_array_set_size(held, 0);
}

static double never_filled(gpointer held)
{
  return 0;
}

static void forget(CalorRecorder *recorder, CalorProcess *process, gconstpointer code)
{
  calor_recorder_unmap(recorder, process, GPOINTER_TO_SIZE(code), GPOINTER_TO_SIZE(code) + 4096);
}

static void deliver(CalorRecorder *recorder, guint32 seed, gboolean is_batched)
{
  g_autoptr(GRand) random = g_rand_new_with_seed(seed);
  g_autoptr(GPtrArray) held = g_ptr_array_new_with_free_func(g_free);
  CalorSampleBuffers buffers = { release, never_filled, held, 1000 };
  CalorProcess *process = calor_recorder_exec(recorder, NULL, getpid(), "test", 1);
  CalorThread *threads[N_THREADS];
  const CalorWireState state = { 0 };

  for (guint i = 0; i < N_THREADS; i++)
    threads[i] = calor_recorder_add_thread(recorder, process, i + 1, "test", 1);
  calor_recorder_read_maps(recorder, process);
  for (guint64 i = 0; i < N_SAMPLES; i++) {
    const Stack *stack = &stacks[g_rand_int_range(random, 0, N_STACKS)];
    guint number = g_rand_int_range(random, 0, N_THREADS);
    CalorStackCopy copy = stack->copy;

    copy.bytes = g_memdup2(copy.bytes, copy.size);
    calor_recorder_sample(recorder, threads[number],
                          &(CalorRawSample){ 2 + 1000 * i, 1000000000 + i, 0, &stack->registers,
                                             &copy, 1, .state = &state,
                                             .buffers = is_batched ? &buffers : NULL });
    g_ptr_array_add(held, (gpointer)copy.bytes);

    gint32 change = g_rand_int_range(random, 0, 600);
    if (change == 0) {
      calor_recorder_end_thread(recorder, threads[number], 2 + 1000 * i);
      threads[number] = calor_recorder_add_thread(recorder, process, number + 1, "test", 1);
    } else if (change == 1) {
      forget(recorder, process, generated_call);
    } else if (change == 2) {
      calor_recorder_map(recorder, process,
                         &(CalorMapping){ GPOINTER_TO_SIZE(through_libc),
                                          GPOINTER_TO_SIZE(through_libc) + 256, 0, "" });
    } else if (change < 8) {
      calor_recorder_read_maps(recorder, process);
    }
  }
  calor_recorder_settle(recorder);
}

static char *record(guint32 seed, gboolean is_batched, guint n_helpers)
{
  g_auto(Recording) recording = recording_start(TRUE);
  GString *text = g_string_new(NULL);

  calor_recorder_free(recording.recorder);
  recording.recorder = calor_recorder_new(&(CalorRecorderOptions){
      recording.writer, recording.modules, TRUE, .min_helpers = n_helpers });
  deliver(recording.recorder, seed, is_batched);
  g_assert_cmpint(calor_recorder_totals(recording.recorder).helper_cpu_time_ns > 0, ==,
                  n_helpers > 0);

  const CalorStream *stream = recording_read(&recording);
  const CalorEventTable *events = calor_stream_events(stream, &calor_event_sample);
  g_assert_cmpuint(events->n_events, ==, N_SAMPLES);
  for (guint i = 0; i < N_SAMPLES; i++) {
    guint32 stack = g_array_index(events->stack, guint32, i);
    g_string_append_printf(text, "%u %ld %u", g_array_index(events->thread, guint32, i),
                           g_array_index((GArray *)events->values->pdata[0], gint64, i), stack);
    append_stack(text, stream, stack);
    g_string_append_c(text, '\n');
  }
  return g_string_free(text, FALSE);
}

static void test_same_result(void)
{
  guint32 seed = g_test_rand_int();

  take_stacks();
  g_autofree char *expected = record(seed, FALSE, 0);
  g_assert_nonnull(strstr(expected, " [anonymous] test-collect-batches"));
  g_assert_nonnull(strstr(expected, "batches libc.so.6"));
  for (guint n_helpers = 0; n_helpers <= 4; n_helpers += 2) {
    g_autofree char *found = record(seed, TRUE, n_helpers);
    g_assert_true(g_str_equal(found, expected));
  }
}

int main(int argc, char **argv)
{
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/batches/same-result", test_same_result);
  return g_test_run();
}
