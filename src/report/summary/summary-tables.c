#include "summary-tables.h"

#include "row-table.h"
#include "sheet.h"

enum {
  BAR_WIDTH = 30,
  MAX_OPEN_WAITS = 20,
};

static void add_field(CalorTable *table, const char *name, CalorUnit unit)
{
  calor_table_add_field(table, (CalorField){ name, unit, .is_primary = TRUE });
}

static void add_bar_field(CalorTable *table)
{
  calor_table_add_field(
      table, (CalorField){ "", .content = CALOR_FIELD_CODE, .is_key = TRUE, .is_primary = TRUE });
}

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

static CalorTable *changes_table(const CalorSummary *summary, const CalorReportRequest *request)
{
  return functions_table(summary, summary->changes, request->limit);
}

static CalorTable *scaling_table(const CalorSummary *summary, const CalorReportRequest *request)
{
  if (!summary->scaling)
    return NULL;

  CalorTable *sheet = calor_sheet_new(CALOR_TABLE_FLAT);
  add_field(sheet, "Result", CALOR_UNIT_TEXT);
  add_field(sheet, "Threads", CALOR_UNIT_ID);
  add_field(sheet, "Elapsed Time", CALOR_UNIT_SECONDS);
  add_field(sheet, "Speedup", CALOR_UNIT_FACTOR);
  add_field(sheet, "Efficiency", CALOR_UNIT_PERCENT);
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
  add_field(sheet, "Lost Time", CALOR_UNIT_SECONDS);
  add_field(sheet, "Speedup", CALOR_UNIT_FACTOR);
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
  add_field(sheet, "Thread", CALOR_UNIT_TEXT);
  add_field(sheet, "Sync Object", CALOR_UNIT_TEXT);
  add_field(sheet, "Held By", CALOR_UNIT_TEXT);
  add_field(sheet, "Location", CALOR_UNIT_TEXT);
  add_field(sheet, "Wait Time", CALOR_UNIT_SECONDS);
  add_field(sheet, "Deadlock", CALOR_UNIT_TEXT);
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
    add_field(sheet, "Advice", CALOR_UNIT_TEXT);
  for (guint i = 0; i < ranking->rows->len; i++)
    calor_sheet_add_row(sheet, ranked_cell,
                        &(RankedRow){ ranking->rows->pdata[i], ranking->advice->pdata[i] });
  return sheet;
}

static double longest_bar_s(GArray *const *histograms, guint n_results)
{
  double longest = 0;
  for (guint result = 0; result < n_results; result++) {
    const GArray *bars = histograms[result];
    for (guint i = 0; bars && i < bars->len; i++)
      longest = fmax(longest, g_array_index(bars, CalorHistogramBar, i).elapsed_s);
  }
  return longest;
}

static CalorTable *histogram_table(const CalorSummary *summary, const CalorReportRequest *request,
                                   GArray *const *histograms, const char *count_name)
{
  double longest_s = longest_bar_s(histograms, summary->n_results);
  gboolean has_several = summary->n_results > 1, is_text = request->format == CALOR_FORMAT_TEXT;
  if (longest_s <= 0)
    return NULL;

  CalorTable *sheet = calor_sheet_new(CALOR_TABLE_FLAT);
  if (has_several)
    add_field(sheet, "Result", CALOR_UNIT_TEXT);
  add_field(sheet, count_name, CALOR_UNIT_ID);
  add_field(sheet, "Utilization", CALOR_UNIT_TEXT);
  add_field(sheet, "Elapsed Time", CALOR_UNIT_SECONDS);
  if (is_text)
    add_bar_field(sheet);

  for (guint result = 0; result < summary->n_results; result++) {
    const GArray *bars = histograms[result];
    for (guint i = 0; bars && i < bars->len; i++) {
      const CalorHistogramBar *bar = &g_array_index(bars, CalorHistogramBar, i);
      /* A machine may have hundreds of CPUs. */
      if (is_text && bar->elapsed_s <= 0)
        continue;
      g_autofree char *drawing = g_strnfill(lround(BAR_WIDTH * bar->elapsed_s / longest_s), '#');
      CalorCell cells[] = {
        CALOR_TEXT_CELL(calor_profile_result(request->profile, result)->name),
        CALOR_NUMBER_CELL(bar->n_cpus),
        CALOR_TEXT_CELL(calor_utilization_name(bar->utilization)),
        CALOR_NUMBER_CELL(bar->elapsed_s),
        CALOR_TEXT_CELL(drawing),
      };
      calor_sheet_add(sheet, 0, cells + !has_several);
    }
  }
  return sheet;
}

static CalorTable *utilization_table(const CalorSummary *summary, const CalorReportRequest *request)
{
  return histogram_table(summary, request, summary->histograms, "Busy CPUs");
}

static CalorTable *concurrency_table(const CalorSummary *summary, const CalorReportRequest *request)
{
  return histogram_table(summary, request, summary->concurrency, "Runnable Threads");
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

static double bin_count(const CalorDistributionBin *bin, guint result)
{
  return bin->counts[result][0] + bin->counts[result][1];
}

static void add_bins(CalorTable *sheet, const CalorDistribution *distribution,
                     const CalorReportRequest *request, guint result)
{
  const CalorDistributionBin *bins = (const CalorDistributionBin *)distribution->bins->data;
  gboolean is_text = request->format == CALOR_FORMAT_TEXT;
  double most = 0;

  for (guint i = 0; i < distribution->bins->len; i++)
    most = fmax(most, bin_count(&bins[i], result));
  for (const CalorDistributionBin *bin = bins; bin < bins + distribution->bins->len; bin++) {
    if (is_text && !(bin_count(bin, result) > 0))
      continue;
    g_autofree char *drawing =
        g_strnfill(is_text ? lround(BAR_WIDTH * bin_count(bin, result) / most) : 0, '#');
    CalorCell cells[] = {
      CALOR_TEXT_CELL(calor_profile_result(request->profile, result)->name),
      CALOR_TEXT_CELL(bin->label),
      CALOR_NUMBER_CELL(bin->counts[result][0]),
      CALOR_NUMBER_CELL(bin->counts[result][1]),
      is_text ? CALOR_TEXT_CELL(drawing) : CALOR_NUMBER_CELL(bin->low),
      CALOR_NUMBER_CELL(bin->high),
    };
    calor_sheet_add(sheet, 0, cells + (calor_profile_n_results(request->profile) == 1));
  }
}

static CalorSummaryTable distribution_table(const CalorDistribution *distribution,
                                            const CalorReportRequest *request)
{
  CalorTable *sheet = calor_sheet_new(CALOR_TABLE_FLAT);
  guint n_results = calor_profile_n_results(request->profile);

  if (n_results > 1)
    add_field(sheet, "Result", CALOR_UNIT_TEXT);
  add_field(sheet, "Range", CALOR_UNIT_TEXT);
  add_field(sheet, distribution->parts[0], CALOR_UNIT_COUNT);
  add_field(sheet, distribution->parts[1], CALOR_UNIT_COUNT);
  if (request->format == CALOR_FORMAT_TEXT) {
    add_bar_field(sheet);
  } else {
    add_field(sheet, "From", distribution->unit);
    add_field(sheet, "Below", distribution->unit);
  }
  for (guint result = 0; result < n_results; result++)
    add_bins(sheet, distribution, request, result);

  g_autofree char *label =
      distribution->group.id ? calor_group_label(request->profile, distribution->group) : NULL;
  g_autofree char *title = g_strjoin(": ", distribution->title, label, NULL);
  return (CalorSummaryTable){ g_string_chunk_insert(sheet->strings, title), sheet };
}

static CalorSummaryTable list_table(const CalorSummaryList *list)
{
  CalorTable *sheet = calor_sheet_new(CALOR_TABLE_FLAT);

  for (guint i = 0; i < list->n_columns; i++)
    add_field(sheet, list->columns[i].column, list->columns[i].unit);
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
    CalorSummaryTable entry =
        distribution_table(&g_array_index(summary->distributions, CalorDistribution, i), request);
    g_array_append_val(tables, entry);
  }
}

static void clear_table(gpointer item)
{
  calor_table_free(((CalorSummaryTable *)item)->table);
}

GArray *calor_summary_tables_new(const CalorSummary *summary, const CalorReportRequest *request)
{
  static const struct {
    const char *title;
    CalorTable *(*make)(const CalorSummary *summary, const CalorReportRequest *request);
    gboolean is_brief;
  } kinds[] = {
    { "Still Waiting at the End", open_waits_table, TRUE },
    { "What Changed Most", changes_table },
    { "Scaling", scaling_table },
    { "Functions That Do Not Scale", losses_table },
    { "Top Hotspots", hotspots_table, TRUE },
    { "Effective CPU Utilization Histogram", utilization_table },
    { "Thread Concurrency Histogram", concurrency_table },
  };
  GArray *tables = g_array_new(FALSE, FALSE, sizeof(CalorSummaryTable));

  g_array_set_clear_func(tables, clear_table);
  for (guint i = 0; i < G_N_ELEMENTS(kinds); i++) {
    if (kinds[i].make == hotspots_table)
      add_rankings(tables, summary, request);
    if (kinds[i].make == hotspots_table
        && (!request->is_brief || calor_profile_is_check(request->profile)))
      add_figures(tables, summary, request);
    if (request->is_brief && !kinds[i].is_brief)
      continue;
    CalorSummaryTable entry = { kinds[i].title, kinds[i].make(summary, request) };
    if (entry.table)
      g_array_append_val(tables, entry);
  }
  return tables;
}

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
    add_field(sheet, name, CALOR_UNIT_FACTOR);
  }
  if (summary->n_results == 2) {
    add_field(sheet, "Difference", CALOR_UNIT_FACTOR);
    add_field(sheet, "Verdict", CALOR_UNIT_TEXT);
    calor_table_add_field(
        sheet, (CalorField){ "Interval Low", CALOR_UNIT_FACTOR, .family = CALOR_FAMILY_INTERVAL });
    calor_table_add_field(
        sheet, (CalorField){ "Interval High", CALOR_UNIT_FACTOR, .family = CALOR_FAMILY_INTERVAL });
  }
  for (guint i = 0; i < summary->items->len; i++)
    add_metric(sheet, calor_summary_item_at(summary, i), summary->n_results);
  return sheet;
}
