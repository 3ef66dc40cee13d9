/* Draws the busy CPUs of a run that is under way, with its pauses and marks. */
#pragma once

#include "live-snapshot.h"

#include <gtk/gtk.h>

/* `snapshot` may be NULL, for empty axes. */
void calor_cpu_graph_draw(GtkDrawingArea *area, cairo_t *cr, const CalorLiveSnapshot *snapshot);
