/* Every view of one result, or of several side by side. It loads in a worker and has its own
 * loading, error and empty states. It uses the window's actions win.compare ("as": result
 * directories, in order) and win.run-again ("s": a result directory). */
#pragma once

#include "session.h"

#include <adwaita.h>

#define CALOR_TYPE_RESULT_PAGE (calor_result_page_get_type())
G_DECLARE_FINAL_TYPE(CalorResultPage, calor_result_page, CALOR, RESULT_PAGE, AdwBin)

/* `result_dirs` ends with NULL. */
GtkWidget *calor_result_page_new(const char *const *result_dirs);
/* NULL until it is loaded. */
CalorSession *calor_result_page_get_session(CalorResultPage *self);

/* summary, bottom-up, caller-callee, top-down, flame-graph, timeline, log or source. */
gboolean calor_result_page_is_view(const char *name);
/* Shows a view and selects a function by name. Either may be NULL, and loading need not be over. */
void calor_result_page_show(CalorResultPage *self, const char *view, const char *function);

/* Shows a bar that compares the earlier result with this one in one click. NULL hides it. */
void calor_result_page_offer_comparison(CalorResultPage *self, const char *earlier_dir);
