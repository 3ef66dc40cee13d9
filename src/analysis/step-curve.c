#include "step-curve.h"

#include "sorted-times.h"

#include <math.h>

typedef struct {
  guint64 time_ns;
  double value, top;
  int n_parts;
} Change;

typedef struct {
  guint64 time_ns;
  double value;
  double area; /* before it */
} Step;

struct CalorSteps {
  GArray *changes; /* until it is finished */
  GArray *steps;   /* the first is at time 0 */
  double *tops;    /* a tree of maxima, whose leaves are the steps */
  CalorTimeSpan extent;
};

CalorSteps *calor_steps_new(void)
{
  CalorSteps steps = { g_array_new(FALSE, FALSE, sizeof(Change)),
                       g_array_new(FALSE, TRUE, sizeof(Step)) };
  return g_memdup2(&steps, sizeof steps);
}

void calor_steps_add(CalorSteps *steps, CalorTimeSpan span, double value, double top)
{
  const Change both[] = { { span.start_ns, value, top, 1 }, { span.end_ns, -value, -top, -1 } };
  if (span.start_ns < span.end_ns)
    g_array_append_vals(steps->changes, both, 2);
}

void calor_steps_finish(CalorSteps *steps)
{
  g_autoptr(GArray) changes = g_steal_pointer(&steps->changes);
  g_autoptr(GArray) tops = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(double)), 1);
  g_array_set_size(steps->steps, 1);
  calor_sort_by_time(changes);
  Change sum = { 0 };
  for (guint i = 0; i < changes->len; i++) {
    const Change *change = &g_array_index(changes, Change, i);
    sum = (Change){ change->time_ns, sum.value + change->value, sum.top + change->top,
                    sum.n_parts + change->n_parts };
    /* Rounding would leave a trace where there is nothing. */
    if (sum.n_parts == 0)
      sum.value = sum.top = 0;
    Step last = g_array_index(steps->steps, Step, steps->steps->len - 1);
    guint n_steps = steps->steps->len + (sum.time_ns > last.time_ns);
    g_array_set_size(steps->steps, n_steps);
    g_array_set_size(tops, n_steps);
    g_array_index(steps->steps, Step, n_steps - 1) =
        (Step){ sum.time_ns, sum.value,
                last.area + last.value * (double)(sum.time_ns - last.time_ns) };
    g_array_index(tops, double, n_steps - 1) = sum.top;
  }
  if (changes->len > 0)
    steps->extent = (CalorTimeSpan){ g_array_index(changes, Change, 0).time_ns, sum.time_ns };
  steps->tops = g_new0(double, 2 * (gsize)tops->len);
  memcpy(steps->tops + tops->len, tops->data, tops->len * sizeof(double));
  for (gsize i = tops->len - 1; i > 0; i--)
    steps->tops[i] = fmax(steps->tops[2 * i], steps->tops[2 * i + 1]);
}

void calor_steps_free(CalorSteps *steps)
{
  g_clear_pointer(&steps->changes, g_array_unref);
  g_array_unref(steps->steps);
  g_free(steps->tops);
  g_free(steps);
}

CalorTimeSpan calor_steps_extent(const CalorSteps *steps)
{
  return steps->extent;
}

guint64 calor_steps_next(const CalorSteps *steps, guint64 time_ns)
{
  guint next = calor_count_before(steps->steps, time_ns + 1);
  return next < steps->steps->len ? g_array_index(steps->steps, Step, next).time_ns : G_MAXUINT64;
}

/* Those at the first and at the last moment of a span. */
static void find_steps(const CalorSteps *steps, CalorTimeSpan span, gsize *first, gsize *last)
{
  *first = calor_count_before(steps->steps, span.start_ns + 1) - 1;
  *last = calor_count_before(steps->steps, MAX(span.end_ns, span.start_ns + 1)) - 1;
}

double calor_steps_mean(const CalorSteps *steps, CalorTimeSpan span)
{
  gsize first, last;
  find_steps(steps, span, &first, &last);
  const Step *from = &g_array_index(steps->steps, Step, first);
  const Step *to = &g_array_index(steps->steps, Step, last);
  if (first == last)
    return from->value;
  double area = to->area - from->area + to->value * (double)(span.end_ns - to->time_ns)
                - from->value * (double)(span.start_ns - from->time_ns);
  return area / (double)(span.end_ns - span.start_ns);
}

double calor_steps_top(const CalorSteps *steps, CalorTimeSpan span)
{
  gsize low, high;
  find_steps(steps, span, &low, &high);
  double top = -INFINITY;
  for (low += steps->steps->len, high += steps->steps->len + 1; low < high; low /= 2, high /= 2) {
    if (low % 2 == 1)
      top = fmax(top, steps->tops[low++]);
    if (high % 2 == 1)
      top = fmax(top, steps->tops[--high]);
  }
  return top;
}
