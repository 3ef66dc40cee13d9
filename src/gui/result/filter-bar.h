/* Shows and edits all of a session's filter, with the share of its metric that passes. Its
 * action filter.clear removes every condition and charge, and leaves the modes as they are. */
#pragma once

#include "session.h"

#include <adwaita.h>

#define CALOR_TYPE_FILTER_BAR (calor_filter_bar_get_type())
G_DECLARE_FINAL_TYPE(CalorFilterBar, calor_filter_bar, CALOR, FILTER_BAR, AdwBin)

GtkWidget *calor_filter_bar_new(CalorSession *session);
