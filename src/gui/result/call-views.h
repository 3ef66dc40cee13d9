/* The views that start from callers: Top-down, and Caller/Callee. */
#pragma once

#include "session.h"

#include <gtk/gtk.h>

GtkWidget *calor_top_down_view_new(CalorSession *session);
GtkWidget *calor_caller_callee_view_new(CalorSession *session);
