/* The table of a timeline's named curves. */
#pragma once

#include "levels.h"
#include "timeline.h"

typedef struct {
  CalorCurveInfo info;
  CalorSteps *steps;
  char *name; /* that the info borrows, or NULL */
} CalorNamedCurve;

/* A new array of CalorNamedCurve: those that the run has. */
GArray *calor_named_curves_new(const CalorSieve *sieve, const CalorRunData *run);
CalorCurvePoint calor_named_curve_at(const CalorNamedCurve *curve, CalorTimeSpan span);
