/* The agent's messages about Python in, the stream's stacks out. */
#include "../recording-fixture.h"
#include "python/python-lines.h"
#include "python/python-merge.h"

/* No process has this number. */
#define PID G_MAXINT

static void put_varint(GByteArray *table, guint value)
{
  do {
    guint8 byte = (value & 63) | (value > 63 ? 64 : 0);
    g_byte_array_append(table, &byte, 1);
    value >>= 6;
  } while (value > 0);
}

static void test_lines_round_trip(void)
{
  g_autoptr(GByteArray) table = g_byte_array_new();
  g_autoptr(GArray) lines = g_array_new(FALSE, FALSE, sizeof(int));

  for (int i = 0, line = 100000; i < 500; i++) {
    int form = g_test_rand_int_range(0, 16), length = g_test_rand_int_range(1, 9);
    guint8 head = 0x80 | form << 3 | (length - 1);
    int step = form == 13 || form == 14   ? g_test_rand_int_range(-150, 150)
               : form == 11 || form == 12 ? form - 10
                                          : 0;
    g_byte_array_append(table, &head, 1);
    if (form == 13 || form == 14)
      put_varint(table, step < 0 ? -2 * step + 1 : 2 * step);
    if (form != 13 && form != 15)
      put_varint(table, g_test_rand_int_range(0, 128));
    for (line += step; length > 0; length--)
      g_array_append_val(lines, line);
  }

  g_autoptr(GArray) ranges = calor_python_lines_decode(table->data, table->len, 100000);
  for (guint i = 0; i < lines->len; i++)
    g_assert_cmpint(calor_python_lines_find(ranges, i), ==, g_array_index(lines, int, i));
  g_assert_cmpuint(calor_python_lines_find(ranges, lines->len), ==, 0);
}

static void test_texts(void)
{
  static const guint16 wide[] = { 'a', 0x8a08, 0xdcff, 0xd800, 0 };
  g_autofree char *latin = calor_python_text((const guint8 *)"gr\xf6", 3, 1);
  g_autofree char *text = calor_python_text((const guint8 *)wide, G_N_ELEMENTS(wide), 2);

  g_assert_cmpstr(latin, ==, "grö");
  g_assert_cmpstr(text, ==, "a計\xff\uFFFD\uFFFD");
}

/* The native frames are "wxyz", at 10, 20, 30 and 40. A digit is a mark at 5 above its tens. */
static void assert_merged(const char *python_text, const char *expected)
{
  g_autoptr(GArray) native = g_array_new(FALSE, FALSE, sizeof(CalorUnwoundFrame));
  g_autoptr(GArray) python = g_array_copy(native);
  g_autoptr(GArray) merged = g_array_copy(native);
  g_autoptr(GString) text = g_string_new(NULL);

  for (int i = 0; i < 4; i++)
    g_array_append_vals(native, &(CalorUnwoundFrame){ native, 'w' + i, TRUE, 10 * (i + 1) }, 1);
  for (const char *at = python_text; *at; at++)
    g_array_append_vals(python,
                        g_ascii_isdigit(*at)
                            ? &(CalorUnwoundFrame){ .stack_pointer = 10 * (*at - '0') + 5 }
                            : &(CalorUnwoundFrame){ python, *at },
                        1);
  calor_python_merge(native, python, merged);
  for (guint i = 0; i < merged->len; i++)
    g_string_append_c(text, (char)g_array_index(merged, CalorUnwoundFrame, i).elf_address);
  g_assert_cmpstr(text->str, ==, expected);
}

static void test_merge(void)
{
  assert_merged("", "wxyz");
  assert_merged("AB1C3", "ABxCz");
  assert_merged("1A3", "wxAz");
  assert_merged("A2B7C9", "wAyzBC");
  assert_merged("A3B1", "wxAzB");
}

typedef struct {
  CalorAgentLink link;
  Recording recording;
  CalorProcess *process;
  CalorThread *thread;
} Fixture;

static void set_up(Fixture *fixture, gconstpointer data)
{
  CalorAgentLink *link = &fixture->link;

  link->settings.features = CALOR_TRACE_FORKS;
  fixture->recording = recording_start_traced(link);
  fixture->process = calor_recorder_exec(fixture->recording.recorder, NULL, PID, "python3", 0);
  fixture->thread =
      calor_recorder_add_thread(fixture->recording.recorder, fixture->process, 1, "a", 0);
}

static void tear_down(Fixture *fixture, gconstpointer data)
{
  recording_clear(&fixture->recording);
}

static gboolean tell(Fixture *fixture, const void *body, gsize size)
{
  /* A copy of the exact size, so that the sanitizer sees a read past it. */
  g_autofree guint8 *copy = g_memdup2(body, MAX(size, 1));
  const CalorChannelMessage message = { { .kind = CALOR_WIRE_PYTHON, .body_size = size }, copy };

  return calor_recorder_trace(fixture->recording.recorder, fixture->process, &message);
}

static void sample(Fixture *fixture, const CalorWirePythonFrame *frames, guint n_frames)
{
  const CalorRawSample raw = { .cpu_time_ns = 1000,
                               .state = &(CalorWireState){ .is_waiting = FALSE },
                               .python_frames = (const guint8 *)frames,
                               .n_python_frames = n_frames };

  calor_recorder_sample(fixture->recording.recorder, fixture->thread, &raw);
}

typedef struct {
  CalorWirePythonCode code;
  char rest[16];
} CodeBody;

static const CodeBody good_code = {
  { CALOR_WIRE_PYTHON_CODE, 7, 1, { { 4, 1 }, { 10, 1 }, { 2, 1 } } }, "work/gone/a.py\xd8\xe0"
};

static void test_code_names_frames(Fixture *fixture, gconstpointer data)
{
  g_assert_true(tell(fixture, &good_code, sizeof good_code));
  sample(fixture, (CalorWirePythonFrame[]){ { 1, 1 }, { 3, 0 }, { 0, 0 } }, 3);
  assert_events(&fixture->recording, &calor_event_sample, "a 1 [Unknown Python function] work\n");

  const CalorFrame *frame = &g_array_index(fixture->recording.stream->frames, CalorFrame, 2);
  g_assert_cmpstr(frame->file, ==, "/gone/a.py");
  g_assert_cmpuint(frame->script.first_line, ==, 7);
  g_assert_cmpuint(frame->line, ==, 10);
}

static void test_damaged_messages(Fixture *fixture, gconstpointer data)
{
  for (gsize size = 0; size < sizeof good_code; size++)
    g_assert_false(tell(fixture, &good_code, size));

  for (int i = 0; i < 2000; i++) {
    CodeBody body = good_code;
    body.code.key = i;
    body.code.kind = g_test_rand_int_range(0, 4);
    for (int n = g_test_rand_int_range(0, 4); n > 0; n--)
      ((guint8 *)&body)[g_test_rand_int_range(0, sizeof body)] = g_test_rand_int();
    tell(fixture, &body, sizeof body);
    sample(fixture, (CalorWirePythonFrame[]){ { i + 1, 0 }, { i, g_test_rand_int() }, { 0, i } },
           3);
  }
  g_assert_cmpuint(
      calor_stream_events(recording_read(&fixture->recording), &calor_event_sample)->n_events, ==,
      2000);
}

int main(int argc, char **argv)
{
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/python/lines", test_lines_round_trip);
  g_test_add_func("/python/texts", test_texts);
  g_test_add_func("/python/merge", test_merge);
  g_test_add("/python/code", Fixture, NULL, set_up, test_code_names_frames, tear_down);
  g_test_add("/python/damage", Fixture, NULL, set_up, test_damaged_messages, tear_down);
  return g_test_run();
}
