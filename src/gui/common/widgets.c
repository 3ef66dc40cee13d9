#include "widgets.h"

void calor_widget_set_css_class(GtkWidget *widget, const char *name, gboolean has_it)
{
  if (has_it)
    gtk_widget_add_css_class(widget, name);
  else
    gtk_widget_remove_css_class(widget, name);
}

void calor_widget_unparent_from(GtkWidget *child)
{
  for (GtkWidget *next; child; child = next) {
    next = gtk_widget_get_next_sibling(child);
    gtk_widget_unparent(child);
  }
}

void calor_label_show(GtkLabel *label, const char *text)
{
  gtk_label_set_text(label, text ?: "");
  gtk_widget_set_visible(GTK_WIDGET(label), text != NULL);
}

void calor_box_clear(GtkBox *box)
{
  for (GtkWidget *child; (child = gtk_widget_get_first_child(GTK_WIDGET(box)));)
    gtk_box_remove(box, child);
}

void calor_list_box_clear(GtkListBox *list)
{
  for (GtkListBoxRow *row; (row = gtk_list_box_get_row_at_index(list, 0));)
    gtk_list_box_remove(list, GTK_WIDGET(row));
}
