/* One problem: what is wrong, and two of its locations side by side. Its button activates the
 * action problems.toggle. */
#pragma once

#include "problems/problem.h"

#include <adwaita.h>

#define CALOR_TYPE_PROBLEM_DETAIL (calor_problem_detail_get_type())
G_DECLARE_FINAL_TYPE(CalorProblemDetail, calor_problem_detail, CALOR, PROBLEM_DETAIL, AdwBin)

/* Keeps a reference to the set. */
void calor_problem_detail_show(CalorProblemDetail *self, CalorProblemSet *set,
                               const CalorProblem *problem);
/* Moves the keyboard to the first location. */
void calor_problem_detail_enter(CalorProblemDetail *self);
