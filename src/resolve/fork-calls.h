/* GCC often gives the call that forks an OpenMP region no position, so it seems a part of whatever
 * was inlined before it, and the whole region would be charged to that function. */
#pragma once

#include "module-tables.h"

/* Moves each such call in a routine out of the inlined functions that have no region. */
void calor_fork_calls_repair(const CalorModuleTables *tables, guint64 start, guint64 end,
                             CalorRoutineSource *source);
