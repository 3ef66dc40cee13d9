/* Open Remote Result: asks for a host and a path there, and activates win.open. */
#pragma once

#include <adwaita.h>

#define CALOR_TYPE_REMOTE_DIALOG (calor_remote_dialog_get_type())
G_DECLARE_FINAL_TYPE(CalorRemoteDialog, calor_remote_dialog, CALOR, REMOTE_DIALOG, AdwMessageDialog)

/* It starts with the remote result that was opened last. */
GtkWindow *calor_remote_dialog_new(GtkWindow *parent);
