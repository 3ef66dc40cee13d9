/* Finds the entry point of an OpenMP runtime that a call went to, which may since have left the
 * stack by a jump. */
#pragma once

#include "profile-private.h"

/* NULL when the call goes elsewhere, or its code is not stored. */
char *calor_called_entry_point(const CalorAddress *caller);
