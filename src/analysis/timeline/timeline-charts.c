#include "timeline-charts.h"

#include "events/event-set.h"
#include "events/rates.h"
#include "hardware-events.h"

#include <glib/gi18n-lib.h>
#include <math.h>

static CalorSteps *throughput(const CalorSieve *sieve, const CalorRunData *run, guint operation)
{
  if (!(sieve->profile->sides[run->result].info.families & CALOR_METRICS_IO))
    return NULL;
  CalorSteps *steps = calor_steps_new();
  CalorRunEvent event;
  for (CalorEventIter iter = { run, CALOR_SERIES_BIT(IO) }; calor_event_next(&iter, &event);) {
    double rate = 1e9 * calor_event_amount(&event, CALOR_IO_BYTES)
                  / (double)(event.span.end_ns - event.span.start_ns);
    if (rate > 0 && calor_event_value(&event, CALOR_IO_OPERATION) == operation
        && calor_sieve_passes(sieve, run, &event))
      calor_steps_add(steps, event.span, rate, rate);
  }
  calor_steps_finish(steps);
  return steps;
}

/* Most programs map nothing by themselves. */
static CalorSteps *level_if_any(const CalorSieve *sieve, const CalorRunData *run, guint column)
{
  g_autoptr(CalorSteps) steps = calor_level_steps(sieve, run, column);
  return steps != NULL && calor_steps_top(steps, calor_steps_extent(steps)) > 0
             ? g_steal_pointer(&steps)
             : NULL;
}

static const struct {
  CalorCurveInfo info;
  CalorSteps *(*make)(const CalorSieve *sieve, const CalorRunData *run, guint which);
  guint which;
} kinds[] = {
  { { N_("Throughput"), N_("Read"), N_("The bytes that calls read or received in a second."),
      CALOR_UNIT_BYTE_RATE, FALSE, CALOR_METRIC_BYTES_READ },
    throughput,
    CALOR_IO_READ },
  { { N_("Throughput"), N_("Written"), N_("The bytes that calls wrote or sent in a second."),
      CALOR_UNIT_BYTE_RATE, FALSE, CALOR_METRIC_BYTES_WRITTEN },
    throughput,
    CALOR_IO_WRITE },
  { { N_("Memory"), N_("Heap"), N_("What was allocated and not yet freed, in all processes."),
      CALOR_UNIT_BYTES, TRUE, CALOR_METRIC_ALLOCATED_BYTES },
    calor_level_steps,
    CALOR_LEVEL_HEAP },
  { { N_("Memory"), N_("Mapped"), N_("The anonymous memory that the program mapped by itself."),
      CALOR_UNIT_BYTES, TRUE, CALOR_METRIC_MAPPED_BYTES },
    level_if_any,
    CALOR_LEVEL_MAPPED },
  { { N_("Memory"), N_("Resident"), N_("The physical memory that its processes held."),
      CALOR_UNIT_BYTES, TRUE, CALOR_METRIC_ALLOCATED_BYTES, TRUE },
    calor_level_steps,
    CALOR_LEVEL_RESIDENT },
  { { N_("DRAM Bandwidth"), N_("Read"),
      N_("What the memory controllers read in a second, for all programs on the host."),
      CALOR_UNIT_BYTE_RATE, FALSE, CALOR_METRIC_BYTES_READ },
    calor_bandwidth_steps,
    CALOR_BANDWIDTH_READ },
  { { N_("DRAM Bandwidth"), N_("Written"),
      N_("What the memory controllers wrote in a second, for all programs on the host."),
      CALOR_UNIT_BYTE_RATE, FALSE, CALOR_METRIC_BYTES_WRITTEN },
    calor_bandwidth_steps,
    CALOR_BANDWIDTH_WRITTEN },
};

static void add_counters(GArray *curves, const CalorSieve *sieve, const CalorRunData *run)
{
  g_autoptr(GArray) counters = calor_counters_find(sieve, run);
  const CalorCounter *all = (const CalorCounter *)counters->data;
  gboolean has_several = FALSE;
  for (guint i = 1; i < counters->len; i++)
    has_several |=
        calor_event_process(run, all[i].thread) != calor_event_process(run, all[0].thread);
  for (guint i = 0; i < counters->len; i++) {
    CalorGroup process = { CALOR_BY_PROCESS_ID,
                           run->actors[all[i].thread][CALOR_BY_PROCESS_ID - CALOR_FIRST_ACTOR] };
    g_autofree char *owner = has_several ? calor_group_label(sieve->profile, process) : NULL;
    char *name = g_strjoin(", ", all[i].name, owner, NULL);
    CalorNamedCurve curve = { { name, name, _("A counter that the program set."), CALOR_UNIT_NUMBER,
                                TRUE },
                              calor_steps_new(),
                              name };
    for (guint r = 0; r < all[i].readings->len; r++) {
      CalorReading reading = g_array_index(all[i].readings, CalorReading, r);
      calor_steps_add(curve.steps, reading.span, reading.value, reading.value);
    }
    calor_steps_finish(curve.steps);
    g_array_append_val(curves, curve);
  }
}

/* Those that only serve formulas are too many to draw. */
static void add_events(GArray *curves, const CalorSieve *sieve, const CalorRunData *run)
{
  const CalorEventSet *set = sieve->profile->events;
  for (guint i = 0; i < set->n_events; i++) {
    const CalorCountedEvent *event = &set->events[i];
    if (event->uses[run->result].n_samples == 0 || event->uses[run->result].is_planned)
      continue;
    CalorNamedCurve curve = { { event->name, event->name,
                                _("How often this event occurred in a second."), CALOR_UNIT_RATE,
                                FALSE, event->metric },
                              calor_event_rate_steps(sieve, run, i) };
    if (calor_steps_top(curve.steps, calor_steps_extent(curve.steps)) > 0)
      g_array_append_val(curves, curve);
    else
      calor_steps_free(curve.steps);
  }
}

static void curve_clear(gpointer data)
{
  CalorNamedCurve *curve = data;
  calor_steps_free(curve->steps);
  g_free(curve->name);
}

GArray *calor_named_curves_new(const CalorSieve *sieve, const CalorRunData *run)
{
  GArray *curves = g_array_new(FALSE, FALSE, sizeof(CalorNamedCurve));
  g_array_set_clear_func(curves, curve_clear);
  for (guint i = 0; i < G_N_ELEMENTS(kinds); i++) {
    CalorNamedCurve curve = { kinds[i].info, kinds[i].make(sieve, run, kinds[i].which) };
    curve.info.chart = _(curve.info.chart);
    curve.info.title = _(curve.info.title);
    curve.info.help = _(curve.info.help);
    if (curve.steps != NULL)
      g_array_append_val(curves, curve);
  }
  add_events(curves, sieve, run);
  add_counters(curves, sieve, run);
  return curves;
}

CalorCurvePoint calor_named_curve_at(const CalorNamedCurve *curve, CalorTimeSpan span)
{
  span.end_ns = MAX(span.end_ns, span.start_ns + 1);
  if (curve->info.is_level)
    span = calor_span_clip(span, calor_steps_extent(curve->steps));
  if (span.start_ns >= span.end_ns)
    return (CalorCurvePoint){ NAN, NAN };
  return (CalorCurvePoint){ calor_steps_mean(curve->steps, span),
                            calor_steps_top(curve->steps, span) };
}
