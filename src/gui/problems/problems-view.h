/* The problems of a check for threading errors, or of two: a list with its filters, over the
 * selected problem. */
#pragma once

#include "session.h"

#include <adwaita.h>

#define CALOR_TYPE_PROBLEMS_VIEW (calor_problems_view_get_type())
G_DECLARE_FINAL_TYPE(CalorProblemsView, calor_problems_view, CALOR, PROBLEMS_VIEW, AdwBin)

GtkWidget *calor_problems_view_new(CalorSession *session);
/* Lists only the problems that have these words. */
void calor_problems_view_search(CalorProblemsView *self, const char *text);
