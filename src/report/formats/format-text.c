#include "format.h"
#include "terminal-text.h"
#include "text-layout.h"

#include <string.h>

enum {
  MAX_PROSE_WIDTH = 100,
  /* With no limit on the width, a longer text sticks out of its column, so that one long name does
   * not push every number off the screen. */
  MAX_ALIGNED_WIDTH = 100,
  /* Deeper rows say their depth in brackets. */
  MAX_INDENT = 100,
  ROOM_AFTER_INDENT = 30,
  KEPT_NUMBER_BITS = 10,
};

/* Most figures of a long table are a few samples' worth, and come again and again. */
typedef struct {
  guint64 bits;
  CalorUnit unit;
  gboolean is_estimate;
  char *text;
} KeptNumber;

typedef struct {
  const CalorOutput *output;
  CalorTextColumn *columns;
  guint max_indent;
  GString *indent, *cell, *line;
  guint line_width; /* of what is in `line` */
  guint column_start;
  KeptNumber numbers[1 << KEPT_NUMBER_BITS];
} Writer;

static const char *format_number(Writer *writer, CalorCell cell, CalorUnit unit)
{
  guint64 bits;
  memcpy(&bits, &cell.number, sizeof bits);
  KeptNumber *kept =
      &writer->numbers[(bits + unit) * 0x9e3779b97f4a7c15 >> (64 - KEPT_NUMBER_BITS)];
  if (!kept->text || kept->bits != bits || kept->unit != unit
      || kept->is_estimate != cell.is_estimate) {
    g_free(kept->text);
    *kept = (KeptNumber){ bits, unit, cell.is_estimate, calor_cell_format(cell, unit) };
  }
  return kept->text;
}

static void set_cell(Writer *writer, const CalorField *field, CalorCell cell)
{
  g_string_truncate(writer->cell, 0);
  if (cell.text) {
    calor_terminal_append(writer->cell, cell.text);
  } else if (field->unit != CALOR_UNIT_TEXT
             && (field->unit != CALOR_UNIT_ID || !isnan(cell.number))) {
    g_string_append(writer->cell, format_number(writer, cell, field->unit));
  }
}

static void set_indent(Writer *writer, const CalorTable *table, guint index, guint depth)
{
  g_string_truncate(writer->indent, 0);
  if (index > 0 || table->shape != CALOR_TABLE_TREE)
    return;
  calor_append_spaces(writer->indent, MIN(depth, writer->max_indent));
  if (depth > writer->max_indent)
    g_string_append_printf(writer->indent, "[%u] ", depth);
}

static gboolean measure_row(const CalorTable *table, const CalorCell *cells, guint depth,
                            gpointer user_data)
{
  Writer *writer = user_data;

  for (guint i = 0; cells && i < table->fields->len; i++) {
    set_indent(writer, table, i, depth);
    set_cell(writer, calor_table_field(table, i), cells[i]);
    guint width = calor_terminal_width(writer->cell->str);
    if (writer->output->width || width <= MAX_ALIGNED_WIDTH)
      writer->columns[i].needed = MAX(writer->columns[i].needed, writer->indent->len + width);
  }
  return TRUE;
}

static void fit_cell(Writer *writer, const CalorField *field, guint room)
{
  if (calor_terminal_width(writer->cell->str) <= room)
    return;
  if (field->content == CALOR_FIELD_FUNCTION) {
    g_autofree char *shorter = calor_name_shorten(writer->cell->str);
    g_string_assign(writer->cell, shorter);
  }
  calor_terminal_cut(writer->cell, room, field->content != CALOR_FIELD_CODE);
}

/* Pads before a text and never after it, so lines end with no spaces, and the columns after a text
 * that sticks out get back in line as soon as they can. */
static void place(Writer *writer, const CalorTable *table, guint index, const char *text)
{
  guint width = calor_terminal_width(text), column_width = writer->columns[index].width;
  guint start = writer->column_start;

  writer->column_start += column_width + CALOR_TEXT_GAP;
  if (!*text)
    return;
  if (calor_table_field(table, index)->unit != CALOR_UNIT_TEXT && width < column_width)
    start += column_width - width;
  if (writer->line_width)
    start = MAX(start, writer->line_width + CALOR_TEXT_GAP);
  calor_append_spaces(writer->line, start - writer->line_width);
  g_string_append(writer->line, text);
  writer->line_width = start + width;
}

static gboolean end_line(Writer *writer)
{
  g_string_append_c(writer->line, '\n');
  fwrite(writer->line->str, 1, writer->line->len, writer->output->stream);
  g_string_truncate(writer->line, 0);
  writer->line_width = writer->column_start = 0;
  return !ferror(writer->output->stream);
}

static gboolean write_row(const CalorTable *table, const CalorCell *cells, guint depth,
                          gpointer user_data)
{
  Writer *writer = user_data;

  for (guint i = 0; cells && i < table->fields->len; i++) {
    const CalorField *field = calor_table_field(table, i);
    guint width = writer->columns[i].width;
    if (!width)
      continue;
    set_indent(writer, table, i, depth);
    set_cell(writer, field, cells[i]);
    if (writer->output->width)
      fit_cell(writer, field, width - MIN(width, writer->indent->len));
    if (writer->indent->len)
      g_string_prepend(writer->cell, writer->indent->str);
    place(writer, table, i, writer->cell->str);
  }
  return end_line(writer);
}

static void write_headings(Writer *writer, const CalorTable *table, gboolean is_stacked)
{
  g_autoptr(GPtrArray) headings = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
  guint n_lines = 1;

  for (guint i = 0; i < table->fields->len; i++) {
    char **lines = calor_text_heading(calor_table_field(table, i), is_stacked);
    g_ptr_array_add(headings, lines);
    if (writer->columns[i].width)
      n_lines = MAX(n_lines, g_strv_length(lines));
  }
  for (guint n_left = n_lines; n_left > 0; n_left--) {
    for (guint i = 0; i < table->fields->len; i++) {
      char **lines = headings->pdata[i];
      guint length = g_strv_length(lines);
      if (writer->columns[i].width)
        place(writer, table, i, n_left <= length ? lines[length - n_left] : "");
    }
    end_line(writer);
  }
  for (guint i = 0; i < table->fields->len; i++) {
    g_autofree char *rule = g_strnfill(writer->columns[i].width, '-');
    if (*rule)
      place(writer, table, i, rule);
  }
  end_line(writer);
}

static void write_left_out(const Writer *writer, const CalorTable *table)
{
  guint n_left_out = 0;
  for (guint i = 0; i < table->fields->len; i++)
    n_left_out += !writer->columns[i].width;
  if (!n_left_out)
    return;

  g_autofree char *text =
      g_strdup_printf("No room for %u more column%s; -report-width 0 shows all.", n_left_out,
                      n_left_out == 1 ? "" : "s");
  fputc('\n', writer->output->stream);
  calor_terminal_write(writer->output->stream, "", "", text, writer->output->width);
}

void calor_text_write_table(const CalorOutput *output, const CalorTable *table)
{
  g_autofree CalorTextColumn *columns = g_new0(CalorTextColumn, table->fields->len + 1);
  g_autoptr(GString) indent = g_string_new(NULL);
  g_autoptr(GString) cell = g_string_new(NULL);
  g_autoptr(GString) line = g_string_new(NULL);
  Writer writer = { output, columns, MAX_INDENT, indent, cell, line };

  calor_table_foreach(table, measure_row, &writer);
  gboolean is_stacked = calor_text_layout(table, columns, output->width);
  if (columns[0].width < columns[0].needed) {
    guint room = MIN(ROOM_AFTER_INDENT, columns[0].width * 2 / 3);
    writer.max_indent = MIN(columns[0].width - room, MAX_INDENT);
  }

  write_headings(&writer, table, is_stacked);
  calor_table_foreach(table, write_row, &writer);
  write_left_out(&writer, table);
  for (guint i = 0; i < G_N_ELEMENTS(writer.numbers); i++)
    g_free(writer.numbers[i].text);
}

void calor_text_write_prose(const CalorOutput *output, const char *first_prefix, const char *prefix,
                            const char *text)
{
  calor_terminal_write(output->stream, first_prefix, prefix, text,
                       MIN(output->width, MAX_PROSE_WIDTH));
}
