/* Compare Results: chooses two or more results and their order, and activates win.compare. */
#pragma once

#include "workspace.h"

#include <adwaita.h>

#define CALOR_TYPE_COMPARE_DIALOG (calor_compare_dialog_get_type())
G_DECLARE_FINAL_TYPE(CalorCompareDialog, calor_compare_dialog, CALOR, COMPARE_DIALOG, AdwWindow)

/* It starts with `result_dirs`, which may be NULL, and adds their neighbours until it has two. */
GtkWindow *calor_compare_dialog_new(GtkWindow *parent, CalorWorkspace *workspace,
                                    const char *const *result_dirs);
/* It starts with the first and the last rank of a job. */
GtkWindow *calor_compare_dialog_new_for_ranks(GtkWindow *parent, CalorWorkspace *workspace,
                                              const char *job);
