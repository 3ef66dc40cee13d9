#include "option-row.h"

#include "dialogs.h"
#include "shell-words.h"
#include "widgets.h"

#include <glib/gi18n.h>

struct _CalorOptionRow {
  GtkListBoxRow parent_instance;
  GtkBox *line;
  GtkWidget *titles, *browse, *control;
  GtkLabel *title, *help, *unit, *note;
  CalorRunOption option;
  char *key;
};

G_DEFINE_FINAL_TYPE(CalorOptionRow, calor_option_row, GTK_TYPE_LIST_BOX_ROW)

static guint changed_signal;

/* Options that have a button of their own. */
static const struct {
  CalorOptionKind kind;
  const char *label, *name, *action;
} buttons[] = {
  { CALOR_OPTION_HOST, N_("Check"), N_("Check Connection"), "configure.check-host" },
  { CALOR_OPTION_PROCESS, N_("Choose…"), N_("Choose Process"), "configure.pick-process" },
  { CALOR_OPTION_EVENTS, N_("Choose…"), N_("Choose Events"), "configure.pick-events" },
  { CALOR_OPTION_SCRIPT, N_("Edit…"), N_("Edit Job Script"), "configure.edit-script" },
};

static void emit_changed(CalorOptionRow *self)
{
  g_signal_emit(self, changed_signal, 0);
}

static GtkWidget *build_switch(CalorOptionRow *self, const char *value)
{
  GtkWidget *control = g_object_new(GTK_TYPE_SWITCH, "active", g_str_equal(value, "true"), NULL);

  g_signal_connect_swapped(control, "notify::active", G_CALLBACK(emit_changed), self);
  return control;
}

static GtkWidget *build_choice(CalorOptionRow *self, const char *value)
{
  const char *const *choices = self->option.knob.choices;
  GtkWidget *control = gtk_drop_down_new_from_strings(choices);

  for (guint i = 0; choices[i]; i++) {
    if (g_str_equal(choices[i], value))
      gtk_drop_down_set_selected(GTK_DROP_DOWN(control), i);
  }
  g_signal_connect_swapped(control, "notify::selected", G_CALLBACK(emit_changed), self);
  return control;
}

static void on_entry_activated(CalorOptionRow *self)
{
  gtk_widget_activate_action(GTK_WIDGET(self), "configure.start", "b", FALSE);
}

static GtkWidget *build_entry(CalorOptionRow *self, const char *text)
{
  const CalorRunOption *option = &self->option;
  gboolean is_number = option->kind == CALOR_OPTION_KNOB;
  GtkWidget *control =
      g_object_new(GTK_TYPE_ENTRY, "text", text, "hexpand", !is_number, "width-chars", 7,
                   "max-width-chars", 7, "xalign", is_number ? 1.0 : 0.0, "placeholder-text",
                   option->placeholder ? _(option->placeholder) : option->knob.default_value, NULL);

  g_signal_connect_swapped(control, "changed", G_CALLBACK(emit_changed), self);
  g_signal_connect_swapped(control, "activate", G_CALLBACK(on_entry_activated), self);
  return control;
}

static GtkWidget *build_control(CalorOptionRow *self, const char *text)
{
  const CalorKnob *knob = &self->option.knob;

  if (self->option.kind == CALOR_OPTION_SCRIPT)
    return g_object_new(GTK_TYPE_LABEL, "xalign", 0.0, "hexpand", TRUE, "ellipsize",
                        PANGO_ELLIPSIZE_END, "max-width-chars", 1, "css-classes",
                        (const char *[]){ "caption", "monospace", NULL }, NULL);
  if (self->option.kind != CALOR_OPTION_KNOB
      || (knob->type != CALOR_KNOB_BOOLEAN && knob->type != CALOR_KNOB_CHOICE))
    return build_entry(self, text);

  g_autofree char *parsed = calor_knob_parse(knob, text, NULL);
  const char *value = parsed ? parsed : knob->default_value;
  return knob->type == CALOR_KNOB_BOOLEAN ? build_switch(self, value) : build_choice(self, value);
}

static void on_file_chosen(GtkWidget *widget, const char *path)
{
  CalorOptionRow *self = CALOR_OPTION_ROW(widget);
  GtkEditable *editable = GTK_EDITABLE(self->control);
  g_autofree char *quoted = calor_word_quote(path);
  g_autofree char *list = g_strjoin(" ", gtk_editable_get_text(editable), quoted, NULL);

  gtk_editable_set_text(editable,
                        self->option.kind == CALOR_OPTION_FOLDERS ? g_strchug(list) : path);
  gtk_entry_grab_focus_without_selecting(GTK_ENTRY(editable));
  gtk_editable_set_position(editable, -1);
}

static void on_browse_clicked(CalorOptionRow *self)
{
  gboolean is_program = self->option.kind == CALOR_OPTION_PROGRAM;
  g_autofree char *near = calor_path_expand(calor_option_row_get_text(self), NULL);

  calor_choose_path(GTK_WIDGET(self), gtk_widget_get_tooltip_text(self->browse), !is_program, near,
                    on_file_chosen);
}

static void name_button(GtkWidget *button, const char *name)
{
  gtk_widget_set_tooltip_text(button, name);
  gtk_accessible_update_property(GTK_ACCESSIBLE(button), GTK_ACCESSIBLE_PROPERTY_LABEL, name, -1);
}

void calor_option_row_set_local(CalorOptionRow *self, gboolean is_local)
{
  CalorOptionKind kind = self->option.kind;

  gtk_widget_set_visible(self->browse,
                         is_local
                             && (kind == CALOR_OPTION_PROGRAM || kind == CALOR_OPTION_FOLDER
                                 || kind == CALOR_OPTION_FOLDERS));
}

static void add_buttons(CalorOptionRow *self)
{
  g_autofree char *name = g_strdup_printf(_("Choose %s"), _(self->option.knob.title));

  name_button(self->browse, name);
  calor_option_row_set_local(self, TRUE);
  for (guint i = 0; i < G_N_ELEMENTS(buttons); i++) {
    if (buttons[i].kind != self->option.kind)
      continue;

    GtkWidget *button =
        g_object_new(GTK_TYPE_BUTTON, "child", gtk_label_new(_(buttons[i].label)), "action-name",
                     buttons[i].action, "valign", GTK_ALIGN_CENTER, NULL);
    name_button(button, _(buttons[i].name));
    gtk_box_append(self->line, button);
  }
}

/* For a long text under a long explanation. */
static void put_titles_above(CalorOptionRow *self)
{
  g_autoptr(GtkWidget) titles = g_object_ref(self->titles);

  gtk_box_remove(self->line, titles);
  gtk_box_prepend(GTK_BOX(gtk_widget_get_parent(GTK_WIDGET(self->line))), titles);
}

CalorOptionRow *calor_option_row_new(const CalorRunOption *option, const char *key,
                                     const char *text, GtkSizeGroup *titles)
{
  CalorOptionRow *self = g_object_new(CALOR_TYPE_OPTION_ROW, NULL);
  const CalorKnob *knob = &option->knob;

  self->option = *option;
  self->key = g_strdup(key);
  calor_label_show(self->title, _(knob->title));
  calor_label_show(self->help, knob->help ? _(knob->help) : NULL);
  calor_label_show(self->unit, knob->unit ? _(knob->unit) : NULL);

  self->control = build_control(self, text);
  gtk_widget_set_valign(self->control, GTK_ALIGN_CENTER);
  if (!GTK_IS_LABEL(self->control))
    gtk_accessible_update_property(GTK_ACCESSIBLE(self->control), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                   _(knob->title), -1);
  gtk_box_insert_child_after(self->line, self->control, self->titles);

  if (option->kind == CALOR_OPTION_KNOB)
    gtk_widget_set_hexpand(self->titles, TRUE);
  else if (option->kind == CALOR_OPTION_EVENTS)
    put_titles_above(self);
  else
    gtk_size_group_add_widget(titles, self->titles);
  add_buttons(self);
  return self;
}

const char *calor_option_row_get_key(CalorOptionRow *self)
{
  return self->key;
}

const char *calor_option_row_get_text(CalorOptionRow *self)
{
  const CalorKnob *knob = &self->option.knob;
  const char *value;

  if (GTK_IS_LABEL(self->control))
    return gtk_label_get_text(GTK_LABEL(self->control));
  if (GTK_IS_EDITABLE(self->control))
    return gtk_editable_get_text(GTK_EDITABLE(self->control));
  if (GTK_IS_SWITCH(self->control))
    value = gtk_switch_get_active(GTK_SWITCH(self->control)) ? "true" : "false";
  else
    value = knob->choices[gtk_drop_down_get_selected(GTK_DROP_DOWN(self->control))];
  return g_str_equal(value, knob->default_value) ? "" : value;
}

void calor_option_row_set_text(CalorOptionRow *self, const char *text)
{
  if (GTK_IS_LABEL(self->control))
    gtk_label_set_text(GTK_LABEL(self->control), text);
  else
    gtk_editable_set_text(GTK_EDITABLE(self->control), text);
}

void calor_option_row_set_note(CalorOptionRow *self, CalorNoteLevel level, const char *text)
{
  static const char *const styles[] = { "dim-label", "warning", "error", "success" };
  g_autofree char *valid = text ? g_utf8_make_valid(text, -1) : NULL;
  gboolean is_wrong = text && level == CALOR_NOTE_PROBLEM;

  calor_label_show(self->note, valid);
  gtk_widget_set_css_classes(GTK_WIDGET(self->note),
                             (const char *[]){ "caption", styles[level], NULL });
  calor_widget_set_css_class(self->control, "error", is_wrong);
  gtk_accessible_update_property(GTK_ACCESSIBLE(self->control), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION,
                                 valid ? valid : "", -1);
}

void calor_option_row_set_placeholder(CalorOptionRow *self, const char *text)
{
  gtk_entry_set_placeholder_text(GTK_ENTRY(self->control), text);
}

static gboolean calor_option_row_grab_focus(GtkWidget *widget)
{
  CalorOptionRow *self = CALOR_OPTION_ROW(widget);

  return gtk_widget_grab_focus(GTK_IS_LABEL(self->control)
                                   ? gtk_widget_get_last_child(GTK_WIDGET(self->line))
                                   : self->control);
}

static void calor_option_row_finalize(GObject *object)
{
  g_free(CALOR_OPTION_ROW(object)->key);
  G_OBJECT_CLASS(calor_option_row_parent_class)->finalize(object);
}

static void calor_option_row_class_init(CalorOptionRowClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);

  G_OBJECT_CLASS(class)->finalize = calor_option_row_finalize;
  widget_class->grab_focus = calor_option_row_grab_focus;
  changed_signal = g_signal_new("changed", CALOR_TYPE_OPTION_ROW, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                NULL, G_TYPE_NONE, 0);

  gtk_widget_class_set_template_from_resource(widget_class, "/org/calor/Calor/option-row.ui");
  gtk_widget_class_bind_template_child(widget_class, CalorOptionRow, line);
  gtk_widget_class_bind_template_child(widget_class, CalorOptionRow, titles);
  gtk_widget_class_bind_template_child(widget_class, CalorOptionRow, title);
  gtk_widget_class_bind_template_child(widget_class, CalorOptionRow, help);
  gtk_widget_class_bind_template_child(widget_class, CalorOptionRow, unit);
  gtk_widget_class_bind_template_child(widget_class, CalorOptionRow, browse);
  gtk_widget_class_bind_template_child(widget_class, CalorOptionRow, note);
  gtk_widget_class_bind_template_callback(widget_class, on_browse_clicked);
}

static void calor_option_row_init(CalorOptionRow *self)
{
  gtk_widget_init_template(GTK_WIDGET(self));
}
