/* The call tree, as a table. */
#include "report-types.h"
#include "row-table.h"
#include "selection.h"

enum {
  /* One space for each level makes half a gigabyte of a chain that is this deep. */
  MAX_CSV_DEPTH = 32768
};

static gboolean check_csv_depth(const GPtrArray *rows, GError **error)
{
  for (guint i = 0; i < rows->len; i++) {
    if (calor_row_depth(rows->pdata[i]) > MAX_CSV_DEPTH) {
      g_set_error(error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT,
                  "the call tree is more than %d levels deep, too deep to indent in CSV; use "
                  "-format json or -limit",
                  MAX_CSV_DEPTH);
      return FALSE;
    }
  }
  return TRUE;
}

gboolean calor_top_down_report_prepare(CalorReport *report, GError **error)
{
  CalorTree *tree = calor_select_top_down(report);
  report->table = calor_row_table_new(CALOR_TABLE_TREE, NULL);
  calor_row_table_add_columns(report->table, tree);

  g_autoptr(GArray) order = calor_select_order(report, error);
  if (!order)
    return FALSE;
  report->table->data = calor_select_tree_rows(tree, order, report->request->limit);
  return report->request->format != CALOR_FORMAT_CSV || check_csv_depth(report->table->data, error);
}
