/* Readings and tallies in, the stream's accounts and unattributed bytes out. */
#include "../recording-fixture.h"
#include "io/fault-rings.h"
#include "resource-events.h"
#include "wire-io.h"

/* No process has this number. */
#define PID G_MAXINT

enum {
  WRITTEN = CALOR_WIRE_IO_BYTES_WRITTEN,
};

typedef struct {
  CalorAgentLink link;
  CalorFaultRings no_rings;
  Recording recording;
  CalorWireIoShared *shared;
} Fixture;

static void set_up(Fixture *fixture, gconstpointer data)
{
  CalorAgentLink *link = &fixture->link;

  link->settings.features = CALOR_TRACE_IO;
  link->settings.part_size = calor_tracer_parts_size(CALOR_TRACE_IO);
  fixture->no_rings.counters_fd = -1;
  link->fault_rings = &fixture->no_rings;
  fixture->recording = recording_start_traced(link);
  fixture->shared = calor_channel_part(link->channel, &link->settings);
}

static void tear_down(Fixture *fixture, gconstpointer data)
{
  recording_clear(&fixture->recording);
}

static gboolean tell(Fixture *fixture, CalorProcess *process, CalorWireIoReading reading)
{
  const CalorChannelMessage message = { { .kind = CALOR_WIRE_IO, .body_size = sizeof reading },
                                        (const guint8 *)&reading };

  return calor_recorder_trace(fixture->recording.recorder, process, &message);
}

static gint64 sum_column(Fixture *fixture, const CalorEventKind *kind, guint column)
{
  const CalorEventTable *events = calor_stream_events(recording_read(&fixture->recording), kind);
  gint64 sum = 0;

  for (guint i = 0; events && i < events->n_events; i++)
    sum += g_array_index((GArray *)events->values->pdata[column], gint64, i);
  return sum;
}

/* One process goes through many images, of which some end with no last reading. */
static void test_every_byte_is_stored_once(Fixture *fixture, gconstpointer data)
{
  CalorRecorder *recorder = fixture->recording.recorder;
  g_autoptr(GRand) random = g_rand_new_with_seed(3);
  CalorProcess *process = NULL;
  CalorWireIoCounters kernel = { 0 };
  gint64 n_traced = 0, n_unseen = 0;

  for (guint32 image = 0; image < 200; image++) {
    guint64 traced = g_rand_int_range(random, 0, 9999);
    gboolean has_last_word = g_rand_boolean(random);
    guint64 unseen = has_last_word ? g_rand_int_range(random, 0, 99) : 0;

    process = calor_recorder_exec(recorder, process, PID, "program", 0);
    calor_recorder_add_thread(recorder, process, PID, "program", 0);
    g_assert_true(tell(fixture, process, (CalorWireIoReading){ image, TRUE, TRUE, kernel }));
    fixture->shared->tallies[image].traced[WRITTEN] = traced;
    kernel.of[WRITTEN] += traced + unseen;
    if (has_last_word)
      g_assert_true(
          tell(fixture, process,
               (CalorWireIoReading){ image, FALSE, TRUE, kernel, kernel, { 0, traced } }));
    n_traced += (gint64)traced;
    n_unseen += (gint64)unseen;
  }
  calor_recorder_end_all(recorder, 0);
  g_assert_cmpint(sum_column(fixture, &calor_event_io, CALOR_IO_BYTES), ==, n_unseen);
  g_assert_cmpint(sum_column(fixture, &calor_event_io_account, CALOR_ACCOUNT_WRITTEN), ==,
                  n_traced + n_unseen);
}

static void test_forged_readings(Fixture *fixture, gconstpointer data)
{
  CalorRecorder *recorder = fixture->recording.recorder;
  CalorProcess *process = calor_recorder_exec(recorder, NULL, PID, "program", 0);
  const CalorWireIoCounters huge = { { G_MAXUINT64, G_MAXUINT64 } };

  g_assert_true(tell(fixture, process, (CalorWireIoReading){ 0, FALSE, TRUE, huge }));
  g_assert_false(tell(fixture, process, (CalorWireIoReading){ CALOR_WIRE_IO_MAX_TALLIES, TRUE }));
  g_assert_true(tell(fixture, process, (CalorWireIoReading){ 0, TRUE, TRUE }));
  g_assert_false(tell(fixture, process, (CalorWireIoReading){ 1, TRUE, TRUE }));
  g_assert_true(tell(fixture, process, (CalorWireIoReading){ 0, FALSE, TRUE, huge, huge }));
  calor_recorder_end_all(recorder, 0);
  g_assert_cmpint(sum_column(fixture, &calor_event_io, CALOR_IO_BYTES), >, 0);
}

int main(int argc, char **argv)
{
  g_test_init(&argc, &argv, NULL);
  g_test_add("/io-tracer/every-byte-is-stored-once", Fixture, NULL, set_up,
             test_every_byte_is_stored_once, tear_down);
  g_test_add("/io-tracer/forged-readings", Fixture, NULL, set_up, test_forged_readings, tear_down);
  return g_test_run();
}
