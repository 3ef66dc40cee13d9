/* What was run and what happened: warnings, the command line, and the log of every run. */
#pragma once

#include "session.h"

#include <gtk/gtk.h>

GtkWidget *calor_log_view_new(CalorSession *session);
