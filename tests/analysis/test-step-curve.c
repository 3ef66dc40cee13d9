#include "step-curve.h"

#include <math.h>

#define LENGTH 100

static CalorTimeSpan random_span(GRand *random)
{
  guint64 start = g_rand_int_range(random, 0, LENGTH - 1);
  return (CalorTimeSpan){ start, g_rand_int_range(random, (int)start + 1, LENGTH) };
}

static void test_against_a_scan(void)
{
  g_autoptr(GRand) random = g_rand_new_with_seed(7);
  for (guint n_parts = 0; n_parts < 60; n_parts++) {
    double values[LENGTH] = { 0 }, tops[LENGTH] = { 0 };
    g_autoptr(CalorSteps) steps = calor_steps_new();
    for (guint i = 0; i < n_parts; i++) {
      CalorTimeSpan span = random_span(random);
      double value = g_rand_int_range(random, -9, 10), top = value + g_rand_int_range(random, 0, 5);
      calor_steps_add(steps, span, value, top);
      for (guint64 t = span.start_ns; t < span.end_ns; t++) {
        values[t] += value;
        tops[t] += top;
      }
    }
    calor_steps_finish(steps);
    for (guint i = 0; i < 100; i++) {
      CalorTimeSpan span = random_span(random);
      double sum = 0, top = -INFINITY;
      for (guint64 t = span.start_ns; t < span.end_ns; t++) {
        sum += values[t];
        top = fmax(top, tops[t]);
      }
      g_assert_cmpfloat_with_epsilon(calor_steps_mean(steps, span),
                                     sum / (double)(span.end_ns - span.start_ns), 1e-9);
      g_assert_cmpfloat(calor_steps_top(steps, span), ==, top);
    }
  }
}

int main(int argc, char **argv)
{
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/step-curve/against-a-scan", test_against_a_scan);
  return g_test_run();
}
