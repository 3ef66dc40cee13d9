/* The main window: the navigator beside tabs of Configure Analysis, runs and results. */
#pragma once

#include <adwaita.h>

#define CALOR_TYPE_WINDOW (calor_window_get_type())
G_DECLARE_FINAL_TYPE(CalorWindow, calor_window, CALOR, WINDOW, AdwApplicationWindow)

CalorWindow *calor_window_new(GtkApplication *application);

/* Opens a project, a result or a program to profile, or compares several results. `view` and
 * `function` are as in calor_result_page_show(). */
void calor_window_open(CalorWindow *self, const char *const *paths, const char *view,
                       const char *function);
/* Shows the project that was shown last, if it is still open. */
void calor_window_restore(CalorWindow *self);
