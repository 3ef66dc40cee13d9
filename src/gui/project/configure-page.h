/* Configure Analysis: where, what and how to profile, for one project, whose file it keeps up to
 * date. It emits "start" (gboolean paused) when the user starts a configuration with no problem. */
#pragma once

#include "project.h"
#include "run-config.h"

#include <adwaita.h>

#define CALOR_TYPE_CONFIGURE_PAGE (calor_configure_page_get_type())
G_DECLARE_FINAL_TYPE(CalorConfigurePage, calor_configure_page, CALOR, CONFIGURE_PAGE, AdwBin)

GtkWidget *calor_configure_page_new(CalorProject *project);
CalorProject *calor_configure_page_get_project(CalorConfigurePage *self);
const CalorRunConfig *calor_configure_page_get_config(CalorConfigurePage *self);

/* Shows another configuration, with the reason in a banner if that is not NULL. The project keeps
 * its own until the user edits or starts this one. */
void calor_configure_page_propose(CalorConfigurePage *self, const CalorRunConfig *config,
                                  const char *reason);
gboolean calor_configure_page_is_under_review(CalorConfigurePage *self);
/* As the Start buttons do. With a problem, it goes to that field instead. */
void calor_configure_page_start(CalorConfigurePage *self, gboolean paused);
