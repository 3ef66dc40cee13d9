/* The source and the assembly of one function, with their time; with two results, both versions.
 *
 * Properties:
 *   title (string, read-only)  the base name of the file, or the function's name with no file
 */
#pragma once

#include "session.h"

#include <gtk/gtk.h>

#define CALOR_TYPE_SOURCE_VIEW (calor_source_view_get_type())
G_DECLARE_FINAL_TYPE(CalorSourceView, calor_source_view, CALOR, SOURCE_VIEW, GtkWidget)

GtkWidget *calor_source_view_new(CalorSession *session);
/* The ids are those of calor_session_open_source(). */
void calor_source_view_show(CalorSourceView *self, guint32 function, guint32 file, guint32 line);
