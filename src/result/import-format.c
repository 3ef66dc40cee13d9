#include "import-format.h"

#include "file-start.h"

#include <stdio.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define UNPACK "it is compressed as a whole; unpack it first"
#define RECODE "it is text in UTF-16; save it as UTF-8"

static const struct {
  const char *magic, *refusal;
} relatives[] = {
  { "2ELIFREP", "it was recorded on a big-endian machine; turn it into folded stacks there" },
  { "PERFFILE", "it was written by a perf from before 2012; turn it into folded stacks with that" },
  { "\x1f\x8b", UNPACK },
  { "\x28\xb5\x2f\xfd", UNPACK },
  { "\xfd\x37zXZ", UNPACK },
  { "BZh9", UNPACK },
  { "\xff\xfe", RECODE },
  { "\xfe\xff", RECODE },
};

CalorFoldedLine calor_folded_split(char *line, double *count)
{
  /* Files that were joined have a mark at the start of each. */
  if (g_str_has_prefix(line, BYTE_ORDER_MARK))
    memmove(line, line + strlen(BYTE_ORDER_MARK), strlen(line) - strlen(BYTE_ORDER_MARK) + 1);
  if (g_strchomp(line)[0] == '\0' || (line[0] == '#' && strchr("# \t", line[1])))
    return CALOR_FOLDED_BLANK;

  char *digits = line + strlen(line), *end = NULL;
  while (digits > line && !g_ascii_isspace(digits[-1]))
    digits--;
  *count = g_ascii_strtod(digits, &end);
  if (digits == line || !g_ascii_isdigit(digits[0]) || *end != '\0' || strpbrk(digits, "xX"))
    return line[0] == '#' ? CALOR_FOLDED_BLANK : CALOR_FOLDED_MALFORMED;
  digits[-1] = '\0';
  return CALOR_FOLDED_STACK;
}

static gboolean starts_with(const char *head, gsize size, const char *magic)
{
  return size >= strlen(magic) && memcmp(head, magic, strlen(magic)) == 0;
}

static gboolean looks_folded(const char *head, gsize size)
{
  g_autofree char *text = g_strndup(head, size);
  char *rest = text;
  double count = 0;

  /* A line of a script can end in a number too. */
  if (strlen(text) < size || g_str_has_prefix(text, "#!"))
    return FALSE;
  for (char *line; (line = strsep(&rest, "\r\n"));) {
    /* One stack of C++ can be longer than all that is looked at. */
    if (!rest && size == CALOR_IMPORT_HEAD_SIZE)
      return line != text || strchr(line, ';') != NULL;

    CalorFoldedLine kind = calor_folded_split(line, &count);
    if (kind != CALOR_FOLDED_BLANK)
      return kind == CALOR_FOLDED_STACK;
  }
  return FALSE;
}

CalorImportFormat calor_import_format_of(const char *head, gsize size, GError **error)
{
  const char *refusal = size == 0 ? "it is empty; record again"
                                  : "it is neither a recording of perf record, nor folded stacks, "
                                    "in which each line is like main;solve 120; name one of those";

  if (starts_with(head, size, CALOR_PERF_MAGIC))
    return CALOR_IMPORT_PERF;
  if (size > 0 && looks_folded(head, size))
    return CALOR_IMPORT_FOLDED;
  for (gsize i = 0; i < G_N_ELEMENTS(relatives); i++)
    if (starts_with(head, size, relatives[i].magic))
      refusal = relatives[i].refusal;
  g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA, refusal);
  return CALOR_IMPORT_NONE;
}

gboolean calor_is_importable(const char *path)
{
  char head[CALOR_IMPORT_HEAD_SIZE + 1];
  gssize size = g_file_test(path, G_FILE_TEST_IS_REGULAR)
                    ? calor_file_read_start(path, head, sizeof head)
                    : -1;

  return size > 0 && calor_import_format_of(head, (gsize)size, NULL) != CALOR_IMPORT_NONE;
}
