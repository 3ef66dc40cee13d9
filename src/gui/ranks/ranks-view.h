/* The ranks of a job side by side: their load, their messages and their collectives. */
#pragma once

#include "session.h"

#include <adwaita.h>

#define CALOR_TYPE_RANKS_VIEW (calor_ranks_view_get_type())
G_DECLARE_FINAL_TYPE(CalorRanksView, calor_ranks_view, CALOR, RANKS_VIEW, AdwBin)

GtkWidget *calor_ranks_view_new(CalorSession *session);
