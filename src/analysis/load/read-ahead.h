/* Reads streams on other threads, a few ahead of the one that is asked for. That uses the other
 * cores, and hides the delays of a network file system. */
#pragma once

#include "stream-reader.h"

typedef struct CalorReadAhead CalorReadAhead;

/* The paths are borrowed; any may be NULL. */
CalorReadAhead *calor_read_ahead_new(const char *const *paths, guint n_paths,
                                     CalorReadBudget *budget);
/* In their order; NULL for one that cannot be read. */
CalorStream *calor_read_ahead_next(CalorReadAhead *reader);
/* After all have been taken. */
void calor_read_ahead_free(CalorReadAhead *reader);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CalorReadAhead, calor_read_ahead_free)
