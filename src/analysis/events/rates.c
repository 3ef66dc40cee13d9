#include "rates.h"

#include "hardware-events.h"

/* Samples are moments, and make a rate only when some are taken together. */
#define MAX_BINS 2000
#define LEAST_BIN_NS 10000000

CalorSteps *calor_bandwidth_steps(const CalorSieve *sieve, const CalorRunData *run, guint column)
{
  const CalorEventTable *table = calor_stream_events(run->stream, &calor_event_memory_bandwidth);
  if (table == NULL)
    return NULL;
  CalorSteps *steps = calor_steps_new();
  for (guint i = 0; i < table->n_events; i++) {
    guint64 start_ns = g_array_index(table->start_ns, guint64, i);
    guint64 duration_ns = g_array_index(table->duration_ns, guint64, i);
    double n_bytes = 0;
    for (guint each = 0; each < CALOR_N_BANDWIDTH_VALUES; each++) {
      if (each == column || column == CALOR_N_BANDWIDTH_VALUES)
        n_bytes += calor_table_amount(table, each, i);
    }
    double rate = 1e9 * n_bytes / (double)MAX(duration_ns, 1);
    if (duration_ns > 0)
      calor_steps_add(steps, (CalorTimeSpan){ start_ns, start_ns + duration_ns }, rate, rate);
  }
  calor_steps_finish(steps);
  return steps;
}

CalorSteps *calor_event_rate_steps(const CalorSieve *sieve, const CalorRunData *run, guint index)
{
  guint64 elapsed_ns = MAX(run->run->elapsed_ns, 1);
  guint64 bin_ns = MAX(elapsed_ns / MAX_BINS + 1, LEAST_BIN_NS);
  g_autofree double *counts = g_new0(double, MAX_BINS);
  CalorRunEvent event;
  for (CalorEventIter iter = { run, CALOR_SERIES_BIT(EVENT) }; calor_event_next(&iter, &event);) {
    const CalorRunObject *object = &run->objects[event.context.object];
    /* What no sample saw has no thread, and no time of its own. */
    if (object->event == index + 1 && event.context.thread != 0
        && calor_sieve_passes(sieve, run, &event))
      counts[MIN(event.span.start_ns, elapsed_ns - 1) / bin_ns] +=
          calor_event_amount(&event, CALOR_EVENT_SAMPLE_COUNT) * object->scale;
  }
  CalorSteps *steps = calor_steps_new();
  for (guint64 start_ns = 0; start_ns < elapsed_ns; start_ns += bin_ns) {
    guint64 length_ns = MIN(bin_ns, elapsed_ns - start_ns);
    double rate = 1e9 * counts[start_ns / bin_ns] / (double)length_ns;
    if (rate > 0)
      calor_steps_add(steps, (CalorTimeSpan){ start_ns, start_ns + length_ns }, rate, rate);
  }
  calor_steps_finish(steps);
  return steps;
}
