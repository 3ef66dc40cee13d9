/* Makes the buckets of a thread or a process add up. A sample is spread over milliseconds, but what
 * was traced is exact, so the samples give way. They apply in this order. */
#pragma once

#include "timeline.h"

/* When a thread was watched. */
typedef struct {
  CalorTimeSpan life;
  const GArray *pauses;   /* CalorTimeSpan */
  gboolean has_all_waits; /* all its time off the CPU is among the buckets' waits */
} CalorThreadWatch;

/* A thread does no work while it waits, and with all its waits known, it runs whenever it does not.
 * The buckets divide `span`. */
void calor_buckets_fit_waits(CalorBucket *buckets, guint n_buckets, CalorTimeSpan span,
                             const CalorThreadWatch *watch);
/* Time in MPI is shown as such, so the threads run only outside it. */
void calor_buckets_fit_mpi(CalorBucket *buckets, guint n_buckets, guint n_threads);
/* Likewise for calls of I/O, unless MPI made them. */
void calor_buckets_fit_io(CalorBucket *buckets, guint n_buckets, guint n_threads);
