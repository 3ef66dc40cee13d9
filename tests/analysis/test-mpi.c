/* MPI's calls and waits, in queries, tables, summaries, timelines and comparisons. */
#include "made-job.h"
#include "mpi/mpi-tables.h"
#include "scratch-dir.h"
#include "summary/summary.h"
#include "timeline/timeline.h"

#include <math.h>

#define assert_ms(seconds, expected) g_assert_cmpfloat_with_epsilon(1e3 * (seconds), expected, 1e-3)
#define IN_MS(start, end) ((CalorTimeSpan){ (start)*MS, (end)*MS })

#define assert_warned(profile, pattern)                                                            \
  G_STMT_START                                                                                     \
  {                                                                                                \
    g_autofree char *warnings = made_warnings(profile);                                            \
    if (!g_pattern_match_simple(pattern, warnings))                                                \
      g_error("\"%s\" is not like \"%s\"", warnings, pattern);                                     \
  }                                                                                                \
  G_STMT_END

/* Rank 1 waits 100 ms for a message of rank 0, and then both wait for rank 2. */
static MadeJob late_ranks(guint last_ms)
{
  MadeJob job = { 3, .samples = { "100 main:8\n", "110 " AT_RECV "\n", "300 main:8\n" } };
  made_send(&job, (MadeCall){ 0, AT_SEND, IN_MS(100, 105) }, (MadeMessage){ 1, .n_bytes = 64 });
  made_receive(&job, (MadeCall){ 1, AT_RECV, IN_MS(0, 110) }, (MadeMessage){ 0, .n_bytes = 64 });
  const guint arrivals_ms[] = { 105, 110, last_ms };
  for (int rank = 0; rank < 3; rank++)
    made_meet(&job, (MadeCall){ rank, AT_ALLREDUCE, IN_MS(arrivals_ms[rank], last_ms + 10) }, 0,
              CALOR_MPI_FLOW_ALL);
  return job;
}

static CalorFilter *filter_by(CalorMetric metric)
{
  CalorFilter *filter = calor_filter_new();
  filter->metric = metric;
  return filter;
}

static double sum_of(CalorProfile *profile, const CalorFilter *filter, CalorMetric metric)
{
  g_autoptr(CalorTree) tree = made_table(profile, filter, CALOR_BY_FUNCTION);
  return calor_row_value(calor_tree_root(tree), 0, metric, CALOR_SCOPE_TOTAL);
}

static void keep(CalorProfile *profile, CalorFilter *filter, CalorGrouping by, const char *text)
{
  g_array_append_vals(filter->conditions, &(CalorCondition){ made_group(profile, by, text) }, 1);
}

static void test_waits_in_every_grouping(void)
{
  MadeJob job = late_ranks(300);
  g_autoptr(CalorProfile) profile = made_job_open(&job);
  g_autoptr(CalorFilter) filter = filter_by(CALOR_METRIC_MPI_IMBALANCE);
  assert_warned(profile, "");
  assert_tree(made_table(profile, filter, CALOR_BY_MPI_FUNCTION),
              "MPI_Allreduce 385, MPI_Recv 100, MPI_Send 0");
  assert_tree(made_table(profile, filter, CALOR_BY_RANK), "Rank 1 290, Rank 0 195, Rank 2 0");
  g_autoptr(CalorTree) lines = made_table(profile, filter, CALOR_BY_SOURCE_LINE);
  CalorRow *fetch = made_row(lines, "prog.c:20"), *total = made_row(lines, "prog.c:40");
  assert_ms(calor_row_value(fetch, 0, CALOR_METRIC_LATE_SENDER, CALOR_SCOPE_SELF), 100);
  assert_ms(calor_row_value(fetch, 0, CALOR_METRIC_MPI_TIME, CALOR_SCOPE_SELF), 110);
  assert_ms(calor_row_value(total, 0, CALOR_METRIC_COLLECTIVE_WAIT, CALOR_SCOPE_SELF), 385);
  g_assert_cmpfloat(calor_row_value(total, 0, CALOR_METRIC_MPI_CALL_COUNT, CALOR_SCOPE_SELF), ==,
                    3);

  g_array_append_vals(filter->times, &(CalorTimeCondition){ IN_MS(50, 200) }, 1);
  assert_ms(sum_of(profile, filter, CALOR_METRIC_MPI_IMBALANCE), 50 + 95 + 90);
  keep(profile, filter, CALOR_BY_SOURCE_LINE, "prog.c:20");
  assert_ms(sum_of(profile, filter, CALOR_METRIC_MPI_TIME), 60);
  g_assert_cmpfloat(sum_of(profile, filter, CALOR_METRIC_MPI_CALL_COUNT), ==, 0);
}

static void test_tables(void)
{
  MadeJob job = late_ranks(300);
  made_send(&job, (MadeCall){ 0, AT_SEND, IN_MS(400, 500), CALOR_MPI_SUMMED, MS, 10 },
            (MadeMessage){ 2, .n_bytes = 1000 });
  g_autoptr(CalorProfile) profile = made_job_open(&job);
  g_autoptr(CalorFilter) filter = calor_filter_new();
  g_autoptr(GArray) collectives = calor_mpi_collectives(profile, filter, 0);
  const CalorMpiCollective *only = &g_array_index(collectives, CalorMpiCollective, 0);
  g_assert_true(collectives->len == 1 && only->size == 3 && only->n_sent_bytes == 24);
  g_assert_cmpuint(calor_profile_line_number(profile, only->place.line, 0), ==, 40);
  assert_ms(only->time_s - only->imbalance_s, 30);

  g_autoptr(GArray) loads = calor_rank_loads(profile, filter, 0);
  const CalorRankLoad *load = &g_array_index(loads, CalorRankLoad, 1);
  g_assert_true(loads->len == 3 && load->rank == 1 && load->work_s == 0);
  assert_ms(load->spin_s, 110);
  assert_ms(load->mpi_s, 310);

  g_array_append_vals(filter->times, &(CalorTimeCondition){ IN_MS(100, 450) }, 1);
  g_autoptr(GArray) pairs = calor_mpi_pairs(profile, filter, 0);
  const CalorMpiPair expected[] = { { 0, 1, 1, 64 }, { 0, 2, 5, 500 } };
  g_assert_cmpmem(pairs->data, pairs->len * sizeof *expected, expected, sizeof expected);
}

static void test_a_call_waits_once(void)
{
  MadeJob job = { 3 };
  MadeCall both = { 0, AT_WAITALL, IN_MS(10, 100) };
  made_call(&job, both);
  both.time_ns = 45 * MS;
  for (int peer = 1; peer <= 2; peer++) {
    made_message(&job, &calor_event_mpi_receive, both, (MadeMessage){ peer });
    made_send(&job, (MadeCall){ peer, AT_SEND, IN_MS(40 * peer, 40 * peer + 1) },
              (MadeMessage){ 0 });
  }
  /* The probe waits, and leaves nothing to the receive. */
  made_receive(&job, (MadeCall){ 1, AT_PROBE, IN_MS(100, 130), .count = -1 }, (MadeMessage){ 2 });
  made_receive(&job, (MadeCall){ 1, AT_RECV, IN_MS(130, 135) }, (MadeMessage){ 2 });
  made_send(&job, (MadeCall){ 2, AT_SEND, IN_MS(120, 121) }, (MadeMessage){ 1 });
  g_autoptr(CalorProfile) profile = made_job_open(&job);
  g_autoptr(CalorFilter) filter = filter_by(CALOR_METRIC_MPI_IMBALANCE);
  assert_tree(made_table(profile, filter, CALOR_BY_MPI_FUNCTION),
              "MPI_Waitall 70, MPI_Probe 20, MPI_Send 0, MPI_Recv 0");
  g_autoptr(CalorTimeline) timeline = calor_timeline_new(profile, filter, 0, 0, NULL);
  g_assert_cmpuint(calor_timeline_count_messages(timeline, IN_MS(0, 200)), ==, 3);
}

static void test_kinds_of_collective(void)
{
  MadeJob job = { 3 };
  /* Rank 1 waits for the root, and has left before rank 2 comes. */
  const CalorTimeSpan broadcast[] = { IN_MS(30, 31), IN_MS(0, 32), IN_MS(50, 51) };
  for (int rank = 0; rank < 3; rank++) {
    made_meet(&job, (MadeCall){ rank, AT_BCAST, broadcast[rank] }, 0, CALOR_MPI_FLOW_FROM_ROOT);
    made_meet(&job, (MadeCall){ rank, AT_IBARRIER, IN_MS(100 + 20 * rank, 101 + 20 * rank) }, 1,
              CALOR_MPI_FLOW_STARTED);
    made_meet(&job, (MadeCall){ rank, AT_WAITALL, IN_MS(125 + 10 * rank, 150), .count = -1 }, 1,
              CALOR_MPI_FLOW_ALL);
  }
  g_autoptr(CalorProfile) profile = made_job_open(&job);
  g_autoptr(CalorFilter) filter = filter_by(CALOR_METRIC_COLLECTIVE_WAIT);
  assert_tree(made_table(profile, filter, CALOR_BY_MPI_FUNCTION),
              "MPI_Bcast 30, MPI_Waitall 20, MPI_Ibarrier 0");
  assert_warned(profile, "");
}

/* The sender is late by a tenth of each call for a second, and then by nine tenths. */
static void test_sums_are_estimated(void)
{
  MadeJob job = { 2 };
  for (guint64 i = 0; i < 200; i++) {
    guint64 start_ns = 10 * i * MS, sent_ns = start_ns + (i < 100 ? 10 : 90) * US;
    made_send(&job, (MadeCall){ 0, AT_SEND, { sent_ns, sent_ns + US }, CALOR_MPI_DRAWN },
              (MadeMessage){ 1, (gint64)i });
    made_receive(&job, (MadeCall){ 1, AT_RECV, { start_ns, start_ns + 100 * US }, CALOR_MPI_DRAWN },
                 (MadeMessage){ 0, (gint64)i });
  }
  made_receive(&job, (MadeCall){ 1, AT_RECV, IN_MS(0, 1000), CALOR_MPI_SUMMED, 100 * MS, 1000 },
               (MadeMessage){ 0 });
  made_receive(&job, (MadeCall){ 1, AT_RECV, IN_MS(1000, 2000), CALOR_MPI_SUMMED, 500 * MS, 5000 },
               (MadeMessage){ 0 });
  made_receive(&job, (MadeCall){ 1, AT_WAITALL, IN_MS(0, 2000), CALOR_MPI_SUMMED, 70 * MS, 70 },
               (MadeMessage){ 0 });
  /* It is long, but its send ended no quiet spell. */
  made_receive(&job, (MadeCall){ 1, AT_RECV, IN_MS(2000, 2100) }, (MadeMessage){ 0, 9999 });
  g_autoptr(CalorProfile) profile = made_job_open(&job);
  assert_ms(sum_of(profile, NULL, CALOR_METRIC_ESTIMATED_IMBALANCE), 10 + 450 + 0.09);
  assert_ms(sum_of(profile, NULL, CALOR_METRIC_MPI_IMBALANCE), 10 + 450 + 0.09 + 1 + 9);
  assert_warned(profile, "98% of MPI Imbalance is estimated*higher by up to 0.070s*");
}

/* Each channel numbers its own messages, which are received in any order, and some are not logged.
 */
static void test_random_messages_match(void)
{
  g_autoptr(GRand) rand = g_rand_new_with_seed(11);
  for (guint round = 0; round < 10; round++) {
    MadeJob job = { g_rand_int_range(rand, 2, 6) };
    gint64 sequences[6][6][2][2] = { 0 };
    guint64 waited_ns = 0, n_matched = 0;
    for (guint64 i = 0; i < 500; i++) {
      int from = g_rand_int_range(rand, 0, job.n_ranks),
          to = g_rand_int_range(rand, 0, job.n_ranks);
      MadeMessage message = { to, 0, g_rand_int_range(rand, 0, 2), g_rand_int_range(rand, 0, 2) };
      message.sequence = sequences[from][to][message.tag][message.communicator]++;
      message.n_bytes = (gint64)i;
      guint64 sent_ns = (i * 1000 + g_rand_int_range(rand, 0, 900)) * US;
      guint64 start_ns = (i + (g_rand_boolean(rand) ? 0 : 2000 - 2 * i)) * MS + 400 * US;
      gboolean has_send = g_rand_int_range(rand, 0, 5), has_receive = g_rand_int_range(rand, 0, 5);
      if (has_send)
        made_send(&job, (MadeCall){ from, AT_SEND, { sent_ns, sent_ns + US } }, message);
      message.peer = from;
      if (has_receive)
        made_receive(&job, (MadeCall){ to, AT_RECV, { start_ns, start_ns + 550 * US } }, message);
      waited_ns += has_send && has_receive ? MAX(sent_ns, start_ns) - start_ns : 0;
      n_matched += has_send && has_receive;
    }
    g_autoptr(CalorProfile) profile = made_job_open(&job);
    assert_ms(sum_of(profile, NULL, CALOR_METRIC_LATE_SENDER)
                  - sum_of(profile, NULL, CALOR_METRIC_ESTIMATED_IMBALANCE),
              (double)waited_ns / 1e6);
    g_autoptr(CalorFilter) filter = calor_filter_new();
    g_autoptr(CalorTimeline) timeline = calor_timeline_new(profile, filter, 0, 0, NULL);
    g_autoptr(GArray) all = calor_timeline_messages(timeline, IN_MS(0, 3000), G_MAXUINT);
    g_assert_cmpuint(all->len, ==, n_matched);
    CalorTimeSpan span = IN_MS(100 + 50 * round, 150 + 50 * round);
    g_autoptr(GArray) some = calor_timeline_messages(timeline, span, G_MAXUINT);
    guint n_seen = 0;
    for (guint i = 0; i < all->len; i++) {
      const CalorMessage *message = &g_array_index(all, CalorMessage, i);
      g_assert_cmpuint(message->span.start_ns / MS, ==, message->n_bytes);
      g_assert_true(message->span.end_ns / MS == message->n_bytes
                    || message->span.end_ns / MS == 2000 - message->n_bytes);
      if (message->span.start_ns < span.end_ns && message->span.end_ns >= span.start_ns)
        g_assert_cmpuint(g_array_index(some, CalorMessage, n_seen++).n_bytes, ==, message->n_bytes);
    }
    g_assert_cmpuint(n_seen, ==, some->len);
    g_autoptr(GArray) few = calor_timeline_messages(timeline, span, 7);
    g_assert_cmpuint(few->len, ==, 7);
    g_assert_cmpuint(g_array_index(few, CalorMessage, 6).n_bytes, ==,
                     g_array_index(some, CalorMessage, 6 * some->len / 7).n_bytes);
  }
}

static void test_what_is_not_known_is_said(void)
{
  MadeJob job = late_ranks(300);
  job.absent = 1 << 0;
  g_autoptr(CalorProfile) partial = made_job_open(&job);
  assert_warned(partial, "*MPI Imbalance may be higher by up to 0.130s*");
  g_autoptr(CalorFilter) filter = calor_filter_new();
  g_autoptr(GArray) pairs = calor_mpi_pairs(partial, filter, 0);
  g_assert_true(pairs->len == 1 && g_array_index(pairs, CalorMpiPair, 0).n_bytes == 64);

  job = late_ranks(300);
  job.absent = 1 << 0 | 1 << 2;
  g_autoptr(CalorProfile) alone = made_job_open(&job);
  assert_ms(sum_of(alone, NULL, CALOR_METRIC_MPI_TIME), 310);
  g_assert_true(isnan(sum_of(alone, NULL, CALOR_METRIC_MPI_IMBALANCE)));
  g_assert_nonnull(
      strstr(calor_mpi_why_missing(alone, 0, CALOR_METRIC_MPI_IMBALANCE), "whole job"));

  job = late_ranks(300);
  made_send(&job, (MadeCall){ 0, AT_SEND, IN_MS(400, 401) }, (MadeMessage){ 1 });
  made_call(&job, (MadeCall){ 2, AT_RECV, IN_MS(400, 900), CALOR_MPI_CONTINUED });
  made_call(&job, (MadeCall){ 2, AT_RECV, IN_MS(900, 1000), CALOR_MPI_OPEN, .count = -1 });
  g_autoptr(CalorProfile) twice = made_job_open(&job);
  assert_ms(sum_of(twice, NULL, CALOR_METRIC_LATE_SENDER), 0);
  assert_warned(twice, "*up to 0.710s*1 messages and collectives could not be matched*");
}

static void test_timeline(void)
{
  MadeJob job = late_ranks(300);
  g_autoptr(CalorProfile) profile = made_job_open(&job);
  g_autoptr(CalorFilter) filter = calor_filter_new();
  g_autoptr(CalorTimeline) timeline = calor_timeline_new(profile, filter, 0, 0, NULL);
  CalorBucket buckets[2];
  calor_timeline_read(timeline, 1, IN_MS(90, 110), buckets, 2);
  g_assert_true(buckets[0].mpi == 1 && buckets[0].mpi_imbalance == 1 && buckets[0].all == 1);
  g_assert_true(buckets[1].mpi == 1 && buckets[1].mpi_imbalance == 0);
  const CalorInterval *call = calor_timeline_mpi_call(timeline, 1, IN_MS(50, 51));
  g_assert_cmpuint(call->group.id, ==, made_group(profile, CALOR_BY_MPI_FUNCTION, "MPI_Recv").id);
  g_assert_cmpuint(calor_profile_line_number(profile, call->line, 0), ==, 20);
  assert_ms(call->imbalance_s, 100);
  g_assert_null(calor_timeline_mpi_call(timeline, 2, IN_MS(50, 51)));
  g_autoptr(GArray) messages = calor_timeline_messages(timeline, IN_MS(108, 109), 10);
  const CalorMessage *message = &g_array_index(messages, CalorMessage, 0);
  g_assert_true(messages->len == 1 && message->from_track == 0 && message->to_track == 1);
}

static const CalorSummaryItem *item(const CalorSummary *summary, const char *label)
{
  const CalorSummaryItem *found = &g_array_index(summary->items, CalorSummaryItem, 0);
  while (!g_str_equal(found->label, label))
    g_assert_true(++found < (CalorSummaryItem *)summary->items->data + summary->items->len);
  return found;
}

static void test_summary_and_comparison(void)
{
  MadeJob slow = late_ranks(900), quick = late_ranks(300),
          untraced = { 2, .samples = { "9 main:8\n" } };
  g_autofree char *first = made_job_write(&slow), *second = made_job_write(&quick);
  g_autoptr(CalorFilter) filter = calor_filter_new();
  g_autoptr(CalorProfile) one = calor_profile_open((const char *[]){ second, NULL }, NULL, NULL);
  g_autoptr(CalorSummary) summary = calor_summary_new(one, filter);
  g_assert_true(
      g_pattern_match_simple("Ranks waited 0.485s * 0.385s * prog.c:40.", summary->finding));
  g_assert_nonnull(strstr(item(summary, "MPI Imbalance")->advice, "at collectives"));
  g_assert_null(item(summary, "MPI Time")->advice);

  g_autoptr(CalorProfile) both =
      calor_profile_open((const char *[]){ first, second, NULL }, NULL, NULL);
  g_autoptr(CalorSummary) compared = calor_summary_new(both, filter);
  assert_ms(item(compared, "MPI Imbalance")->change.difference, 1200);
  g_assert_cmpint(item(compared, "MPI Imbalance")->change.verdict, ==, CALOR_VERDICT_FASTER);

  g_autoptr(CalorProfile) none = made_job_open(&untraced);
  g_autoptr(CalorSummary) lacking = calor_summary_new(none, filter);
  g_assert_true(isnan(item(lacking, "MPI Time")->values[0]));
  g_assert_nonnull(strstr(lacking->warnings->pdata[0], "-trace-mpi"));
}

static void test_busy_waiting(void)
{
  static const struct {
    const char *stack, *row;
    CalorMetric metric;
  } cases[] = {
    { "main;libmpich.so.12!PMPI_Wait;libmpich.so.12!inner;libuct.so.0!poll_fifo", "PMPI_Wait",
      CALOR_METRIC_SPIN_TIME },
    { "main;libmpi.so.12!MPI_Recv;libfabric.so.1!read_queue;libc.so.6!pthread_mutex_lock",
      "MPI_Recv", CALOR_METRIC_SPIN_TIME },
    { "main;libmpi.so.40!PMPI_Barrier;libopen-pal.so.40!opal_progress;libevent_core-2.1.so.7!loop",
      "PMPI_Barrier", CALOR_METRIC_SPIN_TIME },
    { "main;libmpi_mpifh.so.40!mpi_allreduce_;libmpi.so.40!PMPI_Type_size", "mpi_allreduce_",
      CALOR_METRIC_SPIN_TIME },
    { "main;libmpi_cray.so.12!jumped_to", "jumped_to", CALOR_METRIC_SPIN_TIME },
    { "[cut];libuct_ib.so.0!poll_queue", "poll_queue", CALOR_METRIC_SPIN_TIME },
    { "main;MPI_Waitall;MPIR_Waitall;progress", "MPI_Waitall", CALOR_METRIC_SPIN_TIME },
    { "main;libmpi.so.12!PMPI_Recv;libucp.so.0!ucp_worker_progress;libc.so.6!memcpy", "PMPI_Recv",
      CALOR_METRIC_OVERHEAD_TIME },
    { "main;libmpi.so.12!PMPI_Init;libhwloc.so.15!load;libxml2.so.2!parse", "PMPI_Init",
      CALOR_METRIC_OVERHEAD_TIME },
    { "main;libmpifort.so.12!binding;libmpi.so.12!PMPI_Send_init", "binding",
      CALOR_METRIC_OVERHEAD_TIME },
    { "main;libsolver.so!solve;libmpi.so.12!PMPI_Allreduce;libsolver.so!combine", "combine",
      CALOR_METRIC_EFFECTIVE_TIME },
    { "main;libucp.so.0!ucp_put_nbx", "ucp_put_nbx", CALOR_METRIC_EFFECTIVE_TIME },
    { "main;mpi_exchange;libc.so.6!memcpy", "memcpy", CALOR_METRIC_EFFECTIVE_TIME },
  };
  for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autofree char *stacks = g_strconcat("5 ", cases[i].stack, NULL);
    g_autofree char *expected = g_strconcat(cases[i].row, " 5", NULL);
    g_autoptr(CalorProfile) profile = MADE_PROFILE({ stacks });
    g_autoptr(CalorFilter) filter = filter_by(cases[i].metric);
    assert_tree(made_table(profile, filter, CALOR_BY_FUNCTION), expected);
  }
}

int main(int argc, char **argv)
{
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/mpi/waits-in-every-grouping", test_waits_in_every_grouping);
  g_test_add_func("/mpi/tables", test_tables);
  g_test_add_func("/mpi/a-call-waits-once", test_a_call_waits_once);
  g_test_add_func("/mpi/kinds-of-collective", test_kinds_of_collective);
  g_test_add_func("/mpi/sums-are-estimated", test_sums_are_estimated);
  g_test_add_func("/mpi/random-messages-match", test_random_messages_match);
  g_test_add_func("/mpi/what-is-not-known-is-said", test_what_is_not_known_is_said);
  g_test_add_func("/mpi/timeline", test_timeline);
  g_test_add_func("/mpi/summary-and-comparison", test_summary_and_comparison);
  g_test_add_func("/mpi/busy-waiting", test_busy_waiting);
  return run_tests_in_scratch_dir();
}
