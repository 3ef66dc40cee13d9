#include "range-map.h"

enum {
  SPACE = 64
};

static const CalorRange *find_winner(const GArray *ranges, guint64 address)
{
  const CalorRange *best = NULL;

  for (guint i = 0; i < ranges->len; i++) {
    const CalorRange *range = &g_array_index(ranges, CalorRange, i);
    if (range->start <= address && address < range->end && (!best || range->start >= best->start))
      best = range;
  }
  return best;
}

static void check_address(const GArray *ranges, const GArray *map, guint64 address)
{
  CalorRange bounds = { .end = SPACE };
  const CalorRange *found = calor_range_map_narrow(map, address, &bounds);

  g_assert_cmpuint(bounds.start, <=, address);
  g_assert_cmpuint(bounds.end, >, address);
  for (guint64 other = bounds.start; other < bounds.end; other++) {
    const CalorRange *winner = find_winner(ranges, other);
    g_assert_cmpuint(found ? found->value : 0, ==, winner ? winner->value : 0);
  }
}

static void test_agrees_with_a_scan(void)
{
  g_autoptr(GRand) random = g_rand_new_with_seed(1);

  for (guint round = 0; round < 300; round++) {
    g_autoptr(GArray) ranges = calor_range_map_new();
    for (guint value = 1; value <= round % 12; value++)
      calor_range_map_add(ranges, g_rand_int_range(random, 0, SPACE),
                          g_rand_int_range(random, 0, SPACE), value);

    g_autoptr(GArray) map = g_array_copy(ranges);
    calor_range_map_flatten(map);
    for (guint64 address = 0; address < SPACE; address++)
      check_address(ranges, map, address);
  }
}

int main(int argc, char **argv)
{
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/range-map/agrees-with-a-scan", test_agrees_with_a_scan);
  return g_test_run();
}
