/* Fills a drop-down of the filter bar with groups, such as threads, or with metrics, and reads it.
 * Its first choice has the id 0: any group, or CPU Time. */
#pragma once

#include "tree.h"

#include <gtk/gtk.h>

/* The first choice has `title` in the list. The button shows `short_title` instead, if there is
 * one, and never cuts that. */
void calor_filter_chooser_init(GtkDropDown *chooser, const char *title, const char *short_title);

GObject *calor_filter_choice_new(guint32 id, const char *title);
/* The choices for the top rows of a tree. Any thread may make them. */
GPtrArray *calor_filter_choices_new(CalorTree *tree);
void calor_filter_chooser_fill(GtkDropDown *chooser, GPtrArray *choices);

guint32 calor_filter_chooser_get_id(GtkDropDown *chooser);
/* Takes the first choice, and returns FALSE, when it does not offer this one. */
gboolean calor_filter_chooser_set_id(GtkDropDown *chooser, guint32 id);
