/* The reports of messages, collectives and load balance. The rows of several results are joined by
 * their keys, and each figure has a column for each result. */
#include "mpi/mpi-tables.h"
#include "report-types.h"
#include "selection.h"
#include "sheet.h"

typedef struct {
  const char *name;
  CalorUnit unit;
  gboolean is_key;
  CalorMetric metric;  /* a result that lacks it has no such figure */
  gboolean is_of_rank; /* of a key: a result with no such row did not profile that rank */
} Column;

typedef struct {
  CalorReport *report;
  const Column *columns;
  GPtrArray *rows;    /* CalorCell *, with one for each field */
  GHashTable *by_key; /* those */
} Builder;

/* It starts with what a result has where it has no such row. */
static CalorCell *row_new(const Builder *builder)
{
  const CalorTable *table = builder->report->table;
  CalorCell *row = g_new(CalorCell, table->fields->len);
  for (guint i = 0; i < table->fields->len; i++) {
    const CalorField *field = calor_table_field(table, i);
    const CalorResult *result =
        calor_profile_result(builder->report->request->profile, field->result);
    gboolean is_measured =
        field->unit != CALOR_UNIT_TEXT && !builder->columns[0].is_of_rank
        && result->families & calor_metric_info(builder->columns[field->role].metric)->family;
    row[i] = is_measured ? CALOR_NUMBER_CELL(0) : CALOR_MISSING_CELL;
  }
  g_ptr_array_add(builder->rows, row);
  return row;
}

/* `cells` is by column. It takes the key. */
static void add_row(const Builder *builder, guint result, char *key, const CalorCell *cells)
{
  const CalorTable *table = builder->report->table;
  CalorCell *row = g_hash_table_lookup(builder->by_key, key);
  row = row != NULL ? row : row_new(builder);
  g_hash_table_insert(builder->by_key, key, row);
  for (guint i = 0; i < table->fields->len; i++) {
    const CalorField *field = calor_table_field(table, i);
    if (field->is_key || field->result == result)
      row[i] = cells[field->role];
  }
}

/* With no keys there is no report; any other column may be missing. */
static gboolean check_metrics(CalorReport *report, const Column *columns, GError **error)
{
  const CalorProfile *profile = report->request->profile;
  for (const Column *column = columns; column->name != NULL; column++) {
    for (guint result = 0; result < calor_profile_n_results(profile); result++) {
      const char *name = calor_profile_result(profile, result)->name;
      const char *why = calor_mpi_why_missing(profile, result, column->metric);
      if (why != NULL && column->is_key) {
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT, "%s has no such report: %s",
                    name, why);
        return FALSE;
      }
      if (why != NULL)
        calor_report_warn(report, "%s is not known for %s: %s.", column->name, name, why);
    }
  }
  return TRUE;
}

static gboolean prepare(CalorReport *report, const Column *columns,
                        void (*add_rows)(const Builder *builder, guint result), GError **error)
{
  const CalorReportRequest *request = report->request;
  guint n_results = calor_profile_n_results(request->profile);
  if (!check_metrics(report, columns, error))
    return FALSE;
  g_autoptr(GHashTable) by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr(GPtrArray) rows = g_ptr_array_new_with_free_func(g_free);
  Builder builder = { report, columns, rows, by_key };
  report->table = calor_sheet_new(CALOR_TABLE_FLAT);
  for (const Column *column = columns; column->name != NULL; column++) {
    CalorField field = { column->name, column->unit, .role = (int)(column - columns),
                         .is_key = column->is_key, .is_primary = TRUE };
    calor_table_add_field_per_result(report->table, field, column->is_key ? 1 : n_results);
  }
  for (guint result = 0; result < n_results; result++)
    add_rows(&builder, result);
  for (guint i = 0; i < rows->len; i++)
    calor_sheet_add(report->table, 0, rows->pdata[i]);

  if (rows->len == 0)
    calor_report_warn(report, calor_filter_is_narrowing(request->filter)
                                  ? "nothing of this kind passes the filter"
                                  : "nothing of this kind was traced");
  return calor_select_sheet_rows(report, request->limit, error);
}

static CalorCell rank_cell(int rank)
{
  return rank >= 0 ? CALOR_NUMBER_CELL(rank) : CALOR_MISSING_CELL;
}

static void add_pairs(const Builder *builder, guint result)
{
  const CalorReportRequest *request = builder->report->request;
  g_autoptr(GArray) pairs = calor_mpi_pairs(request->profile, request->filter, result);
  for (guint i = 0; i < pairs->len; i++) {
    const CalorMpiPair *pair = &g_array_index(pairs, CalorMpiPair, i);
    const CalorCell cells[] = { rank_cell(pair->sender), rank_cell(pair->receiver),
                                CALOR_NUMBER_CELL(pair->n_messages),
                                CALOR_NUMBER_CELL(pair->n_bytes) };
    add_row(builder, result, g_strdup_printf("%d %d", pair->sender, pair->receiver), cells);
  }
}

gboolean calor_messages_report_prepare(CalorReport *report, GError **error)
{
  static const Column columns[] = {
    { "Sender", CALOR_UNIT_ID, TRUE, CALOR_METRIC_MPI_TIME },
    { "Receiver", CALOR_UNIT_ID, TRUE },
    { "Messages", CALOR_UNIT_COUNT },
    { "Bytes", CALOR_UNIT_COUNT },
    { 0 },
  };
  return prepare(report, columns, add_pairs, error);
}

static void add_collectives(const Builder *builder, guint result)
{
  const CalorReportRequest *request = builder->report->request;
  const CalorProfile *profile = request->profile;
  g_autoptr(GArray) rows = calor_mpi_collectives(request->profile, request->filter, result);
  for (guint i = 0; i < rows->len; i++) {
    const CalorMpiCollective *row = &g_array_index(rows, CalorMpiCollective, i);
    g_autofree char *line =
        row->place.line != 0
            ? calor_group_label(profile, (CalorGroup){ CALOR_BY_SOURCE_LINE, row->place.line })
            : g_strdup("");
    const CalorCell cells[] = {
      CALOR_TEXT_CELL(row->name),
      CALOR_TEXT_CELL(row->place.function != 0
                          ? calor_profile_function(profile, row->place.function)->name
                          : ""),
      CALOR_TEXT_CELL(g_string_chunk_insert_const(builder->report->table->strings, line)),
      CALOR_NUMBER_CELL(row->size),
      CALOR_NUMBER_CELL(row->time_s),
      CALOR_NUMBER_CELL(row->imbalance_s),
      CALOR_NUMBER_CELL(row->n_calls),
      CALOR_NUMBER_CELL(row->n_sent_bytes),
      CALOR_NUMBER_CELL(row->n_received_bytes),
    };
    add_row(builder, result,
            g_strdup_printf("%u %u %u %u", row->function.id, row->place.function, row->place.line,
                            row->size),
            cells);
  }
}

gboolean calor_collectives_report_prepare(CalorReport *report, GError **error)
{
  static const Column columns[] = {
    { "MPI Function", CALOR_UNIT_TEXT, TRUE, CALOR_METRIC_MPI_TIME },
    { "Function", CALOR_UNIT_TEXT, TRUE },
    { "Location", CALOR_UNIT_TEXT, TRUE },
    { "Ranks", CALOR_UNIT_COUNT, TRUE },
    { "MPI Time", CALOR_UNIT_SECONDS },
    { "MPI Imbalance", CALOR_UNIT_SECONDS, FALSE, CALOR_METRIC_MPI_IMBALANCE },
    { "Calls", CALOR_UNIT_COUNT },
    { "Bytes Sent", CALOR_UNIT_COUNT },
    { "Bytes Received", CALOR_UNIT_COUNT },
    { 0 },
  };
  return prepare(report, columns, add_collectives, error);
}

static void add_loads(const Builder *builder, guint result)
{
  const CalorReportRequest *request = builder->report->request;
  g_autoptr(GArray) loads = calor_rank_loads(request->profile, request->filter, result);
  for (guint i = 0; i < loads->len; i++) {
    const CalorRankLoad *load = &g_array_index(loads, CalorRankLoad, i);
    const CalorCell cells[] = {
      rank_cell(load->rank),           CALOR_TEXT_CELL(load->host),
      CALOR_NUMBER_CELL(load->work_s), CALOR_NUMBER_CELL(load->spin_s),
      CALOR_NUMBER_CELL(load->mpi_s),  CALOR_NUMBER_CELL(load->imbalance_s),
    };
    add_row(builder, result, g_strdup_printf("%d", load->rank), cells);
  }
}

gboolean calor_balance_report_prepare(CalorReport *report, GError **error)
{
  static const Column columns[] = {
    { "Rank", CALOR_UNIT_ID, TRUE, .is_of_rank = TRUE },
    { "Host", CALOR_UNIT_TEXT },
    { "Effective Time", CALOR_UNIT_SECONDS },
    { "Spin Time", CALOR_UNIT_SECONDS },
    { "MPI Time", CALOR_UNIT_SECONDS, FALSE, CALOR_METRIC_MPI_TIME },
    { "MPI Imbalance", CALOR_UNIT_SECONDS, FALSE, CALOR_METRIC_MPI_IMBALANCE },
    { 0 },
  };
  if (calor_profile_has_grouping(report->request->profile, CALOR_BY_RANK))
    return prepare(report, columns, add_loads, error);
  g_set_error(error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT, "cannot report the load balance: %s",
              calor_grouping_info(CALOR_BY_RANK)->lack);
  return FALSE;
}
