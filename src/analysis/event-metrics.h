/* What each kind of event adds to the metrics. */
#pragma once

#include "sample-sums.h"

/* A bit for each series that adds to these families. */
guint calor_series_of(CalorMetricFamily families);

typedef struct {
  const CalorSieve *sieve;
  CalorMetricFamily families;
  const guint8 *slots; /* by metric: its index in `sums` */
  guint first_event_slot;
  double *sums;
  double frame_share; /* the part that frames leave of what passes the filter's times */
} CalorMetricSums;

/* `share` is the part of the event that counts. */
void calor_event_add(const CalorMetricSums *to, const CalorRunData *run, const CalorRunEvent *event,
                     double share);
/* Not for a run with a load curve, whose samples each have a weight of their own. */
void calor_sample_sum_add(const CalorMetricSums *to, const CalorRunData *run,
                          const CalorSampleSum *sum);
