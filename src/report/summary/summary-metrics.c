/* The metrics of several results side by side. */
#include "sheet.h"
#include "summary-tables.h"

/* The metrics of one column have several units, so each cell brings its own text. */
static CalorCell formatted_cell(CalorTable *sheet, double value, CalorUnit unit)
{
  g_autofree char *text = calor_value_format(value, unit);
  return (CalorCell){ g_string_chunk_insert_const(sheet->strings, text), value };
}

static CalorCell change_cell(CalorTable *sheet, const CalorSummaryItem *item, double value)
{
  return item->has_change ? formatted_cell(sheet, value, item->unit) : CALOR_TEXT_CELL("");
}

static void add_metric(CalorTable *sheet, const CalorSummaryItem *item, guint n_results)
{
  CalorCell cells[1 + CALOR_MAX_RESULTS] = { CALOR_TEXT_CELL(item->label) };
  CalorCell *cell = &cells[1];
  const CalorChange *change = &item->change;

  for (guint result = 0; result < n_results; result++)
    *cell++ = item->is_estimate ? (CalorCell){ item->texts[result], item->values[result] }
                                : formatted_cell(sheet, item->values[result], item->unit);
  if (n_results == 2) {
    *cell++ = change_cell(sheet, item, change->difference);
    *cell++ = CALOR_TEXT_CELL(item->has_change ? calor_verdict_name(change->verdict) : NULL);
    *cell++ = change_cell(sheet, item, change->low);
    *cell++ = change_cell(sheet, item, change->high);
  }
  calor_sheet_add(sheet, item->level, cells);
}

CalorTable *calor_summary_metrics_table_new(const CalorSummary *summary)
{
  CalorTable *sheet = calor_sheet_new(CALOR_TABLE_TREE);

  calor_table_add_field(sheet, (CalorField){ "Metric", .is_key = TRUE, .is_primary = TRUE });
  for (guint result = 0; result < summary->n_results; result++) {
    g_autofree char *name = g_strdup_printf("Result %u", result + 1);
    calor_sheet_add_field(sheet, name, CALOR_UNIT_FACTOR);
  }
  if (summary->n_results == 2) {
    calor_sheet_add_field(sheet, "Difference", CALOR_UNIT_FACTOR);
    calor_sheet_add_field(sheet, "Verdict", CALOR_UNIT_TEXT);
    calor_table_add_field(
        sheet, (CalorField){ "Interval Low", CALOR_UNIT_FACTOR, .family = CALOR_FAMILY_INTERVAL });
    calor_table_add_field(
        sheet, (CalorField){ "Interval High", CALOR_UNIT_FACTOR, .family = CALOR_FAMILY_INTERVAL });
  }
  for (guint i = 0; i < summary->items->len; i++)
    add_metric(sheet, calor_summary_item_at(summary, i), summary->n_results);
  return sheet;
}
