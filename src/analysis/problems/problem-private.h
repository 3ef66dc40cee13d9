/* The steps that make a set of problems; each has a file of its own. */
#pragma once

#include "event-table.h"
#include "problem.h"
#include "profile-private.h"

#include <glib/gi18n-lib.h>

typedef struct {
  CalorProblemSet *set;
  const CalorListingRequest *sources;
  const CalorRunData *run;
} CalorProblemReader;

static inline gboolean calor_problem_type_is_of_locks(CalorProblemType type)
{
  return type == CALOR_PROBLEM_DEADLOCK || type == CALOR_PROBLEM_LOCK_ORDER;
}

/* problem-set.c. A valid copy, which lasts as long as the set; NULL gives an empty text. */
const char *calor_problem_set_keep(CalorProblemSet *set, const char *text);
const char *calor_problem_object_name(const CalorProblemReader *reader, gint64 object);

/* check-state.c */
void calor_check_read(CalorProblemSet *set, guint result);

/* problem-location.c. Rows are those of the run's locations. */
CalorProblemLocation *calor_problem_location_read(const CalorProblemReader *reader, guint row);
void calor_problem_location_free(CalorProblemLocation *location);
/* The id of the line of its site, or 0. It is cheaper than reading the location. */
guint32 calor_problem_location_line(const CalorRunData *run, const CalorProfile *profile,
                                    guint row);
void calor_problem_source_free(CalorProblemSource *source);

/* problem-loader.c. Returns the result's problems, which the set owns. */
GPtrArray *calor_problems_load(CalorProblemSet *set, guint result,
                               const CalorListingRequest *sources);
void calor_problem_free(CalorProblem *problem);

/* problem-identity.c. What is left of a function's name and of a line through small edits: no
 * arguments of templates, no white space and no comment. */
char *calor_function_stem(const char *name);
char *calor_code_essence(const char *line);
/* "forks*" for "forks[0], forks[1]": an index and the size of a block change with the input. */
char *calor_subject_pattern(const char *subject);
/* Each text once. It sorts the array. */
char *calor_texts_join_sorted(GPtrArray *texts, const char *separator);
/* 1 for the first line of its function with that code; 0 when there is no text. */
guint calor_frame_code_ordinal(const CalorProblemFrame *frame);
typedef enum {
  CALOR_KEY_LINES,     /* of the profile, which follows them from one result to the next */
  CALOR_KEY_CODE,      /* their text */
  CALOR_KEY_FUNCTIONS, /* and the variable */
  CALOR_N_PROBLEM_KEYS,
} CalorProblemKey;
char *calor_problem_key(const CalorProblem *problem, CalorProblemKey key);
/* The type and the places in any order, each once. It sorts `places`. */
char *calor_problem_key_join(CalorProblemType type, const char *detail, GPtrArray *places);
void calor_problems_identify(GPtrArray *problems);

/* problem-comparison.c. Fills the set's list from the problems of its two results. */
void calor_problems_compare(CalorProblemSet *set, GPtrArray *before, GPtrArray *after);
