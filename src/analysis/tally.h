/* The one pass over the events: their sums for each distinct stack. */
#pragma once

#include "sieve.h"

typedef struct {
  guint32 node;
  guint32 run : 24, result : 8;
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
  /* For a tally by frame domain: CalorFrameMap's sets, and guint32, the set of each item's values.
   */
  CalorKey *sets;
  GArray *item_sets;
} CalorTally;

G_STATIC_ASSERT(CALOR_N_METRICS < G_MAXUINT8 && CALOR_MAX_RESULTS * CALOR_MAX_RUNS < 1 << 24);

/* `groupings` has a bit for each that the items must be fit to be divided by. */
CalorTally calor_tally(const CalorSieve *sieve, CalorMetricFamily families, guint groupings);
void calor_tally_clear(CalorTally *tally);

static inline guint32 calor_item_set(const CalorTally *tally, const CalorItem *item)
{
  return tally->item_sets != NULL
             ? g_array_index(tally->item_sets, guint32, item->first_value / tally->n_slots)
             : 0;
}

static inline double calor_item_value(const CalorTally *tally, guint32 item, CalorMetric metric)
{
  return tally->values[tally->items[item].first_value + tally->slots[metric]];
}
