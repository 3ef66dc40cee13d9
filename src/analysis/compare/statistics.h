/* The few statistical functions that verdicts need. */
#pragma once

#include <glib.h>

/* The value that a standard normal variable exceeds, in size, with this probability. */
double calor_normal_critical(double probability);
/* Likewise for Student's t. */
double calor_t_critical(double probability, guint degrees_of_freedom);

typedef struct {
  double value, weight;
} CalorWeighted;

/* Sorts the values; there is one at least. */
double calor_weighted_median(CalorWeighted *values, guint n_values);

typedef struct {
  double mean;
  double variance; /* of one value, estimated; 0 for a single one */
} CalorSpread;

/* Of values[i] / divisors[i]; `divisors` may be NULL. */
CalorSpread calor_spread(const double *values, const double *divisors, guint n_values);
