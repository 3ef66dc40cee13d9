#include "window-private.h"

#include "compare-dialog.h"
#include "dialogs.h"
#include "remote-dialog.h"
#include "widget-class.h"

#include <glib/gi18n.h>

static void on_path_chosen(GtkWidget *widget, const char *path)
{
  calor_window_open_chosen(CALOR_WINDOW(widget), (const char *[]){ path, NULL });
}

static void ask_result(CalorWindow *self)
{
  calor_choose_path(GTK_WIDGET(self), _("Open Result"), TRUE, NULL, on_path_chosen);
}

static void ask_archive(CalorWindow *self)
{
  calor_choose_path(GTK_WIDGET(self), _("Open Archive"), FALSE, NULL, on_path_chosen);
}

static void ask_import(CalorWindow *self)
{
  calor_choose_path(GTK_WIDGET(self), _("Import perf.data or Folded Stacks"), FALSE, NULL,
                    on_path_chosen);
}

static void ask_remote(CalorWindow *self)
{
  gtk_window_present(calor_remote_dialog_new(GTK_WINDOW(self)));
}

static void archive_current(CalorWindow *self)
{
  calor_window_ask_archive(self, calor_result_tab_get_dirs(calor_window_current_results(self))[0]);
}

static void compare_ranks(CalorWindow *self, const char *job)
{
  gtk_window_present(calor_compare_dialog_new_for_ranks(GTK_WINDOW(self), self->workspace, job));
}

static void ask_project(CalorWindow *self)
{
  g_autofree char *dir = calor_projects_default_dir();

  calor_choose_path(GTK_WIDGET(self), _("Open Project"), TRUE, dir, on_path_chosen);
}

static void ask_comparison(CalorWindow *self)
{
  CalorResultTab *tab = calor_window_current_results(self);
  CalorProject *project = calor_window_current_project(self);
  GPtrArray *results = project ? calor_project_get_results(project) : NULL;
  const CalorResultInfo *latest = NULL;

  for (guint i = 0; results && i < results->len; i++) {
    const CalorResultInfo *info = results->pdata[i];

    latest = info->kind == CALOR_RESULT_BATCH ? latest : info;
  }
  calor_window_ask_comparison(self, tab && calor_result_tab_get_paths(tab)
                                        ? calor_result_tab_get_dirs(tab)
                                        : (const char *[]){ latest ? latest->path : NULL, NULL });
}

static void configure_current(CalorWindow *self)
{
  CalorProject *project = calor_window_current_project(self);

  if (project)
    calor_window_configure(self, project);
  else
    calor_window_ask_new_project(self);
}

static void close_current(CalorWindow *self)
{
  calor_window_close_tab(self, calor_window_current_tab(self));
}

static void rename_current(CalorWindow *self)
{
  calor_window_ask_rename(self, calor_result_tab_get_dirs(calor_window_current_results(self))[0]);
}

static void start_paused(CalorWindow *self)
{
  calor_configure_page_start(CALOR_CONFIGURE_PAGE(calor_window_current_tab(self)), TRUE);
}

static void toggle_navigator(CalorWindow *self)
{
  adw_flap_set_reveal_flap(self->flap, !adw_flap_get_reveal_flap(self->flap));
}

static void toggle_output(CalorWindow *self)
{
  CalorResultTab *tab = calor_window_current_results(self);

  calor_result_tab_set_show_output(tab, !calor_result_tab_get_show_output(tab));
}

static void show_shortcuts(CalorWindow *self)
{
  g_autoptr(GtkBuilder) builder = gtk_builder_new_from_resource("/org/calor/Calor/shortcuts.ui");
  GtkWindow *shortcuts = GTK_WINDOW(gtk_builder_get_object(builder, "shortcuts"));

  gtk_window_set_transient_for(shortcuts, GTK_WINDOW(self));
  gtk_window_present(shortcuts);
}

static void open_path(CalorWindow *self, const char *path)
{
  calor_window_open(self, (const char *[]){ path, NULL }, NULL, NULL);
}

static void show_folder(CalorWindow *self, const char *path)
{
  g_autofree char *parent = g_path_get_dirname(path);

  /* A job and an archive are no folder. */
  calor_show_in_file_manager(GTK_WIDGET(self),
                             g_file_test(path, G_FILE_TEST_IS_DIR) ? path : parent);
}

static void control_run(CalorWindow *self, const char *command)
{
  CalorResultTab *current = calor_window_current_results(self);
  gboolean is_batch = current && calor_result_tab_get_batch(current);

  calor_result_tab_control(is_batch ? current : calor_window_running_tab(self), command);
}

static void show_toast(CalorWindow *self, const char *text)
{
  g_autofree char *markup = g_markup_escape_text(text, -1);

  adw_toast_overlay_add_toast(self->toasts, adw_toast_new(markup));
}

static const struct {
  const char *name;
  void (*plain)(CalorWindow *self);
  void (*with_text)(CalorWindow *self, const char *text);
} actions[] = {
  { "win.archive", .with_text = calor_window_ask_archive },
  { "win.archive-current", archive_current },
  { "win.ask-comparison", ask_comparison },
  { "win.cancel-saving", calor_window_cancel_saving },
  { "win.close-tab", close_current },
  { "win.compare-ranks", .with_text = compare_ranks },
  { "win.configure", configure_current },
  { "win.control", .with_text = control_run },
  { "win.demo", calor_window_profile_demo },
  { "win.export", .with_text = calor_window_ask_export },
  { "win.forget", .with_text = calor_window_forget },
  { "win.forget-job", .with_text = calor_window_ask_forget_job },
  { "win.new-project", calor_window_ask_new_project },
  { "win.import", ask_import },
  { "win.open", .with_text = open_path },
  { "win.open-archive", ask_archive },
  { "win.open-project", ask_project },
  { "win.open-remote", ask_remote },
  { "win.open-result", ask_result },
  { "win.rename", .with_text = calor_window_ask_rename },
  { "win.rename-current", rename_current },
  { "win.run", calor_window_run_current },
  { "win.run-again", .with_text = calor_window_run_again },
  { "win.shortcuts", show_shortcuts },
  { "win.show-folder", .with_text = show_folder },
  { "win.sparse-demo", calor_window_profile_sparse_demo },
  { "win.start-paused", start_paused },
  { "win.toast", .with_text = show_toast },
  { "win.toggle-navigator", toggle_navigator },
  { "win.toggle-output", toggle_output },
  { "win.trash", .with_text = calor_window_trash },
};

/* ui/shortcuts.ui lists these too. */
static const CalorKey keys[] = {
  { "<Control>n", "win.new-project" },
  { "<Control>o", "win.open-result" },
  { "<Control><Shift>o", "win.open-project" },
  { "<Control><Alt>o", "win.open-archive" },
  { "<Control><Shift>r", "win.open-remote" },
  { "<Control>s", "win.archive-current" },
  { "<Control>t", "win.configure" },
  { "<Control>d", "win.ask-comparison" },
  { "<Control>w", "win.close-tab" },
  { "<Control>q", "window.close" },
  { "<Control>question", "win.shortcuts" },
  { "F2", "win.rename-current" },
  { "F4", "win.toggle-output" },
  { "F5", "win.run" },
  { "<Control>F5", "win.start-paused" },
  { "<Shift>F5", "win.control", "'stop'" },
  { "<Control>p", "win.control", "'pause'" },
  { "<Control>m", "win.control", "'mark'" },
  { "F9", "win.toggle-navigator" },
};

static void dispatch(GtkWidget *widget, const char *name, GVariant *parameter)
{
  guint i = 0;

  while (!g_str_equal(actions[i].name, name))
    i++;
  if (actions[i].plain) {
    actions[i].plain(CALOR_WINDOW(widget));
    return;
  }

  /* The action may destroy the widget that owns the parameter. */
  g_autofree char *text = g_variant_dup_string(parameter, NULL);
  actions[i].with_text(CALOR_WINDOW(widget), text);
}

static void compare_action(GtkWidget *widget, const char *name, GVariant *parameter)
{
  g_auto(GStrv) dirs = g_variant_dup_strv(parameter, NULL);

  if (g_strv_length(dirs) < 2)
    calor_window_ask_comparison(CALOR_WINDOW(widget), (const char *const *)dirs);
  else
    calor_window_open(CALOR_WINDOW(widget), (const char *const *)dirs, NULL, NULL);
}

static void set_up_action(GtkWidget *widget, const char *name, GVariant *target)
{
  const char *result_dir, *analysis;

  g_variant_get(target, "(&s&s)", &result_dir, &analysis);
  calor_window_set_up_analysis(CALOR_WINDOW(widget), result_dir, analysis);
}

void calor_window_install_actions(GtkWidgetClass *widget_class)
{
  gtk_widget_class_install_action(widget_class, "win.compare", "as", compare_action);
  gtk_widget_class_install_action(widget_class, "win.set-up-analysis", "(ss)", set_up_action);
  for (guint i = 0; i < G_N_ELEMENTS(actions); i++)
    gtk_widget_class_install_action(widget_class, actions[i].name, actions[i].plain ? NULL : "s",
                                    dispatch);
  calor_widget_class_add_keys(widget_class, keys, G_N_ELEMENTS(keys));
}

void calor_window_update_actions(CalorWindow *self)
{
  GtkWidget *widget = GTK_WIDGET(self);
  GtkWidget *tab = calor_window_current_tab(self);
  CalorResultTab *results = calor_window_current_results(self);
  gboolean is_loaded = results && calor_result_tab_get_paths(results);
  gboolean is_single = is_loaded && !calor_result_tab_get_dirs(results)[1];
  gboolean has_output = results && calor_result_tab_has_output(results);

  gtk_widget_action_set_enabled(widget, "win.archive-current", is_single);
  gtk_widget_action_set_enabled(widget, "win.close-tab", tab != NULL);
  gtk_widget_action_set_enabled(widget, "win.control",
                                calor_window_running_tab(self)
                                    || (results && calor_result_tab_get_batch(results)));
  gtk_widget_action_set_enabled(widget, "win.export", is_loaded);
  gtk_widget_action_set_enabled(widget, "win.rename-current", is_single);
  gtk_widget_action_set_enabled(widget, "win.run", tab != NULL);
  gtk_widget_action_set_enabled(widget, "win.start-paused", tab && !results);
  gtk_widget_action_set_enabled(widget, "win.toggle-output", has_output);
  gtk_widget_set_visible(self->run_again_button,
                         is_loaded || (results && calor_result_tab_has_failed(results)));
  gtk_widget_set_visible(self->output_button, has_output);
  gtk_toggle_button_set_active(GTK_TOGGLE_BUTTON(self->output_button),
                               has_output && calor_result_tab_get_show_output(results));
}
