#include "hardware-events.h"

static const CalorValueColumn sample_values[CALOR_N_EVENT_SAMPLE_VALUES] = {
  [CALOR_EVENT_SAMPLE_COUNT] = { "count", CALOR_VALUE_COUNT },
};

static const CalorValueColumn total_values[CALOR_N_EVENT_TOTAL_VALUES] = {
  [CALOR_EVENT_TOTAL_COUNT] = { "count", CALOR_VALUE_COUNT },
  [CALOR_EVENT_TOTAL_TIME_ENABLED] = { "time_enabled", CALOR_VALUE_NANOSECONDS },
  [CALOR_EVENT_TOTAL_TIME_RUNNING] = { "time_running", CALOR_VALUE_NANOSECONDS },
};

static const CalorValueColumn missing_values[CALOR_N_EVENT_MISSING_VALUES] = {
  [CALOR_EVENT_MISSING_REASON] = { "reason", CALOR_VALUE_OBJECT },
};

static const CalorValueColumn memory_values[CALOR_N_MEMORY_SAMPLE_VALUES] = {
  [CALOR_MEMORY_SAMPLE_ACCESS] = { "access", CALOR_VALUE_ID },
  [CALOR_MEMORY_SAMPLE_COUNT] = { "count", CALOR_VALUE_COUNT },
  [CALOR_MEMORY_SAMPLE_LATENCY] = { "latency", CALOR_VALUE_COUNT },
  [CALOR_MEMORY_SAMPLE_SOURCE] = { "source", CALOR_VALUE_ID },
  [CALOR_MEMORY_SAMPLE_LOCALITY] = { "locality", CALOR_VALUE_ID },
};

static const CalorValueColumn bandwidth_values[CALOR_N_BANDWIDTH_VALUES] = {
  [CALOR_BANDWIDTH_READ] = { "read", CALOR_VALUE_BYTES },
  [CALOR_BANDWIDTH_WRITTEN] = { "written", CALOR_VALUE_BYTES },
};

const CalorEventKind calor_event_event_sample = { "event-sample", FALSE, TRUE,
                                                  CALOR_N_EVENT_SAMPLE_VALUES, sample_values };
const CalorEventKind calor_event_event_total = { "event-total", TRUE, TRUE,
                                                 CALOR_N_EVENT_TOTAL_VALUES, total_values };
const CalorEventKind calor_event_event_missing = { "event-missing", FALSE, TRUE,
                                                   CALOR_N_EVENT_MISSING_VALUES, missing_values };
const CalorEventKind calor_event_memory_sample = { "memory-sample", FALSE, TRUE,
                                                   CALOR_N_MEMORY_SAMPLE_VALUES, memory_values };
const CalorEventKind calor_event_memory_bandwidth = { "memory-bandwidth", TRUE, FALSE,
                                                      CALOR_N_BANDWIDTH_VALUES, bandwidth_values };
