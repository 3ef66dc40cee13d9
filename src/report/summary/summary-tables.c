#include "summary-tables.h"

#include "row-table.h"
#include "sheet.h"

enum {
  MAX_OPEN_WAITS = 20,
};

static gboolean is_summary_column(const CalorColumn *column, guint n_results)
{
  if (column->kind == CALOR_COLUMN_ATTRIBUTE)
    return column->is_key || column->attribute == CALOR_ATTRIBUTE_MODULE;
  if (column->metric != CALOR_METRIC_CPU_TIME)
    return FALSE;
  if (column->kind == CALOR_COLUMN_SHARE)
    return n_results == 1;
  return column->kind == CALOR_COLUMN_VALUE || column->kind == CALOR_COLUMN_DIFFERENCE
         || column->kind == CALOR_COLUMN_VERDICT;
}

static CalorTable *functions_table(const CalorSummary *summary, GPtrArray *rows, guint limit)
{
  const GPtrArray *columns = calor_tree_columns(summary->functions);
  if (!rows || !rows->len)
    return NULL;

  GPtrArray *shown = g_ptr_array_new();
  for (guint i = 0; i < rows->len && (!limit || i < limit); i++)
    g_ptr_array_add(shown, rows->pdata[i]);
  CalorTable *table = calor_row_table_new(CALOR_TABLE_FLAT, shown);
  for (guint i = 0; i < columns->len; i++) {
    CalorField field = calor_field_of_column(columns->pdata[i]);
    field.is_primary = TRUE;
    if (is_summary_column(field.column, summary->n_results))
      calor_table_add_field(table, field);
  }
  return table;
}

static CalorTable *hotspots_table(const CalorSummary *summary, const CalorReportRequest *request)
{
  if (!calor_profile_has_metric(request->profile, CALOR_METRIC_CPU_TIME))
    return NULL;
  return functions_table(summary,
                         request->limit ? calor_tree_table(summary->functions) : summary->hotspots,
                         request->limit);
}

static CalorTable *scaling_table(const CalorSummary *summary, const CalorReportRequest *request)
{
  if (!summary->scaling)
    return NULL;

  CalorTable *sheet = calor_sheet_new(CALOR_TABLE_FLAT);
  calor_sheet_add_field(sheet, "Result", CALOR_UNIT_TEXT);
  calor_sheet_add_field(sheet, "Threads", CALOR_UNIT_ID);
  calor_sheet_add_field(sheet, "Elapsed Time", CALOR_UNIT_SECONDS);
  calor_sheet_add_field(sheet, "Speedup", CALOR_UNIT_FACTOR);
  calor_sheet_add_field(sheet, "Efficiency", CALOR_UNIT_PERCENT);
  for (guint i = 0; i < summary->scaling->points->len; i++) {
    const CalorScalingPoint *point = &g_array_index(summary->scaling->points, CalorScalingPoint, i);
    CalorCell cells[] = {
      CALOR_TEXT_CELL(calor_profile_result(request->profile, point->result)->name),
      CALOR_NUMBER_CELL(point->n_threads),
      CALOR_NUMBER_CELL(point->elapsed_s),
      CALOR_NUMBER_CELL(point->speedup),
      CALOR_NUMBER_CELL(point->efficiency_percent),
    };
    calor_sheet_add(sheet, 0, cells);
  }
  return sheet;
}

static CalorTable *losses_table(const CalorSummary *summary, const CalorReportRequest *request)
{
  const GArray *losses = summary->scaling ? summary->scaling->losses : NULL;
  if (!losses || !losses->len)
    return NULL;

  CalorTable *sheet = calor_sheet_new(CALOR_TABLE_FLAT);
  calor_table_add_field(sheet, (CalorField){ "Function", .content = CALOR_FIELD_FUNCTION,
                                             .is_key = TRUE, .is_primary = TRUE });
  calor_sheet_add_field(sheet, "Lost Time", CALOR_UNIT_SECONDS);
  calor_sheet_add_field(sheet, "Speedup", CALOR_UNIT_FACTOR);
  for (guint i = 0; i < losses->len; i++) {
    const CalorScalingLoss *loss = &g_array_index(losses, CalorScalingLoss, i);
    CalorCell cells[] = {
      CALOR_TEXT_CELL(calor_profile_function(request->profile, loss->function)->name),
      CALOR_NUMBER_CELL(loss->lost_s),
      CALOR_NUMBER_CELL(loss->speedup),
    };
    calor_sheet_add(sheet, 0, cells);
  }
  if (request->limit)
    calor_sheet_limit(sheet, request->limit);
  return sheet;
}

static CalorTable *open_waits_table(const CalorSummary *summary, const CalorReportRequest *request)
{
  if (!summary->open_waits->len)
    return NULL;

  CalorTable *sheet = calor_sheet_new(CALOR_TABLE_FLAT);
  calor_sheet_add_field(sheet, "Thread", CALOR_UNIT_TEXT);
  calor_sheet_add_field(sheet, "Sync Object", CALOR_UNIT_TEXT);
  calor_sheet_add_field(sheet, "Held By", CALOR_UNIT_TEXT);
  calor_sheet_add_field(sheet, "Location", CALOR_UNIT_TEXT);
  calor_sheet_add_field(sheet, "Wait Time", CALOR_UNIT_SECONDS);
  calor_sheet_add_field(sheet, "Deadlock", CALOR_UNIT_TEXT);
  for (guint i = 0; i < summary->open_waits->len; i++) {
    const CalorOpenWait *wait = &g_array_index(summary->open_waits, CalorOpenWait, i);
    CalorCell cells[] = {
      CALOR_TEXT_CELL(wait->thread),     CALOR_TEXT_CELL(wait->object),
      CALOR_TEXT_CELL(wait->peer),       CALOR_TEXT_CELL(wait->location),
      CALOR_NUMBER_CELL(wait->waited_s), CALOR_TEXT_CELL(wait->is_deadlocked ? "yes" : "no"),
    };
    calor_sheet_add(sheet, 0, cells);
  }
  if (request->limit || request->format == CALOR_FORMAT_TEXT)
    calor_sheet_limit(sheet, request->limit ? request->limit : MAX_OPEN_WAITS);
  return sheet;
}

typedef struct {
  const CalorRow *row;
  const char *advice;
} RankedRow;

static CalorCell ranked_cell(const CalorField *field, gconstpointer data)
{
  const RankedRow *ranked = data;
  return field->column ? calor_cell_of_row(field, ranked->row) : CALOR_TEXT_CELL(ranked->advice);
}

static void add_ranked_field(CalorTable *sheet, const CalorColumn *column)
{
  CalorField field = calor_field_of_column(column);

  field.is_primary = TRUE;
  field.family = CALOR_FAMILY_NONE;
  calor_table_add_field(sheet, field);
}

/* Much of I/O and allocation comes from stripped code, whose names alone tell nothing. */
static void add_module_field(CalorTable *sheet, const CalorRanking *ranking)
{
  const GPtrArray *columns = calor_tree_columns(ranking->tree);

  for (guint i = 0; i < columns->len; i++) {
    const CalorColumn *column = columns->pdata[i];
    if (column->kind == CALOR_COLUMN_ATTRIBUTE && column->attribute == CALOR_ATTRIBUTE_MODULE)
      add_ranked_field(sheet, column);
  }
}

/* As text, advice is too long for a column, and follows the table. */
static CalorTable *ranking_table(const CalorRanking *ranking, const CalorReportRequest *request)
{
  CalorTable *sheet = calor_sheet_new(CALOR_TABLE_FLAT);
  gboolean has_advice = FALSE;

  for (guint i = 0; i < ranking->columns->len; i++)
    add_ranked_field(sheet, ranking->columns->pdata[i]);
  if (ranking->grouping == CALOR_BY_FUNCTION && ranking->section)
    add_module_field(sheet, ranking);
  for (guint i = 0; i < ranking->advice->len; i++)
    has_advice |= ranking->advice->pdata[i] != NULL;
  if (has_advice && !request->hides_advice && request->format != CALOR_FORMAT_TEXT)
    calor_sheet_add_field(sheet, "Advice", CALOR_UNIT_TEXT);
  for (guint i = 0; i < ranking->rows->len; i++)
    calor_sheet_add_row(sheet, ranked_cell,
                        &(RankedRow){ ranking->rows->pdata[i], ranking->advice->pdata[i] });
  return sheet;
}

static void add_rankings(GArray *tables, const CalorSummary *summary,
                         const CalorReportRequest *request)
{
  for (guint i = 0; i < summary->rankings->len; i++) {
    const CalorRanking *ranking = &g_array_index(summary->rankings, CalorRanking, i);
    CalorSummaryTable entry = { ranking->title, ranking_table(ranking, request), ranking };
    g_array_append_val(tables, entry);
  }
}

static CalorSummaryTable list_table(const CalorSummaryList *list)
{
  CalorTable *sheet = calor_sheet_new(CALOR_TABLE_FLAT);

  for (guint i = 0; i < list->n_columns; i++)
    calor_sheet_add_field(sheet, list->columns[i].column, list->columns[i].unit);
  for (guint i = 0; i < list->cells->len; i += list->n_columns)
    calor_sheet_add(sheet, 0, &g_array_index(list->cells, CalorCell, i));
  return (CalorSummaryTable){ list->title, sheet };
}

static void add_figures(GArray *tables, const CalorSummary *summary,
                        const CalorReportRequest *request)
{
  for (guint i = 0; i < summary->lists->len; i++) {
    CalorSummaryTable entry = list_table(&g_array_index(summary->lists, CalorSummaryList, i));
    g_array_append_val(tables, entry);
  }
  for (guint i = 0; i < summary->distributions->len; i++) {
    CalorSummaryTable entry = calor_distribution_table_new(
        &g_array_index(summary->distributions, CalorDistribution, i), request);
    g_array_append_val(tables, entry);
  }
}

static void clear_table(gpointer item)
{
  calor_table_free(((CalorSummaryTable *)item)->table);
}

/* A table with no rows is NULL, and is left out. */
static void add_table(GArray *tables, const char *title, CalorTable *table)
{
  if (table)
    g_array_append_vals(tables, (&(CalorSummaryTable){ title, table }), 1);
}

GArray *calor_summary_tables_new(const CalorSummary *summary, const CalorReportRequest *request)
{
  GArray *tables = g_array_new(FALSE, FALSE, sizeof(CalorSummaryTable));
  g_array_set_clear_func(tables, clear_table);

  add_table(tables, "Still Waiting at the End", open_waits_table(summary, request));
  if (!request->is_brief) {
    add_table(tables, "What Changed Most",
              functions_table(summary, summary->changes, request->limit));
    add_table(tables, "Scaling", scaling_table(summary, request));
    add_table(tables, "Functions That Do Not Scale", losses_table(summary, request));
  }
  add_rankings(tables, summary, request);
  if (!request->is_brief || calor_profile_is_check(request->profile))
    add_figures(tables, summary, request);
  add_table(tables, "Top Hotspots", hotspots_table(summary, request));
  if (!request->is_brief) {
    add_table(tables, "Effective CPU Utilization Histogram",
              calor_histogram_table_new(summary, request, summary->histograms, "Busy CPUs"));
    add_table(
        tables, "Thread Concurrency Histogram",
        calor_histogram_table_new(summary, request, summary->concurrency, "Runnable Threads"));
  }
  return tables;
}
