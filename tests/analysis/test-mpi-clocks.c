/* Hosts whose clocks are off, drift and wander, in jobs that are simulated in true time. */
#include "mpi/mpi-trace.h"
#include "scratch-dir.h"
#include "simulation.h"
#include "timeline/timeline.h"

#include <math.h>

#define SECOND ((gint64)1000000000)
#define MAX_RANKS 8

static double imbalance_ns(CalorProfile *profile)
{
  g_autoptr(CalorTree) tree = made_table(profile, NULL, CALOR_BY_RANK);
  return 1e9
         * calor_row_value(calor_tree_root(tree), 0, CALOR_METRIC_MPI_IMBALANCE, CALOR_SCOPE_TOTAL);
}

/* Returns how many messages and collectives end before they begin. */
static guint count_disorder(const CalorProfile *profile)
{
  const CalorMpiTrace *trace = calor_run_data(profile, 0, 0)->mpi;
  const CalorEventTable *sends = trace->sends, *receives = trace->receives;
  guint64 sent_ns[MAX_RANKS][401] = { 0 }, arrived_ns[401] = { 0 };
  guint n_early = 0;

  for (guint i = 0; i < calor_table_length(sends); i++)
    sent_ns[calor_table_value(sends, CALOR_MPI_MESSAGE_PEER, i)]
           [calor_table_value(sends, CALOR_MPI_MESSAGE_SEQUENCE, i)] =
               calor_table_span(sends, i).start_ns;
  for (guint i = 0; i < calor_table_length(receives); i++) {
    g_assert_cmpuint(trace->send_of[i], !=, 0);
    n_early += calor_table_span(receives, i).end_ns
               < sent_ns[trace->ranks[calor_table_thread(receives, i)]]
                        [calor_table_value(receives, CALOR_MPI_MESSAGE_SEQUENCE, i)];
  }

  const CalorEventTable *parts = trace->collectives;
  for (guint i = 0; i < calor_table_length(parts); i++) {
    guint64 *last_ns = &arrived_ns[calor_table_value(parts, CALOR_MPI_COLLECTIVE_SEQUENCE, i)];
    g_assert_cmpuint(calor_mpi_meeting(trace, trace->meeting_of[i])->n_arrivals, ==,
                     calor_mpi_size_at(parts, i));
    *last_ns = MAX(*last_ns, calor_table_span(parts, i).start_ns);
  }
  for (guint i = 0; i < calor_table_length(parts); i++)
    n_early += calor_table_span(parts, i).end_ns
               < arrived_ns[calor_table_value(parts, CALOR_MPI_COLLECTIVE_SEQUENCE, i)];
  return n_early;
}

/* Every rank works for the first 2 ms of true time. */
static void assert_samples_moved(CalorProfile *profile)
{
  g_autoptr(CalorFilter) filter = calor_filter_new();
  g_autoptr(CalorTimeline) timeline = calor_timeline_new(profile, filter, 0, 0, NULL);
  for (guint track = 0; track < calor_timeline_n_tracks(timeline); track++) {
    CalorBucket bucket;
    calor_timeline_read(timeline, track, (CalorTimeSpan){ 0, 2 * MS }, &bucket, 1);
    g_assert_cmpfloat_with_epsilon(bucket.all, 1, 0.1);
    g_assert_cmpuint(calor_timeline_track(timeline, track)->life.start_ns, <, 200 * US);
  }
}

static void test_random_clocks(void)
{
  g_autoptr(GRand) rand = g_rand_new_with_seed(6);
  for (guint round = 0; round < 24; round++) {
    Simulation simulation = { { g_rand_int_range(rand, 2, MAX_RANKS + 1) }, rand };
    MadeJob *job = &simulation.job;
    job->n_hosts = g_rand_int_range(rand, 2, job->n_ranks + 1);
    double farthest_ns = round % 2 ? 5e9 : 1e5;
    for (int i = 0; i < job->n_ranks; i++) {
      job->samples[i] = "2 main:8\n";
      job->clocks[i] = (MadeClock){ (gint64)g_rand_double_range(rand, -farthest_ns, farthest_ns),
                                    round % 4 > 1 ? g_rand_double_range(rand, -2e-4, 2e-4) : 0,
                                    round % 8 > 3 ? g_rand_double_range(rand, -3e4, 3e4) : 0 };
    }
    simulate(&simulation, round % 3 / 2.0);
    g_autoptr(CalorProfile) profile = made_job_open(job);
    g_autofree char *warnings = made_warnings(profile);
    g_assert_cmpstr(warnings, ==, "");
    g_assert_cmpuint(count_disorder(profile), ==, 0);
    g_assert_cmpfloat_with_epsilon(imbalance_ns(profile), (double)simulation.waited_ns,
                                   (double)(simulation.n_waits * 2 * LATENCY_NS));
    g_assert_cmpfloat_with_epsilon((double)calor_profile_result(profile, 0)->runs[0].elapsed_ns,
                                   (double)job->end_ns, (double)MS);
    assert_samples_moved(profile);
  }
}

/* No order bounds from above the clock of a rank that is always early, so its drift does not
 * show, and stays as an error. */
static void test_steady_imbalance(void)
{
  g_autoptr(GRand) rand = g_rand_new_with_seed(8);
  for (int late = 0; late < 3; late++) {
    Simulation simulation = { { 3, 3, .clocks = { { SECOND }, { 0, 2e-6 }, { -SECOND } } }, rand };
    for (int step = 0; step < 400; step++) {
      for (int rank = 0; rank < 3; rank++)
        simulation.now_ns[rank] += 100 * MS + (rank == late ? 500 * US : 0);
      simulate_collective(&simulation, step);
    }
    g_autoptr(CalorProfile) profile = made_job_open(&simulation.job);
    g_assert_cmpfloat_with_epsilon(imbalance_ns(profile) / (double)simulation.waited_ns, 1, 0.1);
  }
}

/* One that contradicts the rest must not keep those from being aligned. */
static void test_impossible_message(void)
{
  g_autoptr(GRand) rand = g_rand_new_with_seed(7);
  Simulation simulation = { { 4, 4, .clocks = { { 3 * SECOND }, { -SECOND, 1e-5 } } }, rand };
  simulate(&simulation, 0.2);
  made_send(&simulation.job, (MadeCall){ 0, AT_SEND, { 900 * MS, 901 * MS } },
            (MadeMessage){ 1, 400 });
  made_receive(&simulation.job, (MadeCall){ 1, AT_RECV, { 200 * MS, 200 * MS + US } },
               (MadeMessage){ 0, 400 });
  g_autoptr(CalorProfile) profile = made_job_open(&simulation.job);
  g_autofree char *warnings = made_warnings(profile);
  g_assert_nonnull(strstr(warnings, "could not be aligned"));
  g_assert_cmpuint(count_disorder(profile), <=, 20);
  g_assert_cmpfloat_with_epsilon(imbalance_ns(profile), (double)simulation.waited_ns,
                                 (double)(simulation.n_waits * 2 * LATENCY_NS));
}

static void test_messages_one_way(void)
{
  MadeJob job = { 3, 3, .clocks = { { 2 * SECOND }, { 0 }, { 2 * SECOND } } };
  for (int rank = 1; rank < 3; rank++) {
    made_send(&job, (MadeCall){ 0, AT_SEND, { 10 * MS * rank, 10 * MS * rank + US } },
              (MadeMessage){ rank });
    made_receive(&job, (MadeCall){ rank, AT_RECV, { MS, 50 * MS } }, (MadeMessage){ 0 });
  }
  g_autoptr(CalorProfile) profile = made_job_open(&job);
  g_autofree char *warnings = made_warnings(profile);
  g_assert_true(g_pattern_match_simple("*differ by 1.96?s or more*align node1, node2 *", warnings));
  g_assert_cmpuint(count_disorder(profile), ==, 0);
  /* Nothing speaks against the wall clock of the third host. */
  const CalorMpiTrace *trace = calor_run_data(profile, 0, 0)->mpi;
  guint64 passage_ns =
      calor_table_span(trace->receives, 1).end_ns - calor_table_span(trace->sends, 1).start_ns;
  g_assert_cmpfloat_with_epsilon((double)passage_ns, 30e6, 20e6);
}

int main(int argc, char **argv)
{
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/mpi-clocks/random-clocks", test_random_clocks);
  g_test_add_func("/mpi-clocks/steady-imbalance", test_steady_imbalance);
  g_test_add_func("/mpi-clocks/impossible-message", test_impossible_message);
  g_test_add_func("/mpi-clocks/messages-one-way", test_messages_one_way);
  return run_tests_in_scratch_dir();
}
