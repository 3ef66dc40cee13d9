/* Problems and checks in words, for reports and the window alike. All is translated, but for the
 * names of states, which are the reports' contract and are marked for translation. */
#pragma once

#include "problem.h"

/* problem-text.c */
const char *calor_problem_state_name(CalorProblemState state);
/* "Data race on sum" */
char *calor_problem_title(const CalorProblem *problem);
/* "solver.c:64, solver.c:70": each line that makes it up, once; functions where there is none. */
char *calor_problem_places(const CalorProblem *problem);
/* Sentences on what is wrong, and on what usually cures it. */
char *calor_problem_explain(const CalorProblemSet *set, const CalorProblem *problem);
/* "Seen 12 times, in ranks 0-3" */
char *calor_problem_extent(const CalorProblem *problem);
/* "0-3"; empty outside a job. */
char *calor_problem_ranks(const CalorProblem *problem);
/* "Suppressed by calor.sup, line 3 (NAME)" */
char *calor_problem_suppressor(const CalorProblem *problem);
/* For a deadlock, the threads and locks in the order in which they wait for each other, back to the
 * first; for a violation of lock order, the locks. Else NULL. */
char *calor_problem_cycle(const CalorProblem *problem);
/* The first location of this role among those that explain it, or NULL. */
const CalorProblemLocation *calor_problem_context(const CalorProblem *problem,
                                                  CalorLocationRole role);

/* "solver (TID: 12): Write of 8 bytes" */
char *calor_location_describe(const CalorProblemLocation *location);
/* "a, b" or "none"; NULL when they are not known. */
char *calor_location_locks(const CalorProblemLocation *location);

/* "dot at solver.c:64", or "memcpy in libc.so.6" */
char *calor_frame_describe(const CalorProblemFrame *frame);
/* Its line, without the indentation; empty when there is no text. */
const char *calor_frame_code(const CalorProblemFrame *frame);

/* check-text.c */
const char *calor_check_state_name(CalorCheckState state);
/* What a check, or two of them, came to, in a sentence or two. */
char *calor_problem_set_finding(const CalorProblemSet *set);
/* Sentences on why a check does not cover all of the program's run; NULL when it does. */
char *calor_check_describe_shortfall(const CalorProblemSet *set, guint result);
/* Adds sentences on how to see more, and on what was suppressed. */
void calor_problem_set_add_notes(const CalorProblemSet *set, GPtrArray *notes);
/* The recommendation of a build with -fsanitize=thread. */
const char *calor_atomics_advice(void);
