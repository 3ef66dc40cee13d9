#include "project-file.h"

#include <errno.h>
#include <glib/gi18n.h>
#include <glib/gstdio.h>

enum {
  FORMAT = 1
};

static char *file_path(const char *project_dir)
{
  return g_build_filename(project_dir, CALOR_PROJECT_FILE, NULL);
}

gboolean calor_project_file_exists(const char *project_dir)
{
  g_autofree char *path = file_path(project_dir);

  return g_file_test(path, G_FILE_TEST_IS_REGULAR);
}

static CalorRunConfig *load(GKeyFile *file, const char *path, GError **error)
{
  GKeyFileFlags keep_all = G_KEY_FILE_KEEP_COMMENTS | G_KEY_FILE_KEEP_TRANSLATIONS;
  g_autoptr(GError) problem = NULL;
  CalorRunConfig *config = NULL;
  int format = 0;

  if (g_key_file_load_from_file(file, path, keep_all, &problem))
    format = g_key_file_get_integer(file, "Project", "format", &problem);
  if (format > FORMAT) {
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
                _("%s was written by a newer Calor (format %d). Update Calor to use it."), path,
                format);
    return NULL;
  }
  if (!problem)
    config = calor_run_config_read(file, &problem);
  if (problem && problem->domain == G_FILE_ERROR)
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_FAILED, _("Cannot read %s: %s."), path,
                problem->message);
  else if (problem)
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
                _("%s is damaged, and is left as it is: %.200s"), path, problem->message);
  return config;
}

CalorRunConfig *calor_project_file_read(const char *project_dir, GError **error)
{
  g_autofree char *path = file_path(project_dir);
  g_autoptr(GKeyFile) file = g_key_file_new();

  return load(file, path, error);
}

static gboolean refuse_write(const char *project_dir, GError **error)
{
  int code = errno;

  g_set_error(error, G_IO_ERROR, g_io_error_from_errno(code), _("Cannot write in %s: %s."),
              project_dir, g_strerror(code));
  return FALSE;
}

gboolean calor_project_file_write(const char *project_dir, const CalorRunConfig *config,
                                  GError **error)
{
  g_autofree char *path = file_path(project_dir);
  g_autoptr(GKeyFile) file = g_key_file_new();
  gboolean exists = g_file_test(path, G_FILE_TEST_EXISTS);
  g_autoptr(CalorRunConfig) stored = exists ? load(file, path, error) : NULL;

  if (exists && !stored)
    return FALSE;

  g_autofree char *before = g_key_file_to_data(file, NULL, NULL);
  if (!exists)
    g_key_file_set_integer(file, "Project", "format", FORMAT);
  calor_run_config_write(config, file);
  g_autofree char *after = g_key_file_to_data(file, NULL, NULL);

  if (g_str_equal(before, after))
    return TRUE;
  if (g_mkdir_with_parents(project_dir, 0777) != 0 || g_access(project_dir, W_OK) != 0)
    return refuse_write(project_dir, error);
  return g_file_set_contents(path, after, -1, error);
}

char *calor_project_file_set_aside(const char *project_dir, GError **error)
{
  g_autofree char *path = file_path(project_dir);
  g_autofree char *aside = g_strconcat(path, ".old", NULL);

  for (guint i = 2; g_file_test(aside, G_FILE_TEST_EXISTS); i++) {
    g_free(aside);
    aside = g_strdup_printf("%s.old%u", path, i);
  }
  if (g_rename(path, aside) != 0) {
    refuse_write(project_dir, error);
    return NULL;
  }
  return g_steal_pointer(&aside);
}
