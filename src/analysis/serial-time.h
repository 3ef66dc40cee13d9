/* The time of a run during which no OpenMP region ran. */
#pragma once

#include "event.h"

/* Whether a segment is of a region that was forked from serial code. */
gboolean calor_segment_is_outermost(const CalorRunData *run, const CalorRunEvent *segment);

/* The events of CALOR_SERIES_SERIAL. The run's stream owns them. */
const CalorEventTable *calor_serial_time_new(const CalorRunData *run);
