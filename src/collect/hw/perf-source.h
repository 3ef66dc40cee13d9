/* The hw sampler: the kernel's cpu-clock timer, through perf_event_open. */
#pragma once

#include "event-source.h"

/* Whether the kernel allows it shows when it is attached. That fails with G_IO_ERROR_NO_SPACE
 * where all that it lacks is locked memory. */
CalorEventSource *calor_perf_source_new(const CalorSamplerSettings *settings, GError **error);
