/* Chooses among problems by what they are and where. */
#pragma once

#include "problem.h"

typedef enum {
  CALOR_PROBLEMS_BY_ID,
  CALOR_PROBLEMS_BY_TYPE,
  CALOR_PROBLEMS_BY_STATE,
  CALOR_PROBLEMS_BY_VARIABLE,
  CALOR_PROBLEMS_BY_RANK,
  CALOR_PROBLEMS_BY_FUNCTION, /* from here on, of any location that makes it up */
  CALOR_PROBLEMS_BY_MODULE,
  CALOR_PROBLEMS_BY_FILE,
  CALOR_PROBLEMS_BY_LINE,
  CALOR_PROBLEMS_BY_CALLER,
  CALOR_N_PROBLEM_FILTERS,
} CalorProblemFilterKey;

typedef struct {
  const char *name, *help;
} CalorProblemFilterInfo;

const CalorProblemFilterInfo *calor_problem_filter_info(CalorProblemFilterKey key);

typedef struct {
  CalorProblemFilterKey key;
  const char *value; /* in any letter case */
  gboolean excludes;
} CalorProblemCondition;

/* Inclusions of one key are ORed. Suppressed problems pass only when a state is asked for.
 * `conditions` may be NULL. The problems are borrowed. */
GPtrArray *calor_problems_select(const CalorProblemSet *set, const GArray *conditions);
/* What a condition of this key may ask for in the set, each text once. */
GPtrArray *calor_problems_values(const CalorProblemSet *set, CalorProblemFilterKey key);
gboolean calor_problem_values_hold(GPtrArray *values, const char *value);
/* Whether each word is a part of one of its values, in any letter case. */
gboolean calor_problem_has_words(const CalorProblem *problem, const char *const *words);
