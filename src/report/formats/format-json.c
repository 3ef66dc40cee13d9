#include "format.h"

typedef struct {
  FILE *stream;
  int indent;
  gboolean has_rows;
} Writer;

void calor_json_write_string(FILE *stream, const char *text)
{
  if (!text) {
    fputs("null", stream);
    return;
  }

  g_autofree char *valid = g_utf8_make_valid(text, -1);
  const char *pending = valid;
  fputc('"', stream);
  for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
    gunichar character = g_utf8_get_char(at);
    gboolean is_mark = character == '"' || character == '\\';
    if (!is_mark && !g_unichar_iscntrl(character))
      continue;
    fwrite(pending, 1, at - pending, stream);
    fprintf(stream, is_mark ? "\\%c" : "\\u%04x", character);
    pending = g_utf8_next_char(at);
  }
  fputs(pending, stream);
  fputc('"', stream);
}

void calor_json_write_number(FILE *stream, double number, CalorUnit unit)
{
  fputs(isfinite(number) ? calor_number_format(number, unit).text : "null", stream);
}

void calor_json_write_strings(FILE *stream, const GPtrArray *strings)
{
  fputc('[', stream);
  for (guint i = 0; i < strings->len; i++) {
    fputs(i ? ", " : "", stream);
    calor_json_write_string(stream, strings->pdata[i]);
  }
  fputc(']', stream);
}

static gboolean write_row(const CalorTable *table, const CalorCell *cells, guint depth,
                          gpointer user_data)
{
  Writer *writer = user_data;
  FILE *stream = writer->stream;
  if (!cells)
    return TRUE;

  fprintf(stream, "%s\n%*s  {", writer->has_rows ? "," : "", writer->indent, "");
  writer->has_rows = TRUE;
  for (guint i = 0; i < table->fields->len; i++) {
    const CalorField *field = calor_table_field(table, i);
    fputs(i ? ", " : "", stream);
    calor_json_write_string(stream, field->name);
    fputs(": ", stream);
    if (field->unit == CALOR_UNIT_TEXT)
      calor_json_write_string(stream, cells[i].text);
    else
      calor_json_write_number(stream, cells[i].number, field->unit);
  }
  if (table->shape != CALOR_TABLE_FLAT)
    fprintf(stream, ", \"Depth\": %u", depth);
  fputc('}', stream);
  return !ferror(stream);
}

void calor_json_write_rows(FILE *stream, const CalorTable *table, int indent)
{
  Writer writer = { stream, indent };
  fputc('[', stream);
  calor_table_foreach(table, write_row, &writer);
  if (writer.has_rows)
    fprintf(stream, "\n%*s", indent, "");
  fputc(']', stream);
}

void calor_json_write_table(FILE *stream, const CalorTable *table, const GPtrArray *warnings)
{
  g_autoptr(GPtrArray) names = g_ptr_array_new();
  for (guint i = 0; i < table->fields->len; i++)
    g_ptr_array_add(names, (gpointer)calor_table_field(table, i)->name);

  fputs("{\n  \"columns\": ", stream);
  calor_json_write_strings(stream, names);
  fputs(",\n  \"rows\": ", stream);
  calor_json_write_rows(stream, table, 2);
  fputs(",\n  \"warnings\": ", stream);
  calor_json_write_strings(stream, warnings);
  fputs("\n}\n", stream);
}
