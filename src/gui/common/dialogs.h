/* Small dialogs and notices over the window that holds a widget. Texts are never markup. */
#pragma once

#include <adwaita.h>

void calor_show_toast(GtkWidget *widget, const char *format, ...) G_GNUC_PRINTF(2, 3);
void calor_show_error(GtkWidget *widget, const char *heading, const char *body);

/* A question with the responses "cancel" and "accept", for the caller to present. */
AdwMessageDialog *calor_question_new(GtkWidget *widget, const char *heading, const char *body,
                                     const char *accept_label, AdwResponseAppearance appearance);

typedef void (*CalorPathChosen)(GtkWidget *widget, const char *path);

/* Starts at `near` if that exists; it may be NULL. `chosen` is not called on Cancel. */
void calor_choose_path(GtkWidget *widget, const char *title, gboolean is_folder, const char *near,
                       CalorPathChosen chosen);
/* For a file that is to be made, and that starts out as `suggestion`. */
void calor_choose_new_path(GtkWidget *widget, const char *title, const char *suggestion,
                           CalorPathChosen chosen);

void calor_show_in_file_manager(GtkWidget *widget, const char *path);
