#include "navigator-row.h"

#include "shell-words.h"

#include <glib/gi18n.h>

struct _CalorNavigatorRow {
  GtkListBoxRow parent_instance;
  GtkWidget *arrow, *menu_button;
  GtkLabel *title, *details;
  char *path;
  CalorResultKind kind;
  gboolean is_project, is_folded;
};

G_DEFINE_FINAL_TYPE(CalorNavigatorRow, calor_navigator_row, GTK_TYPE_LIST_BOX_ROW)

static void name_widget(gpointer widget, const char *verb, const char *name)
{
  g_autofree char *label = g_strjoin(" ", verb, name, NULL);

  gtk_accessible_update_property(widget, GTK_ACCESSIBLE_PROPERTY_LABEL, label, -1);
}

static CalorNavigatorRow *new_row(const char *path, const char *name, const char *tooltip)
{
  CalorNavigatorRow *self = g_object_new(CALOR_TYPE_NAVIGATOR_ROW, "tooltip-text", tooltip, NULL);

  self->path = g_utf8_make_valid(path, -1);
  gtk_label_set_text(self->title, name);
  gtk_actionable_set_action_target(GTK_ACTIONABLE(self), "s", self->path);
  gtk_actionable_set_action_name(GTK_ACTIONABLE(self), "win.open");
  name_widget(self, name, NULL);
  name_widget(self->menu_button, _("Menu of"), name);
  return self;
}

GtkWidget *calor_navigator_row_new_for_project(CalorProject *project, gboolean is_folded)
{
  const char *name = calor_project_get_name(project);
  g_autofree char *place = calor_path_shorten(calor_project_get_dir(project));
  CalorNavigatorRow *self = new_row(calor_project_get_dir(project), name, place);

  self->is_project = TRUE;
  self->is_folded = is_folded;
  gtk_widget_add_css_class(GTK_WIDGET(self), "project");
  gtk_button_set_icon_name(GTK_BUTTON(self->arrow),
                           is_folded ? "pan-end-symbolic" : "pan-down-symbolic");
  name_widget(self->arrow, is_folded ? _("Expand") : _("Collapse"), name);
  gtk_widget_show(self->arrow);
  gtk_widget_hide(GTK_WIDGET(self->details));
  return GTK_WIDGET(self);
}

GtkWidget *calor_navigator_row_new_for_result(const CalorResultInfo *info)
{
  g_autofree char *place = calor_path_shorten(info->path);
  g_autofree char *tooltip = g_strjoin("\n", place, *info->command ? info->command : NULL, NULL);
  CalorNavigatorRow *self = new_row(info->path, info->name, tooltip);

  self->kind = info->kind;
  gtk_widget_add_css_class(GTK_WIDGET(self), "result");
  gtk_label_set_text(self->details, info->details);
  return GTK_WIDGET(self);
}

const char *calor_navigator_row_get_path(CalorNavigatorRow *self)
{
  return self->path;
}

CalorResultKind calor_navigator_row_get_kind(CalorNavigatorRow *self)
{
  return self->kind;
}

static void show_menu(CalorNavigatorRow *self)
{
  gtk_widget_activate_action(GTK_WIDGET(self), "navigator.menu", "s", self->path);
}

static void fold(CalorNavigatorRow *self)
{
  gtk_widget_activate_action(GTK_WIDGET(self), "navigator.fold", "s", self->path);
}

static gboolean on_key_pressed(CalorNavigatorRow *self, guint key, guint code,
                               GdkModifierType state)
{
  const char *action = NULL;

  if (key == GDK_KEY_Menu || (key == GDK_KEY_F10 && state & GDK_SHIFT_MASK))
    action = "navigator.menu";
  else if (self->is_project && key == (self->is_folded ? GDK_KEY_Right : GDK_KEY_Left))
    action = "navigator.fold";
  else if (!self->is_project && key == GDK_KEY_F2)
    action = "win.rename";
  else if (!self->is_project && key == GDK_KEY_Delete)
    action = "win.trash";
  return action && gtk_widget_activate_action(GTK_WIDGET(self), action, "s", self->path);
}

static void calor_navigator_row_finalize(GObject *object)
{
  g_free(CALOR_NAVIGATOR_ROW(object)->path);
  G_OBJECT_CLASS(calor_navigator_row_parent_class)->finalize(object);
}

static void calor_navigator_row_class_init(CalorNavigatorRowClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);

  G_OBJECT_CLASS(class)->finalize = calor_navigator_row_finalize;
  gtk_widget_class_set_template_from_resource(widget_class, "/org/calor/Calor/navigator-row.ui");
  gtk_widget_class_bind_template_child(widget_class, CalorNavigatorRow, arrow);
  gtk_widget_class_bind_template_child(widget_class, CalorNavigatorRow, title);
  gtk_widget_class_bind_template_child(widget_class, CalorNavigatorRow, details);
  gtk_widget_class_bind_template_child(widget_class, CalorNavigatorRow, menu_button);
  gtk_widget_class_bind_template_callback(widget_class, fold);
  gtk_widget_class_bind_template_callback(widget_class, on_key_pressed);
  gtk_widget_class_bind_template_callback(widget_class, show_menu);
}

static void calor_navigator_row_init(CalorNavigatorRow *self)
{
  gtk_widget_init_template(GTK_WIDGET(self));
}
