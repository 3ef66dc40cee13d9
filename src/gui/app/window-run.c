#include "window-private.h"

#include "dialogs.h"
#include "install-paths.h"
#include "project-file.h"
#include "result-name.h"
#include "run-history.h"
#include "shell-words.h"

#include <glib/gi18n.h>

CalorResultTab *calor_window_running_tab(CalorWindow *self)
{
  GtkWidget *tab;

  for (int i = 0; (tab = calor_window_nth_tab(self, i)); i++) {
    if (CALOR_IS_RESULT_TAB(tab) && calor_result_tab_is_running(CALOR_RESULT_TAB(tab)))
      return CALOR_RESULT_TAB(tab);
  }
  return NULL;
}

static void on_collection_changed(CalorWindow *self, CalorCollection *collection)
{
  if (self->workspace && calor_collection_has_ended(collection))
    calor_workspace_add_result(self->workspace,
                               calor_collection_get_command(collection)->result_dir);
}

/* A second run here would take CPU time from the first, and spoil both. A job has its number in the
 * project only once it is submitted. */
static gboolean refuse_second_run(CalorWindow *self)
{
  GtkWidget *tab;

  for (int i = 0; (tab = calor_window_nth_tab(self, i)); i++) {
    if (!CALOR_IS_RESULT_TAB(tab))
      continue;

    const CalorBatchReport *batch = calor_result_tab_get_batch(CALOR_RESULT_TAB(tab));
    gboolean is_submitting = batch && batch->phase == CALOR_PHASE_SUBMITTING;
    if (!is_submitting && !calor_result_tab_is_running(CALOR_RESULT_TAB(tab)))
      continue;
    calor_window_select_tab(self, tab);
    calor_show_toast(GTK_WIDGET(self), "%s",
                     is_submitting ? _("Wait until this job is submitted")
                                   : _("Stop this run, or wait for it, before the next"));
    return TRUE;
  }
  return FALSE;
}

static void close_failed_runs(CalorWindow *self)
{
  for (int i = adw_tab_view_get_n_pages(self->tabs); i-- > 0;) {
    GtkWidget *tab = calor_window_nth_tab(self, i);

    if (CALOR_IS_RESULT_TAB(tab) && calor_result_tab_has_failed(CALOR_RESULT_TAB(tab)))
      calor_window_close_tab(self, tab);
  }
}

static void start_run(CalorWindow *self, CalorProject *project, const CalorRunConfig *config,
                      gboolean paused, const char *earlier_dir)
{
  if (refuse_second_run(self))
    return;

  g_autofree char *refusal = calor_project_check_writable(calor_project_get_dir(project));
  g_autoptr(CalorRunCommand) command =
      calor_run_command_new(config, calor_project_get_dir(project), paused);
  if (refusal || g_hash_table_size(command->problems) > 0) {
    calor_configure_page_propose(calor_window_configure(self, project), config,
                                 refusal ? NULL : _("Mend the marked field to run this again."));
    return;
  }
  if (command->where == CALOR_WHERE_BATCH) {
    calor_window_submit(self, g_steal_pointer(&command), config, earlier_dir);
    close_failed_runs(self);
    return;
  }

  g_autoptr(GError) error = NULL;
  g_autoptr(CalorCollection) collection = calor_collection_start(g_steal_pointer(&command), &error);
  if (!collection) {
    g_autofree char *body = g_strdup_printf(_("%s. Install Calor again."), error->message);

    calor_show_error(GTK_WIDGET(self), _("Cannot Start the Collector"), body);
    return;
  }
  g_signal_connect_object(collection, "changed", G_CALLBACK(on_collection_changed), self,
                          G_CONNECT_SWAPPED);
  calor_window_add_tab(self, calor_result_tab_new_for_run(collection, config, earlier_dir));
  close_failed_runs(self);
}

static const char *find_latest_result(CalorProject *project, const CalorRunConfig *config)
{
  g_autofree char *program = g_path_get_basename(calor_run_config_get(config, "application"));
  gboolean launches = calor_run_config_what(config) == CALOR_WHAT_LAUNCH;
  GPtrArray *results = calor_project_get_results(project);

  for (guint i = results->len; launches && i-- > 0;) {
    const CalorResultInfo *info = results->pdata[i];

    if (g_str_equal(info->program, program) && info->is_check == calor_run_config_is_check(config)
        && g_utf8_validate(info->path, -1, NULL))
      return info->path;
  }
  return NULL;
}

void calor_window_on_start(CalorWindow *self, gboolean paused, CalorConfigurePage *page)
{
  CalorProject *project = calor_configure_page_get_project(page);
  const CalorRunConfig *config = calor_configure_page_get_config(page);

  start_run(self, project, config, paused, find_latest_result(project, config));
}

static void review(CalorWindow *self, CalorProject *project, const CalorManifest *manifest,
                   const char *result_dir, const char *analysis)
{
  CalorConfigurePage *page = calor_window_configure(self, project);
  g_autoptr(CalorRunConfig) config = calor_run_config_copy(calor_configure_page_get_config(page));
  g_autofree char *name = g_filename_display_basename(result_dir);
  g_autofree char *reason = g_strdup_printf(
      _("This command comes from %s, which was not collected from your window. Check it, and the "
        "environment and advanced options, before you press Start."),
      name);

  calor_run_config_set_from_manifest(config, manifest);
  if (analysis)
    calor_run_config_set(config, "analysis", analysis);
  calor_configure_page_propose(page, config, reason);
}

/* With no other analysis, a run of this window's starts at once. */
static void repeat(CalorWindow *self, const char *result_dir, const char *analysis)
{
  g_autoptr(GError) error = NULL;
  g_autoptr(CalorManifest) manifest = calor_result_read_manifest(result_dir, &error);

  if (!analysis && refuse_second_run(self))
    return;
  if (!manifest || (!manifest->command[0] && !manifest->is_system_wide)) {
    calor_show_error(GTK_WIDGET(self), _("Cannot Run This Again"),
                     error ? error->message : _("The result does not say what was run."));
    return;
  }

  g_autoptr(CalorRunConfig) config = calor_run_history_find(manifest);
  g_autofree char *parent = g_path_get_dirname(result_dir);
  CalorProject *project = calor_project_file_exists(parent)
                              ? calor_workspace_open_project(self->workspace, parent)
                              : calor_window_ensure_project_for(
                                  self, manifest->command[0] ? manifest->command[0] : _("system"));
  if (project && config && analysis) {
    calor_run_config_set(config, "analysis", analysis);
    calor_configure_page_propose(calor_window_configure(self, project), config, NULL);
  } else if (project && config) {
    start_run(self, project, config, FALSE, result_dir);
  } else if (project) {
    review(self, project, manifest, result_dir, analysis);
  }
}

void calor_window_run_again(CalorWindow *self, const char *result_dir)
{
  repeat(self, result_dir, NULL);
}

void calor_window_set_up_analysis(CalorWindow *self, const char *result_dir, const char *analysis)
{
  repeat(self, result_dir, analysis);
}

void calor_window_run_current(CalorWindow *self)
{
  CalorResultTab *tab = calor_window_current_results(self);
  CalorProject *project = calor_window_current_project(self);

  if (!tab) {
    CalorConfigurePage *page = CALOR_CONFIGURE_PAGE(calor_window_current_tab(self));

    /* The key that asked for a review may be held down, or pressed twice. */
    if (calor_configure_page_is_under_review(page))
      calor_show_toast(GTK_WIDGET(self), _("Check the command, then press Start"));
    else
      calor_configure_page_start(page, FALSE);
  } else if (project && calor_result_tab_has_failed(tab)) {
    start_run(self, project, calor_result_tab_get_config(tab), FALSE, NULL);
  } else if (calor_result_tab_get_paths(tab)) {
    const char *const *paths = calor_result_tab_get_paths(tab);

    calor_window_run_again(self, paths[g_strv_length((char **)paths) - 1]);
  } else if (!refuse_second_run(self)) {
    calor_show_toast(GTK_WIDGET(self), _("There is no result here to run again"));
  }
}

static void profile_demo(CalorWindow *self, CalorInstallPath which, const char *analysis)
{
  g_autofree char *demo = calor_install_path(which);
  g_autofree char *sources = calor_install_path(CALOR_PATH_DEMO_SOURCES);
  g_autofree char *quoted_sources = calor_word_quote(sources);
  g_autoptr(CalorRunConfig) config = calor_run_config_new();
  CalorProject *project = calor_window_ensure_project_for(self, demo);

  if (!project)
    return;
  calor_run_config_set(config, "analysis", analysis);
  calor_run_config_set(config, "application", demo);
  calor_run_config_set(config, "source-search-dir", quoted_sources);

  CalorConfigurePage *page = calor_window_configure(self, project);
  calor_configure_page_propose(page, config, NULL);
  calor_configure_page_start(page, FALSE);
}

void calor_window_profile_demo(CalorWindow *self)
{
  profile_demo(self, CALOR_PATH_DEMO, "hotspots");
}

void calor_window_profile_sparse_demo(CalorWindow *self)
{
  profile_demo(self, CALOR_PATH_SPARSE_DEMO, "hpc-performance");
}

/* `target` is the window or the run's tab. */
static void close_when_ended(GtkWidget *target, CalorCollection *collection)
{
  GtkRoot *window = gtk_widget_get_root(target);

  if (!calor_collection_has_ended(collection))
    return;
  if (CALOR_IS_WINDOW(target))
    gtk_window_close(GTK_WINDOW(target));
  else if (window)
    calor_window_close_tab(CALOR_WINDOW(window), target);
}

static void stop_and_close(GtkWidget *target, const char *response, GObject *dialog)
{
  CalorCollection *collection = g_object_get_data(dialog, "collection");

  g_signal_connect_object(collection, "changed", G_CALLBACK(close_when_ended), target,
                          G_CONNECT_SWAPPED);
  if (calor_collection_has_ended(collection))
    close_when_ended(target, collection);
  else if (g_object_get_data(dialog, "is-stuck"))
    calor_collection_kill(collection);
  else
    calor_collection_send(collection, "stop");
}

void calor_window_close_running(CalorWindow *self, CalorResultTab *tab, gboolean whole_window)
{
  CalorCollection *collection = calor_result_tab_get_collection(tab);
  const CalorRunCommand *command = calor_collection_get_command(collection);
  gboolean is_stuck = calor_collection_get_state(collection) == CALOR_COLLECTION_STOPPING;
  g_autofree char *body = g_strdup_printf(
      is_stuck
          ? _("The run of %s has not stopped yet. If it is killed, its result may lack symbols.")
      : command->what == CALOR_WHAT_LAUNCH
          ? _("%s is still running and will be ended. What was collected so far is kept.")
          : _("Measuring ends, and %s runs on. What was collected so far is kept."),
      command->subject);
  AdwMessageDialog *dialog = calor_question_new(
      GTK_WIDGET(self), _("Stop the Run?"), body,
      is_stuck ? _("_Kill and Close") : _("_Stop and Close"), ADW_RESPONSE_DESTRUCTIVE);

  g_object_set_data(G_OBJECT(dialog), "is-stuck", GINT_TO_POINTER(is_stuck));
  g_object_set_data_full(G_OBJECT(dialog), "collection", g_object_ref(collection), g_object_unref);
  g_signal_connect_object(dialog, "response::accept", G_CALLBACK(stop_and_close),
                          whole_window ? GTK_WIDGET(self) : GTK_WIDGET(tab), G_CONNECT_SWAPPED);
  gtk_window_present(GTK_WINDOW(dialog));
}
