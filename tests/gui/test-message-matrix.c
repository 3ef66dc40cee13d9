#include "message-matrix.h"

enum {
  N_RANKS = 12
};

/* Ranks have gaps, and the first is outside the world. */
static int rank_at(guint place)
{
  return 3 * (int)place - 1;
}

static void test_sums_match_a_dense_matrix(void)
{
  g_autoptr(GArray) pairs = g_array_new(FALSE, FALSE, sizeof(CalorMpiPair));
  g_autoptr(GArray) loads = g_array_new(FALSE, FALSE, sizeof(CalorRankLoad));
  double bytes[N_RANKS][N_RANKS] = { 0 };

  for (guint row = 0; row < N_RANKS; row++) {
    if (row > 0)
      g_array_append_vals(loads, &(CalorRankLoad){ .rank = rank_at(row) }, 1);
    for (guint column = 0; column < N_RANKS; column++) {
      if (row + column > 0 && g_test_rand_int_range(0, 3) > 0)
        continue;
      bytes[row][column] = g_test_rand_int_range(1, 1000);
      g_array_append_vals(
          pairs, &(CalorMpiPair){ rank_at(row), rank_at(column), 1, bytes[row][column] }, 1);
    }
  }

  g_autoptr(CalorMessageMatrix) matrix = calor_message_matrix_new(pairs, loads);
  g_assert_cmpuint(matrix->ranks->len, ==, N_RANKS);
  for (guint trial = 0; trial < 200; trial++) {
    int top = g_test_rand_int_range(0, N_RANKS), left = g_test_rand_int_range(0, N_RANKS);
    int bottom = g_test_rand_int_range(top, N_RANKS), right = g_test_rand_int_range(left, N_RANKS);
    double expected = 0;

    for (int row = top; row <= bottom; row++) {
      for (int column = left; column <= right; column++)
        expected += bytes[row][column];
    }
    g_assert_cmpfloat(
        calor_message_matrix_sum(matrix, top, left, bottom - top + 1, right - left + 1).n_bytes, ==,
        expected);
  }
}

int main(int argc, char **argv)
{
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/message-matrix/sums-match-a-dense-matrix", test_sums_match_a_dense_matrix);
  return g_test_run();
}
