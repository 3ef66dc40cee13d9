#include "script-dialog.h"

#include "config-check.h"
#include "option-row.h"
#include "widgets.h"
#include "worker.h"

#include <glib/gi18n.h>

struct _CalorScriptDialog {
  AdwWindow parent_instance;
  GtkListBox *settings;
  GtkTextBuffer *buffer;
  GtkLabel *hint, *problem;
  GtkSizeGroup *titles;

  CalorRunConfig *config;
  char *project_dir;
  CalorWorker *worker;
  gboolean is_filling, is_emptied;
};

G_DEFINE_FINAL_TYPE(CalorScriptDialog, calor_script_dialog, ADW_TYPE_WINDOW)

static guint edited_signal;

static gboolean is_edited(CalorScriptDialog *self)
{
  return *calor_run_config_get(self->config, "script") != '\0';
}

/* As an edit, so that Undo brings back a script that was discarded. */
static void show_script(CalorScriptDialog *self, const char *script)
{
  GtkTextIter start, end;

  self->is_filling = TRUE;
  gtk_text_buffer_begin_user_action(self->buffer);
  gtk_text_buffer_get_bounds(self->buffer, &start, &end);
  gtk_text_buffer_delete(self->buffer, &start, &end);
  gtk_text_buffer_insert(self->buffer, &start, script, -1);
  gtk_text_buffer_end_user_action(self->buffer);
  self->is_filling = FALSE;
}

static void show_mode(CalorScriptDialog *self)
{
  g_autofree char *hint = g_strdup_printf(
      is_edited(self) ? _("The script is yours now, and the settings beside it are not used. %s "
                          "stands for the command that WHAT and HOW make.")
                      : _("Edit the script to load modules or to ask Slurm for more. %s stands for "
                          "the command that WHAT and HOW make."),
      CALOR_SCRIPT_COMMAND);

  gtk_label_set_text(self->hint, hint);
  gtk_widget_set_sensitive(GTK_WIDGET(self->settings), !is_edited(self));
  gtk_widget_action_set_enabled(GTK_WIDGET(self), "script.discard", is_edited(self));
}

static void on_checked(gpointer owner, gpointer output, const GError *error)
{
  CalorScriptDialog *self = owner;
  g_autoptr(CalorConfigCheck) check = output;
  const char *problem = g_hash_table_lookup(check->command->problems, "script");
  GtkListBoxRow *row;

  for (int i = 0; (row = gtk_list_box_get_row_at_index(self->settings, i)); i++) {
    const char *key = calor_option_row_get_key(CALOR_OPTION_ROW(row));

    calor_option_row_set_note(CALOR_OPTION_ROW(row), CALOR_NOTE_PROBLEM,
                              g_hash_table_lookup(check->command->problems, key));
  }
  calor_label_show(self->problem, problem);
  /* One who has emptied the script is about to type a new one. */
  if (!is_edited(self) && !self->is_emptied)
    show_script(self, check->command->script);
}

static const CalorWorkerClass check_class = { calor_config_check_work, on_checked,
                                              calor_config_check_free, calor_config_check_free };

static void refresh(CalorScriptDialog *self)
{
  show_mode(self);
  calor_worker_start(self->worker, calor_config_check_new(self->config, self->project_dir));
}

static void edit(CalorScriptDialog *self, const char *key, const char *text)
{
  self->is_emptied = FALSE;
  calor_run_config_set(self->config, key, text);
  g_signal_emit(self, edited_signal, 0, key, text);
  refresh(self);
}

static void on_row_changed(CalorScriptDialog *self, CalorOptionRow *row)
{
  edit(self, calor_option_row_get_key(row), calor_option_row_get_text(row));
}

static void on_typed(CalorScriptDialog *self)
{
  g_autofree char *text = NULL;

  if (self->is_filling)
    return;
  g_object_get(self->buffer, "text", &text, NULL);
  edit(self, "script", g_strstrip(text));
  self->is_emptied = !*text;
}

static void discard_action(GtkWidget *widget, const char *name, GVariant *unused)
{
  edit(CALOR_SCRIPT_DIALOG(widget), "script", "");
}

GtkWindow *calor_script_dialog_new(GtkWindow *parent, const CalorRunConfig *config,
                                   const char *project_dir)
{
  CalorScriptDialog *self = g_object_new(CALOR_TYPE_SCRIPT_DIALOG, "transient-for", parent, NULL);
  g_autoptr(CalorRunCommand) command = calor_run_command_new(config, project_dir, FALSE);
  guint n_options;
  const CalorRunOption *options = calor_run_options(&n_options);

  self->config = calor_run_config_copy(config);
  self->project_dir = g_strdup(project_dir);
  for (guint i = 0; i < n_options; i++) {
    if (options[i].section != CALOR_SECTION_SCRIPT)
      continue;

    const char *key = options[i].knob.name;
    CalorOptionRow *row =
        calor_option_row_new(&options[i], key, calor_run_config_get(config, key), self->titles);
    g_signal_connect_object(row, "changed", G_CALLBACK(on_row_changed), self, G_CONNECT_SWAPPED);
    gtk_list_box_append(self->settings, GTK_WIDGET(row));
  }
  gtk_text_buffer_set_text(self->buffer, command->script, -1);
  g_signal_connect_object(self->buffer, "changed", G_CALLBACK(on_typed), self, G_CONNECT_SWAPPED);
  refresh(self);
  return GTK_WINDOW(self);
}

static void calor_script_dialog_dispose(GObject *object)
{
  CalorScriptDialog *self = CALOR_SCRIPT_DIALOG(object);

  self->is_filling = TRUE;
  g_clear_pointer(&self->worker, calor_worker_free);
  g_clear_pointer(&self->config, calor_run_config_free);
  g_clear_pointer(&self->project_dir, g_free);
  G_OBJECT_CLASS(calor_script_dialog_parent_class)->dispose(object);
}

static void calor_script_dialog_class_init(CalorScriptDialogClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);

  G_OBJECT_CLASS(class)->dispose = calor_script_dialog_dispose;
  edited_signal = g_signal_new("edited", CALOR_TYPE_SCRIPT_DIALOG, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                               NULL, G_TYPE_NONE, 2, G_TYPE_STRING, G_TYPE_STRING);
  gtk_widget_class_install_action(widget_class, "script.discard", NULL, discard_action);
  gtk_widget_class_add_binding_action(widget_class, GDK_KEY_Escape, 0, "window.close", NULL);
  gtk_widget_class_set_template_from_resource(widget_class, "/org/calor/Calor/script-dialog.ui");
  gtk_widget_class_bind_template_child(widget_class, CalorScriptDialog, settings);
  gtk_widget_class_bind_template_child(widget_class, CalorScriptDialog, buffer);
  gtk_widget_class_bind_template_child(widget_class, CalorScriptDialog, hint);
  gtk_widget_class_bind_template_child(widget_class, CalorScriptDialog, problem);
  gtk_widget_class_bind_template_child(widget_class, CalorScriptDialog, titles);
}

static void calor_script_dialog_init(CalorScriptDialog *self)
{
  self->worker = calor_worker_new(&check_class, self);
  gtk_widget_init_template(GTK_WIDGET(self));
}
