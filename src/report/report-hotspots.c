#include "report-types.h"
#include "row-table.h"
#include "selection.h"

static void hide_parts(CalorTable *table)
{
  for (guint i = 0; i < table->fields->len; i++) {
    CalorField *field = calor_table_field(table, i);
    field->is_extra |= field->family == CALOR_FAMILY_PARTS;
  }
}

gboolean calor_hotspots_report_prepare(CalorReport *report, GError **error)
{
  if (report->request->source_function)
    return calor_source_report_prepare(report, error);

  CalorTree *tree = calor_select_bottom_up(report);
  report->table = calor_row_table_new(CALOR_TABLE_FLAT, NULL);
  calor_row_table_add_columns(report->table, tree);

  /* With several results, the parts of a time would push the verdict far from its row's name. */
  CalorFormat format = report->request->format;
  if ((format == CALOR_FORMAT_TEXT || format == CALOR_FORMAT_HTML)
      && calor_profile_n_results(report->request->profile) > 1)
    hide_parts(report->table);

  g_autoptr(GArray) order = calor_select_order(report, error);
  if (!order)
    return FALSE;
  report->table->data =
      calor_select_rows(tree, calor_tree_table(tree), order, report->request->limit);
  return TRUE;
}
