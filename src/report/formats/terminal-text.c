#include "terminal-text.h"

#include <string.h>

enum {
  TAB_STOP = 4
};

/* Besides control characters, these end a line or reorder what follows them. */
static gboolean steers_terminal(gunichar character)
{
  return g_unichar_iscntrl(character) || (character >= 0x2028 && character <= 0x202e)
         || (character >= 0x2066 && character <= 0x2069);
}

static guint character_width(gunichar character)
{
  if (character < 0x80)
    return 1;
  if (g_unichar_iszerowidth(character))
    return 0;
  return g_unichar_iswide(character) ? 2 : 1;
}

/* The length of its start that is printable ASCII, as nearly all of a report is. */
static gsize count_plain(const char *text)
{
  const guint64 ones = G_MAXUINT64 / 0xff;
  gsize length = strlen(text), n_plain = 0;
  for (guint64 bytes; n_plain + sizeof bytes <= length; n_plain += sizeof bytes) {
    memcpy(&bytes, text + n_plain, sizeof bytes);
    /* The lowest byte that is outside ' ' to '~' gets its top bit from one of the two. */
    if (((bytes - ones * ' ') | (bytes + ones)) & ones * 0x80)
      break;
  }
  while (text[n_plain] >= ' ' && text[n_plain] <= '~')
    n_plain++;
  return n_plain;
}

void calor_terminal_append(GString *line, const char *text)
{
  const char *rest = text + count_plain(text);
  g_string_append_len(line, text, rest - text);
  if (!*rest)
    return;

  g_autofree char *valid = g_utf8_make_valid(rest, -1);
  gsize column = rest - text;
  for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
    gunichar character = g_utf8_get_char(at);
    gsize before = line->len;
    if (character == '\t')
      g_string_append_len(line, "    ", (gssize)(TAB_STOP - column % TAB_STOP));
    else if (!steers_terminal(character))
      g_string_append_unichar(line, character);
    else
      g_string_append_printf(line, character < 0x100 ? "\\x%02x" : "\\u%04x", character);
    column += calor_terminal_width(line->str + before);
  }
}

guint calor_terminal_width(const char *text)
{
  guint width = count_plain(text);
  for (const char *at = text + width; *at; at = g_utf8_next_char(at))
    width += (guchar)*at < 0x80 ? 1 : character_width(g_utf8_get_char(at));
  return width;
}

/* Returns the end of the longest start of the text that is at most this wide. */
static const char *skip_cells(const char *text, guint width)
{
  for (; *text; text = g_utf8_next_char(text)) {
    guint next = character_width(g_utf8_get_char(text));
    if (next > width)
      break;
    width -= next;
  }
  return text;
}

void calor_terminal_cut(GString *text, guint width, gboolean in_middle)
{
  guint whole = calor_terminal_width(text->str);
  if (whole <= width)
    return;

  guint room = MAX(width, 1) - 1;
  guint tail_width = in_middle ? room / 2 : 0;
  const char *head_end = skip_cells(text->str, room - tail_width);
  const char *tail = skip_cells(text->str, whole - tail_width);
  if (calor_terminal_width(tail) > tail_width)
    tail = g_utf8_next_char(tail);

  gssize position = head_end - text->str;
  g_string_erase(text, position, tail - head_end);
  g_string_insert(text, position, "…");
}

/* A word that is longer than a line stays whole, since it may be a path to copy. */
static const char *find_line_end(const char *text, guint room)
{
  const char *limit = skip_cells(text, room);
  if (!*limit)
    return limit;
  const char *space = memrchr(text, ' ', limit - text + 1);
  return space && space > text ? space : strchrnul(limit, ' ');
}

void calor_terminal_write(FILE *stream, const char *first_prefix, const char *prefix,
                          const char *text, guint width)
{
  g_autoptr(GString) harmless = g_string_new(NULL);
  calor_terminal_append(harmless, text);

  const char *at = harmless->str;
  const char *lead = first_prefix;
  do {
    guint used = calor_terminal_width(lead);
    const char *end = find_line_end(at, width > used ? width - used : G_MAXUINT);
    fprintf(stream, "%s%.*s\n", lead, (int)(end - at), at);
    at = end + strspn(end, " ");
    lead = prefix;
  } while (*at);
}
