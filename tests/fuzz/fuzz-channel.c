/* What a target can do to the memory that it shares with the collector: any messages, and any bytes
 * anywhere. The real recorder reads them, and what it writes must read back whole. */
#include "clocks.h"
#include "collect/recording-fixture.h"
#include "fuzz.h"
#include "io/fault-rings.h"
#include "sw/agent-reader.h"

#include <signal.h>
enum {
  FIRST_PID = 1 << 30, /* above any real one */
  INTERVAL_NS = 4000,
  MAX_BODY_SIZE = 480,
  MAX_STEPS = 200,
};

typedef struct {
  FuzzInput input;
  CalorAgentLink link;
  CalorAgentReader *reader;
  CalorRecorder *recorder;
} Target;

/* The reader asks whether a process lives. These made-up ones do. */
int kill(pid_t pid, int number)
{
  g_assert_cmpint(number, ==, 0);
  return 0;
}

/* Few ids, so that messages meet the same processes and threads. A body ends in zeros. */
static void post(Target *target)
{
  guint kind = fuzz_take_number(&target->input, 1) % (CALOR_WIRE_N_KINDS + 1);
  guint ids = fuzz_take_number(&target->input, 1);
  gsize size = fuzz_take_number(&target->input, 1) * 2 % MAX_BODY_SIZE;
  gsize n_given = fuzz_take_number(&target->input, 1);
  CalorWireHeader *header = calor_channel_claim(target->link.channel, kind, size);

  if (!header)
    return;
  header->process = (CalorWireProcess){ FIRST_PID + ids % 2, ids >> 7 };
  header->tid = FIRST_PID + ids / 2 % 4;
  header->time_ns = calor_monotonic_ns();
  memset(header + 1, 0, size);
  fuzz_take(&target->input, header + 1, MIN(n_given, size));
  calor_channel_push(target->link.channel, header);
}

/* Near the start of each part, which is what the first threads use. */
static void scribble(Target *target)
{
  CalorChannel *channel = target->link.channel;
  CalorWireBoards *boards = calor_channel_boards(channel);
  void *const parts[] = {
    channel,        channel->edges,     (char *)channel + CALOR_CHANNEL_POOLS_OFFSET,
    boards,         boards->holders,    boards->boards,
    &boards->tasks, boards->sum_tables, calor_channel_part(channel, &target->link.settings),
  };
  char *part = parts[fuzz_take_number(&target->input, 1) % G_N_ELEMENTS(parts)];
  char *place = part + fuzz_take_number(&target->input, 2) % 4096;
  gsize size = fuzz_take_number(&target->input, 1) % 64;

  if (place + size <= (char *)channel + calor_shared_size(&target->link.settings))
    fuzz_take(&target->input, place, size);
}

static void drain(Target *target)
{
  calor_agent_reader_drain(target->reader, target->recorder);
  calor_recorder_harvest(target->recorder, calor_monotonic_ns(), TRUE);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
  static const CalorTraceFeatures analyses[] = {
    CALOR_TRACE_TASKS,
    CALOR_TRACE_TASKS | CALOR_TRACE_WAITS | CALOR_TRACE_OPENMP | CALOR_TRACE_MPI,
    CALOR_TRACE_IO,
    CALOR_TRACE_MEMORY,
  };
  static void (*const steps[])(Target *) = { post, post, scribble, drain };
  CalorFaultRings no_rings = { .counters_fd = -1 };
  Target target = { { data, data + size }, .link.fault_rings = &no_rings };
  CalorChannelSettings *settings = &target.link.settings;

  fuzz_fresh_dir();
  settings->interval_ns = INTERVAL_NS;
  settings->features = analyses[fuzz_take_number(&target.input, 1) % G_N_ELEMENTS(analyses)];
  settings->part_size = calor_tracer_parts_size(settings->features);

  Recording recording = recording_start_traced(&target.link);
  target.recorder = recording.recorder;
  target.reader = calor_agent_reader_new(target.link.channel, INTERVAL_NS);
  for (int i = 0; i < MAX_STEPS && target.input.next < target.input.end; i++)
    steps[fuzz_take_number(&target.input, 1) % G_N_ELEMENTS(steps)](&target);
  drain(&target);
  calor_agent_reader_finish(target.reader, target.recorder);
  calor_recorder_end_all(target.recorder, calor_monotonic_ns());
  recording_read(&recording);

  calor_agent_reader_free(target.reader);
  recording_clear(&recording);
  return 0;
}
