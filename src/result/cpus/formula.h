/* The figures that formulas give, and the formulas' arithmetic.
 *
 * A formula has numbers, the names of events and of terms, parentheses, and + - * / between spaces.
 * SMT is 1 where cores have several threads, and else 0. As counts are sampled, a term that comes
 * out below 0 is 0, and so is a quotient by 0. */
#pragma once

#include "core-table.h"

typedef enum {
  CALOR_FIGURE_CPI,
  CALOR_FIGURE_RETIRING, /* each of the four is followed by its two parts */
  CALOR_FIGURE_LIGHT,
  CALOR_FIGURE_HEAVY,
  CALOR_FIGURE_FRONT_END,
  CALOR_FIGURE_FETCH_LATENCY,
  CALOR_FIGURE_FETCH_BANDWIDTH,
  CALOR_FIGURE_BAD_SPECULATION,
  CALOR_FIGURE_MISPREDICTS,
  CALOR_FIGURE_CLEARS,
  CALOR_FIGURE_BACK_END,
  CALOR_FIGURE_MEMORY,
  CALOR_FIGURE_CORE,
  CALOR_FIGURE_SMT_CONTENTION,
  CALOR_FIGURE_BRANCH_MISS_RATE,
  CALOR_FIGURE_CACHE_MISS_RATE,
  CALOR_FIGURE_LOADS,
  CALOR_FIGURE_STORES,
  CALOR_FIGURE_L1_MISSES,
  CALOR_FIGURE_L2_MISSES,
  CALOR_FIGURE_LLC_MISSES,
  CALOR_FIGURE_REMOTE_SHARE,
  CALOR_FIGURE_FLOPS,
  CALOR_N_FIGURES,
} CalorFigure;

/* The terms that a figure is the quotient of. A count has no whole. */
typedef struct {
  const char *part, *whole;
} CalorFigureTerms;

CalorFigureTerms calor_figure_terms(CalorFigure figure);
/* A bit for each figure that an analysis, by its whole name, is to give. */
guint calor_analysis_figures(const char *analysis);

typedef struct {
  char operation; /* one of + - * /, or 0 to 3 below */
  double number;
  const CalorCoreEvent *event; /* or NULL */
  guint index;                 /* of the event's count; for the caller to set */
} CalorStep;

enum {
  CALOR_STEP_NUMBER,
  CALOR_STEP_EVENT,
  CALOR_STEP_SMT,
  CALOR_STEP_FLOOR,
};

/* CalorStep, in postfix order. NULL when the core does not define a name that it needs. */
GArray *calor_formula_compile(const CalorCore *core, const char *text);
/* No steps give 0. */
double calor_formula_evaluate(const CalorStep *steps, guint n_steps, const double *counts,
                              gboolean has_smt);
