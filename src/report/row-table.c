#include "row-table.h"

static void walk(gconstpointer data, CalorSink *sink)
{
  const GPtrArray *rows = data;
  for (guint i = 0; i < rows->len; i++) {
    if (!calor_sink_add(sink, calor_row_depth(rows->pdata[i]), calor_cell_of_row, rows->pdata[i]))
      return;
  }
}

static void free_rows(gpointer rows)
{
  if (rows)
    g_ptr_array_unref(rows);
}

CalorTable *calor_row_table_new(CalorTableShape shape, GPtrArray *rows)
{
  return calor_table_new(shape, walk, rows, free_rows);
}

void calor_row_table_add_columns(CalorTable *table, CalorTree *tree)
{
  const GPtrArray *columns = calor_tree_columns(tree);
  for (guint i = 0; i < columns->len; i++)
    calor_table_add_field(table, calor_field_of_column(columns->pdata[i]));
}
