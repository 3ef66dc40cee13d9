/* What composite widgets have in common: tables of keys and actions, and letting go of children. */
#pragma once

#include <gtk/gtk.h>

typedef struct {
  const char *keys; /* as gtk_shortcut_trigger_parse_string() takes them */
  const char *action;
  const char *parameter; /* as g_variant_parse() takes it, or NULL */
} CalorKey;

typedef struct {
  const char *name;
  GtkWidgetActionActivateFunc activate;
  const char *parameter_type; /* or NULL */
} CalorAction;

void calor_widget_class_add_actions(GtkWidgetClass *class, const CalorAction *actions,
                                    guint n_actions);
void calor_widget_class_add_keys(GtkWidgetClass *class, const CalorKey *keys, guint n_keys);

/* For the dispose of a widget of that type with a template. */
void calor_widget_dispose_children(GtkWidget *widget, GType type);
