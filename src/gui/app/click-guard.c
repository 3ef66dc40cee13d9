#include "click-guard.h"

#include <gtk/gtk.h>

static const char GUARD_KEY[] = "calor-click-guard";

/* Widgets still learn that the pointer is over them, as crossings do not pass through here. */
static gboolean stop_made_up_motion(GtkEventControllerLegacy *controller, GdkEvent *event)
{
  const GdkModifierType buttons = GDK_BUTTON1_MASK | GDK_BUTTON2_MASK | GDK_BUTTON3_MASK;

  return gdk_event_get_event_type(event) == GDK_MOTION_NOTIFY
         && gdk_event_get_time(event) == GDK_CURRENT_TIME
         && !(gdk_event_get_modifier_state(event) & buttons);
}

/* A popover needs its own, since under its grab no event passes through its window. */
static gboolean on_any_realized(GSignalInvocationHint *hint, guint n_values, const GValue *values,
                                gpointer unused)
{
  GObject *widget = g_value_get_object(values);

  if (GTK_IS_NATIVE(widget) && !g_object_get_data(widget, GUARD_KEY)) {
    GtkEventController *guard = gtk_event_controller_legacy_new();

    gtk_event_controller_set_propagation_phase(guard, GTK_PHASE_CAPTURE);
    g_signal_connect(guard, "event", G_CALLBACK(stop_made_up_motion), NULL);
    gtk_widget_add_controller(GTK_WIDGET(widget), guard);
    g_object_set_data(widget, GUARD_KEY, guard);
  }
  return TRUE;
}

void calor_click_guard_install(void)
{
  /* A signal is known once its class is. */
  g_autoptr(GTypeClass) class = g_type_class_ref(GTK_TYPE_WIDGET);

  g_signal_add_emission_hook(g_signal_lookup("realize", G_TYPE_FROM_CLASS(class)), 0,
                             on_any_realized, NULL, NULL);
}
