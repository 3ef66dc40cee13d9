#include "statistics.h"

#include <math.h>

/* The finite series for whole degrees of freedom, in the angle whose tangent is t / sqrt(df). */
static double t_tail(double t, guint degrees)
{
  double angle = atan(t / sqrt(degrees));
  double term = degrees % 2 ? cos(angle) : 1;
  double shrink = cos(angle) * cos(angle);
  double sum = 0;
  for (guint power = degrees % 2; power + 2 <= degrees; power += 2) {
    sum += term;
    term *= shrink * (power + 1) / (power + 2);
  }
  return 1 - (degrees % 2 ? (angle + sin(angle) * sum) * 2 / G_PI : sin(angle) * sum);
}

static double normal_tail(double z, guint degrees)
{
  return erfc(z / G_SQRT2);
}

static double invert(double (*tail)(double, guint), double probability, guint degrees)
{
  double low = 1e-3;
  double high = 1e9;
  for (guint step = 0; step < 30; step++) {
    double middle = sqrt(low * high);
    *(tail(middle, degrees) > probability ? &low : &high) = middle;
  }
  return high;
}

double calor_normal_critical(double probability)
{
  return invert(normal_tail, probability, 0);
}

double calor_t_critical(double probability, guint degrees_of_freedom)
{
  /* Further degrees change next to nothing, and each costs a term. */
  return invert(t_tail, probability, MIN(degrees_of_freedom, 300));
}

static int compare_values(const void *a, const void *b)
{
  double first = ((const CalorWeighted *)a)->value;
  double second = ((const CalorWeighted *)b)->value;
  return (first > second) - (first < second);
}

double calor_weighted_median(CalorWeighted *values, guint n_values)
{
  qsort(values, n_values, sizeof *values, compare_values);
  double rest = 0;
  for (guint i = 0; i < n_values; i++)
    rest += values[i].weight / 2;
  guint i = 0;
  for (; i + 1 < n_values && rest > values[i].weight; i++)
    rest -= values[i].weight;
  /* A tie takes the middle, so that swapping the results mirrors the answer. */
  if (i + 1 < n_values && rest == values[i].weight)
    return (values[i].value + values[i + 1].value) / 2;
  return values[i].value;
}

CalorSpread calor_spread(const double *values, const double *divisors, guint n_values)
{
  double mean = 0;
  double squares = 0;
  for (guint i = 0; i < n_values; i++) {
    double value = values[i] / (divisors != NULL ? divisors[i] : 1);
    double step = value - mean;
    mean += step / (i + 1);
    squares += step * (value - mean);
  }
  return (CalorSpread){ mean, n_values > 1 ? squares / (n_values - 1) : 0 };
}
