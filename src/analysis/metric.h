/* The table of metrics that a query sums, and how their values print. Names are the contract of
 * the reports; titles and help are marked for translation, and not yet translated. */
#pragma once

#include <glib.h>

typedef enum {
  CALOR_UNIT_TEXT,
  CALOR_UNIT_ID, /* a whole number that is no amount, such as a line or a PID */
  CALOR_UNIT_SECONDS,
  CALOR_UNIT_COUNT,
  CALOR_UNIT_PERCENT, /* 0 to 100 */
  CALOR_UNIT_FACTOR,
} CalorUnit;

typedef enum {
  CALOR_METRIC_CPU_TIME,
  CALOR_METRIC_EFFECTIVE_TIME,
  CALOR_METRIC_SPIN_TIME,
  CALOR_METRIC_OVERHEAD_TIME,
  CALOR_METRIC_SAMPLES,
  CALOR_METRIC_ELAPSED_SHARE, /* only in a profile that has a scaling study */
  CALOR_N_METRICS,
} CalorMetric;

typedef struct {
  const char *column; /* "CPU Time:Spin Time" */
  const char *title;  /* "Spin Time" */
  const char *help;
  CalorUnit unit;
  gboolean is_part;   /* of the metric before it that is no part */
  gboolean is_column; /* of a table, unless asked for */
} CalorMetricInfo;

const CalorMetricInfo *calor_metric_info(CalorMetric metric);

/* For people, with a decimal point in every locale: "0.560s", "74.9%", "1.93x". NAN is "n/a". */
char *calor_value_format(double value, CalorUnit unit);
