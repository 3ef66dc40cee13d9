/* The one pass over the events: their sums for each distinct stack. */
#pragma once

#include "sieve.h"

typedef struct {
  guint32 node, run, result;
  guint32 thread, cpu; /* 0 unless the tally tells them apart */
  double values[CALOR_N_METRICS];
} CalorItem;

typedef struct {
  CalorItem *items; /* by node, so a subtree's are together */
  guint32 *first;   /* for each node and one past the last: the index of its first item */
} CalorTally;

CalorTally calor_tally(const CalorSieve *sieve, gboolean by_thread, gboolean by_cpu);
void calor_tally_clear(CalorTally *tally);
