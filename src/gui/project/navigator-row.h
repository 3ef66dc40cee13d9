/* A project or a result in the navigator. Activating it opens it, and its menu button, a right
 * click and the Menu key activate navigator.menu ("s": its path). */
#pragma once

#include "project.h"

#include <gtk/gtk.h>

#define CALOR_TYPE_NAVIGATOR_ROW (calor_navigator_row_get_type())
G_DECLARE_FINAL_TYPE(CalorNavigatorRow, calor_navigator_row, CALOR, NAVIGATOR_ROW, GtkListBoxRow)

/* Its arrow activates navigator.fold ("s": its path). */
GtkWidget *calor_navigator_row_new_for_project(CalorProject *project, gboolean is_folded);
GtkWidget *calor_navigator_row_new_for_result(const CalorResultInfo *info);

const char *calor_navigator_row_get_path(CalorNavigatorRow *self);
/* Of a result's row. */
CalorResultKind calor_navigator_row_get_kind(CalorNavigatorRow *self);
