#include "hw/perf-ring.h"

enum {
  N_RINGS = 7,
  RING_WORDS = 64,
  SAMPLE_WORDS = 4,
  MAX_WORDS = 12,
};

typedef struct {
  struct perf_event_mmap_page control;
  guint64 words[RING_WORDS];
} Memory;

/* Every word after the header holds the time, so that a torn copy shows. */
static gboolean write_record(CalorPerfRing *ring, guint32 type, guint n_words, guint64 time_ns)
{
  const struct perf_event_header header = { .type = type, .size = n_words * sizeof(guint64) };
  guint64 *words = (guint64 *)ring->data, first = ring->control->data_head / sizeof *words;

  if (calor_perf_ring_room(ring) < header.size)
    return FALSE;
  memcpy(&words[first % RING_WORDS], &header, sizeof header);
  for (guint i = 1; i < n_words; i++)
    words[(first + i) % RING_WORDS] = time_ns;
  ring->control->data_head += header.size;
  return TRUE;
}

static void check_record(CalorPerfRing *ring, const struct perf_event_header *record,
                         guint64 time_ns, gpointer user_data)
{
  guint64 *last_ns = user_data;

  g_assert_cmpuint(time_ns, ==, ++*last_ns);
  for (guint i = 1; i < record->size / sizeof(guint64); i++)
    g_assert_cmpuint(((const guint64 *)record)[i], ==, time_ns);
}

static void test_merges_wrapping_rings_by_time(void)
{
  g_autoptr(GRand) random = g_rand_new_with_seed(3);
  g_autofree Memory *memory = g_new0(Memory, N_RINGS);
  CalorPerfRing rings[N_RINGS];
  guint64 written_ns = 0, read_ns = 0;

  for (guint i = 0; i < N_RINGS; i++)
    rings[i] = (CalorPerfRing){ i, &memory[i].control, (const guint8 *)memory[i].words,
                                sizeof memory[i].words };
  for (guint round = 0; round < 500; round++) {
    while (write_record(&rings[g_rand_int_range(random, 0, N_RINGS)],
                        g_rand_boolean(random) ? PERF_RECORD_SAMPLE : PERF_RECORD_SWITCH,
                        g_rand_int_range(random, SAMPLE_WORDS, MAX_WORDS), written_ns + 1))
      written_ns++;

    guint64 until_ns = g_rand_int_range(random, (gint32)read_ns, (gint32)written_ns + 1);
    calor_perf_rings_merge(rings, N_RINGS, until_ns, check_record, &read_ns);
    g_assert_cmpuint(read_ns, ==, until_ns);
    for (guint i = 0; i < N_RINGS; i++)
      g_assert_cmpuint(memory[i].control.data_tail, ==, rings[i].tail);
  }
  g_assert_cmpuint(read_ns, >, 1000);
}

int main(int argc, char **argv)
{
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/perf-ring/merge", test_merges_wrapping_rings_by_time);
  return g_test_run();
}
