/* The time of a run during which no OpenMP region ran. */
#pragma once

#include "event.h"

/* Whether a segment is of a region that was forked from serial code. */
gboolean calor_segment_is_outermost(const CalorRunData *run, const CalorRunEvent *segment);

/* Makes the events of CALOR_SERIES_SERIAL, for each rank that has regions. */
void calor_find_serial_time(CalorRunData *run);
