/* What a timeline says of its lanes, in plain text. */
#pragma once

#include "timeline-data.h"

/* What the lane did in a span, with `separator` between the facts. */
char *calor_lane_describe(const CalorTimelineData *data, const CalorLane *lane, CalorTimeSpan span,
                          const char *separator);
