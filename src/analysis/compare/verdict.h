/* Tells change from noise in a profile of two results. docs/comparing.md gives the method. */
#pragma once

#include "tree.h"

/* Said of the second result. */
typedef enum {
  CALOR_VERDICT_SAME, /* within noise */
  CALOR_VERDICT_FASTER,
  CALOR_VERDICT_SLOWER,
  CALOR_VERDICT_NEW,
  CALOR_VERDICT_GONE,
} CalorVerdict;

typedef struct {
  CalorVerdict verdict;
  double first, second;
  double difference; /* first minus second */
  double low, high;  /* the interval of the difference; it holds 0 when the verdict is "same" */
  /* "high", "medium" or "low": how sure the verdict is. Marked for translation. NULL
   * when there is no verdict, as one result lacks the metric or it is no sum. */
  const char *confidence;
} CalorChange;

/* "same", "faster", "slower", "new" or "gone". Marked for translation. */
const char *calor_verdict_name(CalorVerdict verdict);

CalorChange calor_row_change(const CalorRow *row, CalorMetric metric, CalorScope scope);
