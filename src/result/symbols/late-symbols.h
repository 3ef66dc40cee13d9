/* Symbols that are resolved after the collection. For a result that is read-only or another
 * user's, they are in a folder of the user's cache, which is laid out as a result. */
#pragma once

#include "job.h"

/* That folder, which need not exist; NULL for a result that takes them itself. */
char *calor_late_symbols_cache(const char *result_dir);

/* Whether its collection deferred symbols that no finalization has found since. */
gboolean calor_result_needs_finalizing(const CalorJobMember *member);
