/* Tells the user's own code from that of libraries, which may be inlined into it. */
#pragma once

#include "profile-private.h"

/* Sets the profile's `is_library`, which calor_stack_user_site() needs. */
void calor_find_library_code(CalorProfile *profile);
