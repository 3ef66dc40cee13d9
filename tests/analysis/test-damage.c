/* A result is untrusted: whatever its bytes are, it opens or is refused, and every query ends. */
#include "chunk-file.h"
#include "code/listing.h"
#include "made-job.h"
#include "mpi/mpi-journal.h"
#include "mpi/mpi-tables.h"
#include "scratch-dir.h"
#include "stored-names.h"
#include "summary/summary.h"
#include "timeline/timeline.h"

#include <glib/gstdio.h>

static const MadeResult sound = {
  "3 t0 main:1;f:2+g:3\n2 t1 [cut];libc.so.6!memcpy\n4 t1 [Unsampled]\n", .source = "a\nb\nc\n"
};

static const MadeResult traced = { "3 t0 main:1 | segment f:2 1\n3 t0 main:1;f:2+g:3 | in f:2\n2 "
                                   "t1 [cut];libc.so.6!memcpy | idle\n4 t1 [Unsampled]\n"
                                   "2 t0 main:3 | blame mutex a\n2 t1 main:2 | wait mutex a 0\n2 "
                                   "t0 main:2 | open mutex  1\n2 t1 main:3 | open join  0\n",
                                   .source = "a\nb\nc\n", .analysis = "hpc-performance" };

static CalorProfile *open_one(const char *dir, GError **error)
{
  return calor_profile_open((const char *const[]){ dir, NULL }, NULL, error);
}

static void replace(const char *dir, const char *name, const char *content, gssize size)
{
  g_autofree char *path = g_build_filename(dir, name, NULL);
  g_assert_true(g_file_set_contents(path, content, size, NULL));
}

static void assert_refused(const char *dir, const char *pattern)
{
  g_autoptr(GError) error = NULL;
  g_assert_null(open_one(dir, &error));
  if (!g_pattern_match_simple(pattern, error->message))
    g_error("\"%s\" is not like \"%s\"", error->message, pattern);
}

static void test_bad_manifests(void)
{
  g_autofree char *dir = made_result_write(sound);
  g_autofree char *deep = g_strnfill(1000000, '[');
  const char *const cases[][2] = {
    { "", "*damaged*" },
    { deep, "*damaged*" },
    { "[1]", "*not a Calor result*" },
    { "{\"product\": \"calor\", \"format\": 2}", "*newer Calor (format 2)*" },
  };
  for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
    replace(dir, CALOR_MANIFEST_FILE, cases[i][0], -1);
    assert_refused(dir, cases[i][1]);
  }
  replace(dir, CALOR_MANIFEST_FILE,
          "{\"product\": \"calor\", \"format\": 1, \"command\": 5, \"host_cpus\": [null, 3]}", -1);
  g_autoptr(CalorProfile) profile = open_one(dir, NULL);
  g_assert_cmpuint(calor_profile_result(profile, 0)->n_samples, ==, 5);
}

static void append_record(const char *dir, guint tag)
{
  g_autofree char *path = g_build_filename(dir, "run0" CALOR_STREAM_SUFFIX, NULL);
  g_autoptr(GByteArray) records = g_byte_array_new();
  g_autoptr(GByteArray) fields = g_byte_array_new();
  calor_put_record(records, tag, fields);
  guint64 size = 1;
  g_assert_true(calor_chunk_file_append(path, records, &size, NULL));
}

static void test_unknown_records(void)
{
  g_autofree char *dir = made_result_write(sound);
  append_record(dir, CALOR_RECORD_OPTIONAL(99));
  g_autoptr(CalorProfile) profile = open_one(dir, NULL);
  g_assert_nonnull(strstr(calor_profile_warnings(profile)[0], "newer Calor"));
  append_record(dir, CALOR_RECORD_ESSENTIAL(99));
  assert_refused(dir, "*newer Calor*");
}

static char *symbol_file(const char *dir)
{
  return g_strdup_printf("%s/" CALOR_SYMBOLS_DIR "/%x0" CALOR_SYMBOLS_SUFFIX, dir,
                         g_str_hash("prog"));
}

static void test_missing_symbols(void)
{
  g_autofree char *dir = made_result_write(sound);
  g_autofree char *path = symbol_file(dir);
  g_assert_cmpint(g_remove(path), ==, 0);
  g_autoptr(CalorProfile) profile = open_one(dir, NULL);
  g_assert_nonnull(strstr(calor_profile_warnings(profile)[0], "Functions of prog are unknown"));
  assert_tree(made_table(profile, NULL, CALOR_BY_FUNCTION),
              "[Unsampled] 4, [Unknown in prog] 3, memcpy 2");
}

static void test_missing_and_stray_runs(void)
{
  g_autofree char *dir = made_result_write((MadeResult){ "1 f\n--\n2 f\n--\n3 f\n" });
  g_autofree char *path = g_build_filename(dir, "run1" CALOR_STREAM_SUFFIX, NULL);
  g_assert_cmpint(g_remove(path), ==, 0);
  g_autoptr(CalorProfile) profile = open_one(dir, NULL);
  g_assert_nonnull(strstr(calor_profile_warnings(profile)[0], "run 2 are missing"));
  replace(dir, "run0 copy" CALOR_STREAM_SUFFIX, "", 0);
  assert_refused(dir, "*run0 copy*");
}

static void test_killed_after_the_last_event(void)
{
  g_autofree char *dir = made_result_write(sound);
  replace(dir, CALOR_MANIFEST_FILE, "{\"product\": \"calor\", \"format\": 1}", -1);
  g_autoptr(CalorProfile) profile = open_one(dir, NULL);
  g_assert_nonnull(strstr(calor_profile_warnings(profile)[0], "cut short"));
}

static void read_all_cells(CalorTree *tree)
{
  g_autoptr(CalorTree) taken = tree;
  GPtrArray *rows = calor_tree_table(tree);
  GPtrArray *columns = calor_tree_columns(tree);
  for (guint i = 0; i < rows->len; i++) {
    g_free(calor_row_label(rows->pdata[i]));
    calor_row_stacks(rows->pdata[i]);
    calor_row_place(rows->pdata[i]);
    for (guint c = 0; c < columns->len; c++) {
      g_autofree char *text = calor_row_format(rows->pdata[i], columns->pdata[c]);
      g_assert_true(g_utf8_validate(text, -1, NULL));
    }
  }
}

static void query_everything(CalorProfile *profile)
{
  g_autoptr(CalorFilter) all = calor_filter_new();
  g_autoptr(CalorSummary) summary = calor_summary_new(profile, all);
  for (CalorGrouping grouping = 0; grouping < CALOR_N_GROUPINGS; grouping++)
    read_all_cells(made_table(profile, all, grouping));
  read_all_cells(calor_query_top_down(profile, all));
  g_autoptr(CalorTimeline) timeline = calor_timeline_new(profile, all, 0, 0, NULL);
  g_array_unref(calor_timeline_messages(timeline, (CalorTimeSpan){ 2 * MS, 5 * MS }, 2));
  g_array_unref(calor_mpi_pairs(profile, all, 0));
  g_array_unref(calor_mpi_collectives(profile, all, 0));
  g_array_unref(calor_rank_loads(profile, all, 0));
  g_autoptr(CalorMpiJournal) journal = calor_mpi_journal_new(profile, 0, 0);
  for (guint i = 0; i < summary->hotspots->len; i++) {
    CalorListingRequest request = { .function = calor_row_group(summary->hotspots->pdata[i]).id };
    calor_listing_free(calor_listing_new(profile, all, &request));
  }
}

static GByteArray *expand_file(const char *path)
{
  g_autoptr(GBytes) file = calor_read_regular_file(path, G_MAXINT, NULL);
  const guint8 *start = g_bytes_get_data(file, NULL);
  GByteArray *records = g_byte_array_new();
  for (CalorCursor rest = { start, start + g_bytes_get_size(file) }; rest.next < rest.end;) {
    g_autoptr(GBytes) chunk = calor_chunk_expand(&rest, G_MAXINT);
    g_byte_array_append(records, g_bytes_get_data(chunk, NULL), g_bytes_get_size(chunk));
  }
  return records;
}

/* The checksums are made right again, as an attacker would make them. Returns how many opened. */
static guint open_changed(const char *dir, const char *path, guint n_times)
{
  g_autoptr(GRand) rand = g_rand_new_with_seed(5);
  g_autofree char *other = made_result_write(sound);
  g_autoptr(GByteArray) original = expand_file(path);
  guint n_opened = 0;
  for (guint left = n_times; left-- > 0;) {
    g_autoptr(GByteArray) records =
        g_byte_array_append(g_byte_array_new(), original->data, original->len);
    for (guint i = 0; i < left % 4; i++)
      records->data[g_rand_int_range(rand, 0, (int)records->len)] =
          g_rand_int_range(rand, 0, g_rand_boolean(rand) ? 8 : 256);
    guint64 size = 0;
    g_assert_true(calor_chunk_file_append(path, records, &size, NULL));
    const char *dirs[] = { dir, left % 3 > 0 ? other : NULL, left % 3 > 1 ? other : NULL, NULL };
    g_autoptr(CalorProfile) profile = calor_profile_open(dirs, NULL, NULL);
    n_opened += profile != NULL;
    if (profile != NULL)
      query_everything(profile);
  }
  return n_opened;
}

static void test_changed_records(void)
{
  g_autofree char *dir = made_result_write(traced);
  g_autofree char *stream = g_build_filename(dir, "run0" CALOR_STREAM_SUFFIX, NULL);
  g_autofree char *symbols = symbol_file(dir);
  guint n_opened = open_changed(dir, stream, 600);
  g_assert_cmpuint(n_opened + open_changed(dir, symbols, 600), >, 500);
}

static void test_changed_mpi_events(void)
{
  MadeJob job = { 2, 2, .clocks = { { 5 * MS, 1e-4 } }, .samples = { "2 main:8\n" } };
  for (int i = 0; i < 8; i++) {
    int rank = i % 2;
    guint64 start_ns = i / 2 * MS;
    MadeCall call = { rank,
                      AT_WAITALL,
                      { start_ns + rank * US, start_ns + 9 * US },
                      i < 6 ? CALOR_MPI_DRAWN : CALOR_MPI_SUMMED };
    made_send(&job, call, (MadeMessage){ !rank, i / 2 });
    made_message(&job, &calor_event_mpi_receive, call, (MadeMessage){ !rank, i / 2 });
    made_collective(&job, call, i / 2, i / 2);
  }
  g_autofree char *name = made_job_write(&job);
  g_autofree char *stream = g_strconcat(name, ".1/run0" CALOR_STREAM_SUFFIX, NULL);
  g_assert_cmpuint(open_changed(name, stream, 200), >, 150);
}

int main(int argc, char **argv)
{
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/damage/bad-manifests", test_bad_manifests);
  g_test_add_func("/damage/unknown-records", test_unknown_records);
  g_test_add_func("/damage/missing-symbols", test_missing_symbols);
  g_test_add_func("/damage/missing-and-stray-runs", test_missing_and_stray_runs);
  g_test_add_func("/damage/killed-after-the-last-event", test_killed_after_the_last_event);
  g_test_add_func("/damage/changed-records", test_changed_records);
  g_test_add_func("/damage/changed-mpi-events", test_changed_mpi_events);
  return run_tests_in_scratch_dir();
}
