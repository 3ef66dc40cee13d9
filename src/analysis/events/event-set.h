/* The hardware and kernel events of a profile, and what each result knows of them. */
#pragma once

#include "profile-private.h"

enum {
  CALOR_MAX_EVENTS = 256
};

/* One event in one result. Counts are scaled for multiplexing, and are sums over the runs. */
typedef struct {
  gboolean is_counted;
  gboolean is_sampled; /* so that it is known for every row, and not only for the whole */
  gboolean is_planned; /* it was taken to serve a formula */
  double total, sampled;
  guint64 n_samples;
  double enabled_ns, running_ns;
  const char *why_missing; /* or NULL */
} CalorEventUse;

typedef struct {
  CalorMetric metric;
  const char *name;
  CalorEventUse *uses; /* by result */
} CalorCountedEvent;

typedef struct CalorEventSet {
  guint n_events;
  CalorCountedEvent events[CALOR_MAX_EVENTS];
  struct CalorFigureSet *figures; /* by result */
} CalorEventSet;

/* Once objects are matched. It gives runs their series of events and of accesses, results their
 * families, and the profile its set. */
void calor_load_events(CalorProfile *profile);

/* Its index in the set, or -1. */
int calor_event_index(const CalorEventSet *set, CalorMetric metric);
/* NULL when no result names the event. */
const CalorEventUse *calor_event_use(const CalorProfile *profile, guint result, const char *name);

/* What one sample stands for, on average. */
static inline double calor_event_quantum(const CalorEventUse *use)
{
  return use->n_samples > 0 ? use->sampled / (double)use->n_samples : 1;
}

/* The part of the time in which it had a counter, from 0 to 1. */
static inline double calor_event_coverage(const CalorEventUse *use)
{
  return use->enabled_ns > 0 ? MIN(use->running_ns / use->enabled_ns, 1) : 1;
}

/* Likewise for a metric of events or of accesses that the result has. */
double calor_metric_quantum(const CalorProfile *profile, guint result, CalorMetric metric);

/* The count of a row, from its sum of samples. The whole has also what was only counted. */
double calor_event_count(const CalorEventUse *use, double sampled, gboolean is_whole);
