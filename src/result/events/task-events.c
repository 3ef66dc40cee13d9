#include "task-events.h"

static const CalorValueColumn task_values[CALOR_N_TASK_VALUES] = {
  [CALOR_TASK_TIME] = { "time", CALOR_VALUE_NANOSECONDS },
  [CALOR_TASK_COUNT] = { "count", CALOR_VALUE_COUNT },
  [CALOR_TASK_STATE] = { "state", CALOR_VALUE_ID },
  [CALOR_TASK_DEPTH] = { "depth", CALOR_VALUE_ID },
};

static const CalorValueColumn frame_values[CALOR_N_FRAME_VALUES] = {
  [CALOR_FRAME_VALUE_TIME] = { "time", CALOR_VALUE_NANOSECONDS },
  [CALOR_FRAME_VALUE_COUNT] = { "count", CALOR_VALUE_COUNT },
  [CALOR_FRAME_VALUE_STATE] = { "state", CALOR_VALUE_ID },
};

static const CalorValueColumn counter_values[] = { { "value", CALOR_VALUE_REAL } };

const CalorEventKind calor_event_task = { "task", TRUE, TRUE, CALOR_N_TASK_VALUES, task_values };
const CalorEventKind calor_event_frame = { "frame", TRUE, TRUE, CALOR_N_FRAME_VALUES,
                                           frame_values };
const CalorEventKind calor_event_counter = { "counter", FALSE, TRUE, 1, counter_values };

const CalorEventKind *calor_event_kind_with_task(const CalorEventKind *kind)
{
  static GHashTable *extended_kinds;

  if (!extended_kinds)
    extended_kinds = g_hash_table_new(NULL, NULL);

  CalorEventKind *extended = g_hash_table_lookup(extended_kinds, kind);
  if (!extended) {
    CalorValueColumn *values = g_new(CalorValueColumn, kind->n_values + 1);
    memcpy(values, kind->values, kind->n_values * sizeof *values);
    values[kind->n_values] = (CalorValueColumn){ CALOR_COLUMN_TASK, CALOR_VALUE_OBJECT };
    extended = g_memdup2(kind, sizeof *kind);
    extended->n_values++;
    extended->values = values;
    g_hash_table_insert(extended_kinds, (gpointer)kind, extended);
  }
  return extended;
}
