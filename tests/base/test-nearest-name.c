#include "nearest-name.h"

static void test_nearest(void)
{
  static const char *const known[] = { "hotspots", "io", "solver::assemble", "assemble_all", "f" };
  static const char *const cases[][2] = {
    { "hotpsots", "hotspots" },
    { "HOTSPOT", "hotspots" },
    { "oi", "io" },
    { "asemble_al", "assemble_all" },
    { "solver", "solver::assemble" },
    { "threading", NULL },
    { "g", NULL },
    { "", NULL },
  };
  g_autoptr(GPtrArray) names = g_ptr_array_new();
  g_autofree char *endless = g_strnfill(100000, 'x');

  for (guint i = 0; i < G_N_ELEMENTS(known); i++)
    g_ptr_array_add(names, (gpointer)known[i]);
  for (guint i = 0; i < G_N_ELEMENTS(cases); i++)
    g_assert_cmpstr(calor_nearest_name(cases[i][0], names), ==, cases[i][1]);
  g_assert_null(calor_nearest_name(endless, names));
}

int main(int argc, char **argv)
{
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/nearest-name/nearest", test_nearest);
  return g_test_run();
}
