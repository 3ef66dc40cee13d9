/* Finds the name that a mistyped one was meant to be. */
#pragma once

#include <glib.h>

/* The one of these strings that is nearest to `typed`, in any letter case; NULL when none is
 * near. */
const char *calor_nearest_name(const char *typed, const GPtrArray *names);

/* "did you mean NAME?", or else a copy of `otherwise`. */
char *calor_nearest_name_hint(const char *typed, const GPtrArray *names, const char *otherwise);
