#include "code-pack.h"
#include "result-dir.h"
#include "scratch-dir.h"
#include "source-store.h"

#include <glib/gstdio.h>
#include <sys/stat.h>

static void test_numbers_follow_the_highest(void)
{
  const CalorAnalysisType *type = calor_analysis_type_find("hs");
  const char *pattern = CALOR_DEFAULT_RESULT_PATTERN "/";
  g_autofree char *first = calor_result_dir_create(pattern, type, NULL);
  g_assert_cmpstr(first, ==, "r000hs");
  const char *other = "r999tr";
  g_mkdir(other, 0700);
  g_autofree char *next = calor_result_dir_create(pattern, type, NULL);
  g_assert_cmpstr(next, ==, "r1000hs");
}

enum {
  N_RIVALS = 4,
  N_TURNS = 200
};

static gpointer create_many(gpointer analysis)
{
  for (int i = 0; i < N_TURNS; i++)
    g_free(calor_result_dir_create("rivals/r@@@{at}", calor_analysis_type_find(analysis), NULL));
  return NULL;
}

static void test_rivals_share_no_number(void)
{
  static const char *const analyses[N_RIVALS] = { "hotspots", "threading", "io", "hotspots" };
  GThread *rivals[N_RIVALS];
  for (int i = 0; i < N_RIVALS; i++)
    rivals[i] = g_thread_new(NULL, create_many, (gpointer)analyses[i]);
  for (int i = 0; i < N_RIVALS; i++)
    g_thread_join(rivals[i]);

  g_autoptr(GHashTable) numbers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr(GDir) dir = g_dir_open("rivals", 0, NULL);
  for (const char *name; (name = g_dir_read_name(dir)) != NULL;)
    g_assert_true(g_hash_table_add(numbers, g_strndup(name, strlen("r000"))));
  g_assert_cmpuint(g_hash_table_size(numbers), ==, (guint)(N_RIVALS * N_TURNS));
}

static void test_nothing_is_overwritten(void)
{
  const CalorAnalysisType *type = calor_analysis_type_find("hotspots");
  const char *path = "empty";
  g_mkdir(path, 0700);
  g_autofree char *taken = calor_result_dir_create(path, type, NULL);
  g_assert_cmpstr(taken, ==, path);
  g_autoptr(GError) error = NULL;
  g_assert_null(calor_result_dir_create(path, type, &error));
  g_assert_error(error, G_IO_ERROR, G_IO_ERROR_EXISTS);
}

static void test_sources(void)
{
  const char *dir = ".";
  for (gsize size = 0; size < 2; size++) {
    g_autoptr(GBytes) text = g_bytes_new_static("x", size);
    g_autofree char *hash = calor_source_store_add(dir, text, NULL);
    g_autoptr(GBytes) copy = calor_source_store_read(dir, hash, NULL);
    g_assert_true(g_bytes_equal(text, copy));
  }
  g_assert_null(calor_source_store_read(dir, "../outside", NULL));
  const char *pipe = "pipe";
  g_assert_cmpint(mkfifo(pipe, 0600), ==, 0);
  g_assert_null(calor_source_read_file(pipe, NULL));
}

static void test_a_pack_gives_a_whole_source_or_none(void)
{
  const char *dir = "packed", *path = "packed/code.pack";
  g_autoptr(GBytes) text = g_bytes_new_static("int x;", 6);
  g_autoptr(GBytes) other = g_bytes_new_static("int y;", 6);
  g_autofree char *hash = calor_source_store_add(dir, text, NULL);
  g_free(calor_source_store_add(dir, other, NULL));
  g_assert_true(calor_code_pack_make(dir, NULL));
  g_assert_false(g_file_test("packed/sources", G_FILE_TEST_EXISTS));
  g_autoptr(GBytes) whole = calor_source_store_read(dir, hash, NULL);
  g_assert_true(g_bytes_equal(text, whole));

  g_autofree char *pack = NULL;
  gsize size = 0;
  g_assert_true(g_file_get_contents(path, &pack, &size, NULL));
  for (gsize at = 0; at < 2 * size; at++) {
    g_autoptr(GError) error = NULL;
    g_autofree guint8 *damaged = g_memdup2(pack, size);
    damaged[at / 2] ^= g_test_rand_int_range(1, 256);
    g_assert_true(g_file_set_contents_full(path, (char *)damaged, (gssize)(at % 2 ? size : at / 2),
                                           G_FILE_SET_CONTENTS_NONE, 0666, NULL));
    g_autoptr(GBytes) copy = calor_source_store_read(dir, hash, &error);
    g_assert_true(copy != NULL ? g_bytes_equal(text, copy) : error != NULL);
  }
}

static void test_knobs(void)
{
  static const char *const cases[][3] = {
    { "sampling-mode", "H", "hw" },
    { "sampling-mode", "", NULL },
    { "sampling-interval", " .50", "0.5" },
    { "sampling-interval", "nan", NULL },
    { "sampling-interval", "0,5", NULL },
    { "stack-size", "1.5", NULL },
    { "enable-stack-collection", "No", "false" },
  };
  for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
    const CalorKnob *knob =
        calor_analysis_type_find_knob(calor_analysis_type_find("hs"), cases[i][0]);
    g_autofree char *value = calor_knob_parse(knob, cases[i][1], NULL);
    g_assert_cmpstr(value, ==, cases[i][2]);
  }
}

int main(int argc, char **argv)
{
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/result-dir/numbers-follow-the-highest", test_numbers_follow_the_highest);
  g_test_add_func("/result-dir/rivals-share-no-number", test_rivals_share_no_number);
  g_test_add_func("/result-dir/nothing-is-overwritten", test_nothing_is_overwritten);
  g_test_add_func("/result-dir/sources", test_sources);
  g_test_add_func("/result-dir/a-pack-gives-a-whole-source-or-none",
                  test_a_pack_gives_a_whole_source_or_none);
  g_test_add_func("/result-dir/knobs", test_knobs);
  return run_tests_in_scratch_dir();
}
