#include "widget-class.h"

#include "widgets.h"

void calor_widget_class_add_actions(GtkWidgetClass *class, const CalorAction *actions,
                                    guint n_actions)
{
  for (guint i = 0; i < n_actions; i++)
    gtk_widget_class_install_action(class, actions[i].name, actions[i].parameter_type,
                                    actions[i].activate);
}

void calor_widget_class_add_keys(GtkWidgetClass *class, const CalorKey *keys, guint n_keys)
{
  for (guint i = 0; i < n_keys; i++) {
    g_autoptr(GtkShortcut) shortcut = gtk_shortcut_new(
        gtk_shortcut_trigger_parse_string(keys[i].keys), gtk_named_action_new(keys[i].action));
    g_autoptr(GVariant) parameter =
        keys[i].parameter ? g_variant_parse(NULL, keys[i].parameter, NULL, NULL, NULL) : NULL;

    gtk_shortcut_set_arguments(shortcut, parameter);
    gtk_widget_class_add_shortcut(class, shortcut);
  }
}

void calor_widget_dispose_children(GtkWidget *widget, GType type)
{
  gtk_widget_dispose_template(widget, type);
  calor_widget_unparent_from(gtk_widget_get_first_child(widget));
}
