/* Messages and boards in, the stream's events out. Times are milliseconds since the boot. */
#include "clocks.h"
#include "recording-fixture.h"
#include "thread-events.h"

#define MS(n) ((guint64)(n)*CALOR_NS_PER_MS)
/* No process has this number. */
#define PID G_MAXINT

enum {
  LIBC = 0x10000,
  PROGRAM = 0x20000,
  RUNTIME = 0x30000,
  MODULE_SIZE = 0x1000,
  N_HISTORIES = 2,
};

typedef struct {
  CalorAgentLink link;
  Recording recording;
  CalorRecorder *recorder;
  CalorWireBoards *boards;
  CalorProcess *process;
  CalorThread *threads[2]; /* with tids 1 and 2, and boards 0 and 1 */
} Fixture;

static gboolean tell(Fixture *fixture, CalorWireKind kind, guint32 tid, const void *body,
                     gsize size)
{
  const CalorChannelMessage message = { { .kind = kind, .body_size = size, .tid = tid }, body };

  return calor_recorder_trace(fixture->recorder, fixture->process, &message);
}

static CalorThread *add_thread(Fixture *fixture, const char *name, guint32 tid, guint32 board)
{
  CalorThread *thread =
      calor_recorder_add_thread(fixture->recorder, fixture->process, tid, name, 0);
  const CalorWireTracedThread wire = { .board = board };

  g_assert_true(tell(fixture, CALOR_WIRE_TRACED_THREAD, tid, &wire, sizeof wire));
  return thread;
}

static void set_up(Fixture *fixture, gconstpointer data)
{
  static const CalorMapping mappings[] = {
    { LIBC, LIBC + MODULE_SIZE, 0, "/gone/libc.so.6" },
    { PROGRAM, PROGRAM + MODULE_SIZE, 0, "/gone/program" },
    { RUNTIME, RUNTIME + MODULE_SIZE, 0, "/gone/runtime" },
  };
  CalorAgentLink *link = &fixture->link;

  link->settings.features = GPOINTER_TO_UINT(data);
  link->settings.n_histories = N_HISTORIES;
  fixture->recording = recording_start_traced(link);
  fixture->boards = calor_channel_boards(link->channel);
  fixture->recorder = fixture->recording.recorder;
  fixture->process = calor_recorder_exec(fixture->recorder, NULL, PID, "program", 0);
  for (gsize i = 0; i < G_N_ELEMENTS(mappings); i++)
    calor_recorder_map(fixture->recorder, fixture->process, &mappings[i]);
  fixture->threads[0] = add_thread(fixture, "a", 1, 0);
  fixture->threads[1] = add_thread(fixture, "b", 2, 1);
}

static void tear_down(Fixture *fixture, gconstpointer data)
{
  recording_clear(&fixture->recording);
}

/* `modules` has a letter for each frame, leaf first. */
static void define_stack(Fixture *fixture, guint32 id, guint32 fork_stack, CalorWireStackEnd end,
                         const char *modules)
{
  struct {
    CalorWireStack stack;
    guint64 addresses[8];
  } body = { { g_str_hash(modules), id, fork_stack, end } };

  for (int i = 0; modules[i]; i++)
    body.addresses[i] = 8 + (modules[i] == 'c' ? LIBC : modules[i] == 'p' ? PROGRAM : RUNTIME);
  g_assert_true(tell(fixture, CALOR_WIRE_STACK, 1, &body,
                     sizeof body.stack + strlen(modules) * sizeof *body.addresses));
}

static void define_object(Fixture *fixture, guint32 id, CalorTraceObjectType type)
{
  const CalorWireObject object = { type, id, type };

  g_assert_true(tell(fixture, CALOR_WIRE_OBJECT, 1, &object, sizeof object));
}

static CalorTraceEvent wait_of(guint32 stack, int start_ms, int end_ms)
{
  return (CalorTraceEvent){
    { CALOR_TRACE_WAIT, stack }, MS(start_ms), MS(end_ms), .amounts = { MS(end_ms - start_ms), 1 }
  };
}

static void log_wait(Fixture *fixture, guint32 tid, guint32 stack, int start_ms, int end_ms)
{
  const CalorTraceEvent event = wait_of(stack, start_ms, end_ms);

  g_assert_true(tell(fixture, CALOR_WIRE_EVENT, tid, &event, sizeof event));
}

static gint64 value_of(const CalorEventTable *events, guint index, guint column)
{
  return g_array_index((GArray *)events->values->pdata[column], gint64, index);
}

/* Each as its thread, start, time, count, state and peer. */
static void assert_waits(Fixture *fixture, const char *expected)
{
  static const char *const states[] = { "ended", "summed", "continued", "open" };
  const CalorStream *stream = recording_read(&fixture->recording);
  const CalorEventTable *waits = calor_stream_events(stream, &calor_event_wait);
  const CalorThreadInfo *threads = (const CalorThreadInfo *)stream->threads->data;
  g_autoptr(GString) text = g_string_new(NULL);

  for (guint i = 0; waits && i < waits->n_events; i++) {
    gint64 peer = value_of(waits, i, CALOR_WAIT_PEER);
    g_string_append_printf(
        text, "%s %lu+%lu x%ld %s%s%s; ", threads[g_array_index(waits->thread, guint32, i)].name,
        g_array_index(waits->start_ns, guint64, i) / MS(1),
        value_of(waits, i, CALOR_WAIT_TIME) / MS(1), value_of(waits, i, CALOR_WAIT_COUNT),
        states[value_of(waits, i, CALOR_WAIT_STATE)], peer ? " for " : "",
        peer ? threads[peer].name : "");
  }
  g_assert_cmpstr(text->str, ==, expected);
}

static gboolean has_warned(Fixture *fixture, const char *text)
{
  const GArray *log = recording_read(&fixture->recording)->log;

  for (guint i = 0; i < log->len; i++) {
    if (strstr(g_array_index(log, CalorStreamLogEntry, i).text, text))
      return TRUE;
  }
  return FALSE;
}

static void test_stitching(Fixture *fixture, gconstpointer data)
{
  define_stack(fixture, 1, 0, CALOR_WIRE_WHOLE, "rpc");
  define_stack(fixture, 2, 1, CALOR_WIRE_WHOLE, "rprcc");
  define_stack(fixture, 3, 2, CALOR_WIRE_WHOLE, "cprcc");
  define_stack(fixture, 4, 2, CALOR_WIRE_NO_RULE, "cp");
  calor_stream_writer_set_table_cap(fixture->recording.writer, 1);
  for (guint32 stack = 1; stack <= 5; stack++) {
    log_wait(fixture, 1, stack, 1, 2);
    calor_recorder_flush(fixture->recorder, 0, NULL);
  }
  assert_events(
      &fixture->recording, &calor_event_wait,
      "a 1000 libc.so.6 program runtime\n"
      "a 1000 libc.so.6 program runtime runtime program runtime\n"
      "a 1000 libc.so.6 program runtime runtime program runtime runtime program libc.so.6\n"
      "a 1000 no-rule program libc.so.6\n"
      "a 1000 caller-only\n");
}

static void test_fork(Fixture *fixture, gconstpointer data)
{
  CalorProcess *parent = fixture->process;

  define_stack(fixture, 1, 0, CALOR_WIRE_WHOLE, "p");
  define_stack(fixture, 2, 0, CALOR_WIRE_WHOLE, "pp");
  fixture->process = calor_recorder_fork(fixture->recorder, parent, PID - 1, 0);
  add_thread(fixture, "child", 3, 2);
  define_stack(fixture, 2, 0, CALOR_WIRE_WHOLE, "r");
  log_wait(fixture, 3, 1, 1, 2);
  log_wait(fixture, 3, 2, 1, 2);
  calor_recorder_end_process(fixture->recorder, fixture->process, MS(2));
  fixture->process = parent;
  log_wait(fixture, 1, 2, 1, 2);
  assert_events(&fixture->recording, &calor_event_wait,
                "child 1000 program\nchild 1000 runtime\na 1000 program program\n");
}

static void test_open_wait(Fixture *fixture, gconstpointer data)
{
  CalorWireBoard *board = &fixture->boards->boards[0];
  const guint64 key = G_GUINT64_CONSTANT(0x123456789);

  board->wait.from_ns = MS(100) | CALOR_TIME_FLAG;
  board->wait.detail = 1;
  board->lock_key = key;
  fixture->boards->holders[key % CALOR_N_HOLDERS] = key >> 32 << 32 | 2;
  for (int time_ms = 200; time_ms <= 1100; time_ms += 100)
    calor_recorder_harvest(fixture->recorder, MS(time_ms), FALSE);
  g_assert_cmpuint(board->wait.from_ns, ==, MS(900));
  calor_recorder_end_thread(fixture->recorder, fixture->threads[1], MS(1100));
  calor_recorder_end_all(fixture->recorder, MS(1200));
  assert_waits(fixture,
               "a 100+400 x1 continued; a 500+400 x0 continued; a 900+300 x0 open for b; ");
}

static void test_dismissal(Fixture *fixture, gconstpointer data)
{
  for (int i = 0; i < 2; i++) {
    fixture->boards->boards[i].wait.from_ns = MS(100) | CALOR_TIME_FLAG;
    fixture->boards->boards[i].dismissed_ns = MS(110 + 880 * i);
  }
  calor_recorder_harvest(fixture->recorder, MS(1000), FALSE);
  calor_recorder_end_all(fixture->recorder, MS(2000));
  assert_waits(fixture, "a 100+10 x1 ended; b 100+890 x1 ended; ");
}

static void test_sums(Fixture *fixture, gconstpointer data)
{
  CalorWireSumTable *table = &fixture->boards->sum_tables[0];

  g_assert_cmpint(calor_bitmap_claim(fixture->boards->claimed_sum_tables, 1), ==, 0);
  fixture->boards->boards[1].sum_tables[0] = 1;
  define_stack(fixture, 1, 0, CALOR_WIRE_WHOLE, "p");
  for (int i = 0; i < 3; i++) {
    table->sums[i] = wait_of(i == 1 ? 2 : 1, i, 10);
    table->sums[i].amounts[CALOR_TRACE_COUNT] = 7;
    table->states[i] = i == 2 ? CALOR_SUM_BUSY : CALOR_SUM_FILLED;
  }
  calor_recorder_harvest(fixture->recorder, MS(20), TRUE);
  assert_waits(fixture, "b 0+10 x7 summed; ");
  define_stack(fixture, 2, 0, CALOR_WIRE_WHOLE, "r");
  calor_recorder_harvest(fixture->recorder, MS(30), TRUE);
  table->states[0] = CALOR_SUM_BUSY;
  calor_recorder_end_all(fixture->recorder, MS(40));
  assert_waits(fixture, "b 0+10 x7 summed; b 1+9 x7 summed; b 2+8 x7 summed; ");
  g_assert_cmpuint(fixture->boards->claimed_sum_tables[0], ==, 0);
}

static void test_pauses(Fixture *fixture, gconstpointer data)
{
  calor_recorder_set_paused(fixture->recorder, TRUE, MS(10));
  calor_recorder_set_paused(fixture->recorder, FALSE, MS(20));
  calor_recorder_set_paused(fixture->recorder, TRUE, MS(30));
  log_wait(fixture, 1, 0, 5, 25);
  log_wait(fixture, 1, 0, 12, 18);
  log_wait(fixture, 2, 0, 15, 22);
  log_wait(fixture, 2, 0, 28, 50);
  assert_waits(fixture,
               "a 5+5 x1 continued; a 20+5 x0 ended; b 20+2 x1 ended; b 28+2 x1 continued; ");
}

static void test_history(Fixture *fixture, gconstpointer data)
{
  static const char *const expected[] = { NULL, "omp-region", "omp-nested-region", "omp-idle" };
  CalorWireBoard *board = &fixture->boards->boards[0];
  const CalorRegisters registers = { .values[CALOR_REGISTER_IP] = PROGRAM };

  define_object(fixture, 1, CALOR_TRACE_OMP_REGION);
  define_object(fixture, 2, CALOR_TRACE_OMP_NESTED_REGION);
  board->history = 2;
  board->n_changes = 2;
  board->dismissed_ns = MS(30);
  fixture->boards->histories[1][0] = (CalorWireChange){ MS(10), { 1 } };
  fixture->boards->histories[1][1] = (CalorWireChange){ MS(20), { 2 } };
  for (int i = 0; i < 4; i++)
    calor_recorder_sample(fixture->recorder, fixture->threads[0],
                          &(CalorRawSample){ MS(10 * i + 5), MS(1), 0, &registers });

  const CalorStream *stream = recording_read(&fixture->recording);
  const CalorEventTable *samples = calor_stream_events(stream, &calor_event_region_sample);
  for (int i = 0; i < 4; i++) {
    guint32 object = g_array_index(samples->object, guint32, i);
    g_assert_cmpstr(object ? g_array_index(stream->objects, CalorObjectInfo, object).type : NULL,
                    ==, expected[i]);
  }

  for (guint i = 0; i < CALOR_HISTORY_LENGTH; i++)
    fixture->boards->histories[1][i].time_ns = MS(100);
  board->n_changes = (guint64)2 * CALOR_HISTORY_LENGTH;
  calor_recorder_sample(fixture->recorder, fixture->threads[0],
                        &(CalorRawSample){ MS(50), MS(1), 0, &registers });
  g_assert_cmpuint(calor_recorder_harvest(fixture->recorder, MS(100), FALSE), <, 10);
  calor_recorder_end_all(fixture->recorder, MS(100));
  g_assert_true(has_warned(fixture, "wrong region"));
}

static void test_endless_nesting(Fixture *fixture, gconstpointer data)
{
  for (guint32 id = 1; id <= 50000; id++)
    define_stack(fixture, id, id - 1, CALOR_WIRE_WHOLE, "p");
  log_wait(fixture, 1, 50000, 1, 2);
  assert_waits(fixture, "a 1+1 x1 ended; ");
}

/* The recording began at boot, so all boards together may well have waited that long. */
static void test_huge_blame(Fixture *fixture, gconstpointer data)
{
  const CalorTraceEvent blame = { { CALOR_TRACE_BLAME }, .amounts = { CALOR_MAX_TIME_NS + 1 } };

  g_assert_true(tell(fixture, CALOR_WIRE_EVENT, 1, &blame, sizeof blame));
  g_assert_true(has_warned(fixture, "stray writes"));
}

/* Small numbers pass more of the checks than random ones do. */
static void scribble(void *memory, gsize size)
{
  for (gsize i = 0; i + sizeof(guint32) <= size; i += sizeof(guint32)) {
    guint32 kind = g_test_rand_int_range(0, 8);
    guint32 word = kind == 0 ? (guint32)g_test_rand_int() : kind < 4 ? kind : 0;
    memcpy((char *)memory + i, &word, sizeof word);
  }
}

static void test_overwritten(Fixture *fixture, gconstpointer data)
{
  const CalorRegisters registers = { .values[CALOR_REGISTER_IP] = PROGRAM };
  for (int round = 0; round < 3000; round++) {
    gsize size = g_test_rand_int_range(0, 160);
    g_autofree void *body = g_malloc(size + 1);
    scribble(memset(body, 0, size), size);
    tell(fixture, g_test_rand_int_range(0, CALOR_WIRE_N_KINDS + 2), g_test_rand_int_range(0, 4),
         body, size);
    scribble(fixture->boards->boards, 4 * sizeof(CalorWireBoard));
    scribble(fixture->boards->sum_tables[round % 3].sums, 8 * sizeof(CalorTraceEvent));
    scribble(fixture->boards->sum_tables[round % 3].states, 8);
    scribble(fixture->boards->histories[round % N_HISTORIES], 4 * sizeof(CalorWireChange));
    calor_recorder_sample(fixture->recorder, fixture->threads[round % 2],
                          &(CalorRawSample){ MS(round), MS(1), 0, &registers });
    calor_recorder_harvest(fixture->recorder, MS(round), TRUE);
  }
  calor_recorder_end_all(fixture->recorder, MS(3000));

  const CalorStream *stream = recording_read(&fixture->recording);
  g_assert_cmpuint(calor_stream_events(stream, &calor_event_sample)->n_events, ==, 3000);
  g_assert_true(has_warned(fixture, "stray writes"));
}

static void add(const char *name, CalorTraceFeatures features,
                void (*test)(Fixture *fixture, gconstpointer data))
{
  g_test_add(name, Fixture, GUINT_TO_POINTER(features), set_up, test, tear_down);
}

int main(int argc, char **argv)
{
  g_test_init(&argc, &argv, NULL);
  add("/tracer/stitching", CALOR_TRACE_OPENMP, test_stitching);
  add("/tracer/fork", CALOR_TRACE_OPENMP, test_fork);
  add("/tracer/open-wait", CALOR_TRACE_OPENMP, test_open_wait);
  add("/tracer/dismissal", CALOR_TRACE_OPENMP, test_dismissal);
  add("/tracer/sums", CALOR_TRACE_OPENMP, test_sums);
  add("/tracer/pauses", CALOR_TRACE_OPENMP, test_pauses);
  add("/tracer/history", CALOR_TRACE_OPENMP, test_history);
  add("/tracer/endless-nesting", CALOR_TRACE_OPENMP, test_endless_nesting);
  add("/tracer/huge-blame", CALOR_TRACE_WAITS, test_huge_blame);
  add("/tracer/overwritten", CALOR_TRACE_OPENMP | CALOR_TRACE_WAITS | CALOR_TRACE_MPI,
      test_overwritten);
  return g_test_run();
}
