/* Measures how many samples a second the recorder takes, by the wall clock.
 *
 *   replay-samples N_BUSY_CPUS PROGRAM...
 *
 * It keeps all that the kernel's sampler records of the program, and moves the records as close
 * together in time as those of 128 cores are. New recorders then take them as fast as they can,
 * alone and with a helper in turns, and print `N_HELPERS N_SAMPLES SECONDS`. */
#include "clocks.h"
#include "hw/perf-events.h"
#include "hw/perf-records.h"
#include "recording-fixture.h"

#include <stdio.h>
#include <sys/wait.h>

enum {
  N_CORES = 128,
  N_ROUNDS = 5,
  STACK_SIZE = 16 << 10,
  DRAINS_PER_FLUSH = 20,
  SAMPLE_TIME_WORD = 3,
};
#define DRAIN_PERIOD_NS (20 * CALOR_NS_PER_MS)
#define KEPT_RING_SIZE ((gsize)4 << 30)

typedef struct {
  CalorPerfEvents *events;
  CalorPerfRing *rings; /* large enough never to wrap */
  pid_t pid;
  guint64 speedup, start_ns, end_ns;
  CalorPerfTasks *tasks;
} Replay;

static void keep(CalorPerfRing *source, const struct perf_event_header *record, guint64 time_ns,
                 gpointer user_data)
{
  Replay *replay = user_data;
  const CalorPerfRing *ring = &replay->rings[source - replay->events->set->rings];

  g_assert_cmpuint(ring->control->data_head + record->size, <, ring->size);
  guint64 *words = memcpy((guint8 *)ring->data + ring->control->data_head, record, record->size);
  ring->control->data_head += record->size;
  replay->end_ns = replay->start_ns + (time_ns - replay->start_ns) / replay->speedup;
  words[record->type == PERF_RECORD_SAMPLE ? SAMPLE_TIME_WORD : record->size / sizeof *words - 1] =
      replay->end_ns;
}

static gboolean record_program(Replay *replay, char **arguments, GError **error)
{
  const CalorSamplerSettings settings = { CALOR_SCOPE_LAUNCHED, CALOR_NS_PER_MS, STACK_SIZE,
                                          .with_stacks = TRUE, .follow_child = TRUE };

  replay->pid = fork();
  if (replay->pid == 0) {
    raise(SIGSTOP);
    execvp(arguments[0], arguments);
    _exit(127);
  }
  g_assert_cmpint(waitpid(replay->pid, NULL, WUNTRACED), >, 0);
  replay->start_ns = calor_monotonic_ns();
  replay->events = calor_perf_events_open(replay->pid, &settings, error);
  kill(replay->pid, replay->events ? SIGCONT : SIGKILL);
  if (!replay->events)
    return FALSE;

  CalorPerfRingSet *set = replay->events->set;
  replay->rings = g_new(CalorPerfRing, set->n_rings);
  for (guint i = 0; i < set->n_rings; i++)
    replay->rings[i] = (CalorPerfRing){ set->rings[i].cpu, g_new0(struct perf_event_mmap_page, 1),
                                        mmap(NULL, KEPT_RING_SIZE, PROT_READ | PROT_WRITE,
                                             MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0),
                                        KEPT_RING_SIZE };
  while (waitpid(replay->pid, NULL, WNOHANG) == 0) {
    g_usleep(DRAIN_PERIOD_NS / CALOR_NS_PER_US);
    calor_perf_rings_merge(set->rings, set->n_rings, calor_monotonic_ns(), keep, replay);
  }
  return TRUE;
}

static void deliver(CalorPerfRing *ring, const struct perf_event_header *record, guint64 time_ns,
                    gpointer user_data)
{
  const Replay *replay = user_data;

  calor_perf_record_deliver(record, ring->cpu, replay->events->timer.sample_type, replay->tasks);
}

static void release_nothing(gpointer data)
{
}

static double never_filled(gpointer data)
{
  return 0;
}

static void play(Replay *replay, guint n_helpers)
{
  g_auto(Recording) recording = recording_start(TRUE);
  /* With no interval, the recorder cannot leave samples out. */
  CalorSampleBuffers buffers = { release_nothing, never_filled };
  const CalorPerfTaskOptions options = {
    .root_pid = (guint32)replay->pid,
    .interval_ns = replay->events->timer.sample_period / replay->speedup,
    .follow_child = TRUE,
    .sees_kernel = !replay->events->timer.exclude_kernel,
    .buffers = &buffers,
  };

  /* On a small machine the symbol threads would take the processors that are being measured. */
  calor_recorder_free(recording.recorder);
  calor_module_cache_free(recording.modules);
  calor_resolver_free(recording.resolver);
  recording.resolver = calor_resolver_new(recording.dir, &(CalorResolverOptions){ .defers = TRUE });
  recording.modules = calor_module_cache_new(recording.resolver, NULL);
  calor_module_cache_kernel(recording.modules)->symbols =
      calor_resolver_add_kernel_list(recording.resolver, g_strdup(""));
  CalorRecorder *recorder = recording.recorder = calor_recorder_new(&(CalorRecorderOptions){
      recording.writer, recording.modules, TRUE, .is_replay = TRUE, .min_helpers = n_helpers });
  replay->tasks = calor_perf_tasks_new(recorder, &options);

  guint64 start_ns = calor_monotonic_ns();
  for (guint64 n = 1, until_ns = replay->start_ns; until_ns < replay->end_ns; n++) {
    until_ns += DRAIN_PERIOD_NS;
    calor_perf_rings_merge(replay->rings, replay->events->n_cpus, until_ns, deliver, replay);
    calor_recorder_settle(recorder);
    calor_perf_tasks_settle(replay->tasks, until_ns, FALSE);
    if (n % DRAINS_PER_FLUSH == 0)
      calor_recorder_start_flush(recorder, until_ns);
  }
  g_assert_true(calor_recorder_flush(recorder, replay->end_ns, NULL));
  printf("%u %lu %f\n", n_helpers, calor_recorder_totals(recorder).n_samples,
         (double)(calor_monotonic_ns() - start_ns) / CALOR_NS_PER_S);
  calor_perf_tasks_free(replay->tasks);
}

/* Each in a process of its own, which has its memory to fault in as a collector has. */
static gboolean play_apart(Replay *replay, guint n_helpers)
{
  int status = 0;

  if (fork() == 0) {
    play(replay, n_helpers);
    exit(0);
  }
  return wait(&status) > 0 && status == 0;
}

int main(int argc, char **argv)
{
  g_autoptr(GError) error = NULL;
  guint64 n_busy_cpus = 0;
  static Replay replay;

  if (argc < 3 || !g_ascii_string_to_unsigned(argv[1], 10, 1, N_CORES, &n_busy_cpus, NULL)) {
    g_printerr("usage: replay-samples N_BUSY_CPUS PROGRAM...\n");
    return 2;
  }
  replay.speedup = N_CORES / n_busy_cpus;
  if (!record_program(&replay, argv + 2, &error)) {
    g_printerr("%s\n", error->message);
    return 1;
  }
  for (guint i = 0; i < 2 * N_ROUNDS; i++)
    if (!play_apart(&replay, i % 2))
      return 1;
  return 0;
}
