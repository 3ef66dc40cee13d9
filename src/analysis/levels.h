/* What is stored as readings over time: the sizes of processes, and the program's counters. Of a
 * filter's conditions, only those on processes, ranks and hosts apply to them. */
#pragma once

#include "sieve.h"
#include "step-curve.h"

gboolean calor_sieve_passes_process(const CalorSieve *sieve, const CalorRunData *run,
                                    guint32 thread);

/* The sum over all processes of CALOR_LEVEL_HEAP, _MAPPED or _RESIDENT; NULL if it was never read.
 */
CalorSteps *calor_level_steps(const CalorSieve *sieve, const CalorRunData *run, guint column);

/* A value holds until the next one of its counter and process, or the end of that process. */
typedef struct {
  CalorTimeSpan span;
  double value;
} CalorReading;

typedef struct {
  char *name;       /* with its domain's */
  guint32 thread;   /* one of its process */
  GArray *readings; /* CalorReading, by time; at least one */
} CalorCounter;

/* A new array of CalorCounter, with one for each process that set it. */
GArray *calor_counters_find(const CalorSieve *sieve, const CalorRunData *run);
