/* What a profile comes to under the session's filter: the finding first, and then its grounds. */
#pragma once

#include "session.h"

#include <adwaita.h>

#define CALOR_TYPE_SUMMARY_VIEW (calor_summary_view_get_type())
G_DECLARE_FINAL_TYPE(CalorSummaryView, calor_summary_view, CALOR, SUMMARY_VIEW, AdwBin)

GtkWidget *calor_summary_view_new(CalorSession *session);
