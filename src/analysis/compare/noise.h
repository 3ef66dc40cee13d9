/* The noise between two results, and the verdicts that follow. docs/comparing.md has the method. */
#pragma once

#include "profile-private.h"
#include "verdict.h"

/* What a shared machine may do to an unchanged program between two runs. */
#define CALOR_MACHINE_SWING 0.30

typedef struct CalorNoise {
  gboolean is_measured; /* there are enough runs to know how they vary */
  guint n_functions;    /* that have self time */
  guint n_yardsticks;   /* 0 when too few functions can tell the machine's speed */
  double *slowness;     /* by run: the time of the typical function, against its usual time */
  double shift;         /* the second's slowness over the first's */
  double drift;         /* as much of that as may be the machine's */
  double floor;         /* the relative change below which nothing counts */
  /* By result: what a sample of folded stacks is taken to stand for, in seconds or as a count; 0
   * for a result that stores each sample. */
  double folded_quanta[2];
  /* For up to 2^i rows. */
  double normal_critical[33], t_critical[33];
} CalorNoise;

/* It was imported from folded stacks, so each of its events is the sum of many samples. */
static inline gboolean calor_result_is_folded(const CalorResult *result)
{
  return result->manifest->lacks_timeline && result->manifest->sampler[0] == '\0';
}

/* The profile owns it. */
CalorNoise *calor_noise_measure(CalorProfile *profile);

/* One quantity in every run of both results. */
typedef struct {
  const double *values;        /* by run */
  double sampling_variance[2]; /* of one run's value, in each result */
  gboolean is_whole;           /* it is the run's, and not that of some of its code */
  gboolean is_elapsed;         /* so other programs' load may change it by any amount */
  guint n_tested;
  gboolean is_work; /* bytes or a count, which the machine's speed does not change */
} CalorMeasurement;

CalorChange calor_noise_judge(const CalorProfile *profile, const CalorMeasurement *measurement);
/* A sentence on how noise was judged. */
char *calor_noise_describe(const CalorProfile *profile);
