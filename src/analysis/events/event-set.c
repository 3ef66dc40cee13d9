#include "event-set.h"

#include "event.h"
#include "figures.h"
#include "hardware-events.h"
#include "named-metrics.h"

#include <glib/gi18n-lib.h>
#include <math.h>

/* Below this, multiplexing is worth a warning. */
#define FULL_COVERAGE 0.98

typedef struct {
  double count, scaled, enabled_ns, running_ns;
  gboolean is_there;
} Totals;

int calor_event_index(const CalorEventSet *set, CalorMetric metric)
{
  for (guint i = 0; i < set->n_events; i++) {
    if (set->events[i].metric == metric)
      return (int)i;
  }
  return -1;
}

const CalorEventUse *calor_event_use(const CalorProfile *profile, guint result, const char *name)
{
  for (guint i = 0; i < profile->events->n_events; i++) {
    if (g_str_equal(profile->events->events[i].name, name))
      return &profile->events->events[i].uses[result];
  }
  return NULL;
}

double calor_event_count(const CalorEventUse *use, double sampled, gboolean is_whole)
{
  if (use->is_sampled)
    return sampled;
  return use->is_counted && is_whole ? use->total : NAN;
}

double calor_metric_quantum(const CalorProfile *profile, guint result, CalorMetric metric)
{
  const CalorSide *side = &profile->sides[result];
  int index = calor_event_index(profile->events, metric);
  if (index >= 0)
    return calor_event_quantum(&profile->events->events[index].uses[result]);
  return metric == CALOR_METRIC_FAULTS ? side->fault_quantum : side->load_quantum;
}

/* Counting from 1; 0 when there is no room. */
static guint32 intern_event(CalorProfile *profile, guint result, const char *name)
{
  CalorEventSet *set = profile->events;
  for (guint i = 0; i < set->n_events; i++) {
    if (g_str_equal(set->events[i].name, name))
      return i + 1;
  }
  if (set->n_events == CALOR_MAX_EVENTS) {
    calor_profile_warn(profile, result, _("Only the first %d kinds of event are shown."),
                       CALOR_MAX_EVENTS);
    return 0;
  }
  set->events[set->n_events] = (CalorCountedEvent){ calor_metric_of_event(name), name,
                                                    calor_profile_alloc(profile, profile->n_results,
                                                                        sizeof(CalorEventUse)) };
  return ++set->n_events;
}

static CalorEventUse *use_of(const CalorProfile *profile, const CalorRunData *run, guint32 object)
{
  guint32 event = run->objects[object].event;
  return event != 0 ? &profile->events->events[event - 1].uses[run->result] : NULL;
}

/* By object. Each total is scaled by its own times, as threads get unlike shares of a counter. */
static Totals *sum_totals(const CalorRunData *run)
{
  const CalorEventTable *table = calor_stream_events(run->stream, &calor_event_event_total);
  Totals *all = g_new0(Totals, run->stream->objects->len);
  for (guint i = 0; i < calor_table_length(table); i++) {
    Totals *totals = &all[g_array_index(table->object, guint32, i)];
    double count = calor_table_amount(table, CALOR_EVENT_TOTAL_COUNT, i);
    double enabled_ns = calor_table_amount(table, CALOR_EVENT_TOTAL_TIME_ENABLED, i);
    double running_ns =
        fmin(calor_table_amount(table, CALOR_EVENT_TOTAL_TIME_RUNNING, i), enabled_ns);
    totals->is_there = TRUE;
    totals->count += count;
    totals->scaled += running_ns > 0 ? count * enabled_ns / running_ns : count;
    totals->enabled_ns += enabled_ns;
    totals->running_ns += running_ns;
  }
  return all;
}

static void add_totals(CalorProfile *profile, CalorRunData *run)
{
  g_autofree Totals *all = sum_totals(run);
  for (guint32 id = 1; id < run->stream->objects->len; id++) {
    const CalorObjectInfo *info = &g_array_index(run->stream->objects, CalorObjectInfo, id);
    if (!g_str_equal(info->type, CALOR_OBJECT_TYPE_EVENT) || info->name[0] == '\0')
      continue;
    run->objects[id].event = intern_event(profile, run->result, info->name);
    run->objects[id].scale = all[id].count > 0 ? all[id].scaled / all[id].count : 1;
    CalorEventUse *use = use_of(profile, run, id);
    if (use == NULL || !all[id].is_there)
      continue;
    if (all[id].enabled_ns > 0 && all[id].running_ns == 0 && all[id].count == 0) {
      use->why_missing = _("it never got a counter; other tools may hold them all");
      continue;
    }
    use->is_counted = TRUE;
    use->total += all[id].scaled;
    use->enabled_ns += all[id].enabled_ns;
    use->running_ns += all[id].running_ns;
  }
}

static void add_samples(CalorProfile *profile, CalorRunData *run)
{
  run->series[CALOR_SERIES_EVENT] = calor_stream_events(run->stream, &calor_event_event_sample);
  run->series[CALOR_SERIES_ACCESS] = calor_stream_events(run->stream, &calor_event_memory_sample);
  CalorSide *side = &profile->sides[run->result];
  CalorRunEvent event;
  for (CalorEventIter iter = { run, CALOR_SERIES_BIT(EVENT) | CALOR_SERIES_BIT(ACCESS) };
       calor_event_next(&iter, &event);) {
    CalorEventUse *use = use_of(profile, run, event.context.object);
    calor_intern(&profile->cores, event.context.cpu, 0);
    if (event.series == CALOR_SERIES_ACCESS) {
      gboolean is_fault =
          calor_event_value(&event, CALOR_MEMORY_SAMPLE_ACCESS) == CALOR_ACCESS_FAULT;
      side->info.families |= is_fault ? CALOR_METRICS_FAULTS : CALOR_METRICS_LOADS;
      double *quantum = is_fault ? &side->fault_quantum : &side->load_quantum;
      *quantum = fmax(*quantum, calor_event_amount(&event, CALOR_MEMORY_SAMPLE_COUNT));
    } else if (use != NULL) {
      use->is_counted = TRUE;
      use->n_samples++;
      use->sampled += calor_event_amount(&event, CALOR_EVENT_SAMPLE_COUNT)
                      * run->objects[event.context.object].scale;
    }
  }
}

static void add_missing(const CalorProfile *profile, const CalorRunData *run)
{
  const CalorEventTable *table = calor_stream_events(run->stream, &calor_event_event_missing);
  for (guint i = 0; i < calor_table_length(table); i++) {
    CalorEventUse *use = use_of(profile, run, g_array_index(table->object, guint32, i));
    guint64 reason = calor_table_value(table, CALOR_EVENT_MISSING_REASON, i);
    if (use != NULL && reason > 0 && reason < run->stream->objects->len)
      use->why_missing = g_array_index(run->stream->objects, CalorObjectInfo, reason).name;
  }
}

static void finish_result(CalorProfile *profile, guint result)
{
  guint n_shared = 0;
  double least = 1;
  for (guint i = 0; i < profile->events->n_events; i++) {
    const CalorCountedEvent *event = &profile->events->events[i];
    CalorEventUse *use = &event->uses[result];
    if (!use->is_counted)
      continue;
    profile->sides[result].info.families |= CALOR_METRICS_EVENTS;
    use->is_sampled = use->n_samples > 0 || use->total == 0;
    n_shared += calor_event_coverage(use) < FULL_COVERAGE;
    least = fmin(least, calor_event_coverage(use));
    if (use->why_missing != NULL)
      calor_profile_warn(profile, result,
                         _("The count of %s is too low, as some runs, ranks or cores lack it: %s."),
                         event->name, use->why_missing);
  }
  if (n_shared > 0)
    calor_profile_warn(profile, result,
                       _("%u events were multiplexed: they had a counter for as little as %.0f%% "
                         "of the time, and their counts are scaled up. Short phases may be "
                         "misjudged; a longer run is more exact."),
                       n_shared, 100 * least);
}

void calor_load_events(CalorProfile *profile)
{
  profile->events = calor_profile_alloc(profile, 1, sizeof(CalorEventSet));
  for (guint i = 0; i < profile->runs->len; i++) {
    CalorRunData *run = &g_array_index(profile->runs, CalorRunData, i);
    add_totals(profile, run);
    add_samples(profile, run);
    add_missing(profile, run);
  }
  for (guint result = 0; result < profile->n_results; result++) {
    finish_result(profile, result);
    CalorResult *info = &profile->sides[result].info;
    if (calor_analysis_figures(info->manifest->analysis) != 0)
      info->families |= CALOR_METRICS_INSTRUCTIONS;
    if (info->features & CALOR_TAKES_SNAPSHOT)
      info->families |= CALOR_METRICS_ARITHMETIC;
  }
  calor_bind_figures(profile);
}
