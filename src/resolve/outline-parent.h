/* Finds the function that an OpenMP body was outlined from, where neither its symbol nor its debug
 * information says so: it is the one whose code starts the body. */
#pragma once

#include "module-tables.h"

gboolean calor_outline_needs_parent(const CalorExtent *extent, const CalorRoutineSource *source);
/* Changes the extent and the source of such a body to its parent's. A parent that was inlined has
 * an extent with no symbol. */
void calor_outline_find_parent(const CalorModuleTables *tables, CalorExtent *extent,
                               CalorRoutineSource *source);
