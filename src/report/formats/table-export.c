#include "table-export.h"

#include "format.h"

typedef struct {
  const GPtrArray *rows;
  guint least_depth;
  /* A window shows the label in its first key column, whatever the row's grouping is. */
  const CalorColumn *label_column;
} Export;

typedef struct {
  const CalorRow *row;
  const CalorColumn *label_column;
  const char *label;
} LabelledRow;

static CalorCell labelled_cell(const CalorField *field, gconstpointer data)
{
  const LabelledRow *labelled = data;
  /* The label of the root is translated, and its cell is not. */
  if (field->column == labelled->label_column && calor_row_depth(labelled->row) > 0)
    return CALOR_TEXT_CELL(labelled->label);
  return calor_cell_of_row(field, labelled->row);
}

static void walk(gconstpointer data, CalorSink *sink)
{
  const Export *export = data;
  for (guint i = 0; i < export->rows->len; i++) {
    const CalorRow *row = export->rows->pdata[i];
    g_autofree char *label = export->label_column ? calor_row_label(row) : NULL;
    calor_sink_add(sink, export->label_column ? calor_row_depth(row) - export->least_depth : 0,
                   labelled_cell, &(LabelledRow){ row, export->label_column, label });
  }
}

char *calor_report_rows(GPtrArray *rows, GPtrArray *columns, char delimiter)
{
  Export export = { rows, G_MAXUINT };
  g_autoptr(CalorTable) table = calor_table_new(CALOR_TABLE_TREE, walk, &export, NULL);

  for (guint i = 0; i < rows->len; i++)
    export.least_depth = MIN(export.least_depth, calor_row_depth(rows->pdata[i]));
  for (guint i = 0; i < columns->len; i++) {
    CalorField field = calor_field_of_column(columns->pdata[i]);
    if (i == 0 && field.is_key) {
      export.label_column = field.column;
      field.unit = CALOR_UNIT_TEXT;
    }
    calor_table_add_field(table, field);
  }

  char *text = NULL;
  size_t size = 0;
  FILE *stream = open_memstream(&text, &size);
  if (!stream)
    g_error("out of memory");
  calor_csv_write_table(
      &(CalorOutput){ .stream = stream, .delimiter = delimiter, .quotes_indentation = TRUE },
      table);
  fclose(stream);
  return text;
}
