/* The one pass over the events: their sums for each distinct stack. */
#pragma once

#include "sieve.h"

typedef struct {
  guint32 node, run, result;
  CalorContext context; /* 0 in what the tally does not tell apart */
  guint32 first_value;
} CalorItem;

typedef struct {
  CalorItem *items; /* by node, so a subtree's are together */
  guint32 *first;   /* for each node and one past the last: the index of its first item */
  /* Only the sums of the families that were asked for take room. The others have slot 0. */
  guint8 slots[CALOR_N_METRICS];
  guint n_slots;
  double *values;
} CalorTally;

/* `groupings` has a bit for each that the items must be fit to be divided by. */
CalorTally calor_tally(const CalorSieve *sieve, CalorMetricFamily families, guint groupings);
void calor_tally_clear(CalorTally *tally);

static inline double calor_item_value(const CalorTally *tally, guint32 item, CalorMetric metric)
{
  return tally->values[tally->items[item].first_value + tally->slots[metric]];
}
