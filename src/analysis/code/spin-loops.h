/* Finds the code of a routine that waits in a loop around a spin hint, such as x86's pause. */
#pragma once

#include "profile-private.h"

/* Returns a flat range map, or NULL for none. In a threading runtime, all of such a loop waits.
 * Elsewhere it may also work, so only the shortest way round counts. */
GArray *calor_spin_loops(const CalorImage *image, const CalorRoutine *routine, gboolean is_runtime);
