#include "recorder/address-space.h"

enum {
  N_ADDRESSES = 64
};

static void check_against(CalorAddressSpace *space, const guint64 *biases)
{
  for (guint64 address = 0; address < N_ADDRESSES; address++) {
    const CalorCodeRange *range = calor_address_space_find(space, address);
    g_assert_cmpuint(range ? range->bias : 0, ==, biases[address]);
  }
  for (guint i = 0; i < space->len; i++) {
    const CalorCodeRange *range = &g_array_index(space, CalorCodeRange, i);
    g_assert_cmpuint(range->runtime_start, <, range->runtime_end);
  }
}

static void test_agrees_with_a_plain_array(void)
{
  g_autoptr(GArray) space = calor_address_space_new();
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  guint64 biases[N_ADDRESSES] = { 0 };

  for (guint64 step = 1; step <= 3000; step++) {
    guint64 start = g_rand_int_range(random, 0, N_ADDRESSES);
    guint64 end = g_rand_int_range(random, 0, N_ADDRESSES + 1);
    guint64 bias = g_rand_int_range(random, 0, 3) == 0 ? 0 : step;

    if (bias)
      calor_address_space_map(space, &(CalorCodeRange){ start, end, bias });
    else
      calor_address_space_unmap(space, start, end);
    for (guint64 address = start; address < end; address++)
      biases[address] = bias;
    check_against(space, biases);
  }
}

int main(int argc, char **argv)
{
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/address-space/agrees-with-a-plain-array", test_agrees_with_a_plain_array);
  return g_test_run();
}
