#include "configure-page-private.h"

#include "dialogs.h"
#include "host-list.h"
#include "project-file.h"

#include <glib/gi18n.h>

enum {
  SAVE_DELAY_MS = 1500
};

G_DEFINE_FINAL_TYPE(CalorConfigurePage, calor_configure_page, ADW_TYPE_BIN)

static guint start_signal;

static void show_file_problem(CalorConfigurePage *self, const GError *error)
{
  gboolean is_damaged = g_error_matches(error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA);
  const char *unknown = calor_run_config_unknown_keys(self->stored);
  g_autofree char *text = NULL;

  if (error)
    text = g_strdup_printf(_("Changes are not saved. %s"), error->message);
  else if (unknown)
    text =
        g_strdup_printf(_("This release does not know these keys of %s, and ignores them: %.200s"),
                        CALOR_PROJECT_FILE, unknown);
  calor_banner_set_button(self->file_banner, is_damaged ? _("Set Aside and Replace") : NULL, NULL,
                          NULL);
  calor_banner_show(self->file_banner, error ? CALOR_BANNER_ERROR : CALOR_BANNER_WARNING, text);
}

static void read_file(CalorConfigurePage *self, GError **error)
{
  CalorRunConfig *read = calor_project_file_read(calor_project_get_dir(self->project), error);

  if (!read)
    return;
  calor_run_config_free(self->stored);
  self->stored = read;
}

/* An editor or another window may have changed it, and a save would undo that. */
static void follow_file(CalorConfigurePage *self)
{
  g_autoptr(CalorRunConfig) before = calor_run_config_copy(self->stored);
  g_autofree char *unknown = g_strdup(calor_run_config_unknown_keys(self->stored));

  read_file(self, NULL);
  if (g_strcmp0(unknown, calor_run_config_unknown_keys(self->stored)) != 0)
    show_file_problem(self, NULL);
  if (!calor_run_config_follow(self->config, before, self->stored))
    return;
  show_file_problem(self, NULL);
  calor_configure_page_forget_host(self);
  calor_configure_page_fill(self);
}

static void save(gpointer data)
{
  CalorConfigurePage *self = data;
  g_autofree char *refusal = calor_project_check_writable(calor_project_get_dir(self->project));
  g_autoptr(GError) error = NULL;

  g_clear_handle_id(&self->save_source, g_source_remove);
  if (refusal)
    return;
  follow_file(self);
  if (calor_project_file_write(calor_project_get_dir(self->project), self->config, &error))
    read_file(self, NULL);
  show_file_problem(self, error);
}

static void on_replace_clicked(CalorConfigurePage *self)
{
  g_autoptr(GError) error = NULL;
  g_autofree char *aside =
      calor_project_file_set_aside(calor_project_get_dir(self->project), &error);
  g_autofree char *name = aside ? g_filename_display_basename(aside) : NULL;

  if (!aside) {
    show_file_problem(self, error);
    return;
  }
  save(self);
  calor_show_toast(GTK_WIDGET(self), _("The damaged file is now %s"), name);
}

static void on_checked(gpointer owner, gpointer output, const GError *error)
{
  g_autoptr(CalorConfigCheck) check = output;

  calor_configure_page_show_check(owner, check);
}

static const CalorWorkerClass check_job = { calor_config_check_work, on_checked,
                                            calor_config_check_free, calor_config_check_free };

/* Files may have changed since the last time, so this runs whenever the user may be looking. */
void calor_configure_page_refresh(CalorConfigurePage *self)
{
  calor_worker_start(self->check_worker,
                     calor_config_check_new(self->config, calor_project_get_dir(self->project)));
}

/* For what acts on the very text that was typed last. */
static CalorConfigCheck *check_now(CalorConfigurePage *self)
{
  follow_file(self);

  CalorConfigCheck *check =
      calor_config_check_new(self->config, calor_project_get_dir(self->project));
  calor_config_check_run(check);
  calor_configure_page_show_check(self, check);
  calor_configure_page_refresh(self);
  return check;
}

void calor_configure_page_edit(CalorConfigurePage *self, const char *key, const char *text)
{
  calor_run_config_set(self->config, key, text);
  g_clear_handle_id(&self->save_source, g_source_remove);
  self->save_source = g_timeout_add_once(SAVE_DELAY_MS, save, self);
}

GtkWidget *calor_configure_page_new(CalorProject *project)
{
  CalorConfigurePage *self = g_object_new(CALOR_TYPE_CONFIGURE_PAGE, NULL);
  g_autoptr(GError) error = NULL;

  self->project = g_object_ref(project);
  self->stored = calor_run_config_new();
  read_file(self, &error);
  self->config = calor_run_config_copy(self->stored);
  show_file_problem(self, error);
  calor_configure_page_fill(self);
  g_signal_connect_object(project, "changed", G_CALLBACK(calor_configure_page_refresh), self,
                          G_CONNECT_SWAPPED);
  return GTK_WIDGET(self);
}

CalorProject *calor_configure_page_get_project(CalorConfigurePage *self)
{
  return self->project;
}

const CalorRunConfig *calor_configure_page_get_config(CalorConfigurePage *self)
{
  return self->config;
}

void calor_configure_page_propose(CalorConfigurePage *self, const CalorRunConfig *config,
                                  const char *reason)
{
  if (self->save_source)
    save(self);
  calor_run_config_free(self->config);
  self->config = calor_run_config_copy(config);
  calor_configure_page_forget_host(self);
  calor_banner_show(self->review_banner, CALOR_BANNER_WARNING, reason);
  calor_configure_page_fill(self);
}

gboolean calor_configure_page_is_under_review(CalorConfigurePage *self)
{
  return gtk_widget_get_visible(GTK_WIDGET(self->review_banner));
}

void calor_configure_page_start(CalorConfigurePage *self, gboolean paused)
{
  g_autoptr(CalorConfigCheck) check = check_now(self);

  if (calor_configure_page_show_problem(self, check->command) || check->refusal)
    return;
  if (paused && check->command->where == CALOR_WHERE_BATCH) {
    calor_show_toast(GTK_WIDGET(self), _("A batch job cannot be resumed; set “Resume after”"));
    return;
  }
  save(self);
  gtk_widget_hide(GTK_WIDGET(self->review_banner));
  g_signal_emit(self, start_signal, 0, paused);
}

static void start_action(GtkWidget *widget, const char *name, GVariant *paused)
{
  calor_configure_page_start(CALOR_CONFIGURE_PAGE(widget), g_variant_get_boolean(paused));
}

static void copy_action(GtkWidget *widget, const char *name, GVariant *unused)
{
  g_autoptr(CalorConfigCheck) check = check_now(CALOR_CONFIGURE_PAGE(widget));
  const CalorRunCommand *command = check->command;
  g_autofree char *script =
      command->script
          ? calor_run_command_script(command, calor_run_command_shown_collector(command))
          : NULL;
  g_autofree char *text = g_utf8_make_valid(script ? script : check->command_line, -1);

  gdk_clipboard_set_text(gtk_widget_get_clipboard(widget), text);
  calor_show_toast(widget, "%s", script ? _("Job script copied") : _("Command line copied"));
}

static gboolean calor_configure_page_grab_focus(GtkWidget *widget)
{
  CalorConfigurePage *self = CALOR_CONFIGURE_PAGE(widget);

  return gtk_widget_grab_focus(GTK_WIDGET(gtk_list_box_get_row_at_index(self->target_list, 0)));
}

static void look_again(CalorConfigurePage *self)
{
  follow_file(self);
  calor_configure_page_refresh(self);
}

static void calor_configure_page_map(GtkWidget *widget)
{
  GTK_WIDGET_CLASS(calor_configure_page_parent_class)->map(widget);
  g_signal_connect_object(gtk_widget_get_root(widget), "notify::is-active", G_CALLBACK(look_again),
                          widget, G_CONNECT_SWAPPED);
  look_again(CALOR_CONFIGURE_PAGE(widget));
}

static void calor_configure_page_unmap(GtkWidget *widget)
{
  CalorConfigurePage *self = CALOR_CONFIGURE_PAGE(widget);

  g_signal_handlers_disconnect_by_data(gtk_widget_get_root(widget), self);
  if (self->save_source)
    save(self);
  GTK_WIDGET_CLASS(calor_configure_page_parent_class)->unmap(widget);
}

static void calor_configure_page_dispose(GObject *object)
{
  CalorConfigurePage *self = CALOR_CONFIGURE_PAGE(object);

  g_clear_handle_id(&self->save_source, g_source_remove);
  g_clear_pointer(&self->check_worker, calor_worker_free);
  g_clear_pointer(&self->host_worker, calor_worker_free);
  g_clear_pointer(&self->host_note, g_free);
  g_clear_pointer(&self->config, calor_run_config_free);
  g_clear_pointer(&self->stored, calor_run_config_free);
  g_clear_pointer(&self->rows, g_ptr_array_unref);
  g_clear_pointer(&self->analyses, g_ptr_array_unref);
  g_clear_object(&self->project);
  G_OBJECT_CLASS(calor_configure_page_parent_class)->dispose(object);
}

static void calor_configure_page_class_init(CalorConfigurePageClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);

  G_OBJECT_CLASS(class)->dispose = calor_configure_page_dispose;
  widget_class->grab_focus = calor_configure_page_grab_focus;
  widget_class->map = calor_configure_page_map;
  widget_class->unmap = calor_configure_page_unmap;
  start_signal = g_signal_new("start", CALOR_TYPE_CONFIGURE_PAGE, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                              NULL, G_TYPE_NONE, 1, G_TYPE_BOOLEAN);
  gtk_widget_class_install_action(widget_class, "configure.start", "b", start_action);
  gtk_widget_class_install_action(widget_class, "configure.copy", NULL, copy_action);
  calor_configure_page_install_actions(widget_class);

  g_type_ensure(CALOR_TYPE_BANNER);
  g_type_ensure(CALOR_TYPE_HOST_LIST);
  gtk_widget_class_set_template_from_resource(widget_class, "/org/calor/Calor/configure-page.ui");
  gtk_widget_class_bind_template_child(widget_class, CalorConfigurePage, folder_banner);
  gtk_widget_class_bind_template_child(widget_class, CalorConfigurePage, file_banner);
  gtk_widget_class_bind_template_child(widget_class, CalorConfigurePage, review_banner);
  gtk_widget_class_bind_template_child(widget_class, CalorConfigurePage, target_list);
  gtk_widget_class_bind_template_child(widget_class, CalorConfigurePage, advanced_list);
  gtk_widget_class_bind_template_child(widget_class, CalorConfigurePage, knob_list);
  gtk_widget_class_bind_template_child(widget_class, CalorConfigurePage, advanced);
  gtk_widget_class_bind_template_child(widget_class, CalorConfigurePage, analysis_chooser);
  gtk_widget_class_bind_template_child(widget_class, CalorConfigurePage, host_name);
  gtk_widget_class_bind_template_child(widget_class, CalorConfigurePage, answers);
  gtk_widget_class_bind_template_child(widget_class, CalorConfigurePage, slowdown);
  gtk_widget_class_bind_template_child(widget_class, CalorConfigurePage, command_line);
  gtk_widget_class_bind_template_child(widget_class, CalorConfigurePage, titles);
  gtk_widget_class_bind_template_child(widget_class, CalorConfigurePage, where_list);
  gtk_widget_class_bind_template_child(widget_class, CalorConfigurePage, where_chooser);
  gtk_widget_class_bind_template_child(widget_class, CalorConfigurePage, what_chooser);
  gtk_widget_class_bind_template_child(widget_class, CalorConfigurePage, target_note);
  gtk_widget_class_bind_template_child(widget_class, CalorConfigurePage, abilities);
  gtk_widget_class_bind_template_child(widget_class, CalorConfigurePage, start);
  gtk_widget_class_bind_template_child(widget_class, CalorConfigurePage, start_paused);
  gtk_widget_class_bind_template_child(widget_class, CalorConfigurePage, start_content);
  gtk_widget_class_bind_template_callback(widget_class, calor_configure_page_on_chosen);
  gtk_widget_class_bind_template_callback(widget_class, on_replace_clicked);
}

static void calor_configure_page_init(CalorConfigurePage *self)
{
  guint n_cpus = g_get_num_processors();
  g_autofree char *host = g_strdup_printf(
      ngettext("%s, %u logical CPU", "%s, %u logical CPUs", n_cpus), g_get_host_name(), n_cpus);

  self->rows = g_ptr_array_new();
  self->analyses = g_ptr_array_new();
  self->check_worker = calor_worker_new(&check_job, self);
  gtk_widget_init_template(GTK_WIDGET(self));
  gtk_label_set_text(self->host_name, host);
  calor_banner_set_button(self->folder_banner, _("New Project…"), "win.new-project", NULL);
  calor_configure_page_list_analyses(self);
}
