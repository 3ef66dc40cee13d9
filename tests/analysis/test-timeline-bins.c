#include "timeline-bins.h"

enum {
  N_TRACKS = 3,
  N_SAMPLES = 30000,
  WIDTH_NS = 100000,
  HOT_FUNCTION = 7,
};

static double total_of(const GArray *edges, guint track, guint channel)
{
  double cpu_ns = 0;
  for (guint i = 0; i < edges->len; i++) {
    const CalorTrackEdge *entry = &g_array_index(edges, CalorTrackEdge, i);
    if (entry->track == track && entry->edge.channels & 1U << channel)
      cpu_ns -= (double)entry->edge.n_cpus * (double)entry->edge.time_ns;
  }
  return cpu_ns;
}

static void test_bins_keep_totals_widths_and_the_hot_function(void)
{
  const guint64 sleep_start_ns = 2000000, sleep_end_ns = 9000000;
  g_autoptr(GArray) exact = g_array_new(FALSE, FALSE, sizeof(CalorTrackEdge));
  g_autoptr(GArray) binned = g_array_new(FALSE, FALSE, sizeof(CalorTrackEdge));
  CalorTimelineBins *bins = calor_timeline_bins_new(binned, N_TRACKS, WIDTH_NS);
  guint64 clocks_ns[N_TRACKS] = { 0 };
  for (guint i = 0; i < N_SAMPLES; i++) {
    guint32 track = g_test_rand_int_range(0, N_TRACKS);
    guint64 start_ns = clocks_ns[track] + g_test_rand_int_range(0, 500);
    start_ns = start_ns > sleep_start_ns ? MAX(start_ns, sleep_end_ns) : start_ns;
    clocks_ns[track] = start_ns + g_test_rand_int_range(1, 1000);
    CalorTrackEdge sample = {
      { start_ns, 1, g_test_rand_int_range(1, 4), i % 20 == 0 ? i : HOT_FUNCTION }, track
    };
    calor_edges_add(exact, sample, clocks_ns[track]);
    calor_timeline_bins_add(bins, sample, clocks_ns[track]);
  }
  calor_timeline_bins_finish(bins);

  g_assert_cmpuint(binned->len, <, exact->len / 20);
  for (guint i = 0; i < 2 * N_TRACKS; i++) {
    double expected = total_of(exact, i / 2, i % 2);
    g_assert_cmpfloat_with_epsilon(total_of(binned, i / 2, i % 2), expected, 1e-5 * expected);
  }
  guint n_hot = 0;
  for (guint i = 0; i < binned->len; i += 2) {
    const CalorTrackEdge *pair = &g_array_index(binned, CalorTrackEdge, i);
    g_assert_cmpuint(pair[1].edge.time_ns - pair[0].edge.time_ns, <=, WIDTH_NS);
    n_hot += pair->edge.function == HOT_FUNCTION;
  }
  /* Each bin has three parts, of two edges. */
  g_assert_cmpuint(n_hot, >, binned->len / 7);
}

int main(int argc, char **argv)
{
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/timeline-bins/keep-totals-widths-and-the-hot-function",
                  test_bins_keep_totals_widths_and_the_hot_function);
  return g_test_run();
}
