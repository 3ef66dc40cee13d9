/* A figure that changes in steps over time. Its mean and its top over any span cost two searches.
 */
#pragma once

#include "profile.h"

typedef struct CalorSteps CalorSteps;

/* To make one: add to an empty one in any order, and then finish it. */
CalorSteps *calor_steps_new(void);
/* Raises it during a span. `top` is the most that this part was at some moment of that. */
void calor_steps_add(CalorSteps *steps, CalorTimeSpan span, double value, double top);
void calor_steps_finish(CalorSteps *steps);
void calor_steps_free(CalorSteps *steps);

/* From its first step to its last; empty with none. It is 0 outside that. */
CalorTimeSpan calor_steps_extent(const CalorSteps *steps);
/* The first step after a time, or G_MAXUINT64. */
guint64 calor_steps_next(const CalorSteps *steps, guint64 time_ns);
/* An empty span is the moment at its start. */
double calor_steps_mean(const CalorSteps *steps, CalorTimeSpan span);
double calor_steps_top(const CalorSteps *steps, CalorTimeSpan span);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CalorSteps, calor_steps_free)
