/* Turns the names that a user types into groups of a profile. */
#pragma once

#include "filter.h"

typedef struct {
  const char *value;
  CalorCondition condition; /* with no id in its group */
} CalorNamedCondition;

/* The labels of the groups that have time, hottest first. */
GPtrArray *calor_group_names(CalorProfile *profile, CalorGrouping grouping);

/* "no GROUPING with time is called 'VALUE'; did you mean ...?" */
char *calor_group_names_complain(CalorProfile *profile, CalorGrouping grouping, const char *value);

/* Adds a condition for each group that the value may mean. When it means none, an inclusion lets
 * nothing pass, and a sentence is added to `warnings`. */
void calor_filter_add_named(CalorFilter *filter, CalorProfile *profile,
                            const CalorNamedCondition *named, GPtrArray *warnings);
