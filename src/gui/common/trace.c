#include "trace.h"

#include <stdio.h>

enum {
  LEAST_TRACED_TURN_US = 10000
};

static GPollFunc default_poll;

static gboolean is_enabled(void)
{
  return !g_log_writer_default_would_drop(G_LOG_LEVEL_DEBUG, "calor-trace");
}

static void write_event(const char *event)
{
  fprintf(stderr, "calor-trace %" G_GINT64_FORMAT " %s\n", g_get_monotonic_time(), event);
}

void calor_trace(const char *format, ...)
{
  va_list arguments;

  if (!is_enabled())
    return;
  va_start(arguments, format);
  g_autofree char *event = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  write_event(event);
}

static void on_painted(GdkFrameClock *clock, char *event)
{
  write_event(event);
  g_signal_handlers_disconnect_by_data(clock, event);
  g_free(event);
}

void calor_trace_painted(GtkWidget *widget, const char *format, ...)
{
  GdkFrameClock *clock = gtk_widget_get_frame_clock(widget);
  va_list arguments;

  if (!clock || !is_enabled())
    return;
  va_start(arguments, format);
  g_signal_connect(clock, "after-paint", G_CALLBACK(on_painted),
                   g_strdup_vprintf(format, arguments));
  va_end(arguments);
  gdk_frame_clock_request_phase(clock, GDK_FRAME_CLOCK_PHASE_AFTER_PAINT);
}

/* Whatever lies between two polls kept the window from answering. */
static int poll_and_time(GPollFD *descriptors, guint n_descriptors, int timeout_ms)
{
  static gint64 woke_us;
  gint64 busy_us = g_get_monotonic_time() - woke_us;

  if (woke_us && busy_us >= LEAST_TRACED_TURN_US)
    calor_trace("busy %" G_GINT64_FORMAT, busy_us);

  int n_ready = default_poll(descriptors, n_descriptors, timeout_ms);
  woke_us = g_get_monotonic_time();
  return n_ready;
}

static void on_frame(GdkFrameClock *clock)
{
  write_event("frame");
}

void calor_trace_watch(GtkWidget *widget)
{
  GdkFrameClock *clock = gtk_widget_get_frame_clock(widget);

  if (!is_enabled())
    return;
  if (!g_signal_handler_find(clock, G_SIGNAL_MATCH_FUNC, 0, 0, NULL, on_frame, NULL))
    g_signal_connect(clock, "paint", G_CALLBACK(on_frame), NULL);
  if (!default_poll) {
    default_poll = g_main_context_get_poll_func(NULL);
    g_main_context_set_poll_func(NULL, poll_and_time);
  }
}
