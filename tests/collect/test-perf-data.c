/* Recordings made in memory: what needs hardware counters to record, and damage. */
#include "hardware-events.h"
#include "import/importer.h"
#include "import/perf-data-private.h"
#include "result-dir.h"
#include "stream-reader.h"

enum {
  PID = 7,
  N_SAMPLES = 100,
  RATE_HZ = 1000,
  INTERVAL_NS = 1000 * 1000,
  CYCLES = 3000000,
};

static void put_record(GByteArray *file, guint32 type, const void *body, gsize size)
{
  const struct perf_event_header header = { type, PERF_RECORD_MISC_USER,
                                            (guint16)(sizeof header + size) };

  g_byte_array_append(file, (const guint8 *)&header, sizeof header);
  g_byte_array_append(file, body, size);
}

/* As perf writes to a pipe. Each pair of samples is in the wrong order, as from two CPUs. */
static GByteArray *record_cycles(void)
{
  const guint64 header_size = 16;
  const struct perf_event_attr attr = {
    .type = PERF_TYPE_HARDWARE,
    .size = sizeof attr,
    .config = PERF_COUNT_HW_CPU_CYCLES,
    .sample_freq = RATE_HZ,
    .sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_PERIOD
                   | PERF_SAMPLE_CALLCHAIN,
    .freq = 1,
  };
  GByteArray *file = g_byte_array_append(g_byte_array_new(), (const guint8 *)"PERFILE2", 8);

  g_byte_array_append(file, (const guint8 *)&header_size, sizeof header_size);
  put_record(file, CALOR_PERF_RECORD_ATTR, &attr, sizeof attr);
  for (guint64 i = 0; i < N_SAMPLES; i++) {
    const guint64 sample[] = {
      0x1000, (guint64)PID << 32 | PID, (1 + (i ^ 1)) * INTERVAL_NS, CYCLES, 2, PERF_CONTEXT_USER,
      0x1000,
    };
    put_record(file, PERF_RECORD_SAMPLE, sample, sizeof sample);
    if (i % 3 == 0)
      put_record(file, CALOR_PERF_RECORD_FINISHED_ROUND, "", 0);
  }
  return file;
}

/* NULL when it is refused. */
static CalorStream *import_bytes(const guint8 *bytes, gsize size)
{
  g_autofree char *folder = g_dir_make_tmp("calor-test-XXXXXX", NULL);
  g_autofree char *events = g_build_filename(folder, "run0.events", NULL);
  g_autoptr(GInputStream) input = g_memory_input_stream_new_from_data(bytes, (gssize)size, NULL);
  g_autoptr(GError) error = NULL;
  g_autofree char *result_dir =
      calor_import_stream(&(CalorImportOptions){ "memory", folder }, input, &error);
  CalorStream *stream = result_dir ? calor_stream_read(events, &error) : NULL;

  g_assert_true(result_dir ? stream && !stream->faults.is_cut : error != NULL);
  calor_result_dir_discard(folder);
  return stream;
}

static gint64 sum_of(const CalorStream *stream, const CalorEventKind *kind)
{
  const CalorEventTable *table = calor_stream_events(stream, kind);
  gint64 sum = 0;

  for (guint i = 0; table && i < table->n_events; i++)
    sum += g_array_index((GArray *)table->values->pdata[0], gint64, i);
  return sum;
}

static void test_cycles_give_counts_and_time(void)
{
  g_autoptr(GByteArray) file = record_cycles();
  g_autoptr(CalorStream) stream = import_bytes(file->data, file->len);

  g_assert_cmpint(sum_of(stream, &calor_event_event_sample), ==, (gint64)N_SAMPLES * CYCLES);
  /* Nothing says how long the thread had run before the first sample. */
  g_assert_cmpint(sum_of(stream, &calor_event_sample), ==, (gint64)(N_SAMPLES - 1) * INTERVAL_NS);
}

static void test_a_longer_part_never_holds_less(void)
{
  g_autoptr(GByteArray) file = record_cycles();
  gint64 previous = 0;

  for (gsize size = 0; size < file->len; size += g_test_rand_int_range(1, 150)) {
    g_autoptr(CalorStream) stream = import_bytes(file->data, size);
    gint64 count = stream ? sum_of(stream, &calor_event_event_sample) : 0;

    g_assert_cmpint(count, >=, previous);
    previous = count;
  }
  g_assert_cmpint(previous, >=, (gint64)(N_SAMPLES - 4) * CYCLES);
}

static void test_damage_is_refused_or_gives_a_sound_stream(void)
{
  for (guint round = 0; round < 200; round++) {
    g_autoptr(GByteArray) file = record_cycles();

    for (guint i = 0; i < 4; i++)
      file->data[g_test_rand_int_range(0, 400)] = (guint8)g_test_rand_int();

    g_autoptr(CalorStream) stream = import_bytes(file->data, file->len);
    g_assert_true(!stream || stream->has_ended);
  }
}

int main(int argc, char **argv)
{
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/perf-data/cycles", test_cycles_give_counts_and_time);
  g_test_add_func("/perf-data/cut", test_a_longer_part_never_holds_less);
  g_test_add_func("/perf-data/damage", test_damage_is_refused_or_gives_a_sound_stream);
  return g_test_run();
}
