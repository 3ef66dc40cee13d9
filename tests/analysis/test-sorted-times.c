#include "sorted-times.h"

/* Each width takes another number of passes, and the narrow ones have ties. */
static void test_sorts_as_glib_does(void)
{
  for (guint n_bits = 4; n_bits <= 64; n_bits += 10) {
    g_autoptr(GArray) array = g_array_new(FALSE, FALSE, 2 * sizeof(guint64));
    for (guint i = 0; i < 5000; i++) {
      guint64 random = (guint64)(guint32)g_test_rand_int() << 32 | (guint32)g_test_rand_int();
      const guint64 element[] = { random >> (64 - n_bits), i };
      g_array_append_vals(array, element, 1);
    }
    g_autoptr(GArray) expected = g_array_copy(array);
    gsize size = sizeof(guint64) * 2 * array->len;
    g_array_sort(expected, calor_compare_times);
    calor_sort_by_time(array);
    g_assert_cmpmem(array->data, size, expected->data, size);
  }
}

int main(int argc, char **argv)
{
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/sorted-times/sorts-as-glib-does", test_sorts_as_glib_does);
  return g_test_run();
}
