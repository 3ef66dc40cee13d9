/* A row with one child at each end. The second goes below the first where they do not both fit. */
#pragma once

#include <gtk/gtk.h>

#define CALOR_TYPE_WRAP_ROW (calor_wrap_row_get_type())
G_DECLARE_FINAL_TYPE(CalorWrapRow, calor_wrap_row, CALOR, WRAP_ROW, GtkWidget)
