/* Job Script: Slurm's settings beside the script that they make, which the user may take over. It
 * emits "edited" (char *key, char *text) for each change of the configuration. */
#pragma once

#include "run-config.h"

#include <adwaita.h>

#define CALOR_TYPE_SCRIPT_DIALOG (calor_script_dialog_get_type())
G_DECLARE_FINAL_TYPE(CalorScriptDialog, calor_script_dialog, CALOR, SCRIPT_DIALOG, AdwWindow)

GtkWindow *calor_script_dialog_new(GtkWindow *parent, const CalorRunConfig *config,
                                   const char *project_dir);
