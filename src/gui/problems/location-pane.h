/* One location of a problem: its source, its call stack and the locks held. A list above chooses
 * among the problem's locations. */
#pragma once

#include "problems/problem.h"

#include <adwaita.h>

#define CALOR_TYPE_LOCATION_PANE (calor_location_pane_get_type())
G_DECLARE_FINAL_TYPE(CalorLocationPane, calor_location_pane, CALOR, LOCATION_PANE, AdwBin)

/* Once: what assistive technology calls its source and its stack. */
void calor_location_pane_setup(CalorLocationPane *self, const char *source_name,
                               const char *stack_name);
/* Keeps a reference to the set, and shows one of the problem's locations. */
void calor_location_pane_show(CalorLocationPane *self, CalorProblemSet *set,
                              const CalorProblem *problem, const CalorProblemLocation *location);
