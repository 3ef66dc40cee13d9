/* What a window with no tab shows: the ways to start, and the recent projects and results. */
#pragma once

#include <adwaita.h>

#define CALOR_TYPE_WELCOME_PAGE (calor_welcome_page_get_type())
G_DECLARE_FINAL_TYPE(CalorWelcomePage, calor_welcome_page, CALOR, WELCOME_PAGE, AdwBin)
