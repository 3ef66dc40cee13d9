/* CPU use over time, per thread, for every result of a session on one time scale. */
#pragma once

#include "session.h"

#include <gtk/gtk.h>

#define CALOR_TYPE_TIMELINE_VIEW (calor_timeline_view_get_type())
G_DECLARE_FINAL_TYPE(CalorTimelineView, calor_timeline_view, CALOR, TIMELINE_VIEW, GtkWidget)

/* The compact form is the short pane under the grids. */
GtkWidget *calor_timeline_view_new(CalorSession *session, gboolean compact);
