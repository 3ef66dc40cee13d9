#include "report-types.h"
#include "row-table.h"
#include "selection.h"

gboolean calor_hotspots_report_prepare(CalorReport *report, GError **error)
{
  if (report->request->source_function)
    return calor_source_report_prepare(report, error);

  CalorTree *tree = calor_select_bottom_up(report);
  report->table = calor_row_table_new(CALOR_TABLE_FLAT, NULL);
  calor_row_table_add_columns(report->table, tree);

  g_autoptr(GArray) order = calor_select_order(report, error);
  if (!order)
    return FALSE;
  report->table->data =
      calor_select_rows(tree, calor_tree_table(tree), order, report->request->limit);
  return TRUE;
}
