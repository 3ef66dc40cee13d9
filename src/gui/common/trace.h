/* Timestamps for benchmarks/window.py. With G_MESSAGES_DEBUG=calor-trace, each event is a line
 * "calor-trace TIME EVENT" on standard error, where TIME is CLOCK_MONOTONIC in microseconds.
 * docs/development.md lists the events. For the UI thread. */
#pragma once

#include <gtk/gtk.h>

void calor_trace(const char *format, ...) G_GNUC_PRINTF(1, 2);
/* The event is written when the widget's window has next been painted. */
void calor_trace_painted(GtkWidget *widget, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* From now on, traces each frame of the realized widget's window, and each long turn of the main
 * loop. */
void calor_trace_watch(GtkWidget *widget);
