#include "click-guard.h"

#include <gtk/gtk.h>

/* Widgets still learn that the pointer is over them, as crossings do not pass through here. */
static gboolean stop_made_up_motion(GtkEventControllerLegacy *controller, GdkEvent *event)
{
  const GdkModifierType buttons = GDK_BUTTON1_MASK | GDK_BUTTON2_MASK | GDK_BUTTON3_MASK;

  return gdk_event_get_event_type(event) == GDK_MOTION_NOTIFY
         && gdk_event_get_time(event) == GDK_CURRENT_TIME
         && !(gdk_event_get_modifier_state(event) & buttons);
}

static void on_windows_changed(GListModel *windows, guint position, guint n_removed, guint n_added)
{
  for (guint i = position; i < position + n_added; i++) {
    g_autoptr(GtkWidget) window = g_list_model_get_item(windows, i);
    GtkEventController *guard = gtk_event_controller_legacy_new();

    gtk_event_controller_set_propagation_phase(guard, GTK_PHASE_CAPTURE);
    gtk_event_controller_set_propagation_limit(guard, GTK_LIMIT_NONE);
    g_signal_connect(guard, "event", G_CALLBACK(stop_made_up_motion), NULL);
    gtk_widget_add_controller(window, guard);
  }
}

void calor_click_guard_install(void)
{
  g_signal_connect(gtk_window_get_toplevels(), "items-changed", G_CALLBACK(on_windows_changed),
                   NULL);
}
