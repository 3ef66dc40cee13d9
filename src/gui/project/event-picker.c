#include "event-picker.h"

#include "event-listing.h"
#include "widget-class.h"
#include "widgets.h"
#include "wording.h"
#include "worker.h"

#include <glib/gi18n.h>

#define STATUS_PREFIX "calor: "

/* A search finds the rest. */
enum {
  MAX_ROWS = 50
};

struct _CalorEventPicker {
  AdwWindow parent_instance;
  GtkEditable *search;
  GtkListBox *list;
  GtkLabel *shortfall, *remark;

  GStrv lines;       /* the collector's, or NULL */
  GPtrArray *chosen; /* what stands between the commas */
  CalorWorker *worker;
};

G_DEFINE_FINAL_TYPE(CalorEventPicker, calor_event_picker, ADW_TYPE_WINDOW)

static guint edited_signal;

/* Also with a period or a modifier that the user has typed. */
static gboolean names_event(gconstpointer item, gconstpointer name)
{
  return g_ascii_strncasecmp(item, name, strlen(name)) == 0
         && strchr(":", ((const char *)item)[strlen(name)]);
}

static void on_toggled(CalorEventPicker *self, GtkCheckButton *check)
{
  const char *name = gtk_check_button_get_label(check);

  for (guint index; g_ptr_array_find_with_equal_func(self->chosen, name, names_event, &index);)
    g_ptr_array_remove_index(self->chosen, index);
  if (gtk_check_button_get_active(check))
    g_ptr_array_add(self->chosen, g_strdup(name));

  g_autofree char *events =
      self->chosen->len > 0 ? g_strjoinv(",", (char **)self->chosen->pdata) : NULL;
  g_signal_emit(self, edited_signal, 0, events ? events : "");
}

static GtkWidget *build_row(CalorEventPicker *self, const char *line)
{
  const char *end = strchrnul(line, ' '), *help = end + strspn(end, " ");
  g_autofree char *name = g_strndup(line, end - line);
  GtkBox *box = g_object_new(GTK_TYPE_BOX, "spacing", 18, NULL);
  GtkWidget *row = g_object_new(GTK_TYPE_LIST_BOX_ROW, "child", box, "tooltip-text", help, NULL);
  GtkWidget *check =
      g_object_new(GTK_TYPE_CHECK_BUTTON, "label", name, "focusable", FALSE, "active",
                   g_ptr_array_find_with_equal_func(self->chosen, name, names_event, NULL), NULL);

  gtk_box_append(box, check);
  gtk_box_append(box, g_object_new(GTK_TYPE_LABEL, "label", help, "hexpand", TRUE, "xalign", 1.0,
                                   "ellipsize", PANGO_ELLIPSIZE_END, "max-width-chars", 1,
                                   "css-classes", (const char *[]){ "dim-label", NULL }, NULL));
  gtk_accessible_update_property(GTK_ACCESSIBLE(row), GTK_ACCESSIBLE_PROPERTY_LABEL, name, -1);
  g_signal_connect_swapped(check, "toggled", G_CALLBACK(on_toggled), self);
  return row;
}

static gboolean has_words(const char *line, char **words)
{
  while (*words && strcasestr(line, *words))
    words++;
  return *line && !*words && !g_str_has_prefix(line, STATUS_PREFIX);
}

static void show_rows(CalorEventPicker *self)
{
  g_auto(GStrv) words = g_strsplit(gtk_editable_get_text(self->search), " ", -1);
  guint n_found = 0;

  if (!self->lines)
    return;
  calor_list_box_clear(self->list);
  for (char **line = self->lines; *line; line++) {
    if (has_words(*line, words) && n_found++ < MAX_ROWS)
      gtk_list_box_append(self->list, build_row(self, *line));
  }

  g_autofree char *remark =
      n_found > MAX_ROWS ? g_strdup_printf(_("The first %u of %u events. Search for the others."),
                                           MAX_ROWS, n_found)
                         : g_strdup_printf(ngettext("%u event", "%u events", n_found), n_found);
  gtk_label_set_text(self->remark, remark);
}

static void on_row_activated(CalorEventPicker *self, GtkListBoxRow *row)
{
  GtkCheckButton *check =
      GTK_CHECK_BUTTON(gtk_widget_get_first_child(gtk_list_box_row_get_child(row)));

  gtk_check_button_set_active(check, !gtk_check_button_get_active(check));
}

static void toggle_first(CalorEventPicker *self)
{
  GtkListBoxRow *row = gtk_list_box_get_row_at_index(self->list, 0);

  if (row)
    on_row_activated(self, row);
  gtk_editable_select_region(self->search, 0, -1);
}

static gpointer list_events(gpointer input, GCancellable *cancellable, GError **error)
{
  const CalorRunCommand *command = input;
  const CalorDeployment deployment = { command->arguments[command->collector],
                                       command->install_dir };
  g_autofree char *bytes = calor_event_listing_fetch(command->system, CALOR_LOGIN_IN_BACKGROUND,
                                                     &deployment, cancellable, error);
  g_autofree char *text = bytes ? g_utf8_make_valid(bytes, -1) : NULL;

  return text ? g_strsplit(text, "\n", -1) : NULL;
}

static void show_shortfall(CalorEventPicker *self, const char *clause)
{
  g_autofree char *sentence = calor_sentence_new(clause);

  gtk_label_set_text(self->shortfall, sentence);
  gtk_widget_show(GTK_WIDGET(self->shortfall));
}

static void on_listed(gpointer owner, gpointer output, const GError *error)
{
  CalorEventPicker *self = owner;

  self->lines = output;
  if (error) {
    show_shortfall(self, error->message);
    gtk_label_set_text(self->remark, _("Events can still be typed into the field."));
  }
  for (char **line = self->lines; line && *line; line++) {
    if (g_str_has_prefix(*line, STATUS_PREFIX))
      show_shortfall(self, *line + strlen(STATUS_PREFIX));
  }
  show_rows(self);
}

static const CalorWorkerClass list_class = { list_events, on_listed,
                                             (GDestroyNotify)calor_run_command_free,
                                             (GDestroyNotify)g_strfreev };

GtkWindow *calor_event_picker_new(GtkWindow *parent, CalorRunCommand *command, const char *events)
{
  CalorEventPicker *self = g_object_new(CALOR_TYPE_EVENT_PICKER, "transient-for", parent, NULL);
  g_auto(GStrv) items = g_strsplit(events, ",", -1);

  for (char **item = items; *item; item++) {
    if (*g_strstrip(*item))
      g_ptr_array_add(self->chosen, g_strdup(*item));
  }
  calor_worker_start(self->worker, command);
  gtk_widget_grab_focus(GTK_WIDGET(self->search));
  return GTK_WINDOW(self);
}

static void calor_event_picker_dispose(GObject *object)
{
  CalorEventPicker *self = CALOR_EVENT_PICKER(object);

  g_clear_pointer(&self->worker, calor_worker_free);
  g_clear_pointer(&self->lines, g_strfreev);
  g_clear_pointer(&self->chosen, g_ptr_array_unref);
  G_OBJECT_CLASS(calor_event_picker_parent_class)->dispose(object);
}

static void calor_event_picker_class_init(CalorEventPickerClass *class)
{
  static const CalorKey keys[] = { { "Escape", "window.close" } };
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);

  G_OBJECT_CLASS(class)->dispose = calor_event_picker_dispose;
  edited_signal = g_signal_new("edited", CALOR_TYPE_EVENT_PICKER, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                               NULL, G_TYPE_NONE, 1, G_TYPE_STRING);
  calor_widget_class_add_keys(widget_class, keys, G_N_ELEMENTS(keys));
  gtk_widget_class_set_template_from_resource(widget_class, "/org/calor/Calor/event-picker.ui");
  gtk_widget_class_bind_template_child(widget_class, CalorEventPicker, search);
  gtk_widget_class_bind_template_child(widget_class, CalorEventPicker, list);
  gtk_widget_class_bind_template_child(widget_class, CalorEventPicker, shortfall);
  gtk_widget_class_bind_template_child(widget_class, CalorEventPicker, remark);
  gtk_widget_class_bind_template_callback(widget_class, gtk_window_close);
  gtk_widget_class_bind_template_callback(widget_class, on_row_activated);
  gtk_widget_class_bind_template_callback(widget_class, show_rows);
  gtk_widget_class_bind_template_callback(widget_class, toggle_first);
}

static void calor_event_picker_init(CalorEventPicker *self)
{
  self->worker = calor_worker_new(&list_class, self);
  self->chosen = g_ptr_array_new_null_terminated(0, g_free, TRUE);
  gtk_widget_init_template(GTK_WIDGET(self));
}
