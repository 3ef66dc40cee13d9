#include "compare/verdict.h"
#include "html-page.h"
#include "markup.h"

enum {
  MAX_INDENT = 60, /* deeper rows say their depth */
};

typedef struct {
  FILE *stream;
  guint bar_field; /* whose cells have bars; the number of fields when there is none */
  double longest_bar;
  gboolean has_order; /* the place of a row means something, so a reader cannot sort them */
  gboolean follows_blank;
} Writer;

/* The first amount, unless each result has one. */
static guint choose_bar_field(const CalorTable *table)
{
  for (guint i = 0; i < table->fields->len; i++) {
    const CalorField *field = calor_table_field(table, i);
    if (field->unit != CALOR_UNIT_TEXT && field->unit != CALOR_UNIT_ID)
      return g_str_has_prefix(field->name, "Result ") ? table->fields->len : i;
  }
  return table->fields->len;
}

static gboolean survey_row(const CalorTable *table, const CalorCell *cells, guint depth,
                           gpointer user_data)
{
  Writer *writer = user_data;

  writer->has_order |= !cells;
  if (cells && writer->bar_field < table->fields->len)
    writer->longest_bar = fmax(writer->longest_bar, cells[writer->bar_field].number);
  return TRUE;
}

static const char *style_of(const CalorField *field)
{
  if (field->unit != CALOR_UNIT_TEXT)
    return "number";
  if (field->content == CALOR_FIELD_CODE)
    return "code";
  return g_str_equal(field->name, "Advice") ? "prose" : "name";
}

/* Words that have a colour have a class of that name. */
static const char *tag_of(const CalorField *field, const char *text)
{
  gboolean is_verdict = g_str_has_prefix(field->name, "Verdict");
  gboolean is_utilization = g_str_equal(field->name, "Utilization");

  for (CalorVerdict i = 0; is_verdict && i <= CALOR_VERDICT_GONE; i++) {
    if (g_str_equal(text, calor_verdict_name(i)))
      return calor_verdict_name(i);
  }
  for (CalorUtilization i = 0; is_utilization && i < CALOR_N_UTILIZATIONS; i++) {
    if (g_str_equal(text, calor_utilization_name(i)))
      return calor_utilization_name(i);
  }
  return NULL;
}

static void write_content(FILE *stream, const CalorField *field, CalorCell cell)
{
  const char *tag = cell.text ? tag_of(field, cell.text) : NULL;

  if (tag) {
    fprintf(stream, "<span class='tag %s'>%s</span>", tag, tag);
  } else if (cell.text) {
    calor_markup_write(stream, cell.text);
  } else if (field->unit != CALOR_UNIT_TEXT
             && (field->unit != CALOR_UNIT_ID || !isnan(cell.number))) {
    g_autofree char *text = calor_cell_format(cell, field->unit);
    calor_markup_write(stream, text);
  }
}

static void write_cell(const Writer *writer, const CalorTable *table, guint index, CalorCell cell,
                       guint indent)
{
  const CalorField *field = calor_table_field(table, index);
  gboolean is_amount = field->unit != CALOR_UNIT_TEXT && field->unit != CALOR_UNIT_ID;
  gboolean has_bar = index == writer->bar_field && cell.number > 0;
  FILE *stream = writer->stream;

  fprintf(stream, "<td class='%s%s'", style_of(field),
          has_bar                                 ? " bar"
          : is_amount && !(fabs(cell.number) > 0) ? " faint"
                                                  : "");
  if (!writer->has_order && isfinite(cell.number))
    fprintf(stream, " data-value='%s'", calor_number_format(cell.number, field->unit).text);
  if (has_bar)
    fprintf(stream, " style='--share:%ld%%'", lround(100 * cell.number / writer->longest_bar));
  else if (indent)
    fprintf(stream, " style='--depth:%u'", MIN(indent, MAX_INDENT));
  fputc('>', stream);
  if (indent > MAX_INDENT)
    fprintf(stream, "[%u] ", indent);
  write_content(stream, field, cell);
  fputs("</td>", stream);
}

static gboolean write_row(const CalorTable *table, const CalorCell *cells, guint depth,
                          gpointer user_data)
{
  Writer *writer = user_data;

  if (cells) {
    fputs(writer->follows_blank ? "<tr class='apart'" : "<tr", writer->stream);
    if (table->shape != CALOR_TABLE_FLAT)
      fprintf(writer->stream, " data-depth='%u'", depth);
    fputc('>', writer->stream);
    for (guint i = 0; i < table->fields->len; i++)
      write_cell(writer, table, i, cells[i],
                 i == 0 && table->shape == CALOR_TABLE_TREE ? depth : 0);
    fputs("</tr>\n", writer->stream);
  }
  writer->follows_blank = !cells;
  return !ferror(writer->stream);
}

static void write_heading(FILE *stream, const CalorField *field)
{
  const char *colon = strrchr(field->name, ':');
  g_autofree char *prefix = colon ? g_strndup(field->name, colon + 1 - field->name) : NULL;

  fprintf(stream, "<th class='%s'", style_of(field));
  if (field->column && field->column->help) {
    fputs(" title='", stream);
    calor_markup_write(stream, field->column->help);
    fputc('\'', stream);
  }
  fputc('>', stream);
  if (prefix)
    calor_markup_write_element(stream, "small", prefix);
  calor_markup_write(stream, colon ? colon + 1 : field->name);
  fputs("</th>", stream);
}

void calor_html_write_table(FILE *stream, const CalorTable *table)
{
  Writer writer = { stream, choose_bar_field(table),
                    .has_order = table->shape != CALOR_TABLE_FLAT };

  calor_table_foreach(table, survey_row, &writer);
  fprintf(stream, "<div class='scroll'><table class='%s'>\n<thead><tr>",
          table->shape == CALOR_TABLE_TREE ? "tree"
          : writer.has_order               ? "levels"
                                           : "sortable");
  for (guint i = 0; i < table->fields->len; i++)
    write_heading(stream, calor_table_field(table, i));
  fputs("</tr></thead>\n<tbody>\n", stream);
  calor_table_foreach(table, write_row, &writer);
  fputs("</tbody></table></div>\n", stream);
}
