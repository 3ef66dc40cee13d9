/* A clock's shift over time: straight between its knots, and level outside them. */
#pragma once

#include <glib.h>

typedef struct {
  guint64 time_ns;
  gint64 shift_ns;
} CalorShiftKnot;

/* All zeros is no shift. */
typedef struct {
  GArray *knots;
  guint *first_of_step; /* for equal steps of time from the first knot: the last knot before each */
  guint step_bits;
} CalorShiftCurve;

/* It takes the knots, which are by time. */
CalorShiftCurve calor_shift_curve_new(GArray *knots);
void calor_shift_curve_clear(CalorShiftCurve *curve);

/* The time with its shift, which may be negative. */
gint64 calor_shift_curve_apply(const CalorShiftCurve *curve, guint64 time_ns);
