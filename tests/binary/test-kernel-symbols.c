#include "routine-map.h"

static const char kallsyms[] = "ffffffff81000000 T _stext\n"
                               "ffffffff81000000 T startup\n"
                               "ffffffffc0000000 t show\t[second]\n"
                               "ffffffff81000100 t show\n"
                               "ffffffff81000200 T schedule\n"
                               "ffffffff81000280 D counter\n"
                               "ffffffff81000300 t schedule.cold\n";

static void expect_name(CalorRoutineMap *map, guint64 address, const char *expected)
{
  CalorExtent extent = calor_routine_map_find(map, address);
  g_auto(CalorName) names = calor_routine_map_name(map, &extent);

  g_assert_cmpstr(names.name, ==, expected);
  g_assert_cmphex(extent.start, <=, address);
  g_assert_cmphex(extent.end, >, address);
  g_assert_cmphex(extent.end - extent.start, <=, G_MAXUINT32);
}

static guint64 discriminate(CalorSymbolList *list, guint64 address)
{
  return calor_symbol_list_discriminate(list,
                                        calor_symbol_list_find(list, address, &(CalorRange){ 0 }));
}

static void test_names(void)
{
  g_autoptr(CalorSymbolList) list = calor_symbol_list_new();

  g_assert_true(calor_symbol_list_add_kernel(list, g_strdup(kallsyms)));
  calor_symbol_list_index(list);

  g_autoptr(CalorRoutineMap) map = calor_routine_map_new(NULL, list);
  expect_name(map, 0xffffffff810000ff, "startup");
  expect_name(map, 0xffffffff81000290, "schedule");
  expect_name(map, 0xffffffff81000300, "schedule");
  expect_name(map, 0xffffffffc0000010, "show");
  expect_name(map, 0xffffffffa0000000, "[Unknown kernel code]");
  expect_name(map, G_MAXUINT64 - 1, "[Unknown kernel code]");
  g_assert_cmpuint(discriminate(list, 0xffffffff81000100), !=,
                   discriminate(list, 0xffffffffc0000000));
  g_assert_cmpuint(discriminate(list, 0xffffffff81000200), ==,
                   discriminate(list, 0xffffffff81000300));
}

static void test_hidden_addresses(void)
{
  g_autoptr(CalorSymbolList) list = calor_symbol_list_new();

  g_assert_false(calor_symbol_list_add_kernel(list, g_strdup("0000000000000000 T schedule\n")));
}

int main(int argc, char **argv)
{
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/kernel-symbols/names", test_names);
  g_test_add_func("/kernel-symbols/hidden-addresses", test_hidden_addresses);
  return g_test_run();
}
