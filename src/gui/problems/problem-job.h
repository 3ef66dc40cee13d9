/* Reads a profile's problems in a worker, after it has marked or unmarked one if that is asked. */
#pragma once

#include "problems/problem.h"

typedef struct {
  CalorProfile *profile;
  GVariant *path_rules;        /* a(ss) */
  CalorProblemSet *earlier;    /* that holds `toggled`; or NULL */
  const CalorProblem *toggled; /* or NULL */
} CalorProblemJob;

/* The functions of a job, whose output is a CalorProblemSet. */
gpointer calor_problem_job_run(gpointer job, GCancellable *cancellable, GError **error);
void calor_problem_job_free(gpointer job);

/* Whether its mark is one that the window can take back, or it is not suppressed. */
gboolean calor_problem_can_toggle(const CalorProblemSet *set, const CalorProblem *problem);
