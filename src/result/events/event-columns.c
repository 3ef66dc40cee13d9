#include "event-columns.h"

#include "parallel.h"

enum {
  /* Ids are decoded in pieces that stay in the processor's nearest cache. */
  PIECE = 1024,
  LEAST_SHARED_EVENTS = 8192,
  N_FIXED_COLUMNS = 6,
};

typedef struct Column Column;

struct Column {
  /* Returns the highest number that it read. */
  guint64 (*read)(Column *column, gpointer items);
  GArray *array;
  guint32 count;
  guint64 limit; /* above all its numbers */
  guint32 base;  /* added to its ids */
  CalorCursor bytes;
};

/* What happened while the target was being started counts as its first moment. */
static guint64 read_starts(Column *column, gpointer items)
{
  guint64 *times_ns = items, time_ns = 0, latest_ns = 0;
  calor_get_numbers(&column->bytes, times_ns, column->count);
  for (guint32 i = 0, count = column->count; i < count; i++) {
    time_ns += (guint64)calor_number_to_signed(times_ns[i]);
    times_ns[i] = MAX((gint64)time_ns, 0);
    latest_ns = MAX(latest_ns, times_ns[i]);
  }
  return latest_ns;
}

static inline guint64 read_wide(Column *column, gint64 *values, gboolean is_signed, gint64 least)
{
  guint64 highest = 0;
  calor_get_numbers(&column->bytes, (guint64 *)values, column->count);
  for (guint32 i = 0, count = column->count; i < count; i++) {
    gint64 value = is_signed ? calor_number_to_signed(values[i]) : values[i];
    values[i] = MAX(value, least);
    highest = MAX(highest, (guint64)values[i]);
  }
  return highest;
}

static guint64 read_durations(Column *column, gpointer items)
{
  return read_wide(column, items, FALSE, 0);
}

static guint64 read_time_values(Column *column, gpointer items)
{
  return read_wide(column, items, TRUE, 0);
}

static guint64 read_id_values(Column *column, gpointer items)
{
  gint64 *ids = items;
  guint64 highest = read_wide(column, ids, TRUE, G_MININT64);
  for (guint32 i = 0; column->base != 0 && i < column->count; i++)
    ids[i] = ids[i] != 0 ? (guint32)ids[i] + column->base : 0;
  return highest;
}

static guint64 read_plain_values(Column *column, gpointer items)
{
  read_wide(column, items, TRUE, G_MININT64);
  return 0;
}

static inline guint64 read_narrow(Column *column, guint32 *ids, gboolean are_stacks)
{
  guint64 numbers[PIECE], id = 0, highest = 0;
  for (guint32 done = 0, n = 0, base = column->base; done < column->count; done += n) {
    n = MIN(column->count - done, PIECE);
    calor_get_numbers(&column->bytes, numbers, n);
    for (guint32 i = 0; i < n; i++) {
      id = are_stacks ? id + (guint64)calor_number_to_signed(numbers[i]) : numbers[i];
      highest = MAX(highest, id);
      ids[done + i] = are_stacks && id == 0 ? 0 : (guint32)id + base;
    }
  }
  return highest;
}

static guint64 read_ids(Column *column, gpointer items)
{
  return read_narrow(column, items, FALSE);
}

static guint64 read_stacks(Column *column, gpointer items)
{
  return read_narrow(column, items, TRUE);
}

static Column value_column(const CalorStream *stream, guint32 stack_base, CalorValueType type)
{
  switch (type) {
  case CALOR_VALUE_NANOSECONDS:
    return (Column){ read_time_values, .limit = CALOR_MAX_TIME_NS + 1 };
  case CALOR_VALUE_STACK:
    return (Column){ read_id_values, .limit = stream->stacks->len - stack_base, stack_base };
  case CALOR_VALUE_THREAD:
    return (Column){ read_id_values, .limit = stream->threads->len };
  case CALOR_VALUE_OBJECT:
    return (Column){ read_id_values, .limit = stream->objects->len };
  default:
    return (Column){ read_plain_values, .limit = 1 };
  }
}

static void read_column(guint index, gpointer columns)
{
  Column *column = (Column *)columns + index;
  if (column->count == 0)
    return;
  gsize offset = (gsize)column->array->len * g_array_get_element_size(column->array);
  g_array_set_size(column->array, column->array->len + column->count);
  char *items = column->array->data + offset;
  column->bytes.failed |= column->read(column, items) >= column->limit;
}

void calor_event_columns_read(const CalorStream *stream, guint32 stack_base, CalorEventTable *table,
                              guint32 count, CalorCursor *fields)
{
  Column columns[N_FIXED_COLUMNS + CALOR_MAX_EVENT_VALUES] = {
    { read_starts, table->start_ns, count, CALOR_MAX_TIME_NS + 1 },
    { read_durations, table->duration_ns, table->kind.has_duration ? count : 0,
      CALOR_MAX_TIME_NS + 1 },
    { read_ids, table->thread, count, stream->threads->len },
    { read_ids, table->cpu, count, (guint64)G_MAXUINT32 + 1, CALOR_NO_CPU },
    { read_stacks, table->stack, count, stream->stacks->len - stack_base, stack_base },
    { read_ids, table->object, table->kind.has_object ? count : 0, stream->objects->len },
  };
  guint n_columns = N_FIXED_COLUMNS;
  for (guint i = 0; i < table->kind.n_values; i++, n_columns++) {
    columns[n_columns] = value_column(stream, stack_base, table->kind.values[i].type);
    columns[n_columns].array = table->values->pdata[i];
    columns[n_columns].count = count;
  }
  for (guint i = 0; i < n_columns; i++)
    columns[i].bytes = calor_get_bytes(fields);
  if (count >= LEAST_SHARED_EVENTS)
    calor_run_in_parallel(n_columns, read_column, columns);
  for (guint i = 0; i < n_columns; i++) {
    if (count < LEAST_SHARED_EVENTS)
      read_column(i, columns);
    fields->failed |= columns[i].bytes.failed;
  }
  table->n_events += fields->failed ? 0 : count;
}
