/* One rectangle: each table of the summary becomes a branch of the metric tree. */
#include "sheet.h"
#include "summary-tables.h"

typedef struct {
  CalorTable *sheet;
  guint n_results;
} Writer;

/* The texts fill the columns of values from the left. `item` may be NULL. */
static void add_row(const Writer *writer, guint level, const char *name, const char *const *texts,
                    guint n_texts, const CalorSummaryItem *item)
{
  CalorCell cells[2 + CALOR_MAX_RESULTS] = { CALOR_NUMBER_CELL(level), CALOR_TEXT_CELL(name) };
  CalorCell *values = &cells[2];

  for (guint i = 0; i < n_texts; i++)
    values[i] = CALOR_TEXT_CELL(texts[i]);
  if (writer->n_results == 2) {
    gboolean has_change = item && item->has_change;
    values[2] = CALOR_NUMBER_CELL(has_change ? item->change.difference : NAN);
    values[3] = CALOR_TEXT_CELL(has_change ? calor_verdict_name(item->change.verdict) : NULL);
  }
  calor_sheet_add(writer->sheet, 0, cells);
}

static void add_text(const Writer *writer, guint level, const char *name, const char *text)
{
  add_row(writer, level, name, &text, 1, NULL);
}

static void add_metric(const Writer *writer, const CalorSummaryItem *item)
{
  CalorNumberText numbers[CALOR_MAX_RESULTS];
  const char *texts[CALOR_MAX_RESULTS];

  for (guint result = 0; result < writer->n_results; result++) {
    numbers[result] = calor_number_format(item->values[result], item->unit);
    texts[result] = numbers[result].text;
  }
  add_row(writer, item->level, item->label, texts, writer->n_results, item);
}

/* The first cell is a row of level 1, and the others are below it. */
static gboolean add_table_row(const CalorTable *table, const CalorCell *cells, guint depth,
                              gpointer writer)
{
  for (guint i = 0; i < table->fields->len; i++) {
    const CalorField *field = calor_table_field(table, i);
    CalorNumberText number = calor_number_format(cells[i].number, field->unit);
    add_text(writer, i ? 2 : 1, field->name,
             field->unit == CALOR_UNIT_TEXT ? cells[i].text : number.text);
  }
  return TRUE;
}

static void add_sentences(const Writer *writer, const CalorReport *report,
                          const CalorSummary *summary)
{
  add_text(writer, 0, "Finding", summary->finding);
  if (summary->method)
    add_text(writer, 1, "Method", summary->method);
  for (guint i = 0; i < summary->items->len && !report->request->hides_advice; i++) {
    const CalorSummaryItem *item = calor_summary_item_at(summary, i);
    g_autofree char *name = g_strconcat("Advice:", item->label, NULL);
    if (item->advice)
      add_text(writer, 1, name, item->advice);
  }
  for (guint i = 0; i < summary->notes->len; i++)
    add_text(writer, 1, "Note", summary->notes->pdata[i]);
}

void calor_summary_write_csv(const CalorReport *report, const CalorOutput *output)
{
  const CalorSummaryReport *parts = report->data;
  const CalorSummary *summary = parts->summary;
  g_autoptr(CalorTable) sheet = calor_sheet_new(CALOR_TABLE_FLAT);
  Writer writer = { sheet, summary->n_results };

  calor_table_add_field(sheet, (CalorField){ "Hierarchy Level", CALOR_UNIT_ID });
  calor_table_add_field(sheet, (CalorField){ "Metric Name" });
  calor_table_add_field_per_result(sheet, (CalorField){ "Metric Value" }, summary->n_results);
  if (summary->n_results == 2) {
    calor_table_add_field(sheet, (CalorField){ "Difference:Metric Value", CALOR_UNIT_SECONDS });
    calor_table_add_field(sheet, (CalorField){ "Verdict" });
  }

  for (guint i = 0; i < summary->items->len; i++)
    add_metric(&writer, calor_summary_item_at(summary, i));
  for (guint i = 0; i < parts->tables->len; i++) {
    const CalorSummaryTable *entry = &g_array_index(parts->tables, CalorSummaryTable, i);
    add_text(&writer, 0, entry->title, NULL);
    calor_table_foreach(entry->table, add_table_row, &writer);
  }
  add_text(&writer, 0, "Collection and Platform Info", NULL);
  for (guint i = 0; i < summary->facts->len; i++) {
    const CalorSummaryFact *fact = calor_summary_fact_at(summary, i);
    add_row(&writer, 1, fact->label, (const char *const *)fact->texts, summary->n_results, NULL);
  }
  add_sentences(&writer, report, summary);
  calor_csv_write_table(output, sheet);
}
