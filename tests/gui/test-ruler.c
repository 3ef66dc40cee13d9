#include "ruler.h"

static void test_labels(void)
{
  static const struct {
    double min_step_ns;
    guint64 time_ns;
    const char *label;
  } cases[] = {
    { 0.9e9, 3000000000, "3s" },           { 0.3e9, 1500000000, "1.5s" },
    { 0.3e9, 2000000000, "2.0s" },         { 11e6, 1020000000, "1.02s" },
    { 5e4, 7200000050000, "7200.00005s" }, { 45e9, 0, "0s" },
  };

  for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autofree char *label =
        calor_ruler_label(calor_ruler_choose(cases[i].min_step_ns), cases[i].time_ns);

    g_assert_cmpstr(label, ==, cases[i].label);
  }
}

static void test_steps_are_round_and_close(void)
{
  for (guint64 min_step_ns = 10; min_step_ns < G_MAXUINT64 / 100; min_step_ns += min_step_ns / 7) {
    CalorRuler ruler = calor_ruler_choose(min_step_ns);
    guint64 digit = ruler.step_ns;

    while (digit % 10 == 0)
      digit /= 10;
    g_assert_true(digit == 1 || digit == 2 || digit == 5);
    g_assert_cmpuint(ruler.step_ns, >=, min_step_ns);
    g_assert_cmpfloat(ruler.step_ns, <=, 2.5 * min_step_ns);
    g_assert_cmpuint(ruler.step_ns % ruler.minor_step_ns, ==, 0);
  }
}

static void test_extremes(void)
{
  g_assert_cmpuint(calor_ruler_choose(0).minor_step_ns, >, 0);
  g_assert_cmpuint(calor_ruler_choose(1e300).step_ns, >, G_MAXUINT64 / 100);
}

int main(int argc, char **argv)
{
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/ruler/labels", test_labels);
  g_test_add_func("/ruler/steps-are-round-and-close", test_steps_are_round_and_close);
  g_test_add_func("/ruler/extremes", test_extremes);
  return g_test_run();
}
