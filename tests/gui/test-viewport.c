#include "viewport.h"

static CalorViewport viewport_of(double total, double min_span)
{
  CalorViewport viewport = { 0 };

  calor_viewport_set_range(&viewport, total, min_span);
  return viewport;
}

static void test_zoom_keeps_its_anchor(void)
{
  CalorViewport viewport = viewport_of(1000, 1);

  g_assert_false(calor_viewport_is_zoomed(&viewport));
  calor_viewport_zoom(&viewport, 4, 800);
  g_assert_cmpfloat(viewport.span, ==, 250);
  g_assert_cmpfloat((800 - viewport.start) / viewport.span, ==, 0.8);
  calor_viewport_zoom(&viewport, 1e9, 800);
  g_assert_cmpfloat(viewport.span, ==, 1);
  g_assert_cmpfloat_with_epsilon(viewport.start, 799.2, 1e-9);
  calor_viewport_zoom(&viewport, 1e-9, 800);
  g_assert_false(calor_viewport_is_zoomed(&viewport));
}

static void test_new_range(void)
{
  CalorViewport viewport = viewport_of(1000, 1);

  calor_viewport_set_range(&viewport, 2000, 1);
  g_assert_cmpfloat(viewport.span, ==, 2000);
  calor_viewport_show(&viewport, 100, 300);
  calor_viewport_set_range(&viewport, 500, 1);
  g_assert_cmpfloat(viewport.start, ==, 100);
  g_assert_cmpfloat(viewport.span, ==, 200);
  calor_viewport_set_range(&viewport, 0, 1);
  g_assert_cmpfloat(viewport.start, ==, 0);
  g_assert_cmpfloat(viewport.span, ==, 1);
}

static void test_reveal_moves_the_least(void)
{
  CalorViewport viewport = viewport_of(1000, 1);

  calor_viewport_show(&viewport, 100, 200);
  calor_viewport_reveal(&viewport, 150);
  g_assert_cmpfloat(viewport.start, ==, 100);
  calor_viewport_reveal(&viewport, 230);
  g_assert_cmpfloat(viewport.start, ==, 130);
  calor_viewport_reveal(&viewport, 20);
  g_assert_cmpfloat(viewport.start, ==, 20);
}

static void test_stays_in_range(void)
{
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  CalorViewport viewport = viewport_of(1000, 0.5);

  for (int i = 0; i < 9000; i++) {
    double a = g_rand_double_range(random, -500, 1500), b = g_rand_double_range(random, 0.01, 9);

    if (i % 3 == 0)
      calor_viewport_zoom(&viewport, b, a);
    else if (i % 3 == 1)
      calor_viewport_pan(&viewport, a);
    else
      calor_viewport_show(&viewport, a, a + b * b * b * b);
    g_assert_cmpfloat(viewport.start, >=, 0);
    g_assert_cmpfloat(viewport.span, >=, 0.5);
    g_assert_cmpfloat(viewport.start + viewport.span, <=, 1000 + 1e-9);
  }
}

int main(int argc, char **argv)
{
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/viewport/zoom-keeps-its-anchor", test_zoom_keeps_its_anchor);
  g_test_add_func("/viewport/new-range", test_new_range);
  g_test_add_func("/viewport/reveal-moves-the-least", test_reveal_moves_the_least);
  g_test_add_func("/viewport/stays-in-range", test_stays_in_range);
  return g_test_run();
}
