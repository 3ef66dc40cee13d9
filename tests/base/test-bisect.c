#include "bisect.h"

#include <glib.h>

static void test_every_point(void)
{
  for (guint count = 0; count < 70; count++) {
    for (guint point = 0; point <= count + 1; point++)
      g_assert_cmpuint(CALOR_BISECT(i, count, i < point), ==, MIN(point, count));
  }
}

static void test_widest_count(void)
{
  g_assert_cmpuint(CALOR_BISECT(i, G_MAXUINT64, i < G_MAXUINT64 - 1), ==, G_MAXUINT64 - 1);
}

int main(int argc, char **argv)
{
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/bisect/every-point", test_every_point);
  g_test_add_func("/bisect/widest-count", test_widest_count);
  return g_test_run();
}
