/* Running totals in, the stream's events out. */
#include "../recording-fixture.h"
#include "clocks.h"
#include "resource-events.h"
#include "wire-memory.h"

#define MS(n) ((guint64)(n)*CALOR_NS_PER_MS)

typedef struct {
  CalorAgentLink link;
  Recording recording;
  CalorWireMemory *shared;
  CalorProcess *process;
} Fixture;

static gboolean tell(Fixture *fixture, CalorWireKind kind, const void *body, gsize size)
{
  const CalorChannelMessage message = { { .kind = kind, .body_size = size, .tid = 1 }, body };

  return calor_recorder_trace(fixture->recording.recorder, fixture->process, &message);
}

/* A process that is not in /proc, with ledger 0 and chunk 0. */
static void set_up(Fixture *fixture, gconstpointer data)
{
  CalorAgentLink *link = &fixture->link;

  link->settings.features = CALOR_TRACE_MEMORY;
  link->settings.part_size = sizeof(CalorWireMemory);
  fixture->recording = recording_start_traced(link);
  fixture->shared = calor_channel_part(link->channel, &link->settings);
  fixture->process = calor_recorder_exec(fixture->recording.recorder, NULL, G_MAXINT, "program", 0);
  calor_recorder_add_thread(fixture->recording.recorder, fixture->process, 1, "a", 0);
  fixture->shared->claimed_ledgers[0] = fixture->shared->claimed_chunks[0] = 1;
  fixture->shared->ledgers[0].newest_chunk = 1;
  g_assert_true(tell(fixture, CALOR_WIRE_MEMORY, &(CalorWireLedgerClaim){ 0 }, sizeof(guint32)));
}

static void tear_down(Fixture *fixture, gconstpointer data)
{
  recording_clear(&fixture->recording);
}

/* The first value of each event of a kind. */
static void assert_values(Fixture *fixture, const CalorEventKind *kind, const char *expected)
{
  const CalorEventTable *events = calor_stream_events(recording_read(&fixture->recording), kind);
  g_autoptr(GString) text = g_string_new(NULL);

  for (guint i = 0; events && i < events->n_events; i++)
    g_string_append_printf(text, "%ld ",
                           g_array_index((GArray *)events->values->pdata[0], gint64, i));
  g_assert_cmpstr(g_strchomp(text->str), ==, expected);
}

static void allocate(Fixture *fixture, guint site, gint64 n_bytes, int time_ms)
{
  CalorWireLedger *ledger = &fixture->shared->ledgers[0];

  fixture->shared->sites[site].totals[CALOR_SITE_BYTES] += n_bytes;
  fixture->shared->sites[site].totals[CALOR_SITE_COUNT]++;
  ledger->peak = ledger->heap += n_bytes;
  calor_recorder_harvest(fixture->recording.recorder, MS(time_ms), TRUE);
}

static void test_changes(Fixture *fixture, gconstpointer data)
{
  /* The news of the second site's stack never comes. */
  fixture->shared->sites[1].key.stack = 7;
  allocate(fixture, 0, 100, 100);
  allocate(fixture, 1, 5, 200);
  allocate(fixture, 0, 20, 300);
  calor_recorder_harvest(fixture->recording.recorder, MS(400), TRUE);
  assert_values(fixture, &calor_event_allocation, "100 20");
  assert_values(fixture, &calor_event_memory_level, "100 105 125");

  calor_recorder_end_process(fixture->recording.recorder, fixture->process, MS(500));
  assert_values(fixture, &calor_event_allocation, "100 20 5");
  assert_values(fixture, &calor_event_heap_peak, "120 5");
  g_assert_true(fixture->shared->claimed_ledgers[0] == 0
                && fixture->shared->claimed_chunks[0] == 0);
  g_assert_cmpuint(fixture->shared->sites[0].totals[CALOR_SITE_BYTES], ==, 0);
}

static void test_estimates_add_up_to_the_peak(Fixture *fixture, gconstpointer data)
{
  fixture->shared->sites[1].key.is_estimated = fixture->shared->sites[2].key.is_estimated = TRUE;
  allocate(fixture, 0, 500, 100);
  allocate(fixture, 1, 100, 200);
  allocate(fixture, 2, 300, 300);
  fixture->shared->ledgers[0].peak = 940;
  calor_recorder_end_process(fixture->recording.recorder, fixture->process, MS(400));
  assert_values(fixture, &calor_event_heap_peak, "500 110 330");
}

static void test_stray_writes(Fixture *fixture, gconstpointer data)
{
  const CalorWireLedgerClaim beyond = { CALOR_MAX_LEDGERS };

  g_assert_false(tell(fixture, CALOR_WIRE_MEMORY, &beyond, sizeof beyond));
  g_assert_false(tell(fixture, CALOR_WIRE_MEMORY, &beyond, 1));
  allocate(fixture, 0, 100, 100);
  allocate(fixture, 0, -50, 200);
  fixture->shared->sites[1].totals[CALOR_SITE_FREED_BYTES] = 1;
  memset(&fixture->shared->sites[2], 0xff, sizeof(CalorWireSite));
  fixture->shared->ledgers[0].newest_chunk = fixture->shared->older_chunks[1] = 2;
  calor_recorder_harvest(fixture->recording.recorder, MS(300), TRUE);
  memset(&fixture->shared->ledgers[0], 0xff, sizeof(CalorWireLedger));
  calor_recorder_end_process(fixture->recording.recorder, fixture->process, MS(400));

  assert_values(fixture, &calor_event_allocation, "100");
  g_assert_cmpuint(recording_read(&fixture->recording)->log->len, ==, 1);
}

int main(int argc, char **argv)
{
  g_test_init(&argc, &argv, NULL);
  g_test_add("/ledger/changes", Fixture, NULL, set_up, test_changes, tear_down);
  g_test_add("/ledger/estimates", Fixture, NULL, set_up, test_estimates_add_up_to_the_peak,
             tear_down);
  g_test_add("/ledger/stray-writes", Fixture, NULL, set_up, test_stray_writes, tear_down);
  return g_test_run();
}
