#include "python-lines.h"

#include "bisect.h"

enum {
  FIRST_ESCAPE = 0xdc80,
  LAST_ESCAPE = 0xdcff,
  REPLACEMENT = 0xfffd,
};

/* An entry of the table starts with a byte that has this bit, its form, and how many instructions
 * it covers. No other byte has the bit. */
enum {
  STARTS_ENTRY = 0x80,
  FORM_SAME_LINE = 10, /* the next two go on by one and by two lines */
  FORM_NO_COLUMNS = 13,
  FORM_LONG = 14,
  GROUP_BITS = 6,
  HAS_MORE = 1 << GROUP_BITS,
};

char *calor_python_text(const guint8 *data, gsize length, guint width)
{
  GString *text = g_string_sized_new(length);

  for (gsize i = 0; i < length; i++) {
    guint32 letter = 0;
    memcpy(&letter, data + i * width, width);
    if (letter >= FIRST_ESCAPE && letter <= LAST_ESCAPE)
      g_string_append_c(text, (char)letter);
    else
      g_string_append_unichar(text,
                              letter != 0 && g_unichar_validate(letter) ? letter : REPLACEMENT);
  }
  return g_string_free(text, FALSE);
}

static gint64 read_signed(const guint8 *next, const guint8 *end)
{
  guint64 value = 0;

  for (guint shift = 0; next < end && shift < 32; shift += GROUP_BITS) {
    guint8 group = *next++;
    value |= (guint64)(group & (HAS_MORE - 1)) << shift;
    if (!(group & HAS_MORE))
      break;
  }
  return value & 1 ? -(gint64)(value >> 1) : (gint64)(value >> 1);
}

GArray *calor_python_lines_decode(const guint8 *table, gsize size, gint32 first_line)
{
  GArray *ranges = g_array_new(FALSE, FALSE, sizeof(CalorPythonRange));
  CalorPythonRange range = { 0 };
  gint64 line = first_line;

  for (gsize i = 0; i < size; i++) {
    guint8 head = table[i];
    guint form = head >> 3 & 15;
    if (!(head & STARTS_ENTRY))
      continue;
    if (form == FORM_NO_COLUMNS || form == FORM_LONG)
      line += read_signed(table + i + 1, table + size);
    else if (form > FORM_SAME_LINE && form < FORM_NO_COLUMNS)
      line += form - FORM_SAME_LINE;

    guint32 number = line > 0 && line <= G_MAXINT32 ? line : 0;
    if (number != range.line) {
      range.line = number;
      g_array_append_val(ranges, range);
    }
    range.instruction += (head & 7) + 1;
  }
  range.line = 0;
  return g_array_append_val(ranges, range);
}

guint32 calor_python_lines_find(const GArray *ranges, guint64 instruction)
{
  const CalorPythonRange *all = (const CalorPythonRange *)ranges->data;
  guint n_begun = CALOR_BISECT(i, ranges->len, all[i].instruction <= instruction);

  return n_begun > 0 ? all[n_begun - 1].line : 0;
}
