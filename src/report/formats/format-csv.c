#include "format.h"
#include "terminal-text.h"

#include <string.h>

typedef struct {
  const CalorOutput *output;
  GString *line;
} Writer;

/* A spreadsheet would compute it, in quotes or not. */
static gboolean is_formula(const char *text)
{
  char *end;

  text += strspn(text, "\t\r");
  if (!text[0] || !strchr("=+-@", text[0]) || !text[1])
    return FALSE;
  return !isfinite(g_ascii_strtod(text, &end)) || *end;
}

static char *dup_shown_text(const CalorOutput *output, const char *text)
{
  g_autofree char *guarded = is_formula(text) ? g_strconcat("'", text, NULL) : NULL;

  text = guarded ?: text;
  if (!output->is_terminal)
    return g_utf8_make_valid(text, -1);
  GString *harmless = g_string_new(NULL);
  calor_terminal_append(harmless, text);
  return g_string_free(harmless, FALSE);
}

static void append_field(const Writer *writer, guint index, const char *raw_text, guint indent)
{
  const CalorOutput *output = writer->output;
  GString *line = writer->line;
  g_autofree char *text = dup_shown_text(output, raw_text);
  gboolean is_indent_inside = output->quotes_indentation || output->delimiter == ' ';
  /* A leading space is quoted, so that it is not taken for a level. */
  gboolean is_quoted = text[0] == ' ' || strchr(text, output->delimiter) || strpbrk(text, "\"\r\n")
                       || (indent && is_indent_inside);

  if (index)
    g_string_append_c(line, output->delimiter);
  calor_append_spaces(line, is_indent_inside ? 0 : indent);
  if (!is_quoted) {
    g_string_append(line, text);
    return;
  }
  g_string_append_c(line, '"');
  calor_append_spaces(line, is_indent_inside ? indent : 0);
  for (const char *at = text; *at; at++) {
    if (*at == '"')
      g_string_append_c(line, '"');
    g_string_append_c(line, *at);
  }
  g_string_append_c(line, '"');
}

static gboolean end_line(const Writer *writer)
{
  g_string_append_c(writer->line, '\n');
  fwrite(writer->line->str, 1, writer->line->len, writer->output->stream);
  g_string_truncate(writer->line, 0);
  return !ferror(writer->output->stream);
}

static gboolean write_row(const CalorTable *table, const CalorCell *cells, guint depth,
                          gpointer user_data)
{
  const Writer *writer = user_data;

  for (guint i = 0; cells && i < table->fields->len; i++) {
    CalorUnit unit = calor_table_field(table, i)->unit;
    guint indent = i == 0 && table->shape == CALOR_TABLE_TREE ? depth : 0;
    if (unit == CALOR_UNIT_TEXT)
      append_field(writer, i, cells[i].text ? cells[i].text : "", indent);
    else
      append_field(writer, i, calor_number_format(cells[i].number, unit).text, indent);
  }
  return end_line(writer);
}

void calor_csv_write_table(const CalorOutput *output, const CalorTable *table)
{
  g_autoptr(GString) line = g_string_new(NULL);
  Writer writer = { output, line };

  for (guint i = 0; i < table->fields->len; i++)
    append_field(&writer, i, calor_table_field(table, i)->name, 0);
  end_line(&writer);
  calor_table_foreach(table, write_row, &writer);
}
