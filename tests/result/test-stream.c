#include "scratch-dir.h"
#include "stream-reader.h"
#include "stream-writer.h"

#define START_NS 5000000000U
#define N_EVENTS 2000

/* As a later analysis would declare it. */
static const CalorValueColumn wait_columns[] = { { "bytes", CALOR_VALUE_BYTES },
                                                 { "holder", CALOR_VALUE_STACK } };
static const CalorEventKind wait_kind = { "wait", TRUE, TRUE, 2, wait_columns };

typedef struct {
  guint64 start_ns, leaf_address;
  gint64 bytes;
  guint depth;
} Written;

/* Returns the stream's path. Stack n has the addresses leaf, leaf + 1, ... from its leaf up. */
static char *write_stream(Written *written, guint table_cap)
{
  const char *dir = ".";
  g_autoptr(GRand) rand = g_rand_new_with_seed(table_cap);
  g_autoptr(CalorStreamWriter) writer = calor_stream_writer_new(dir, 0, START_NS, NULL);
  calor_stream_writer_set_table_cap(writer, table_cap);
  guint32 module = calor_stream_writer_add_module(writer, &(CalorModuleInfo){ .path = "a\xff" });
  guint32 process = calor_stream_writer_add_process(writer, 7, 0, "p", START_NS - 1);
  guint32 thread = calor_stream_writer_add_thread(writer, process, 7, 0, "t", START_NS);
  for (guint i = 0; i < N_EVENTS; i++) {
    written[i] =
        (Written){ g_rand_int(rand), G_MAXUINT64 - 99 + g_rand_int_range(rand, 0, 50),
                   (gint64)((guint64)g_rand_int(rand) << 32), g_rand_int_range(rand, 1, 9) };
    guint32 root =
        calor_stream_writer_named_frame(writer, CALOR_FRAME_CUT, i % 2 ? "a" : "b", NULL, 0);
    guint32 stack = calor_stream_writer_stack(writer, 0, root);
    for (guint up = written[i].depth; up-- > 0;)
      stack = calor_stream_writer_stack(
          writer, stack,
          calor_stream_writer_native_frame(writer, module, written[i].leaf_address + up, up > 0,
                                           NULL));
    CalorEvent event = { START_NS + written[i].start_ns,
                         i,
                         thread,
                         CALOR_NO_CPU,
                         stack,
                         calor_stream_writer_add_object(writer, "lock", "l", stack, 0),
                         (const gint64[]){ written[i].bytes, stack } };
    calor_stream_writer_add_event(writer, &wait_kind, &event);
    if (i % 100 == 99)
      g_assert_true(calor_stream_writer_flush(writer, START_NS + i, NULL));
  }
  g_assert_true(
      calor_stream_writer_finish(writer, START_NS + N_EVENTS, CALOR_END_SIGNALED, 11, NULL));
  return g_build_filename(dir, "run0.events", NULL);
}

static guint check_events(const CalorStream *stream, const Written *written)
{
  const CalorEventTable *table = calor_stream_events(stream, &wait_kind);
  for (guint i = 0; table != NULL && i < table->n_events; i++) {
    guint32 id = g_array_index(table->stack, guint32, i);
    g_assert_cmpuint(g_array_index(table->start_ns, guint64, i), ==, written[i].start_ns);
    g_assert_cmpuint(g_array_index(table->duration_ns, guint64, i), ==, i);
    g_assert_cmpuint(g_array_index(table->cpu, guint32, i), ==, CALOR_NO_CPU);
    g_assert_cmpint(g_array_index((GArray *)table->values->pdata[0], gint64, i), ==,
                    written[i].bytes);
    g_assert_cmpint(g_array_index((GArray *)table->values->pdata[1], gint64, i), ==, id);
    g_assert_cmpuint(g_array_index(stream->objects, CalorObjectInfo, i + 1).stack, ==, id);
    for (guint up = 0; up <= written[i].depth; up++) {
      CalorStack stack = g_array_index(stream->stacks, CalorStack, id);
      const CalorFrame *frame = &g_array_index(stream->frames, CalorFrame, stack.frame);
      if (up == written[i].depth)
        g_assert_cmpstr(frame->name, ==, i % 2 ? "a" : "b");
      else
        g_assert_true(frame->elf_address == written[i].leaf_address + up
                      && frame->is_return_address == (up > 0));
      id = stack.parent;
    }
    g_assert_cmpuint(id, ==, 0);
  }
  return table != NULL ? table->n_events : 0;
}

static void test_round_trip(gconstpointer table_cap)
{
  static Written written[N_EVENTS];
  g_autofree char *path = write_stream(written, GPOINTER_TO_UINT(table_cap));
  g_autoptr(CalorStream) stream = calor_stream_read(path, NULL);
  g_assert_cmpuint(check_events(stream, written), ==, N_EVENTS);
  g_assert_true(stream->has_ended && !stream->faults.is_cut && stream->end_status == 11);
  g_assert_cmpuint(stream->elapsed_ns, ==, N_EVENTS);
  g_assert_cmpstr(g_array_index(stream->modules, CalorModuleInfo, 1).path, ==, "a\ufffd");
}

static void test_opens_up_to_the_fault(void)
{
  static Written written[N_EVENTS];
  g_autofree char *path = write_stream(written, 50);
  g_autofree char *bytes = NULL;
  gsize size = 0;
  g_assert_true(g_file_get_contents(path, &bytes, &size, NULL));
  guint n_before = 0;
  for (gsize at = 7; at < size; at += size / 40) {
    gboolean is_cut = at % 2 == 0;
    bytes[at] ^= 0x10;
    g_assert_true(g_file_set_contents(path, bytes, (gssize)(is_cut ? at : size), NULL));
    bytes[at] ^= 0x10;
    g_autoptr(CalorStream) stream = calor_stream_read(path, NULL);
    guint n_events = check_events(stream, written);
    /* A few bits of a zstd frame are unused. */
    if (stream->has_ended)
      continue;
    g_assert_cmpuint(n_events, >=, n_before);
    n_before = n_events;
  }
  g_assert_cmpuint(n_before, >=, N_EVENTS - 200);
}

int main(int argc, char **argv)
{
  g_test_init(&argc, &argv, NULL);
  g_test_add_data_func("/stream/round-trip", GUINT_TO_POINTER(1000000), test_round_trip);
  g_test_add_data_func("/stream/round-trip-with-resets", GUINT_TO_POINTER(50), test_round_trip);
  g_test_add_func("/stream/opens-up-to-the-fault", test_opens_up_to_the_fault);
  return run_tests_in_scratch_dir();
}
