/* The one pass over the events: their sums for each distinct stack. */
#pragma once

#include "events/event-set.h"
#include "sieve.h"

typedef struct {
  guint32 node;
  guint32 run : 24, result : 8;
  CalorContext context; /* 0 in what the tally does not tell apart */
  guint32 first_value;
} CalorItem;

typedef struct {
  CalorItem *items; /* by node, so a subtree's are together */
  guint32 n_items;
  guint divisions; /* its plan's */
  guint32 *first;  /* for each node and one past the last: the index of its first item */
  /* Only the sums of the families that were asked for take room. The others have slot 0. */
  guint8 slots[CALOR_N_METRICS];
  const CalorEventSet *events; /* their slots are the last, in its order; or NULL */
  guint first_event_slot, n_slots;
  double *values;
  /* For a tally by frame domain: CalorFrameMap's sets, and guint32, the set of each item's values.
   */
  CalorKey *sets;
  GArray *item_sets;
} CalorTally;

G_STATIC_ASSERT(CALOR_N_METRICS < G_MAXUINT8 && CALOR_MAX_RESULTS * CALOR_MAX_RUNS < 1 << 24);

#define CALOR_CODE_GROUPINGS ((1U << CALOR_FIRST_ACTOR) - 1)

/* Both sets have a bit for each grouping. */
typedef struct {
  CalorMetricFamily families;
  guint groupings; /* of the query; an event that is in no group of one is left out */
  /* Those that the items must be fit to be divided by. With all of code or none: then the nodes of
   * samples are 0. */
  guint divisions;
  gboolean takes_each_sample; /* the plain way, which the tests hold the sums against */
} CalorTallyPlan;

CalorTally calor_tally(const CalorSieve *sieve, CalorTallyPlan plan);
void calor_tally_clear(CalorTally *tally);

static inline gboolean calor_tally_divides(const CalorTally *tally, CalorGrouping grouping)
{
  return (tally->divisions & 1U << grouping) != 0;
}

static inline gboolean calor_tally_has_stacks(const CalorTally *tally)
{
  return calor_tally_divides(tally, CALOR_BY_FUNCTION);
}

static inline guint32 calor_item_set(const CalorTally *tally, const CalorItem *item)
{
  return tally->item_sets != NULL
             ? g_array_index(tally->item_sets, guint32, item->first_value / tally->n_slots)
             : 0;
}

static inline guint calor_tally_slot(const CalorTally *tally, CalorMetric metric)
{
  if (metric < CALOR_N_METRICS)
    return tally->slots[metric];
  int index = tally->events != NULL ? calor_event_index(tally->events, metric) : -1;
  return index >= 0 ? tally->first_event_slot + index : 0;
}

static inline double calor_item_value(const CalorTally *tally, guint32 item, CalorMetric metric)
{
  return tally->values[tally->items[item].first_value + calor_tally_slot(tally, metric)];
}
