/* The memory tracer's tables against plain models, and its sampler against the truth. */
#include "block-map.h"
#include "block-sampler.h"
#include "range-tree.h"
#include "wire-memory.h"

#include <glib.h>

enum {
  N_BLOCKS = 50000,
  N_PAGES = 300,
  N_SITES = 5,
};

static void test_block_map(void)
{
  static CalorBlockMap map;
  static struct {
    uintptr_t address;
    CalorBlock block;
    gboolean is_in;
  } blocks[N_BLOCKS];
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  uintptr_t address = 0x7f00ffffff00;
  CalorBlock found;

  for (int i = 0; i < N_BLOCKS; i++) {
    guint32 size = g_rand_int_range(random, 0, 1 << g_rand_int_range(random, 1, i % 99 ? 9 : 21));
    blocks[i].address = address;
    blocks[i].block = (CalorBlock){ size };
    if (g_rand_boolean(random))
      blocks[i].block = (CalorBlock){ size, i % 2 ? CALOR_MAX_SITES : i + 1, i % 21 };
    address += (size + 8) & -8;
  }
  for (int step = 0; step < 6 * N_BLOCKS; step++) {
    __auto_type each = &blocks[g_rand_int_range(random, 0, N_BLOCKS)];
    for (guint offset = 1; offset < MIN(each->block.size, 65); offset += 1 + offset / 8 * 7)
      g_assert_false(calor_block_map_take(&map, each->address + offset, &found));
    g_assert_cmpint(calor_block_map_take(&map, each->address, &found), ==, each->is_in);
    if (each->is_in)
      g_assert_cmpmem(&found, sizeof found, &each->block, sizeof found);
    else
      g_assert_true(calor_block_map_put(&map, each->address, each->block));
    each->is_in = !each->is_in;
  }
  /* Entries are used again, so the table follows what is live. */
  g_assert_cmpuint(map.top_level, <=, 4);
  g_assert_false(calor_block_map_take(&map, 0, &found));
  g_assert_false(calor_block_map_take(&map, UINTPTR_MAX - 15, &found));
}

static void test_range_tree(void)
{
  static CalorRangeTree tree;
  g_autoptr(GRand) random = g_rand_new_with_seed(2);
  guint64 serials[N_PAGES] = { 0 };

  for (guint64 serial = 100; serial < 20000; serial++) {
    gint32 start = g_rand_int_range(random, 0, N_PAGES - 20);
    gboolean is_mapped = g_rand_boolean(random), overlaps = FALSE;
    CalorMappedRange piece, range = { start, start + g_rand_int_range(random, 0, 20),
                                      serial - (is_mapped ? 0 : g_rand_int_range(random, 0, 50)) };
    gboolean is_found = calor_range_tree_overlaps(&tree, range);

    while (calor_range_tree_take(&tree, range, &piece)) {
      g_assert_true(piece.start >= range.start && piece.end <= range.end);
      g_assert_cmpuint(piece.serial, <=, range.serial);
      for (uintptr_t page = piece.start; page < piece.end; page++) {
        g_assert_cmpuint(serials[page], ==, piece.serial);
        serials[page] = 0;
      }
      overlaps = TRUE;
    }
    g_assert_cmpint(is_found, ==, overlaps);
    for (uintptr_t page = range.start; page < range.end; page++) {
      g_assert_true(serials[page] == 0 || serials[page] > range.serial);
      serials[page] = is_mapped ? serial : serials[page];
    }
    if (is_mapped && range.start < range.end)
      g_assert_true(calor_range_tree_add(&tree, range));
  }
}

/* Two callers take turns, so that a sampler with a period would favour one. The error of the mean
 * of many runs must be what chance allows. */
static void test_no_bias(gconstpointer n_stacks)
{
  enum {
    N_RUNS = 60,
    N_CALLS = 100000
  };
  double sums[2][2] = { 0 }, squares[2][2] = { 0 };
  guint n_sampled = 0;

  for (guint64 run = 1; run <= N_RUNS; run++) {
    CalorBlockSampler sampler = { 4096, .n_stacks = GPOINTER_TO_UINT(n_stacks) };
    guint64 random = run * G_GUINT64_CONSTANT(0x9e3779b97f4a7c15);
    double errors[2][2] = { 0 };
    for (guint32 i = 0, bits; i < N_CALLS; i++) {
      guint32 size = i % 2 ? 16 : i % 700;
      gboolean is_taken = calor_block_sampler_draw(&sampler, &random, i % 2 * 999, size, &bits);
      double excess = (is_taken ? 1 << bits : 0) - 1;
      errors[i % 2][0] += excess;
      errors[i % 2][1] += excess * size;
      n_sampled += is_taken;
    }
    for (int i = 0; i < 4; i++) {
      sums[i / 2][i % 2] += errors[i / 2][i % 2];
      squares[i / 2][i % 2] += errors[i / 2][i % 2] * errors[i / 2][i % 2];
    }
  }
  for (int i = 0; i < 4; i++)
    g_assert_cmpfloat(sums[i / 2][i % 2] * sums[i / 2][i % 2], <=, 4 * 4 * squares[i / 2][i % 2]);
  g_assert_cmpfloat(squares[1][0], >, 0);
  g_assert_cmpuint(n_sampled, <, N_RUNS * N_CALLS * 9 / 10);
}

static void test_exact_cases(void)
{
  static CalorBlockSampler sampler = { 4096 }, exact = { 0 };
  guint64 random = 3;
  guint32 bits, n_sampled = 0;

  for (int i = 0; i < 2000000; i++) {
    n_sampled += calor_block_sampler_draw(&sampler, &random, 1000, 32, &bits);
    g_assert_true(calor_block_sampler_draw(&sampler, &random, 1000, 4096, &bits) && bits == 0);
    g_assert_true(calor_block_sampler_draw(&exact, &random, 1000, i % 2, &bits) && bits == 0);
    if (i % 1000 == 0)
      g_assert_true(calor_block_sampler_draw(&sampler, &random, 2000, 32, &bits) && bits == 0);
  }
  g_assert_cmpuint(n_sampled, <, 100000);
}

static void test_held_at_peak(void)
{
  static CalorWireSite sites[N_SITES];
  g_autoptr(GRand) random = g_rand_new_with_seed(4);
  guint64 counts[N_SITES] = { 0 }, at_peak[N_SITES] = { 0 }, heap = 0, peak = 0;

  for (int step = 0; step < 20000; step++) {
    guint64 i = g_rand_int_range(random, 0, N_SITES), size = i * 10 + 1;
    gboolean is_freed = counts[i] > 0 && g_rand_boolean(random);
    calor_site_note_peak(&sites[i], peak);
    sites[i].totals[is_freed ? CALOR_SITE_FREED_BYTES : CALOR_SITE_BYTES] += size;
    sites[i].totals[is_freed ? CALOR_SITE_FREED_COUNT : CALOR_SITE_COUNT]++;
    counts[i] += is_freed ? -1 : 1;
    heap += is_freed ? -size : size;
    if (heap > peak)
      memcpy(at_peak, counts, sizeof counts);
    peak = MAX(peak, heap);
    for (i = 0; i < N_SITES; i++) {
      CalorHeld held = calor_site_held_at_peak(&sites[i], peak);
      g_assert_true(held.count == at_peak[i] && held.bytes == at_peak[i] * (i * 10 + 1));
    }
  }
}

int main(int argc, char **argv)
{
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/heap/block-map", test_block_map);
  g_test_add_func("/heap/range-tree", test_range_tree);
  g_test_add_data_func("/heap/no-bias/few-stacks", GUINT_TO_POINTER(0), test_no_bias);
  g_test_add_data_func("/heap/no-bias/many-stacks", GUINT_TO_POINTER(50000), test_no_bias);
  g_test_add_func("/heap/exact-cases", test_exact_cases);
  g_test_add_func("/heap/held-at-peak", test_held_at_peak);
  return g_test_run();
}
