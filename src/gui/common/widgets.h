/* Small steps on GTK's own widgets that it has no call for. */
#pragma once

#include <gtk/gtk.h>

void calor_widget_set_css_class(GtkWidget *widget, const char *name, gboolean has_it);
/* Unparents a child, which may be NULL, and all that follow it. */
void calor_widget_unparent_from(GtkWidget *child);

/* NULL hides the label. */
void calor_label_show(GtkLabel *label, const char *text);

void calor_box_clear(GtkBox *box);
void calor_list_box_clear(GtkListBox *list);
