/* A collection while it runs: its time, CPU usage, top functions and controls. */
#pragma once

#include "collection.h"

#include <adwaita.h>

#define CALOR_TYPE_RUN_VIEW (calor_run_view_get_type())
G_DECLARE_FINAL_TYPE(CalorRunView, calor_run_view, CALOR, RUN_VIEW, AdwBin)

GtkWidget *calor_run_view_new(CalorCollection *collection);
