/* Tells whether each stack works, spins or manages threads. */
#pragma once

#include "profile-private.h"

/* Sets the activity of every stack, whose address must be known. */
void calor_classify_stacks(CalorProfile *profile);
