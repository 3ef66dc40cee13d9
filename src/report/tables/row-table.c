#include "row-table.h"

static void walk(gconstpointer data, CalorSink *sink)
{
  const GPtrArray *rows = data;
  for (guint i = 0; i < rows->len; i++) {
    /* The rows of a large tree lie all over memory, each with its values after it. */
    const char *ahead = rows->pdata[MIN(i + 4, rows->len - 1)];
    for (gsize offset = 0; offset < 320; offset += 64)
      __builtin_prefetch(ahead + offset);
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
