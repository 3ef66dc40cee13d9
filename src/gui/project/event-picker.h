/* Choose Events: a searchable list of what the collecting host can count. Each tick emits "edited"
 * (const char *events), with the new value of event-config. */
#pragma once

#include "run-command.h"

#include <adwaita.h>

#define CALOR_TYPE_EVENT_PICKER (calor_event_picker_get_type())
G_DECLARE_FINAL_TYPE(CalorEventPicker, calor_event_picker, CALOR, EVENT_PICKER, AdwWindow)

/* It takes the command, which tells of the host. */
GtkWindow *calor_event_picker_new(GtkWindow *parent, CalorRunCommand *command, const char *events);
