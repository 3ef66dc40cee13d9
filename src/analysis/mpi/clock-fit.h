/* Finds how far to shift each of several clocks, at each moment, so that causes come before their
 * effects. A clock is moved no further than that takes, and changes its pace as little as it can.
 */
#pragma once

#include "shift-curve.h"

/* An order is a moment that comes after some points and before others: a message between its send
 * and its receive, or a barrier between all arrivals and all departures. */
typedef struct {
  guint64 time_ns; /* as its clock read it */
  guint32 order;
  guint32 clock : 31;
  guint32 is_after : 1;
} CalorClockPoint;

typedef struct {
  guint n_clocks;
  CalorShiftCurve *curves; /* by clock */
  gboolean *is_loose; /* by clock: some were far off, and its orders do not fix this one closely */
  guint n_broken;     /* orders that still do not hold */
  guint64 spread_ns;  /* from the least shift to the greatest */
} CalorClockFit;

/* A shift changes by at most 1 ns in 2 to the power of this. */
#define CALOR_CLOCK_DRIFT_BITS 10
/* How far off is far, and how close is close. */
#define CALOR_CLOCK_MARGIN_NS 1000000

/* It sorts the points. `leader` is the clock whose ranks wait the least. */
CalorClockFit *calor_clock_fit_new(GArray *points, guint n_clocks, guint32 n_orders, guint leader);
void calor_clock_fit_free(CalorClockFit *fit);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CalorClockFit, calor_clock_fit_free)
