/* A search of the flame graph, as a job. It asks the query engine, so frames that are too narrow to
 * draw count too. */
#pragma once

#include "function-search.h"

typedef struct {
  CalorProfile *profile;
  CalorFilter *filter;
  char *text;
  CalorFunctionMatches *found; /* NULL until it has run */
} CalorFlameSearch;

/* Copies its arguments. */
CalorFlameSearch *calor_flame_search_new(CalorProfile *profile, const CalorFilter *filter,
                                         const char *text);
/* The `work` of a job: takes a new search, and returns a finished copy. */
gpointer calor_flame_search_run(gpointer request, GCancellable *cancellable, GError **error);
void calor_flame_search_free(gpointer search);

gboolean calor_flame_search_matches(const CalorFlameSearch *search, const CalorRow *row);
/* For one result, or for the first two when `result` is none of them. */
char *calor_flame_search_describe(const CalorFlameSearch *search, guint result);
