#include "shift-curve.h"

CalorShiftCurve calor_shift_curve_new(GArray *knots)
{
  CalorShiftCurve curve = { knots };
  if (knots->len == 0)
    return curve;
  const CalorShiftKnot *all = (const CalorShiftKnot *)knots->data;
  while ((all[knots->len - 1].time_ns - all[0].time_ns) >> curve.step_bits >= knots->len)
    curve.step_bits++;
  curve.first_of_step = g_new(guint, knots->len + 1);
  for (guint step = 0, knot = 0; step <= knots->len; step++) {
    while (knot + 1 < knots->len
           && (all[knot + 1].time_ns - all[0].time_ns) >> curve.step_bits < step)
      knot++;
    curve.first_of_step[step] = knot;
  }
  return curve;
}

void calor_shift_curve_clear(CalorShiftCurve *curve)
{
  g_clear_pointer(&curve->knots, g_array_unref);
  g_clear_pointer(&curve->first_of_step, g_free);
}

gint64 calor_shift_curve_apply(const CalorShiftCurve *curve, guint64 time_ns)
{
  if (curve->first_of_step == NULL)
    return (gint64)time_ns;
  const CalorShiftKnot *knot = (const CalorShiftKnot *)curve->knots->data;
  const CalorShiftKnot *last = knot + curve->knots->len - 1;
  if (time_ns <= knot->time_ns || time_ns >= last->time_ns)
    return (gint64)time_ns + (time_ns <= knot->time_ns ? knot : last)->shift_ns;
  const guint *step = &curve->first_of_step[(time_ns - knot->time_ns) >> curve->step_bits];
  knot += step[0];
  for (guint count = step[1] - step[0] + 1; count > 1; count -= count / 2)
    knot += knot[count / 2].time_ns <= time_ns ? count / 2 : 0;
  double part = (double)(time_ns - knot->time_ns) / (double)(knot[1].time_ns - knot->time_ns);
  return (gint64)time_ns + knot->shift_ns
         + (gint64)(part * (double)(knot[1].shift_ns - knot->shift_ns));
}
