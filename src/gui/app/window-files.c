#include "window-private.h"

#include "dialogs.h"
#include "name-dialog.h"

#include <glib/gi18n.h>

static gboolean shows(GtkWidget *tab, const char *path)
{
  if (CALOR_IS_CONFIGURE_PAGE(tab))
    return g_str_equal(
        calor_project_get_dir(calor_configure_page_get_project(CALOR_CONFIGURE_PAGE(tab))), path);

  for (const char *const *dir = calor_result_tab_get_dirs(CALOR_RESULT_TAB(tab)); *dir; dir++) {
    g_autofree char *parent = g_path_get_dirname(*dir);

    if (g_str_equal(*dir, path) || g_str_equal(parent, path))
      return TRUE;
  }
  return FALSE;
}

static gboolean refuse_while_running(CalorWindow *self, const char *path)
{
  CalorResultTab *running = calor_window_running_tab(self);

  if (!running || !shows(GTK_WIDGET(running), path))
    return FALSE;
  calor_show_toast(GTK_WIDGET(self), _("Stop the run first"));
  return TRUE;
}

void calor_window_forget(CalorWindow *self, const char *path)
{
  if (refuse_while_running(self, path))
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

  for (const char *const *dir = calor_result_tab_get_dirs(tab); *dir; dir++)
    g_strv_builder_add(builder, g_str_equal(*dir, old_dir) ? new_dir : *dir);

  g_auto(GStrv) dirs = g_strv_builder_end(builder);
  calor_result_tab_set_dirs(tab, (const char *const *)dirs);
}

static void on_renamed(CalorWindow *self, const char *response, CalorNameDialog *dialog)
{
  const char *old_dir = calor_name_dialog_get_first_path(dialog);
  g_autofree char *new_dir = calor_name_dialog_get_path(dialog);
  g_autoptr(GFile) from = g_file_new_for_path(old_dir);
  g_autoptr(GFile) to = g_file_new_for_path(new_dir);
  g_autoptr(GError) error = NULL;
  GtkWidget *tab;

  if (!g_file_move(from, to, G_FILE_COPY_NO_FALLBACK_FOR_MOVE, NULL, NULL, NULL, &error)) {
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

void calor_window_ask_rename(CalorWindow *self, const char *result_dir)
{
  if (refuse_while_running(self, result_dir))
    return;

  CalorNameDialog *dialog =
      calor_name_dialog_new(GTK_WINDOW(self), _("Rename Result"), _("_Rename"), result_dir);
  g_signal_connect_swapped(dialog, "response::accept", G_CALLBACK(on_renamed), self);
  gtk_window_present(GTK_WINDOW(dialog));
}

static void on_trashed(GObject *source, GAsyncResult *result, gpointer data)
{
  g_autoptr(CalorWindow) self = data;
  const char *path = g_file_peek_path(G_FILE(source));
  g_autofree char *name = g_filename_display_basename(path);
  g_autoptr(GError) error = NULL;

  if (!self->workspace)
    return;
  if (g_file_trash_finish(G_FILE(source), result, &error)) {
    calor_window_forget(self, path);
    calor_show_toast(GTK_WIDGET(self), _("%s was moved to the trash"), name);
    return;
  }

  g_autofree char *body = g_strdup_printf(
      _("%s. Nothing was deleted; to be rid of the result, delete %s"), error->message, path);
  calor_show_error(GTK_WIDGET(self), _("Cannot Move the Result to the Trash"), body);
}

void calor_window_trash(CalorWindow *self, const char *result_dir)
{
  g_autoptr(GFile) file = g_file_new_for_path(result_dir);

  if (!refuse_while_running(self, result_dir))
    g_file_trash_async(file, G_PRIORITY_DEFAULT, NULL, on_trashed, g_object_ref(self));
}
