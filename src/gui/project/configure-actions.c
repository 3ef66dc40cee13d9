/* The buttons in the rows of Configure Analysis: Check, Choose and Edit. */
#include "configure-page-private.h"

#include "connection.h"
#include "event-picker.h"
#include "process-picker.h"
#include "script-dialog.h"
#include "widget-class.h"
#include "wording.h"

#include <glib/gi18n.h>

/* NULL when the host's field has a problem, which is then shown. */
static CalorRunCommand *read_host(CalorConfigurePage *self)
{
  g_autoptr(CalorRunCommand) command =
      calor_run_command_new(self->config, calor_project_get_dir(self->project), FALSE);

  if (!g_hash_table_contains(command->problems, "host"))
    return g_steal_pointer(&command);
  calor_configure_page_show_problem(self, command);
  return NULL;
}

static gpointer check_host(gpointer input, GCancellable *cancellable, GError **error)
{
  const CalorRunCommand *command = input;
  g_autoptr(CalorConnection) connection =
      calor_connection_open(command->system, CALOR_LOGIN_IN_BACKGROUND, cancellable, error);

  if (!connection)
    return NULL;

  const CalorHostFacts *facts = calor_connection_facts(connection);
  if (command->where == CALOR_WHERE_BATCH && !facts->has_slurm)
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
                _("%s has no sbatch on its PATH. Name a login node of the cluster."), facts->name);
  else if (command->where == CALOR_WHERE_BATCH)
    return g_strdup_printf(_("Connected to %s, which has Slurm: %s"), facts->name,
                           *facts->os ? facts->os : facts->machine);
  else
    return g_strdup_printf(ngettext("Connected to %s: %s, %u logical CPU",
                                    "Connected to %s: %s, %u logical CPUs", facts->n_cpus),
                           facts->name, *facts->os ? facts->os : facts->machine, facts->n_cpus);
  return NULL;
}

/* Takes the text. */
static void set_host_note(CalorConfigurePage *self, CalorNoteLevel level, char *text)
{
  g_free(self->host_note);
  self->host_note = text;
  self->host_note_level = level;
  calor_configure_page_refresh(self);
}

static void on_host_checked(gpointer owner, gpointer output, const GError *error)
{
  set_host_note(owner, error ? CALOR_NOTE_PROBLEM : CALOR_NOTE_SUCCESS,
                error ? calor_sentence_new(error->message) : output);
}

static const CalorWorkerClass host_class = { check_host, on_host_checked,
                                             (GDestroyNotify)calor_run_command_free, g_free };

void calor_configure_page_forget_host(CalorConfigurePage *self)
{
  if (self->host_worker)
    calor_worker_cancel(self->host_worker);
  g_clear_pointer(&self->host_note, g_free);
}

static void check_host_action(GtkWidget *widget, const char *name, GVariant *unused)
{
  CalorConfigurePage *self = CALOR_CONFIGURE_PAGE(widget);
  CalorRunCommand *command = read_host(self);

  if (!command)
    return;
  if (!self->host_worker)
    self->host_worker = calor_worker_new(&host_class, self);
  calor_worker_start(self->host_worker, command);
  set_host_note(self, CALOR_NOTE_PLAIN, g_strdup(_("Connecting…")));
}

static void on_process_picked(CalorConfigurePage *self, guint pid)
{
  g_autofree char *text = g_strdup_printf("%u", pid);
  CalorOptionRow *row = calor_configure_page_find_row(self, "process");

  if (!row)
    return;
  calor_option_row_set_text(row, text);
  gtk_widget_grab_focus(GTK_WIDGET(row));
}

static void pick_process_action(GtkWidget *widget, const char *name, GVariant *unused)
{
  g_autoptr(CalorRunCommand) command = read_host(CALOR_CONFIGURE_PAGE(widget));

  if (!command)
    return;

  GtkWindow *picker =
      calor_process_picker_new(GTK_WINDOW(gtk_widget_get_root(widget)), command->system);
  g_signal_connect_object(picker, "picked", G_CALLBACK(on_process_picked), widget,
                          G_CONNECT_SWAPPED);
  gtk_window_present(picker);
}

static void pick_events_action(GtkWidget *widget, const char *name, GVariant *unused)
{
  CalorConfigurePage *self = CALOR_CONFIGURE_PAGE(widget);
  CalorOptionRow *row = calor_configure_page_find_row(self, "knob.event-config");
  CalorRunCommand *command = row ? read_host(self) : NULL;

  if (!command)
    return;

  GtkWindow *picker = calor_event_picker_new(GTK_WINDOW(gtk_widget_get_root(widget)), command,
                                             calor_option_row_get_text(row));
  g_signal_connect_object(picker, "edited", G_CALLBACK(calor_option_row_set_text), row,
                          G_CONNECT_SWAPPED);
  gtk_window_present(picker);
}

static void on_script_edited(CalorConfigurePage *self, const char *key, const char *text)
{
  calor_configure_page_edit(self, key, text);
  calor_configure_page_refresh(self);
}

static void edit_script_action(GtkWidget *widget, const char *name, GVariant *unused)
{
  CalorConfigurePage *self = CALOR_CONFIGURE_PAGE(widget);
  GtkWindow *dialog = calor_script_dialog_new(GTK_WINDOW(gtk_widget_get_root(widget)), self->config,
                                              calor_project_get_dir(self->project));

  g_signal_connect_object(dialog, "edited", G_CALLBACK(on_script_edited), self, G_CONNECT_SWAPPED);
  gtk_window_present(dialog);
}

void calor_configure_page_install_actions(GtkWidgetClass *widget_class)
{
  static const CalorAction actions[] = {
    { "configure.check-host", check_host_action },
    { "configure.edit-script", edit_script_action },
    { "configure.pick-events", pick_events_action },
    { "configure.pick-process", pick_process_action },
  };

  calor_widget_class_add_actions(widget_class, actions, G_N_ELEMENTS(actions));
}
