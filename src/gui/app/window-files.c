#include "window-private.h"

#include "dialogs.h"
#include "job-parts.h"
#include "name-dialog.h"
#include "result-name.h"

#include <glib/gi18n.h>

/* What follows a result's name in that of itself, or of some of its ranks; else NULL. */
static const char *find_suffix(const char *dir, const char *result_dir)
{
  const char *suffix = g_str_has_prefix(dir, result_dir) ? dir + strlen(result_dir) : NULL;

  /* The job has gone from there by now, unlike another result whose name starts so. */
  return suffix && (!*suffix || (*suffix == '.' && !calor_result_exists(dir))) ? suffix : NULL;
}

static gboolean shows(GtkWidget *tab, const char *path)
{
  if (CALOR_IS_CONFIGURE_PAGE(tab))
    return g_str_equal(
        calor_project_get_dir(calor_configure_page_get_project(CALOR_CONFIGURE_PAGE(tab))), path);

  for (const char *const *dir = calor_result_tab_get_dirs(CALOR_RESULT_TAB(tab)); *dir; dir++) {
    g_autofree char *parent = g_path_get_dirname(*dir);

    if (find_suffix(*dir, path) || g_str_equal(parent, path))
      return TRUE;
  }
  return FALSE;
}

gboolean calor_window_refuse_while_running(CalorWindow *self, const char *path)
{
  CalorResultTab *running = calor_window_running_tab(self);

  if (!running || !shows(GTK_WIDGET(running), path))
    return FALSE;
  calor_show_toast(GTK_WIDGET(self), _("Stop the run first"));
  return TRUE;
}

void calor_window_forget(CalorWindow *self, const char *path)
{
  if (calor_window_refuse_while_running(self, path))
    return;
  for (int i = adw_tab_view_get_n_pages(self->tabs); i-- > 0;) {
    GtkWidget *tab = calor_window_nth_tab(self, i);

    if (shows(tab, path))
      calor_window_close_tab(self, tab);
    else if (CALOR_IS_RESULT_TAB(tab))
      calor_result_tab_follow_earlier(CALOR_RESULT_TAB(tab), path, NULL);
  }
  calor_workspace_remove(self->workspace, path);
}

static void follow_rename(CalorResultTab *tab, const char *old_dir, const char *new_dir)
{
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();

  for (const char *const *dir = calor_result_tab_get_dirs(tab); *dir; dir++) {
    const char *suffix = find_suffix(*dir, old_dir);
    g_autofree char *name = suffix ? g_strconcat(new_dir, suffix, NULL) : g_strdup(*dir);

    g_strv_builder_add(builder, name);
  }

  g_auto(GStrv) dirs = g_strv_builder_end(builder);
  calor_result_tab_set_dirs(tab, (const char *const *)dirs);
}

/* The data of the task is the result's name and, for a rename, its new one. */
static void move_in_thread(GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  const char *const *names = data;
  GError *error = NULL;

  if (names[1] ? calor_result_rename(names[0], names[1], &error)
               : calor_result_trash(names[0], &error))
    g_task_return_boolean(task, TRUE);
  else
    g_task_return_error(task, error);
}

static void start_move(CalorWindow *self, const char *result_dir, const char *new_dir,
                       GAsyncReadyCallback done)
{
  g_autoptr(GTask) task = g_task_new(self, NULL, done, NULL);

  g_task_set_task_data(task, g_strdupv((char *[]){ (char *)result_dir, (char *)new_dir, NULL }),
                       (GDestroyNotify)g_strfreev);
  g_task_run_in_thread(task, move_in_thread);
}

static gboolean refuse_move(CalorWindow *self, const char *result_dir)
{
  const char *reason =
      calor_result_is_remote(result_dir)  ? _("Do that on the result’s host")
      : calor_result_is_batch(result_dir) ? _("Its batch job has not delivered it yet")
      : calor_job_is_partial(result_dir)  ? _("This is part of a job. Do that to the whole job")
                                          : NULL;

  if (reason)
    calor_show_toast(GTK_WIDGET(self), "%s", reason);
  return reason || calor_window_refuse_while_running(self, result_dir);
}

static void on_renamed(GObject *source, GAsyncResult *result, gpointer unused)
{
  CalorWindow *self = CALOR_WINDOW(source);
  const char *const *names = g_task_get_task_data(G_TASK(result));
  const char *old_dir = names[0], *new_dir = names[1];
  g_autoptr(GError) error = NULL;
  GtkWidget *tab;

  if (!self->workspace)
    return;
  if (!g_task_propagate_boolean(G_TASK(result), &error)) {
    calor_show_error(GTK_WIDGET(self), _("Cannot Rename the Result"), error->message);
    return;
  }
  for (int i = 0; (tab = calor_window_nth_tab(self, i)); i++) {
    if (CALOR_IS_RESULT_TAB(tab) && shows(tab, old_dir))
      follow_rename(CALOR_RESULT_TAB(tab), old_dir, new_dir);
    else if (CALOR_IS_RESULT_TAB(tab))
      calor_result_tab_follow_earlier(CALOR_RESULT_TAB(tab), old_dir, new_dir);
  }
  calor_workspace_remove(self->workspace, old_dir);
  calor_workspace_add_result(self->workspace, new_dir);
}

static void on_name_chosen(CalorWindow *self, const char *response, CalorNameDialog *dialog)
{
  g_autofree char *new_dir = calor_name_dialog_get_path(dialog);

  start_move(self, calor_name_dialog_get_first_path(dialog), new_dir, on_renamed);
}

void calor_window_ask_rename(CalorWindow *self, const char *result_dir)
{
  if (refuse_move(self, result_dir))
    return;

  CalorNameDialog *dialog =
      calor_name_dialog_new(GTK_WINDOW(self), _("Rename Result"), _("_Rename"), result_dir);
  g_signal_connect_swapped(dialog, "response::accept", G_CALLBACK(on_name_chosen), self);
  gtk_window_present(GTK_WINDOW(dialog));
}

static void on_trashed(GObject *source, GAsyncResult *result, gpointer unused)
{
  CalorWindow *self = CALOR_WINDOW(source);
  const char *path = *(char **)g_task_get_task_data(G_TASK(result));
  g_autofree char *name = g_filename_display_basename(path);
  g_autoptr(GError) error = NULL;

  if (!self->workspace)
    return;
  if (!g_task_propagate_boolean(G_TASK(result), &error)) {
    calor_show_error(GTK_WIDGET(self), _("Cannot Move the Result to the Trash"), error->message);
    return;
  }
  calor_window_forget(self, path);
  calor_show_toast(GTK_WIDGET(self), _("%s was moved to the trash"), name);
}

void calor_window_trash(CalorWindow *self, const char *result_dir)
{
  if (!refuse_move(self, result_dir))
    start_move(self, result_dir, NULL, on_trashed);
}
