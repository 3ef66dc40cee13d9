/* Where time is spent, under any grouping, beside the call stacks of the selected row. */
#pragma once

#include "session.h"

#include <adwaita.h>

#define CALOR_TYPE_BOTTOM_UP_VIEW (calor_bottom_up_view_get_type())
G_DECLARE_FINAL_TYPE(CalorBottomUpView, calor_bottom_up_view, CALOR, BOTTOM_UP_VIEW, AdwBin)

GtkWidget *calor_bottom_up_view_new(CalorSession *session);
/* Lists a grouping's rows by a metric, at the session's selection or else at the first. */
void calor_bottom_up_view_show(CalorBottomUpView *self, CalorGrouping grouping, CalorMetric metric);
