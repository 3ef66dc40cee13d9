/* Speed-up and efficiency, for three or more results whose numbers of working threads differ.
 * All of them need an elapsed time. */
#pragma once

#include "tree.h"

/* Against the result with the fewest threads. */
typedef struct {
  guint result;
  guint n_threads;
  double elapsed_s, speedup, efficiency_percent;
} CalorScalingPoint;

typedef struct {
  guint32 function;
  double speedup; /* with the most threads; NAN when it did not run with the fewest */
  double lost_s;  /* its share of the elapsed time there, less what perfect scaling would leave */
} CalorScalingLoss;

typedef struct {
  GArray *points; /* CalorScalingPoint, by rising thread count */
  GArray *losses; /* CalorScalingLoss: the functions that do not scale, worst first */
} CalorScaling;

/* NULL when the profile is no scaling study. */
CalorScaling *calor_scaling_new(CalorProfile *profile, const CalorFilter *filter);
void calor_scaling_free(CalorScaling *scaling);
