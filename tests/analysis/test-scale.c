/* Large results take shortcuts, which must give the figures of the long way, in bounded room. */
#include "generated-result.h"
#include "row-builder.h"
#include "scratch-dir.h"
#include "stored-names.h"
#include "stream-writer.h"
#include "timeline/timeline.h"

#include <glib/gstdio.h>
#include <malloc.h>
#include <math.h>

static const GeneratedResult large = { 300000, 16, 2000 };
static const GeneratedResult phased = { 110000, 8, 400, TRUE };

static CalorProfile *open_generated(const char *dir, GeneratedResult size)
{
  if (g_mkdir(dir, 0777) == 0)
    generated_result_write(dir, size);
  CalorProfile *profile = calor_profile_open((const char *const[]){ dir, NULL }, NULL, NULL);
  g_assert_nonnull(profile);
  return profile;
}

/* None has so many groups that all of them together would be slow to compare. */
static const CalorGrouping groupings_to_try[] = {
  CALOR_BY_MODULE, CALOR_BY_FUNCTION, CALOR_BY_SOURCE_LINE, CALOR_BY_PROCESS, CALOR_BY_THREAD,
  CALOR_BY_CORE,   CALOR_BY_PACKAGE,  CALOR_BY_REGION,      CALOR_BY_TASK,    CALOR_BY_FRAME_DOMAIN,
};

static CalorGrouping random_grouping(const CalorProfile *profile)
{
  CalorGrouping grouping;
  do
    grouping = groupings_to_try[g_test_rand_int_range(0, G_N_ELEMENTS(groupings_to_try))];
  while (!calor_profile_has_grouping(profile, grouping));
  return grouping;
}

static CalorFilter *random_filter(const CalorProfile *profile)
{
  CalorFilter *filter = calor_filter_new();
  for (int i = g_test_rand_int_range(0, 3); i > 0; i--) {
    CalorGrouping grouping = random_grouping(profile);
    int n_groups = (int)calor_group_count(profile, grouping);
    CalorCondition condition = { { grouping, g_test_rand_int_range(1, n_groups + 1) },
                                 g_test_rand_int_range(0, 3) > 0,
                                 g_test_rand_bit() };
    g_array_append_val(filter->conditions, condition);
  }
  if (profile->families & CALOR_METRICS_FRAMES && g_test_rand_int_range(0, 8) == 0)
    filter->frames.shortest_ns = 10000000;
  double elapsed_ns = (double)calor_profile_result(profile, 0)->runs[0].elapsed_ns;
  for (int i = g_test_rand_int_range(-1, 3); i > 0; i--) {
    double start_ns = g_test_rand_double_range(0, elapsed_ns);
    CalorTimeCondition time = { { (guint64)start_ns,
                                  (guint64)g_test_rand_double_range(start_ns, elapsed_ns) },
                                g_test_rand_bit() };
    g_array_append_val(filter->times, time);
  }
  return filter;
}

static double cpu_s_of(const CalorRow *row)
{
  return calor_row_value(row, 0, CALOR_METRIC_CPU_TIME, CALOR_SCOPE_TOTAL);
}

static void assert_same_values(const CalorRow *row, const CalorRow *expected)
{
  for (guint result = 0; result < row->tree->profile->n_results; result++) {
    for (CalorMetric metric = 0; metric < CALOR_N_METRICS; metric++) {
      if (row->tally->slots[metric] == 0)
        continue;
      double value = calor_row_value(row, result, metric, CALOR_SCOPE_TOTAL);
      double wanted = calor_row_value(expected, result, metric, CALOR_SCOPE_TOTAL);
      g_assert_cmpint(isnan(value), ==, isnan(wanted));
      /* Only frames divide the count of a sample. */
      if (metric == CALOR_METRIC_SAMPLES && row->tree->sieve->frames == NULL)
        g_assert_cmpfloat(value, ==, wanted);
      else if (!isnan(value))
        g_assert_cmpfloat_with_epsilon(value, wanted, 1e-9 * (1 + wanted));
    }
  }
}

/* Compares all rows of a level, and goes on below two of them. */
static void assert_same_children(CalorRow *row, CalorRow *expected, guint n_levels)
{
  GPtrArray *children = calor_row_children(row), *others = calor_row_children(expected);
  g_assert_cmpuint(children->len, ==, others->len);
  guint chosen = g_test_rand_int_range(0, (int)children->len + 1);
  for (guint i = 0; i < children->len; i++) {
    CalorRow *child = children->pdata[i];
    guint at = 0;
    while (at < others->len && calor_row_group(others->pdata[at]).id != child->group.id)
      at++;
    g_assert_cmpuint(at, <, others->len);
    assert_same_values(child, others->pdata[at]);
    if (i != 0 && i != chosen)
      continue;
    g_assert_cmpuint(calor_row_stacks(child)->len, ==, calor_row_stacks(others->pdata[at])->len);
    if (n_levels > 1)
      assert_same_children(child, others->pdata[at], n_levels - 1);
  }
}

/* The plain way takes each sample by itself, and tells all apart at once. */
static void assert_plain_figures(CalorTree *tree)
{
  CalorTallyPlan plan = tree->plan;
  plan.divisions = plan.groupings | CALOR_CODE_GROUPINGS | 1U << CALOR_BY_RANK;
  plan.takes_each_sample = TRUE;
  CalorTally tally = calor_tally(tree->sieve, plan);
  CalorRow *plain = calor_row_new(tree, &tally, 1);
  plain->parts[plain->n_parts++] = (CalorPart){ 0, 0, tally.n_items, tally.n_items };
  plain->has_children = TRUE;
  assert_same_children(tree->root, plain, tree->n_groupings + 1);
  calor_tally_clear(&tally);
}

static void try_random_queries(CalorProfile *profile, guint n_queries)
{
  for (guint i = 0; i < n_queries; i++) {
    g_autoptr(CalorFilter) filter = random_filter(profile);
    CalorGrouping groupings[3];
    for (guint level = 0; level < G_N_ELEMENTS(groupings); level++)
      groupings[level] = random_grouping(profile);
    g_autoptr(CalorTree) tree = calor_query_bottom_up(profile, filter, groupings, 1 + i % 3, TRUE);
    if (i % 4 == 0)
      calor_tree_expect_opening(tree);
    assert_plain_figures(tree);
  }
}

static void test_sums_give_the_figures_of_single_samples(void)
{
  g_autoptr(CalorProfile) profile = open_generated("large", large);
  try_random_queries(profile, 12);
}

static void test_so_do_those_of_regions_tasks_and_frames(void)
{
  g_autoptr(CalorProfile) profile = open_generated("phased", phased);
  g_assert_true(calor_profile_has_grouping(profile, CALOR_BY_REGION));
  g_assert_true(calor_profile_has_grouping(profile, CALOR_BY_TASK));
  g_assert_true(calor_profile_has_grouping(profile, CALOR_BY_FRAME_DOMAIN));
  try_random_queries(profile, 60);
}

/* With no stacks, the samples of all runs are at one node. */
static void test_large_results_are_summed_apart(void)
{
  calor_profile_unref(open_generated("large", large));
  calor_profile_unref(open_generated("other", (GeneratedResult){ 100000, large.n_threads, 500 }));
  g_autoptr(CalorProfile) profile =
      calor_profile_open((const char *const[]){ "large", "other", NULL }, NULL, NULL);
  g_autoptr(CalorFilter) filter = calor_filter_new();
  g_autoptr(CalorTree) tree =
      calor_query_bottom_up(profile, filter, &(CalorGrouping){ CALOR_BY_THREAD }, 1, FALSE);
  g_assert_cmpfloat(calor_row_value(tree->root, 0, CALOR_METRIC_SAMPLES, CALOR_SCOPE_TOTAL), ==,
                    large.n_samples);
  g_assert_cmpfloat(calor_row_value(tree->root, 1, CALOR_METRIC_SAMPLES, CALOR_SCOPE_TOTAL), ==,
                    100000);
  try_random_queries(profile, 6);
}

static void test_threads_below_code_cost_nothing_until_opened(void)
{
  g_autoptr(CalorProfile) profile = open_generated("large", large);
  g_autoptr(CalorFilter) filter = calor_filter_new();
  const CalorGrouping groupings[] = { CALOR_BY_FUNCTION, CALOR_BY_THREAD };
  g_autoptr(CalorTree) tree = calor_query_bottom_up(profile, filter, groupings, 2, FALSE);
  g_assert_cmpuint(tree->tally.n_items, ==, large.n_stacks);
  CalorRow *function = calor_row_children(tree->root)->pdata[0];
  g_assert_true(calor_row_opens_slowly(function));
  CalorRow *thread = calor_row_children(function)->pdata[0];
  g_assert_cmpuint(thread->tally->n_items, ==, large.n_threads);

  const GPtrArray *table = calor_tree_table(tree);
  g_assert_cmpuint(tree->late_tallies->len, ==, 2);
  double cpu_s = 0;
  for (guint i = 0; i < table->len; i++)
    cpu_s += cpu_s_of(table->pdata[i]);
  g_assert_cmpfloat_with_epsilon(cpu_s, cpu_s_of(tree->root), 1e-6);
}

static void test_late_stacks_go_on_into_callers(void)
{
  g_autoptr(CalorProfile) profile = open_generated("large", large);
  g_autoptr(CalorFilter) filter = calor_filter_new();
  g_autoptr(CalorTree) tree =
      calor_query_bottom_up(profile, filter, &(CalorGrouping){ CALOR_BY_THREAD }, 1, TRUE);
  CalorRow *thread = calor_row_children(tree->root)->pdata[0];
  g_assert_true(calor_row_opens_slowly(thread));
  GPtrArray *callers = calor_row_children(thread);
  g_assert_false(calor_row_opens_slowly(thread));
  double cpu_s = 0;
  for (guint i = 0; i < callers->len; i++)
    cpu_s += cpu_s_of(callers->pdata[i]);
  g_assert_cmpfloat_with_epsilon(cpu_s, cpu_s_of(thread), 1e-7);
}

static void test_averaged_timeline_keeps_the_time_of_the_grid(void)
{
  g_autoptr(CalorProfile) profile = open_generated("large", large);
  CalorTimeSpan whole = { 0, calor_profile_result(profile, 0)->runs[0].elapsed_ns };
  for (guint i = 0; i < 6; i++) {
    g_autoptr(CalorFilter) filter = i > 0 ? random_filter(profile) : calor_filter_new();
    g_array_set_size(filter->times, 0);
    CalorCondition highlight = { { i % 2 ? CALOR_BY_THREAD_ID : CALOR_BY_SOURCE_FILE, 3 } };
    g_autoptr(CalorTimeline) timeline = calor_timeline_new(profile, filter, 0, 0, &highlight);
    g_assert_true(i > 0 || calor_timeline_resolution_ns(timeline) > 0);
    CalorBucket bucket;
    calor_timeline_read(timeline, CALOR_ALL_TRACKS, whole, &bucket, 1);
    g_autoptr(CalorTree) passing = calor_query_top_down(profile, filter);
    g_array_append_val(filter->conditions, highlight);
    g_autoptr(CalorTree) lit = calor_query_top_down(profile, filter);
    double elapsed_s = (double)whole.end_ns / 1e9;
    g_assert_cmpfloat_with_epsilon(bucket.all * elapsed_s, large.n_samples / 1e3, 0.1);
    g_assert_cmpfloat_with_epsilon(bucket.running * elapsed_s, cpu_s_of(passing->root), 1e-3);
    g_assert_cmpfloat_with_epsilon(bucket.highlighted * elapsed_s, cpu_s_of(lit->root), 1e-3);
  }
}

static CalorBucket read_whole(CalorProfile *profile, const CalorFilter *filter,
                              const CalorCondition *highlight)
{
  g_autoptr(CalorTimeline) timeline = calor_timeline_new(profile, filter, 0, 0, highlight);
  CalorTimeSpan whole = { 0, calor_profile_result(profile, 0)->runs[0].elapsed_ns };
  CalorBucket bucket;
  calor_timeline_read(timeline, CALOR_ALL_TRACKS, whole, &bucket, 1);
  return bucket;
}

/* A grid divides a sample at the edge of a frame, and a timeline shows it whole. */
static void test_timeline_has_the_samples_that_touch_frames(void)
{
  g_autoptr(CalorProfile) profile = open_generated("phased", phased);
  g_autoptr(CalorFilter) filter = calor_filter_new();
  const CalorCondition outside = { { CALOR_BY_FRAME_DOMAIN, CALOR_NO_FRAME } };
  CalorBucket lit = read_whole(profile, filter, &outside);
  g_array_append_val(filter->conditions, outside);
  CalorBucket filtered = read_whole(profile, filter, NULL);
  g_autoptr(CalorTree) tree = calor_query_top_down(profile, filter);
  double elapsed_s = (double)calor_profile_result(profile, 0)->runs[0].elapsed_ns / 1e9;
  g_assert_cmpfloat_with_epsilon(lit.highlighted, filtered.running, 1e-4);
  g_assert_cmpfloat_with_epsilon(lit.running, filtered.all, 1e-4);
  g_assert_cmpfloat(filtered.running * elapsed_s, >=, cpu_s_of(tree->root));
  g_assert_cmpfloat(filtered.running, <, filtered.all / 2);
}

static void test_timeline_stops_when_cancelled(void)
{
  g_autoptr(CalorProfile) profile = open_generated("phased", phased);
  g_autoptr(CalorFilter) filter = calor_filter_new();
  g_autoptr(GCancellable) cancellable = g_cancellable_new();
  g_cancellable_cancel(cancellable);
  g_assert_null(calor_timeline_new_cancellable(profile, filter, 0, 0, NULL, cancellable));
}

static void test_queries_grow_with_stacks_and_threads_alone(void)
{
  g_autoptr(CalorProfile) profile = open_generated("large", large);
  g_autoptr(CalorFilter) filter = calor_filter_new();
  const CalorGrouping groupings[] = { CALOR_BY_THREAD, CALOR_BY_FUNCTION };
  g_autoptr(CalorTree) threads = calor_query_bottom_up(profile, filter, groupings, 2, TRUE);
  g_autoptr(CalorTree) functions = calor_query_bottom_up(profile, filter, groupings + 1, 1, TRUE);
  g_assert_cmpuint(threads->tally.n_items, ==, large.n_threads);
  g_assert_cmpuint(functions->tally.n_items, ==, large.n_stacks);
  g_assert_cmpuint(threads->late_tallies->len, ==, 0);
}

static void check_column(int max_bits)
{
  g_autoptr(GByteArray) bytes = g_byte_array_new();
  guint64 written[500], read[G_N_ELEMENTS(written) + 1];
  for (guint i = 0; i < G_N_ELEMENTS(written); i++) {
    written[i] = calor_pack_ids(g_test_rand_int(), g_test_rand_int())
                 >> g_test_rand_int_range(64 - max_bits, 64);
    calor_put_number(bytes, written[i]);
  }
  for (guint n_extra = 0; n_extra < 2; n_extra++) {
    CalorCursor cursor = { bytes->data, bytes->data + bytes->len };
    calor_get_numbers(&cursor, read, G_N_ELEMENTS(written) + n_extra);
    g_assert_cmpmem(read, sizeof written, written, sizeof written);
    g_assert_cmpint(cursor.failed, ==, n_extra);
    g_assert_true(cursor.next == cursor.end);
  }
}

static void test_columns_read_as_single_numbers_do(void)
{
  for (int max_bits = 1; max_bits <= 64; max_bits++)
    check_column(max_bits);
}

/* The file is several pieces long, and so is its last chunk. */
static void test_stream_reads_in_pieces(void)
{
  g_assert_no_errno(g_mkdir("long", 0777));
  g_autoptr(CalorStreamWriter) writer = calor_stream_writer_new("long", 0, 0, NULL);
  g_autoptr(GRand) rand = g_rand_new_with_seed(g_test_rand_int());
  g_autoptr(GArray) written = g_array_new(FALSE, FALSE, sizeof(gint64));
  for (guint i = 0; i < 1400000; i++) {
    gint64 value = (gint64)calor_pack_ids(g_rand_int(rand), g_rand_int(rand));
    g_array_append_val(written, value);
    calor_stream_writer_add_event(writer, &calor_event_lost, &(CalorEvent){ .values = &value });
    if (i % 100000 == 0 && i < 700000)
      g_assert_true(calor_stream_writer_flush(writer, i, NULL));
  }
  g_assert_true(calor_stream_writer_finish(writer, 1, CALOR_END_EXITED, 0, NULL));
  g_autoptr(CalorStream) stream = calor_stream_read("long/run0.events", NULL);
  const GArray *read = calor_stream_events(stream, &calor_event_lost)->values->pdata[0];
  g_assert_true(stream->has_ended && !stream->faults.is_cut);
  g_assert_cmpmem(read->data, read->len * sizeof(gint64), written->data,
                  written->len * sizeof(gint64));
}

static gsize allocated_bytes(void)
{
  struct mallinfo2 info = mallinfo2();
  return info.uordblks + info.hblkhd;
}

/* A few kilobytes that expand to 15 million frames, or over a gigabyte once loaded. */
static void test_small_stream_cannot_take_gigabytes(void)
{
  enum {
    N_FRAMES = 15000000
  };
  calor_profile_unref(open_generated("hostile", (GeneratedResult){ 10, 1, 10 }));
  GStatBuf status;
  g_assert_no_errno(g_stat("hostile/run0.events", &status));
  g_autoptr(GByteArray) fields = g_byte_array_new();
  g_autoptr(GByteArray) records = g_byte_array_new();
  calor_put_number(fields, N_FRAMES);
  guint start = fields->len;
  memset(g_byte_array_set_size(fields, start + 2 * N_FRAMES)->data + start, 2, 2UL * N_FRAMES);
  calor_put_record(records, CALOR_STREAM_NATIVE_FRAMES, fields);
  guint64 size = status.st_size;
  g_assert_true(calor_chunk_file_append("hostile/run0.events", records, &size, NULL));
  g_assert_cmpuint(size, <, 20000);

  g_autoptr(GError) error = NULL;
  g_assert_null(calor_profile_open((const char *const[]){ "hostile", NULL }, NULL, &error));
  g_assert_error(error, G_IO_ERROR, G_IO_ERROR_MESSAGE_TOO_LARGE);
  g_assert_nonnull(strstr(error->message, "more memory than the limit"));
}

/* The columns take 24 bytes, and their arrays double as they grow. */
static void test_a_sample_takes_only_its_columns(void)
{
  const GeneratedResult smaller = { 40000, large.n_threads, large.n_stacks };
  gsize start = allocated_bytes();
  g_autoptr(CalorProfile) few = open_generated("smaller", smaller);
  gsize middle = allocated_bytes();
  g_autoptr(CalorProfile) many = open_generated("large", large);
  gsize end = allocated_bytes();
  if (end == middle)
    g_test_skip("this allocator keeps no figures");
  else
    g_assert_cmpuint(end - middle, <, middle - start + 2UL * 24 * large.n_samples);
}

int main(int argc, char **argv)
{
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/scale/sums-give-the-figures-of-single-samples",
                  test_sums_give_the_figures_of_single_samples);
  g_test_add_func("/scale/so-do-those-of-regions-tasks-and-frames",
                  test_so_do_those_of_regions_tasks_and_frames);
  g_test_add_func("/scale/large-results-are-summed-apart", test_large_results_are_summed_apart);
  g_test_add_func("/scale/threads-below-code-cost-nothing-until-opened",
                  test_threads_below_code_cost_nothing_until_opened);
  g_test_add_func("/scale/late-stacks-go-on-into-callers", test_late_stacks_go_on_into_callers);
  g_test_add_func("/scale/averaged-timeline-keeps-the-time-of-the-grid",
                  test_averaged_timeline_keeps_the_time_of_the_grid);
  g_test_add_func("/scale/timeline-has-the-samples-that-touch-frames",
                  test_timeline_has_the_samples_that_touch_frames);
  g_test_add_func("/scale/timeline-stops-when-cancelled", test_timeline_stops_when_cancelled);
  g_test_add_func("/scale/queries-grow-with-stacks-and-threads-alone",
                  test_queries_grow_with_stacks_and_threads_alone);
  g_test_add_func("/scale/columns-read-as-single-numbers-do",
                  test_columns_read_as_single_numbers_do);
  g_test_add_func("/scale/stream-reads-in-pieces", test_stream_reads_in_pieces);
  g_test_add_func("/scale/small-stream-cannot-take-gigabytes",
                  test_small_stream_cannot_take_gigabytes);
  g_test_add_func("/scale/a-sample-takes-only-its-columns", test_a_sample_takes_only_its_columns);
  return run_tests_in_scratch_dir();
}
