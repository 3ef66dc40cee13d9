#include "job-parts.h"
#include "manifest.h"
#include "result-dir.h"
#include "result-info.h"

#include <glib/gstdio.h>

static char *folder;

static const char *in_folder(const char *name)
{
  g_autofree char *path = g_build_filename(folder, name, NULL);

  return g_intern_string(path);
}

static void make_result(const char *name, int rank, const char *host)
{
  g_autoptr(CalorManifest) manifest = calor_manifest_new();

  manifest->rank = rank;
  manifest->analysis = g_strdup("hotspots");
  manifest->host.name = g_strdup(host);
  g_assert_cmpint(g_mkdir_with_parents(in_folder(name), 0777), ==, 0);
  g_assert_true(calor_manifest_write(manifest, in_folder(name), NULL));
}

static void set_up(gpointer fixture, gconstpointer data)
{
  folder = g_dir_make_tmp("calor-test-XXXXXX", NULL);
  make_result("run.n1.site.org/rank.0", 0, "n1.site.org");
  make_result("run.n2.site.org/rank.1", 1, "n2.site.org");
  make_result("v1.2.n1/rank.0", 0, "n1");
  make_result("flat.0", 0, "n1");
  make_result("flat.1", 1, "n1");
  make_result("run.7", -1, "n1");
  g_assert_true(g_file_set_contents(in_folder("run"), "the program", -1, NULL));
}

static void tear_down(gpointer fixture, gconstpointer data)
{
  calor_result_dir_discard(folder);
  g_free(folder);
}

static void assert_listed(const char *expected)
{
  g_autoptr(GPtrArray) results = calor_result_info_list(folder);
  g_autoptr(GString) text = g_string_new(NULL);

  for (guint i = 0; i < results->len; i++) {
    const CalorResultInfo *info = results->pdata[i];

    g_string_append_printf(text, "%s%s ", info->name, info->kind == CALOR_RESULT_JOB ? "*" : "");
  }
  g_assert_cmpstr(text->str, ==, expected);
}

static void test_one_entry_for_a_job(gpointer fixture, gconstpointer data)
{
  assert_listed("flat* run* run.7 v1.2* ");
  g_assert_true(calor_job_is_partial(in_folder("flat.1")));
  g_assert_true(calor_job_is_partial(in_folder("run.1")));
  g_assert_true(calor_job_is_partial(in_folder("run.n1.site.org")));
  g_assert_true(calor_job_is_partial(in_folder("run.n1.site.org/rank.0")));
  g_assert_false(calor_job_is_partial(in_folder("run")));
  g_assert_false(calor_job_is_partial(in_folder("run.7")));
}

static void test_rename_takes_the_job_alone(gpointer fixture, gconstpointer data)
{
  g_assert_true(calor_result_rename(in_folder("run"), in_folder("best"), NULL));
  assert_listed("best* flat* run.7 v1.2* ");
  g_assert_true(g_file_test(in_folder("run"), G_FILE_TEST_IS_REGULAR));
}

static void test_failed_rename_is_undone(gpointer fixture, gconstpointer data)
{
  static const char *const obstacles[] = { "best.0", "best.1" };

  for (guint i = 0; i < G_N_ELEMENTS(obstacles); i++) {
    g_assert_true(g_file_set_contents(in_folder(obstacles[i]), "", -1, NULL));
    g_assert_false(calor_result_rename(in_folder("flat"), in_folder("best"), NULL));
    assert_listed("flat* run* run.7 v1.2* ");
    g_assert_cmpint(g_unlink(in_folder(obstacles[i])), ==, 0);
  }
}

int main(int argc, char **argv)
{
  g_test_init(&argc, &argv, NULL);
  g_test_add_vtable("/job-parts/list", 0, NULL, set_up, test_one_entry_for_a_job, tear_down);
  g_test_add_vtable("/job-parts/rename", 0, NULL, set_up, test_rename_takes_the_job_alone,
                    tear_down);
  g_test_add_vtable("/job-parts/undo", 0, NULL, set_up, test_failed_rename_is_undone, tear_down);
  return g_test_run();
}
