/* The summary of a check for threading errors, or of two. */
#pragma once

#include "problem.h"
#include "summary/summary.h"

/* In place of calor_summary_new(). `problems` is NULL for those with the usual suppressions. */
CalorSummary *calor_check_summary_new(CalorProfile *profile, CalorProblemSet *problems);
