/* Shows and edits all of a session's filter, with the share of CPU Time that passes it. */
#pragma once

#include "session.h"

#include <adwaita.h>

#define CALOR_TYPE_FILTER_BAR (calor_filter_bar_get_type())
G_DECLARE_FINAL_TYPE(CalorFilterBar, calor_filter_bar, CALOR, FILTER_BAR, AdwBin)

GtkWidget *calor_filter_bar_new(CalorSession *session);
/* Removes every condition and charge; the call stack mode and inlines stay. */
void calor_filter_bar_clear(CalorFilterBar *self);
