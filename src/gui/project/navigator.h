/* The sidebar: a workspace's projects and results, with their menus. It acts through the window. */
#pragma once

#include "workspace.h"

#include <adwaita.h>

#define CALOR_TYPE_NAVIGATOR (calor_navigator_get_type())
G_DECLARE_FINAL_TYPE(CalorNavigator, calor_navigator, CALOR, NAVIGATOR, AdwBin)

/* Once. */
void calor_navigator_set_workspace(CalorNavigator *self, CalorWorkspace *workspace);
/* Marks the project or result that the window shows; NULL marks none. */
void calor_navigator_set_current(CalorNavigator *self, const char *path);
