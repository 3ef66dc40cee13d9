#include "table.h"

struct CalorSink {
  const CalorTable *table;
  CalorCell *cells;
  CalorRowFunc func;
  gpointer user_data;
};

CalorTable *calor_table_new(CalorTableShape shape, CalorWalkFunc walk, gpointer data,
                            GDestroyNotify free_data)
{
  CalorTable *table = g_new(CalorTable, 1);
  *table = (CalorTable){
    .fields = g_array_new(FALSE, FALSE, sizeof(CalorField)),
    .shape = shape,
    .walk = walk,
    .data = data,
    .free_data = free_data,
    .strings = g_string_chunk_new(1024),
  };
  return table;
}

void calor_table_free(CalorTable *table)
{
  if (table->free_data)
    table->free_data(table->data);
  g_array_unref(table->fields);
  g_string_chunk_free(table->strings);
  g_free(table);
}

void calor_table_add_field(CalorTable *table, CalorField field)
{
  field.name = g_string_chunk_insert(table->strings, field.name);
  field.position = table->fields->len;
  g_array_append_val(table->fields, field);
}

char *calor_field_result_name(const char *name, guint result, guint n_results)
{
  return n_results > 1 ? g_strdup_printf("Result %u:%s", result + 1, name) : g_strdup(name);
}

void calor_table_add_field_per_result(CalorTable *table, CalorField field, guint n_results)
{
  for (guint result = 0; result < n_results; result++) {
    g_autofree char *name = calor_field_result_name(field.name, result, n_results);
    CalorField copy = field;
    copy.name = name;
    copy.result = result;
    calor_table_add_field(table, copy);
  }
}

static CalorFieldFamily family_of(const CalorColumn *column)
{
  if (column->kind == CALOR_COLUMN_ATTRIBUTE)
    return column->attribute == CALOR_ATTRIBUTE_FULL_NAME ? CALOR_FAMILY_FULL_NAME
                                                          : CALOR_FAMILY_NONE;
  if (column->kind == CALOR_COLUMN_DIFFERENCE_LOW || column->kind == CALOR_COLUMN_DIFFERENCE_HIGH)
    return CALOR_FAMILY_INTERVAL;
  return calor_metric_info(column->metric)->is_part ? CALOR_FAMILY_PARTS : CALOR_FAMILY_NONE;
}

CalorField calor_field_of_column(const CalorColumn *column)
{
  gboolean is_function = column->kind == CALOR_COLUMN_ATTRIBUTE
                         && (column->attribute == CALOR_ATTRIBUTE_FUNCTION
                             || column->attribute == CALOR_ATTRIBUTE_FULL_NAME);
  return (CalorField){
    .name = column->name,
    .unit = column->unit,
    .content = is_function ? CALOR_FIELD_FUNCTION : CALOR_FIELD_PLAIN,
    .family = family_of(column),
    .column = column,
    .is_key = column->is_key,
    .is_primary = column->is_primary || column->is_key,
    .is_extra = column->is_extra,
  };
}

void calor_table_foreach(const CalorTable *table, CalorRowFunc func, gpointer user_data)
{
  g_autofree CalorCell *cells = g_new(CalorCell, table->fields->len + 1);
  CalorSink sink = { table, cells, func, user_data };
  table->walk(table->data, &sink);
}

gboolean calor_sink_add(CalorSink *sink, guint depth, CalorCellFunc cell, gconstpointer row)
{
  for (guint i = 0; i < sink->table->fields->len; i++)
    sink->cells[i] = cell(calor_table_field(sink->table, i), row);
  return sink->func(sink->table, sink->cells, depth, sink->user_data);
}

gboolean calor_sink_add_blank(CalorSink *sink)
{
  return sink->func(sink->table, NULL, 0, sink->user_data);
}

CalorCell calor_cell_of_row(const CalorField *field, gconstpointer row)
{
  return field->column ? calor_row_cell(row, field->column) : CALOR_MISSING_CELL;
}

CalorCell calor_cell_of_nothing(const CalorField *field, const CalorRow *root)
{
  if (field->unit == CALOR_UNIT_TEXT || !field->column)
    return CALOR_MISSING_CELL;

  CalorColumnKind kind = field->column->kind;
  const CalorMetricInfo *metric = calor_metric_info(field->column->metric);
  gboolean is_ratio =
      metric->derive
      && !(metric->family == CALOR_METRICS_EVENTS && metric->unit == CALOR_UNIT_COUNT);
  gboolean is_summed =
      kind == CALOR_COLUMN_VALUE || kind == CALOR_COLUMN_SHARE || kind == CALOR_COLUMN_DIFFERENCE;
  gboolean is_zero = is_summed && !is_ratio && !isnan(calor_row_cell(root, field->column).number);
  return (CalorCell){ "", is_zero ? 0 : NAN };
}
