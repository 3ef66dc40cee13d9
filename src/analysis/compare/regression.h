/* The gate behind -fail-on-regression. */
#pragma once

#include "filter.h"

/* The labels that a gate may name, ending with NULL; free the array with g_free(). */
const char **calor_regression_metrics(void);

/* Whether the second result's metric is significantly higher than the first's, by more than
 * `percent`. A NULL metric is Elapsed Time, or CPU Time under a filter. `outcome` gets one line
 * that gives the figures either way. Fails when the two cannot be held against each other. */
gboolean calor_regression_check(CalorProfile *profile, const CalorFilter *filter,
                                const char *metric, double percent, gboolean *has_regressed,
                                char **outcome, GError **error);
