/* Asks for the name of a folder, and checks it as it is typed. */
#pragma once

#include <adwaita.h>

#define CALOR_TYPE_NAME_DIALOG (calor_name_dialog_get_type())
G_DECLARE_FINAL_TYPE(CalorNameDialog, calor_name_dialog, CALOR, NAME_DIALOG, AdwMessageDialog)

/* Its responses are "cancel" and "accept". It starts with the name and the parent of `path`. */
CalorNameDialog *calor_name_dialog_new(GtkWindow *parent, const char *heading,
                                       const char *accept_label, const char *path);
/* Lets the user choose the parent folder too. */
void calor_name_dialog_offer_location(CalorNameDialog *self);

const char *calor_name_dialog_get_first_path(CalorNameDialog *self);
char *calor_name_dialog_get_path(CalorNameDialog *self);
