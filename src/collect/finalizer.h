/* Resolves the frames of a stored result, from the files that are here now. What a result holds is
 * replaced only by something better, so it can be finalized any number of times. */
#pragma once

#include "collector.h"
#include "job.h"

/* Borrowed for the call. The search folders of the collection are searched after these. A result
 * that is not the user's own gets sources from within `source_search_dirs` alone. */
typedef struct {
  const char *const *search_dirs;
  const char *const *source_search_dirs;
  gboolean is_first_use;  /* only what was deferred, and is still missing, is resolved */
  CalorStatusFunc status; /* is told of files that are missing; may be NULL */
  gpointer status_data;
} CalorFinalizeOptions;

typedef struct {
  guint n_modules, n_improved;
  gboolean is_in_cache;       /* see late-symbols.h */
  gboolean withholds_sources; /* it is a copy, and no folder was named to take them from */
} CalorFinalizeOutcome;

/* A module is read once for all ranks. `outcome` may be NULL. An error is a clause about "it". */
gboolean calor_finalize(const CalorJob *job, const CalorFinalizeOptions *options,
                        CalorFinalizeOutcome *outcome, GError **error);
