#include "stream-types.h"

static const CalorValueColumn cpu_time[] = { { CALOR_COLUMN_CPU_TIME, CALOR_VALUE_NANOSECONDS } };
static const CalorValueColumn samples[] = { { "samples", CALOR_VALUE_COUNT } };

const CalorEventKind calor_event_sample = { "sample", .n_values = 1, .values = cpu_time };
const CalorEventKind calor_event_unsampled = { "unsampled", .has_duration = TRUE, .n_values = 1,
                                               .values = cpu_time };
const CalorEventKind calor_event_lost = { "lost", .n_values = 1, .values = samples };
const CalorEventKind calor_event_pause = { "pause", .has_duration = TRUE };
const CalorEventKind calor_event_mark = { "mark" };
