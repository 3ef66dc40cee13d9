/* The functions whose names hold a text, and how much of the filter's metric is in or under them.
 * A stack with several matches counts once. */
#pragma once

#include "column.h"

typedef struct {
  GHashTable *functions; /* a set of ids */
  CalorCell matched[CALOR_MAX_RESULTS], totals[CALOR_MAX_RESULTS];
} CalorFunctionMatches;

/* In any letter case. It costs two queries. */
CalorFunctionMatches *calor_functions_match(CalorProfile *profile, const CalorFilter *filter,
                                            const char *text);
void calor_function_matches_free(CalorFunctionMatches *matches);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CalorFunctionMatches, calor_function_matches_free)
