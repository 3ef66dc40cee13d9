#include "process-picker.h"

#include "process-rows.h"
#include "widget-class.h"
#include "widgets.h"
#include "wording.h"
#include "worker.h"

#include <glib/gi18n.h>

/* A search finds the rest. */
enum {
  MAX_ROWS = 50
};

struct _CalorProcessPicker {
  AdwWindow parent_instance;
  GtkEditable *search;
  GtkListBox *list;
  GtkLabel *remark;

  char *system;
  GArray *rows; /* CalorProcessRow, or NULL */
  CalorWorker *worker;
};

G_DEFINE_FINAL_TYPE(CalorProcessPicker, calor_process_picker, ADW_TYPE_WINDOW)

static guint picked_signal;

static void add_label(GtkGrid *grid, const char *text, int column, int line)
{
  gboolean is_figure = column > 0;
  GtkWidget *label = g_object_new(GTK_TYPE_LABEL, "label", text, "xalign", is_figure ? 1.0 : 0.0,
                                  "hexpand", !is_figure, NULL);

  if (!is_figure)
    g_object_set(label, "ellipsize", PANGO_ELLIPSIZE_END, "max-width-chars", 1, NULL);
  gtk_widget_set_css_classes(label,
                             line > 0 ? (const char *[]){ "numeric", "caption", "dim-label", NULL }
                                      : (const char *[]){ "numeric", NULL });
  gtk_grid_attach(grid, label, column, line, 1, 1);
}

static GtkWidget *build_row(const CalorProcessRow *process)
{
  GtkGrid *grid = g_object_new(GTK_TYPE_GRID, "column-spacing", 18, NULL);
  GtkWidget *row = g_object_new(GTK_TYPE_LIST_BOX_ROW, "child", grid, NULL);
  g_autofree char *pid = g_strdup_printf("%u", process->pid);
  g_autofree char *use =
      g_strdup_printf(_("%s · %.0fs of CPU"), process->user, process->cpu_time_s);
  g_autofree char *name = g_strdup_printf(_("%s, PID %u"), process->name, process->pid);

  add_label(grid, process->name, 0, 0);
  add_label(grid, pid, 1, 0);
  add_label(grid, process->command, 0, 1);
  add_label(grid, use, 1, 1);
  gtk_widget_set_tooltip_text(row, process->command);
  gtk_accessible_update_property(GTK_ACCESSIBLE(row), GTK_ACCESSIBLE_PROPERTY_LABEL, name, -1);
  g_object_set_data(G_OBJECT(row), "pid", GUINT_TO_POINTER(process->pid));
  return row;
}

static void show_rows(CalorProcessPicker *self)
{
  guint n_found = 0;

  calor_list_box_clear(self->list);
  for (guint i = 0; self->rows && i < self->rows->len; i++) {
    const CalorProcessRow *process = &g_array_index(self->rows, CalorProcessRow, i);

    if (calor_process_row_matches(process, gtk_editable_get_text(self->search))
        && n_found++ < MAX_ROWS)
      gtk_list_box_append(self->list, build_row(process));
  }
  gtk_list_box_select_row(self->list, gtk_list_box_get_row_at_index(self->list, 0));
  gtk_widget_action_set_enabled(GTK_WIDGET(self), "picker.accept", n_found > 0);

  g_autofree char *remark =
      n_found > MAX_ROWS
          ? g_strdup_printf(_("The first %u of %u processes. Search for the others."), MAX_ROWS,
                            n_found)
          : g_strdup_printf(
              ngettext("%u process", "%u processes, yours and the busiest first", n_found),
              n_found);
  if (self->rows)
    gtk_label_set_text(
        self->remark, n_found > 0 ? remark : _("No process matches. Start it, and press Refresh."));
}

static gpointer list_processes(gpointer system, GCancellable *cancellable, GError **error)
{
  return calor_process_rows_list(system, cancellable, error);
}

static void on_listed(gpointer owner, gpointer output, const GError *error)
{
  CalorProcessPicker *self = owner;

  g_clear_pointer(&self->rows, g_array_unref);
  self->rows = output;
  show_rows(self);
  if (!error)
    return;

  g_autofree char *cause = calor_sentence_new(error->message);
  g_autofree char *text = g_strdup_printf(_("%s Then press Refresh, or type the PID."), cause);
  gtk_label_set_text(self->remark, text);
}

static const CalorWorkerClass list_class = { list_processes, on_listed, g_free,
                                             (GDestroyNotify)g_array_unref };

static void refresh_action(GtkWidget *widget, const char *name, GVariant *unused)
{
  CalorProcessPicker *self = CALOR_PROCESS_PICKER(widget);

  gtk_label_set_text(self->remark, _("Listing the processes…"));
  calor_worker_start(self->worker, g_strdup(self->system));
}

static void on_row_activated(CalorProcessPicker *self, GtkListBoxRow *row)
{
  g_signal_emit(self, picked_signal, 0, GPOINTER_TO_UINT(g_object_get_data(G_OBJECT(row), "pid")));
  gtk_window_close(GTK_WINDOW(self));
}

static void accept_selected(CalorProcessPicker *self)
{
  GtkListBoxRow *row = gtk_list_box_get_selected_row(self->list);

  if (row)
    on_row_activated(self, row);
}

static void accept_action(GtkWidget *widget, const char *name, GVariant *unused)
{
  accept_selected(CALOR_PROCESS_PICKER(widget));
}

GtkWindow *calor_process_picker_new(GtkWindow *parent, const char *system)
{
  CalorProcessPicker *self = g_object_new(CALOR_TYPE_PROCESS_PICKER, "transient-for", parent, NULL);

  self->system = g_strdup(system);
  show_rows(self);
  refresh_action(GTK_WIDGET(self), NULL, NULL);
  gtk_widget_grab_focus(GTK_WIDGET(self->search));
  return GTK_WINDOW(self);
}

static void calor_process_picker_dispose(GObject *object)
{
  CalorProcessPicker *self = CALOR_PROCESS_PICKER(object);

  g_clear_pointer(&self->worker, calor_worker_free);
  g_clear_pointer(&self->rows, g_array_unref);
  g_clear_pointer(&self->system, g_free);
  G_OBJECT_CLASS(calor_process_picker_parent_class)->dispose(object);
}

static void calor_process_picker_class_init(CalorProcessPickerClass *class)
{
  static const CalorAction actions[] = {
    { "picker.accept", accept_action },
    { "picker.refresh", refresh_action },
  };
  static const CalorKey keys[] = { { "Escape", "window.close" }, { "F5", "picker.refresh" } };
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);

  G_OBJECT_CLASS(class)->dispose = calor_process_picker_dispose;
  picked_signal = g_signal_new("picked", CALOR_TYPE_PROCESS_PICKER, G_SIGNAL_RUN_LAST, 0, NULL,
                               NULL, NULL, G_TYPE_NONE, 1, G_TYPE_UINT);
  calor_widget_class_add_actions(widget_class, actions, G_N_ELEMENTS(actions));
  calor_widget_class_add_keys(widget_class, keys, G_N_ELEMENTS(keys));
  gtk_widget_class_set_template_from_resource(widget_class, "/org/calor/Calor/process-picker.ui");
  gtk_widget_class_bind_template_child(widget_class, CalorProcessPicker, search);
  gtk_widget_class_bind_template_child(widget_class, CalorProcessPicker, list);
  gtk_widget_class_bind_template_child(widget_class, CalorProcessPicker, remark);
  gtk_widget_class_bind_template_callback(widget_class, accept_selected);
  gtk_widget_class_bind_template_callback(widget_class, gtk_window_close);
  gtk_widget_class_bind_template_callback(widget_class, on_row_activated);
  gtk_widget_class_bind_template_callback(widget_class, show_rows);
}

static void calor_process_picker_init(CalorProcessPicker *self)
{
  self->worker = calor_worker_new(&list_class, self);
  gtk_widget_init_template(GTK_WIDGET(self));
}
