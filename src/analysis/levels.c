#include "levels.h"

#include "sorted-times.h"

#include <math.h>

typedef struct {
  guint64 time_ns;
  guint index;
  guint32 thread;
} Moment;

gboolean calor_sieve_passes_process(const CalorSieve *sieve, const CalorRunData *run,
                                    guint32 thread)
{
  static const CalorGrouping groupings[] = { CALOR_BY_PROCESS, CALOR_BY_PROCESS_ID, CALOR_BY_RANK,
                                             CALOR_BY_HOST };
  for (guint i = 0; i < G_N_ELEMENTS(groupings); i++) {
    const guint8 *fails = sieve->group_fails[groupings[i]];
    if (fails != NULL && fails[run->actors[thread][groupings[i] - CALOR_FIRST_ACTOR]])
      return FALSE;
  }
  return TRUE;
}

static GArray *sort_moments(const CalorSieve *sieve, const CalorRunData *run,
                            const CalorEventTable *table)
{
  GArray *moments = g_array_new(FALSE, FALSE, sizeof(Moment));
  for (guint i = 0; i < calor_table_length(table); i++) {
    Moment moment = { g_array_index(table->start_ns, guint64, i), i,
                      g_array_index(table->thread, guint32, i) };
    if (calor_sieve_passes_process(sieve, run, moment.thread))
      g_array_append_val(moments, moment);
  }
  calor_sort_by_time(moments);
  return moments;
}

/* A reading at the very end still holds for a moment. */
static CalorTimeSpan until_end(const CalorRunData *run, const Moment *moment)
{
  guint64 end_ns =
      MIN(calor_thread_process(run->stream, moment->thread)->end_ns, run->run->elapsed_ns);
  return (CalorTimeSpan){ moment->time_ns, MAX(end_ns, moment->time_ns + 1) };
}

CalorSteps *calor_level_steps(const CalorSieve *sieve, const CalorRunData *run, guint column)
{
  const CalorEventTable *table = calor_stream_events(run->stream, &calor_event_memory_level);
  g_autoptr(GArray) moments = sort_moments(sieve, run, table);
  g_autofree CalorReading *last = g_new0(CalorReading, run->stream->processes->len);
  g_autoptr(CalorSteps) steps = calor_steps_new();
  for (guint i = 0; i < moments->len; i++) {
    const Moment *moment = &g_array_index(moments, Moment, i);
    double value = (double)calor_table_values(table, column)[moment->index];
    if (value < 0)
      continue;
    CalorReading *before = &last[calor_event_process(run, moment->thread)];
    double top = column == CALOR_LEVEL_HEAP
                     ? (double)calor_table_values(table, CALOR_LEVEL_HIGHEST_HEAP)[moment->index]
                     : 0;
    if (before->span.end_ns == 0)
      before->span.start_ns = calor_thread_process(run->stream, moment->thread)->start_ns;
    CalorTimeSpan span = { before->span.start_ns, MAX(moment->time_ns, before->span.start_ns + 1) };
    /* What was read at one moment is drawn just after it, so that no top is lost. */
    if (before->span.end_ns != 0 || top > 0)
      calor_steps_add(steps, span, before->value, fmax(before->value, top));
    *before =
        (CalorReading){ until_end(run, &(Moment){ span.end_ns, .thread = moment->thread }), value };
  }
  for (guint i = 0; i < run->stream->processes->len; i++)
    calor_steps_add(steps, last[i].span, last[i].value, last[i].value);
  calor_steps_finish(steps);
  return calor_steps_extent(steps).end_ns > 0 ? g_steal_pointer(&steps) : NULL;
}

static void counter_clear(gpointer data)
{
  CalorCounter *counter = data;
  g_free(counter->name);
  g_array_unref(counter->readings);
}

static CalorCounter counter_new(const CalorRunData *run, guint32 object, guint32 thread)
{
  const CalorObjectInfo *objects = (const CalorObjectInfo *)run->stream->objects->data;
  const char *name = object != 0 ? objects[object].name : "";
  guint32 domain = objects[object].parent;
  return (CalorCounter){
    domain != 0 && objects[domain].name[0] != '\0'
        ? g_strdup_printf("%s (%s)", name, objects[domain].name)
        : g_strdup(name),
    thread,
    g_array_new(FALSE, FALSE, sizeof(CalorReading)),
  };
}

GArray *calor_counters_find(const CalorSieve *sieve, const CalorRunData *run)
{
  const CalorEventTable *table = calor_stream_events(run->stream, &calor_event_counter);
  g_autoptr(GArray) moments = sort_moments(sieve, run, table);
  g_auto(CalorInternTable) ids = { 0 };
  GArray *counters = g_array_new(FALSE, FALSE, sizeof(CalorCounter));
  g_array_set_clear_func(counters, counter_clear);
  for (guint i = 0; i < moments->len; i++) {
    const Moment *moment = &g_array_index(moments, Moment, i);
    guint32 object = g_array_index(table->object, guint32, moment->index);
    CalorReading reading = { until_end(run, moment) };
    memcpy(&reading.value, &calor_table_values(table, 0)[moment->index], sizeof reading.value);
    if (!isfinite(reading.value))
      continue;
    guint32 id = calor_intern(&ids, object, calor_event_process(run, moment->thread));
    if (id > counters->len) {
      CalorCounter counter = counter_new(run, object, moment->thread);
      g_array_append_val(counters, counter);
    }
    GArray *readings = g_array_index(counters, CalorCounter, id - 1).readings;
    if (readings->len > 0)
      g_array_index(readings, CalorReading, readings->len - 1).span.end_ns = moment->time_ns;
    g_array_append_val(readings, reading);
  }
  return counters;
}
