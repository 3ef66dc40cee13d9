/* Choose Process: a searchable list of what runs. It emits "picked" (guint pid), and closes. */
#pragma once

#include <adwaita.h>

#define CALOR_TYPE_PROCESS_PICKER (calor_process_picker_get_type())
G_DECLARE_FINAL_TYPE(CalorProcessPicker, calor_process_picker, CALOR, PROCESS_PICKER, AdwWindow)

/* `system` is ssh:HOST, or NULL for this machine. */
GtkWindow *calor_process_picker_new(GtkWindow *parent, const char *system);
