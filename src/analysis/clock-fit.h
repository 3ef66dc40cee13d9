/* Finds how far to shift each of several clocks, at each moment, so that causes come before their
 * effects. A clock is moved no further than that takes, and changes its pace as little as it can.
 */
#pragma once

#include <glib.h>

/* An order is a moment that comes after some points and before others: a message between its send
 * and its receive, or a barrier between all arrivals and all departures. */
typedef struct {
  guint64 time_ns; /* as its clock read it */
  guint32 order;
  guint32 clock : 31;
  guint32 is_after : 1;
} CalorClockPoint;

typedef struct {
  guint64 time_ns;
  gint64 shift_ns;
} CalorClockKnot;

typedef struct {
  guint n_clocks;
  GArray **knots;     /* by clock: CalorClockKnot, by time */
  gboolean *is_loose; /* by clock: some were far off, and its orders do not fix this one closely */
  guint n_broken;     /* orders that still do not hold */
  guint64 spread_ns;  /* from the least shift to the greatest */
} CalorClockFit;

/* How far off is far, and how close is close. */
#define CALOR_CLOCK_MARGIN_NS 1000000

/* It sorts the points. `leader` is the clock whose ranks wait the least. */
CalorClockFit *calor_clock_fit_new(GArray *points, guint n_clocks, guint32 n_orders, guint leader);
void calor_clock_fit_free(CalorClockFit *fit);

/* The aligned time, which never falls as the clock's own rises. It may be negative. */
gint64 calor_clock_fit_apply(const CalorClockFit *fit, guint clock, guint64 time_ns);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CalorClockFit, calor_clock_fit_free)
