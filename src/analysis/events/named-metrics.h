/* The metrics that results name: one for each kind of event that was ever seen. Like quarks, they
 * last as long as the process, so that a metric means the same in every profile. */
#pragma once

#include "metric.h"

#define CALOR_EVENT_COLUMN_PREFIX "Hardware Event Count:"

/* Its title is the event's name. Any thread may call both. */
CalorMetric calor_metric_of_event(const char *name);
const CalorMetricInfo *calor_named_metric_info(CalorMetric metric);
