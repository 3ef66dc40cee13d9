/* The tabs of batch jobs. */
#include "window-private.h"

#include "dialogs.h"
#include "result-name.h"

#include <glib/gi18n.h>

static void on_job_ended(CalorWindow *self, GtkWidget *tab)
{
  const char *dir = calor_result_tab_get_dirs(CALOR_RESULT_TAB(tab))[0];
  g_autofree char *name = calor_result_short_name(dir);

  if (!self->workspace)
    return;
  calor_workspace_add_result(self->workspace, dir);
  if (calor_window_current_tab(self) == tab)
    return;
  adw_tab_page_set_needs_attention(adw_tab_view_get_page(self->tabs, tab), TRUE);
  calor_show_toast(GTK_WIDGET(self), _("The batch job of %s has ended"), name);
}

static GtkWidget *watch(CalorWindow *self, GtkWidget *tab)
{
  g_hash_table_add(self->followed_jobs,
                   g_strdup(calor_result_tab_get_dirs(CALOR_RESULT_TAB(tab))[0]));
  g_signal_connect_object(tab, "job-ended", G_CALLBACK(on_job_ended), self, G_CONNECT_SWAPPED);
  return tab;
}

void calor_window_submit(CalorWindow *self, CalorRunCommand *command, const CalorRunConfig *config,
                         const char *earlier_dir)
{
  calor_window_add_tab(self, watch(self, calor_result_tab_new_for_batch(
                                             command->result_dir, command, config, earlier_dir)));
}

GtkWidget *calor_window_new_job_tab(CalorWindow *self, const char *result_dir)
{
  return watch(self, calor_result_tab_new_for_batch(result_dir, NULL, NULL, NULL));
}

static void follow(CalorWindow *self, CalorProject *project, const char *result_dir)
{
  GtkWidget *tab = calor_window_new_job_tab(self, result_dir);

  /* Who opens a project with a job under way has come to see that. */
  if (!calor_window_current_results(self) && calor_window_current_project(self) == project)
    calor_window_add_tab(self, tab);
  else
    calor_window_append_tab(self, tab);
}

void calor_window_follow_jobs(CalorWindow *self)
{
  GPtrArray *projects = self->workspace ? calor_workspace_get_projects(self->workspace) : NULL;

  for (guint i = 0; projects && i < projects->len; i++) {
    GPtrArray *results = calor_project_get_results(projects->pdata[i]);

    for (guint j = 0; j < results->len; j++) {
      const CalorResultInfo *info = results->pdata[j];

      if (info->kind == CALOR_RESULT_BATCH
          && !g_hash_table_contains(self->followed_jobs, info->path)
          && calor_batch_is_own(info->path))
        follow(self, projects->pdata[i], info->path);
    }
  }
}

static void forget_job(CalorWindow *self, const char *result_dir)
{
  g_autoptr(GError) error = NULL;

  if (!calor_result_is_batch(result_dir) || calor_batch_forget(result_dir, &error))
    calor_window_forget(self, result_dir);
  else
    calor_show_error(GTK_WIDGET(self), _("Cannot Forget the Job"), error->message);
}

static void on_forget_confirmed(CalorWindow *self, const char *response, GObject *dialog)
{
  forget_job(self, g_object_get_data(dialog, "result-dir"));
}

void calor_window_ask_forget_job(CalorWindow *self, const char *result_dir)
{
  AdwMessageDialog *dialog = calor_question_new(
      GTK_WIDGET(self), _("Forget the Job?"),
      _("It leaves the project, and its result is not fetched. It is not cancelled, and its files "
        "stay where they are."),
      _("_Forget"), ADW_RESPONSE_DESTRUCTIVE);

  g_object_set_data_full(G_OBJECT(dialog), "result-dir", g_strdup(result_dir), g_free);
  g_signal_connect_object(dialog, "response::accept", G_CALLBACK(on_forget_confirmed), self,
                          G_CONNECT_SWAPPED);
  gtk_window_present(GTK_WINDOW(dialog));
}
