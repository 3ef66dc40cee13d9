#include "resource-events.h"

#include "task-events.h"

static const CalorValueColumn io_values[CALOR_N_IO_VALUES] = {
  [CALOR_IO_TIME] = { "time", CALOR_VALUE_NANOSECONDS },
  [CALOR_IO_COUNT] = { "count", CALOR_VALUE_COUNT },
  [CALOR_IO_STATE] = { "state", CALOR_VALUE_ID },
  [CALOR_IO_BYTES] = { "bytes", CALOR_VALUE_BYTES },
  [CALOR_IO_OPERATION] = { "operation", CALOR_VALUE_ID },
  [CALOR_IO_SIZE_CLASS] = { "size_class", CALOR_VALUE_ID },
  [CALOR_IO_TASK] = { CALOR_COLUMN_TASK, CALOR_VALUE_OBJECT },
};

static const CalorValueColumn account_values[CALOR_N_ACCOUNT_VALUES] = {
  [CALOR_ACCOUNT_READ] = { "read", CALOR_VALUE_BYTES },
  [CALOR_ACCOUNT_WRITTEN] = { "written", CALOR_VALUE_BYTES },
  [CALOR_ACCOUNT_STORAGE_READ] = { "storage_read", CALOR_VALUE_BYTES },
  [CALOR_ACCOUNT_STORAGE_WRITTEN] = { "storage_written", CALOR_VALUE_BYTES },
  [CALOR_ACCOUNT_MAJOR_FAULTS] = { "major_faults", CALOR_VALUE_COUNT },
};

static const CalorValueColumn allocation_values[CALOR_N_ALLOCATION_VALUES] = {
  [CALOR_ALLOCATION_BYTES] = { "bytes", CALOR_VALUE_BYTES },
  [CALOR_ALLOCATION_COUNT] = { "count", CALOR_VALUE_COUNT },
  [CALOR_ALLOCATION_FREED_BYTES] = { "freed_bytes", CALOR_VALUE_BYTES },
  [CALOR_ALLOCATION_FREED_COUNT] = { "freed_count", CALOR_VALUE_COUNT },
  [CALOR_ALLOCATION_ESTIMATED_BYTES] = { "estimated_bytes", CALOR_VALUE_BYTES },
  [CALOR_ALLOCATION_MAPPED_BYTES] = { "mapped_bytes", CALOR_VALUE_BYTES },
  [CALOR_ALLOCATION_UNMAPPED_BYTES] = { "unmapped_bytes", CALOR_VALUE_BYTES },
  [CALOR_ALLOCATION_TASK] = { CALOR_COLUMN_TASK, CALOR_VALUE_OBJECT },
};

static const CalorValueColumn peak_values[CALOR_N_PEAK_VALUES] = {
  [CALOR_PEAK_BYTES] = { "bytes", CALOR_VALUE_BYTES },
  [CALOR_PEAK_COUNT] = { "count", CALOR_VALUE_COUNT },
};

static const CalorValueColumn level_values[CALOR_N_LEVEL_VALUES] = {
  [CALOR_LEVEL_HEAP] = { "heap", CALOR_VALUE_BYTES },
  [CALOR_LEVEL_HIGHEST_HEAP] = { "highest_heap", CALOR_VALUE_BYTES },
  [CALOR_LEVEL_MAPPED] = { "mapped", CALOR_VALUE_BYTES },
  [CALOR_LEVEL_RESIDENT] = { "resident", CALOR_VALUE_BYTES },
};

const CalorEventKind calor_event_io = { "io", TRUE, TRUE, CALOR_N_IO_VALUES, io_values };
const CalorEventKind calor_event_io_account = { "io-account", TRUE, FALSE, CALOR_N_ACCOUNT_VALUES,
                                                account_values };
const CalorEventKind calor_event_allocation = { "allocation", TRUE, FALSE,
                                                CALOR_N_ALLOCATION_VALUES, allocation_values };
const CalorEventKind calor_event_heap_peak = { "heap-peak", FALSE, FALSE, CALOR_N_PEAK_VALUES,
                                               peak_values };
const CalorEventKind calor_event_memory_level = { "memory-level", FALSE, FALSE,
                                                  CALOR_N_LEVEL_VALUES, level_values };
