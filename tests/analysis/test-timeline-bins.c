#include "timeline/timeline-bins.h"

enum {
  N_TRACKS = 3,
  N_SAMPLES = 30000,
  WIDTH_NS = 100000,
  END_NS = 20050000,
  HOT_FUNCTION = 7,
};

static double total_of(const CalorTimelineBins *bins, CalorTimeSpan span, guint channel)
{
  float n_cpus[CALOR_N_CHANNELS] = { 0 };
  calor_timeline_bins_read(bins, span, n_cpus);
  return n_cpus[channel] * (double)(span.end_ns - span.start_ns);
}

static void test_bins_keep_totals_gaps_and_the_hot_function(void)
{
  const CalorTimeSpan sleep = { 2000000, 9000000 }, whole = { 0, END_NS };
  g_autofree CalorTimelineBins *all = calor_timeline_bins_new(whole, WIDTH_NS);
  double all_ns = 0;
  for (guint track = 0; track < N_TRACKS; track++) {
    /* Some samples lie before this life, and some after it. */
    CalorTimeSpan life = { 123456 * (guint64)track, 11000000 + 777777 * (guint64)track };
    g_autofree CalorTimelineBins *bins = calor_timeline_bins_new(life, WIDTH_NS);
    double expected_ns[2] = { 0 };
    guint64 clock_ns = 0;
    for (guint i = 0; i < N_SAMPLES / N_TRACKS; i++) {
      guint64 start_ns = clock_ns + g_test_rand_int_range(0, 500);
      start_ns = start_ns + 1000 > sleep.start_ns ? MAX(start_ns, sleep.end_ns) : start_ns;
      clock_ns = start_ns + g_test_rand_int_range(1, 1000);
      CalorCurveEdge sample = { start_ns, 1, g_test_rand_int_range(1, 4),
                                i % 20 == 0 ? i : HOT_FUNCTION };
      calor_timeline_bins_add(bins, (CalorTimeSpan){ sample.time_ns, clock_ns }, sample.n_cpus,
                              sample.channels, sample.function);
      for (guint channel = 0; channel < 2; channel++)
        expected_ns[channel] += sample.channels & 1U << channel ? (double)(clock_ns - start_ns) : 0;
    }
    for (guint channel = 0; channel < 2; channel++)
      g_assert_cmpfloat_with_epsilon(total_of(bins, life, channel), expected_ns[channel],
                                     1e-5 * expected_ns[channel]);
    g_assert_cmpfloat(total_of(bins, (CalorTimeSpan){ life.end_ns, END_NS }, 0), ==, 0);
    calor_timeline_bins_absorb(all, bins);
    all_ns += expected_ns[0];
  }
  g_assert_cmpfloat_with_epsilon(total_of(all, whole, 0), all_ns, 1e-5 * all_ns);
  g_assert_cmpfloat(total_of(all, sleep, 0), ==, 0);

  g_autoptr(GArray) functions = g_array_new(FALSE, FALSE, sizeof(guint32));
  calor_timeline_bins_list_functions(all, (CalorTimeSpan){ 0, sleep.start_ns }, 1000, functions);
  g_assert_cmpuint(functions->len, ==, sleep.start_ns / WIDTH_NS);
  for (guint i = 0; i < functions->len; i++)
    g_assert_cmpuint(g_array_index(functions, guint32, i), ==, HOT_FUNCTION);
}

int main(int argc, char **argv)
{
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/timeline-bins/keep-totals-gaps-and-the-hot-function",
                  test_bins_keep_totals_gaps_and_the_hot_function);
  return g_test_run();
}
