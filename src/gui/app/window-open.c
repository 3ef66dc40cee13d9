#include "window-private.h"

#include "compare-dialog.h"
#include "dialogs.h"
#include "job-parts.h"
#include "job.h"
#include "name-dialog.h"
#include "project-file.h"
#include "result-dir.h"
#include "result-name.h"
#include "settings.h"

#include <glib/gi18n.h>

CalorConfigurePage *calor_window_configure(CalorWindow *self, CalorProject *project)
{
  GtkWidget *tab;

  for (int i = 0; (tab = calor_window_nth_tab(self, i)); i++) {
    if (CALOR_IS_CONFIGURE_PAGE(tab)
        && calor_configure_page_get_project(CALOR_CONFIGURE_PAGE(tab)) == project) {
      calor_window_select_tab(self, tab);
      return CALOR_CONFIGURE_PAGE(tab);
    }
  }
  tab = calor_configure_page_new(project);
  g_signal_connect_object(tab, "start", G_CALLBACK(calor_window_on_start), self, G_CONNECT_SWAPPED);
  calor_window_add_tab(self, tab);
  return CALOR_CONFIGURE_PAGE(tab);
}

static CalorProject *ensure_project(CalorWindow *self, const char *dir)
{
  g_autoptr(CalorRunConfig) config = calor_run_config_new();
  g_autoptr(GError) error = NULL;

  if (calor_project_file_exists(dir) || calor_project_file_write(dir, config, &error))
    return calor_workspace_open_project(self->workspace, dir);

  g_autofree char *body = g_strdup_printf(_("%s Choose another location."), error->message);
  calor_show_error(GTK_WIDGET(self), _("Cannot Create the Project"), body);
  return NULL;
}

static gboolean is_free_for(const char *dir, const char *program)
{
  g_autoptr(CalorRunConfig) config = calor_project_file_read(dir, NULL);
  const char *stored = config ? calor_run_config_get(config, "application") : NULL;

  return stored ? !*stored || g_str_equal(stored, program) : !g_file_test(dir, G_FILE_TEST_EXISTS);
}

CalorProject *calor_window_ensure_project_for(CalorWindow *self, const char *program)
{
  g_autofree char *parent = calor_projects_default_dir();
  g_autofree char *name = g_filename_display_basename(program);
  gboolean is_usable = name[0] != '.' && name[0] != '/';
  g_autofree char *first = g_build_filename(parent, is_usable ? name : _("project"), NULL);
  g_autofree char *dir = g_strdup(first);

  /* Many programs are called a.out or main. */
  for (guint number = 2; !is_free_for(dir, program); number++) {
    g_free(dir);
    dir = g_strdup_printf("%s-%u", first, number);
  }
  return ensure_project(self, dir);
}

static void on_project_named(CalorWindow *self, const char *response, CalorNameDialog *dialog)
{
  g_autofree char *dir = calor_name_dialog_get_path(dialog);
  CalorProject *project = ensure_project(self, dir);

  if (project)
    calor_window_configure(self, project);
}

static char *suggest_project_dir(void)
{
  g_autofree char *parent = calor_projects_default_dir();

  for (guint number = 1;; number++) {
    g_autofree char *dir = g_strdup_printf("%s/%s%u", parent, _("project"), number);

    if (!g_file_test(dir, G_FILE_TEST_EXISTS))
      return g_steal_pointer(&dir);
  }
}

void calor_window_ask_new_project(CalorWindow *self)
{
  g_autofree char *dir = suggest_project_dir();
  CalorNameDialog *dialog =
      calor_name_dialog_new(GTK_WINDOW(self), _("New Project"), _("C_reate"), dir);

  adw_message_dialog_set_body(ADW_MESSAGE_DIALOG(dialog),
                              _("A project is a folder that remembers how to run your program, and "
                                "holds its results."));
  calor_name_dialog_offer_location(dialog);
  g_signal_connect_swapped(dialog, "response::accept", G_CALLBACK(on_project_named), self);
  gtk_window_present(GTK_WINDOW(dialog));
}

void calor_window_ask_comparison(CalorWindow *self, const char *const *result_dirs)
{
  gtk_window_present(calor_compare_dialog_new(GTK_WINDOW(self), self->workspace, result_dirs));
}

static CalorResultTab *show_results(CalorWindow *self, const char *const *dirs)
{
  GtkWidget *tab;

  for (int i = 0; (tab = calor_window_nth_tab(self, i)); i++) {
    if (CALOR_IS_RESULT_TAB(tab) && !calor_result_tab_has_failed(CALOR_RESULT_TAB(tab))
        && g_strv_equal(calor_result_tab_get_dirs(CALOR_RESULT_TAB(tab)), dirs)) {
      calor_result_tab_refresh(CALOR_RESULT_TAB(tab));
      calor_window_select_tab(self, tab);
      return CALOR_RESULT_TAB(tab);
    }
  }
  tab = !dirs[1] && calor_result_is_batch(dirs[0]) ? calor_window_new_job_tab(self, dirs[0])
                                                   : calor_result_tab_new(dirs);
  calor_window_add_tab(self, tab);
  /* The ranks of a comparison would crowd the navigator. */
  for (const char *const *dir = dirs; *dir; dir++) {
    if (!dirs[1] || calor_result_is_remote(*dir) || !calor_job_is_partial(*dir))
      calor_workspace_add_result(self->workspace, *dir);
  }
  return CALOR_RESULT_TAB(tab);
}

static void configure_program(CalorWindow *self, const char *program)
{
  CalorProject *project = calor_window_ensure_project_for(self, program);

  if (!project)
    return;

  CalorConfigurePage *page = calor_window_configure(self, project);
  g_autoptr(CalorRunConfig) config = calor_run_config_copy(calor_configure_page_get_config(page));
  calor_run_config_set(config, "application", program);
  calor_configure_page_propose(page, config, NULL);
}

/* A file of a project or a result stands for its folder. */
static char *resolve(const char *typed)
{
  if (calor_result_is_remote(typed) && !calor_job_exists(typed))
    return g_strdup(typed);

  g_autofree char *path = g_canonicalize_filename(typed, NULL);
  g_autofree char *parent = g_path_get_dirname(path);
  if (g_str_has_suffix(path, CALOR_BATCH_SUFFIX))
    return g_strndup(path, strlen(path) - strlen(CALOR_BATCH_SUFFIX));
  if (g_file_test(path, G_FILE_TEST_IS_REGULAR) && !calor_result_needs_copy(path)
      && (calor_result_dir_is_result(parent) || g_str_has_suffix(path, "/" CALOR_PROJECT_FILE)))
    return g_steal_pointer(&parent);
  return g_steal_pointer(&path);
}

/* A folder of results stands for its latest, and any other for its perf.data. What is no result is
 * left to the result page. */
static char *resolve_result(const char *path)
{
  char *latest = calor_result_exists(path) ? NULL : calor_result_dir_find_latest(path, NULL);
  g_autofree char *recording = g_build_filename(path, "perf.data", NULL);

  if (!latest && !calor_result_exists(path) && calor_result_exists(recording))
    return g_steal_pointer(&recording);
  return latest ? latest : g_strdup(path);
}

/* Returns whether that is all that there is to open. */
static gboolean open_project_or_program(CalorWindow *self, const char *path, gboolean wants_result)
{
  if (calor_project_file_exists(path)) {
    CalorProject *project = calor_workspace_open_project(self->workspace, path);

    if (!wants_result)
      calor_window_configure(self, project);
    return !wants_result;
  }
  /* A job is often named after its program. */
  if (wants_result || calor_result_exists(path) || !g_file_test(path, G_FILE_TEST_IS_REGULAR)
      || !g_file_test(path, G_FILE_TEST_IS_EXECUTABLE))
    return FALSE;
  configure_program(self, path);
  return TRUE;
}

void calor_window_open(CalorWindow *self, const char *const *paths, const char *view,
                       const char *function)
{
  gboolean wants_result = paths[1] || view || function;
  g_autoptr(GPtrArray) dirs = g_ptr_array_new_null_terminated(2, g_free, TRUE);

  for (; *paths; paths++) {
    g_autofree char *path = resolve(*paths);

    if (!g_utf8_validate(path, -1, NULL)) {
      calor_show_toast(GTK_WIDGET(self), _("Rename %s to open it: its name is not UTF-8"), path);
      return;
    }
    if (open_project_or_program(self, path, wants_result))
      return;
    g_ptr_array_add(dirs, resolve_result(path));
  }

  CalorResultTab *tab = show_results(self, (const char *const *)dirs->pdata);
  if (view || function)
    calor_result_tab_show(tab, view, function);
}

void calor_window_open_chosen(CalorWindow *self, const char *const *paths)
{
  g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(2, g_free, TRUE);

  for (; *paths; paths++) {
    g_autofree char *job = calor_job_of_part(*paths);
    const char *name = job ? job : *paths;

    if (!g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL))
      g_ptr_array_add(names, g_strdup(name));
  }
  calor_window_open(self, (const char *const *)names->pdata, NULL, NULL);
}

void calor_window_restore(CalorWindow *self)
{
  g_autofree char *dir = g_settings_get_string(calor_settings_get(), "last-project");
  CalorProject *project = calor_workspace_find_project(self->workspace, dir);

  if (project)
    calor_window_configure(self, project);
  else
    gtk_widget_grab_focus(self->welcome_page);
}
