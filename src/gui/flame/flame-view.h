/* The flame graph of a session; with two results, coloured by what changed. */
#pragma once

#include "session.h"

#include <gtk/gtk.h>

#define CALOR_TYPE_FLAME_VIEW (calor_flame_view_get_type())
G_DECLARE_FINAL_TYPE(CalorFlameView, calor_flame_view, CALOR, FLAME_VIEW, GtkWidget)

GtkWidget *calor_flame_view_new(CalorSession *session);
