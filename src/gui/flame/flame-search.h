/* The functions whose names hold a text, and their share of the time. It asks the query engine, so
 * frames that are too narrow to draw count too, and a stack with several matches counts once. */
#pragma once

#include "column.h"

typedef struct {
  CalorProfile *profile;
  CalorFilter *filter;
  char *text;
  GHashTable *functions; /* a set of ids */
  CalorCell matched[CALOR_MAX_RESULTS], totals[CALOR_MAX_RESULTS];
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
