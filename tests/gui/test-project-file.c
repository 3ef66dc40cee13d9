#include "project-file.h"

#include "../scratch-dir.h"

/* As the first release wrote it, with what a later one or a user may add. */
static const char format_1[] = "# Nightly run\n\n"
                               "[Project]\n"
                               "format=1\n"
                               "\n"
                               "[Run]\n"
                               "analysis=hotspots\n"
                               "application=/opt/my solver/é\n"
                               "parameters=-n 'a b' c\\\\d\n"
                               "knob.sampling-mode=hw\n"
                               "launcher=mpirun\n"
                               "\n"
                               "[Later]\n"
                               "colour=blue\n";

/* Each test has a project of its own. */
static const char *dir(void)
{
  return g_test_get_path() + 1;
}

static void store(const char *text)
{
  g_autofree char *path = g_build_filename(dir(), CALOR_PROJECT_FILE, NULL);

  g_mkdir_with_parents(dir(), 0700);
  g_assert_true(g_file_set_contents(path, text, -1, NULL));
}

static char *stored(const char *name)
{
  g_autofree char *path = g_build_filename(dir(), name, NULL);
  char *text = NULL;

  g_assert_true(g_file_get_contents(path, &text, NULL, NULL));
  return text;
}

static void test_keeps_the_unknown(void)
{
  store(format_1);
  g_autoptr(CalorRunConfig) config = calor_project_file_read(dir(), NULL);
  g_assert_cmpstr(calor_run_config_get(config, "application"), ==, "/opt/my solver/é");
  g_assert_cmpstr(calor_run_config_get(config, "parameters"), ==, "-n 'a b' c\\d");

  calor_run_config_set(config, "knob.sampling-mode", "sw");
  g_assert_true(calor_project_file_write(dir(), config, NULL));
  g_autoptr(GString) expected = g_string_new(format_1);
  g_autofree char *text = stored(CALOR_PROJECT_FILE);
  g_string_replace(expected, "=hw", "=sw", 1);
  g_assert_cmpstr(text, ==, expected->str);
}

static void test_round_trip(void)
{
  const char *script = "-c 'a\n\tb \\n ; # ='";
  g_autoptr(CalorRunConfig) config = calor_run_config_new();

  calor_run_config_set(config, "parameters", script);
  g_assert_true(calor_project_file_write(dir(), config, NULL));
  g_autoptr(CalorRunConfig) read = calor_project_file_read(dir(), NULL);
  g_assert_cmpstr(calor_run_config_get(read, "parameters"), ==, script);
}

static void test_never_overwrites(void)
{
  static const struct {
    const char *text;
    int code;
  } cases[] = {
    { "", G_IO_ERROR_INVALID_DATA },
    { "<<<<<<< HEAD\n[Project]\nformat=1\n", G_IO_ERROR_INVALID_DATA },
    { "[Project]\nformat=one\n", G_IO_ERROR_INVALID_DATA },
    { "[Project]\nformat=1\n[Run]\nparameters=a\\d\n", G_IO_ERROR_INVALID_DATA },
    { "[Project]\nformat=1\n[Run]\napplication=\xe9\n", G_IO_ERROR_INVALID_DATA },
    { "[Project]\nformat=2\n", G_IO_ERROR_NOT_SUPPORTED },
  };
  g_autoptr(CalorRunConfig) config = calor_run_config_new();

  calor_run_config_set(config, "application", "new");
  for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(GError) error = NULL;

    store(cases[i].text);
    g_assert_null(calor_project_file_read(dir(), &error));
    g_assert_error(error, G_IO_ERROR, cases[i].code);
    g_assert_false(calor_project_file_write(dir(), config, NULL));
    g_autofree char *text = stored(CALOR_PROJECT_FILE);
    g_assert_cmpstr(text, ==, cases[i].text);
  }
}

static void test_set_aside(void)
{
  store("first");
  g_free(calor_project_file_set_aside(dir(), NULL));
  store("second");
  g_free(calor_project_file_set_aside(dir(), NULL));

  g_autofree char *first = stored(CALOR_PROJECT_FILE ".old");
  g_autofree char *second = stored(CALOR_PROJECT_FILE ".old2");
  g_assert_cmpstr(first, ==, "first");
  g_assert_cmpstr(second, ==, "second");
}

int main(int argc, char **argv)
{
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/project-file/keeps-the-unknown", test_keeps_the_unknown);
  g_test_add_func("/project-file/round-trip", test_round_trip);
  g_test_add_func("/project-file/never-overwrites", test_never_overwrites);
  g_test_add_func("/project-file/set-aside", test_set_aside);
  return run_tests_in_scratch_dir();
}
