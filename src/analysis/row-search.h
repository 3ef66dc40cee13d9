/* Finds rows in a tree. These expand it as they go, so they belong in a worker. `max_depth` is the
 * deepest level that they look at. What they return after a cancellation is incomplete. */
#pragma once

#include "column.h"

typedef enum {
  CALOR_ROW_MISSES,
  CALOR_ROW_LEADS_TO_MATCH,
  CALOR_ROW_MATCHES,
} CalorRowMatch;

/* Maps to CalorRowMatch the outermost rows whose label holds the text, in any letter case, and the
 * rows above them. */
GHashTable *calor_rows_match(CalorTree *tree, const char *text, guint max_depth,
                             GCancellable *cancellable);

/* The row of this group with the most time, or NULL. Of rows that open slowly, it looks only below
 * the one with the most time. */
CalorRow *calor_rows_find(CalorTree *tree, CalorGroup group, guint max_depth,
                          GCancellable *cancellable);

/* Follows the hottest child for as long as it has more time than its parent has of its own. */
CalorRow *calor_row_hot_path_end(CalorRow *row);
