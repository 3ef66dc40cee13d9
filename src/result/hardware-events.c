#include "hardware-events.h"

static const CalorValueColumn sample_values[CALOR_N_EVENT_SAMPLE_VALUES] = {
  [CALOR_EVENT_SAMPLE_COUNT] = { "count", CALOR_VALUE_COUNT },
};

static const CalorValueColumn total_values[CALOR_N_EVENT_TOTAL_VALUES] = {
  [CALOR_EVENT_TOTAL_COUNT] = { "count", CALOR_VALUE_COUNT },
  [CALOR_EVENT_TOTAL_TIME_ENABLED] = { "time_enabled", CALOR_VALUE_NANOSECONDS },
  [CALOR_EVENT_TOTAL_TIME_RUNNING] = { "time_running", CALOR_VALUE_NANOSECONDS },
};

const CalorEventKind calor_event_event_sample = { "event-sample", FALSE, TRUE,
                                                  CALOR_N_EVENT_SAMPLE_VALUES, sample_values };
const CalorEventKind calor_event_event_total = { "event-total", TRUE, TRUE,
                                                 CALOR_N_EVENT_TOTAL_VALUES, total_values };
