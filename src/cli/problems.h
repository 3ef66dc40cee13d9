/* What the command line does with a check for threading errors, besides reports. */
#pragma once

#include "console.h"
#include "job-dir.h"
#include "option-table.h"

typedef enum {
  CALOR_GATE_OFF,
  CALOR_GATE_ANY_PROBLEM,
  CALOR_GATE_NEW_PROBLEM,
} CalorProblemGate;

/* values-problems.c */
CalorParser calor_parse_suppression_file, calor_parse_new_suppression_file;
CalorChoiceAdder calor_add_problem_filter_keys;
gboolean calor_request_lists_problems(const CalorRequest *request);
/* The name of the report that shows most of what it collects. */
const char *calor_request_first_report(const CalorRequest *request);
void calor_request_add_problem_condition(CalorRequest *request, int key, const char *value,
                                         gboolean excludes);
/* Whether its options on problems go with the rest. */
gboolean calor_request_check_problems(CalorRequest *request, GError **error);

/* action-problems.c */
/* NULL with no error for a profile that is no check. */
CalorProblemSet *calor_request_read_problems(const CalorRequest *request, CalorProfile *profile,
                                             GError **error);
/* Marks problems or lists a filter's values, where the request asks for that in place of a report.
 * Returns whether it did. */
gboolean calor_action_on_problems(const CalorRequest *request, const CalorProblemSet *set,
                                  CalorExit *status);
CalorExit calor_action_gate_problems(const CalorRequest *request, const CalorProblemSet *set);

/* These two follow a collection. `seat` is NULL outside a job. */
gboolean calor_request_store_suppressions(const CalorRequest *request, const char *result_dir,
                                          const CalorJobSeat *seat, GError **error);
/* The exit code that the result's problems call for; else `otherwise`. */
int calor_action_judge_check(const CalorRequest *request, const char *result_dir,
                             const CalorJobSeat *seat, int otherwise);
