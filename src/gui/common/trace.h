/* Timestamps for benchmarks/window.py. With G_MESSAGES_DEBUG=calor-trace, each event is a line
 * "calor-trace TIME EVENT" on standard error, where TIME is CLOCK_MONOTONIC in microseconds.
 * For the UI thread.
 *
 *   loaded                a result has been read
 *   view-asked NAME       the window turns to that view
 *   summary-shown         the summary's finding and first sections have been painted
 *   grid-asked LEVELS     a grid has handed a query, a sort or a search to its worker
 *   grid-shown ROWS       the answer has been painted
 *   timeline-shown ROWS   the timeline has been painted with new data
 *   flame-shown FRAMES    likewise the flame graph
 *   frame                 a frame has been painted
 *   busy MICROSECONDS     the main loop went that long, and 10 ms at least, without polling */
#pragma once

#include <gtk/gtk.h>

void calor_trace(const char *format, ...) G_GNUC_PRINTF(1, 2);
/* The event is written when the widget's window has next been painted. */
void calor_trace_painted(GtkWidget *widget, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* From now on, traces each frame of the realized widget's window, and each long turn of the main
 * loop. */
void calor_trace_watch(GtkWidget *widget);
