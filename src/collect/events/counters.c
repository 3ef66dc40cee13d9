/* The course of a run's counters. */
#include "counters-private.h"

#include "clocks.h"
#include "hardware-events.h"

#include <sys/ioctl.h>

enum {
  BUSY_DRAIN_PERIOD_MS = 10,
  BANDWIDTH_PERIOD_MS = 20,
  /* Reading a counter interrupts its CPU, and there may be thousands. */
  TIME_PER_READING_TIME = 200,
};
#define TOTALS_PERIOD_NS CALOR_NS_PER_S

static guint32 add_object(CalorCounters *counters, const char *type, const char *name)
{
  return calor_stream_writer_add_object(counters->recorder->options.writer, type, name, 0, 0);
}

guint32 calor_gauge_object(CalorCounters *counters, CalorGauge *gauge)
{
  if (gauge->object == 0)
    gauge->object = add_object(counters, CALOR_OBJECT_TYPE_EVENT, gauge->counter.name);
  return gauge->object;
}

void calor_counters_store_missing(CalorCounters *counters, const char *name, const char *reason)
{
  const gint64 value = add_object(counters, CALOR_OBJECT_TYPE_REASON, reason);
  const CalorEvent event = {
    .start_ns = counters->recorder->options.start_ns,
    .cpu = CALOR_NO_CPU,
    .object = add_object(counters, CALOR_OBJECT_TYPE_EVENT, name),
    .values = &value,
  };

  calor_stream_writer_add_event(counters->recorder->options.writer, &calor_event_event_missing,
                                &event);
}

void calor_gauge_give_up(CalorCounters *counters, const CalorGauge *gauge, const char *reason)
{
  const CalorCounter *counter = &gauge->counter;

  if (counter->role == CALOR_COUNTER_COMPANION || !*counter->name)
    return;
  calor_counters_store_missing(counters, counter->name, reason);
  if (counter->is_named)
    calor_recorder_log(counters->recorder, CALOR_LOG_WARNING, "%s is missing: %s", counter->name,
                       reason);
}

static void switch_gauge(const CalorGauge *gauge, gboolean is_on)
{
  for (guint i = 0; i < gauge->slots->len; i++)
    ioctl(g_array_index(gauge->slots, CalorSlot, i).fd,
          is_on ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
}

/* A program that resumes does not wait for its counters, so beside an agent they run on. */
static gboolean stops_in_pauses(const CalorCounters *counters, const CalorGauge *gauge)
{
  return !counters->has_agent && gauge->counter.role != CALOR_COUNTER_TRACKER;
}

void calor_counters_start(CalorCounters *counters)
{
  if (!counters)
    return;
  getrusage(RUSAGE_CHILDREN, &counters->usage_at_start);
  CALOR_FOR_EACH_GAUGE(gauge, counters)
  {
    if ((counters->plan->scope != CALOR_SCOPE_LAUNCHED || gauge->counter.is_uncore)
        && !(counters->is_paused && stops_in_pauses(counters, gauge)))
      switch_gauge(gauge, TRUE);
  }
}

static void tell_of(CalorCounters *counters, const CalorGauge *gauge)
{
  const CalorCounter *counter = &gauge->counter;
  CalorLogLevel level = counter->is_named ? CALOR_LOG_WARNING : CALOR_LOG_INFO;

  if (counter->has_addresses && counter->role == CALOR_COUNTER_EVENT
      && (counter->missing || !calor_counter_is_sampled(counter)))
    calor_counters_store_missing(counters, CALOR_EVENT_NAME_FAULT_ADDRESSES,
                                 counter->missing ?: counters->shortfall ?: "");
  if (counter->missing && !calor_gauge_is_in_usage(counters, gauge))
    calor_gauge_give_up(counters, gauge, counter->missing);
  if (counter->missing)
    return;
  if (counter->lacks_kernel)
    calor_recorder_log(counters->recorder, level,
                       "events in the kernel are not counted, as this user may not; allow it with "
                       "\"sudo sysctl kernel.perf_event_paranoid=1\", or leave them out with :u");
  if (counter->cannot_sample || (counter->is_named && counter->is_uncore))
    calor_recorder_log(counters->recorder, level,
                       "%s cannot be sampled, so it has a total for %s and no functions",
                       counter->name, counter->is_uncore ? "the whole host" : "the run");
}

void calor_counters_connect(CalorCounters *counters, CalorRecorder *recorder)
{
  guint64 start_ns = recorder->options.start_ns;

  if (!counters)
    return;
  counters->recorder = recorder;
  counters->objects = calor_memory_objects_new(recorder);
  counters->bandwidth_ns = start_ns;
  counters->totals_due_ns = start_ns + TOTALS_PERIOD_NS;
  recorder->counters = counters;
  if (counters->shortfall)
    calor_recorder_log(recorder, CALOR_LOG_WARNING, "%s", counters->shortfall);
  CALOR_FOR_EACH_GAUGE(gauge, counters)
  {
    gauge->stored_ns = start_ns;
    tell_of(counters, gauge);
  }
}

int calor_counters_wake_fd(const CalorCounters *counters)
{
  return counters && counters->rings ? counters->rings->wake_fd : -1;
}

void calor_counters_catch_up(CalorCounters *counters, guint64 time_ns)
{
  if (!counters || !counters->rings || time_ns <= counters->caught_up_ns)
    return;
  counters->caught_up_ns = time_ns;
  calor_perf_rings_merge(counters->rings->rings, counters->rings->n_rings, time_ns,
                         calor_counters_handle_record, counters);
}

void calor_counters_add_thread(CalorCounters *counters, CalorThread *thread)
{
  if (counters)
    g_hash_table_insert(counters->threads, GUINT_TO_POINTER(thread->tid), thread);
}

void calor_counters_end_thread(CalorCounters *counters, CalorThread *thread, guint64 time_ns)
{
  gpointer tid = GUINT_TO_POINTER(thread->tid);

  calor_counters_catch_up(counters, time_ns);
  if (!counters || g_hash_table_lookup(counters->threads, tid) != thread)
    return;
  calor_counters_store_switches(counters, thread);
  g_hash_table_remove(counters->threads, tid);
}

void calor_counters_follow_pauses(CalorCounters *counters)
{
  if (!counters)
    return;

  guint64 time_ns = calor_monotonic_ns();
  const GArray *pauses = calor_recorder_pauses(counters->recorder);
  gboolean is_paused =
      pauses->len > 0 && g_array_index(pauses, CalorPause, pauses->len - 1).end_ns == CALOR_NEVER;

  if (is_paused == counters->is_paused)
    return;
  calor_counters_store_totals(counters, time_ns);
  calor_counters_store_bandwidth(counters, time_ns);
  counters->is_paused = is_paused;
  CALOR_FOR_EACH_GAUGE(gauge, counters)
  {
    if (stops_in_pauses(counters, gauge))
      switch_gauge(gauge, !is_paused);
  }
}

static gboolean has_bandwidth(const CalorCounters *counters)
{
  CALOR_FOR_EACH_GAUGE(gauge, counters)
  {
    if (gauge->counter.role == CALOR_COUNTER_READS && gauge->slots->len > 0)
      return TRUE;
  }
  return FALSE;
}

guint calor_counters_drain(CalorCounters *counters, guint64 time_ns)
{
  if (!counters)
    return G_MAXINT;
  if (counters->rings)
    calor_perf_ring_set_clear_wake(counters->rings);
  calor_counters_catch_up(counters, time_ns);
  calor_counters_store_switches(counters, NULL);
  calor_counters_follow_pauses(counters);

  guint64 now_ns = calor_monotonic_ns();
  if (now_ns >= counters->bandwidth_ns + BANDWIDTH_PERIOD_MS * CALOR_NS_PER_MS)
    calor_counters_store_bandwidth(counters, now_ns);
  if (now_ns >= counters->totals_due_ns) {
    calor_counters_store_totals(counters, now_ns);
    guint64 cost_ns = calor_monotonic_ns() - now_ns;
    counters->totals_due_ns = now_ns + MAX(TOTALS_PERIOD_NS, cost_ns * TIME_PER_READING_TIME);
  }

  gboolean is_busy = counters->has_samples;
  counters->has_samples = FALSE;
  return is_busy ? BUSY_DRAIN_PERIOD_MS : has_bandwidth(counters) ? BANDWIDTH_PERIOD_MS : G_MAXINT;
}

void calor_counters_stop(CalorCounters *counters)
{
  if (!counters)
    return;
  CALOR_FOR_EACH_GAUGE(gauge, counters)
  {
    switch_gauge(gauge, FALSE);
  }
}

void calor_counters_finish(CalorCounters *counters, guint64 time_ns, gboolean is_reaped)
{
  if (!counters)
    return;
  calor_counters_catch_up(counters, CALOR_NEVER - 1);
  calor_counters_store_switches(counters, NULL);
  calor_counters_store_totals(counters, time_ns);
  calor_counters_store_bandwidth(counters, time_ns);
  calor_counters_close_books(counters, time_ns);

  gboolean is_whole = is_reaped && calor_recorder_pauses(counters->recorder)->len == 0;
  CALOR_FOR_EACH_GAUGE(gauge, counters)
  {
    if (calor_gauge_is_in_usage(counters, gauge) && is_whole)
      calor_gauge_store_usage(counters, gauge, time_ns);
    else if (calor_gauge_is_in_usage(counters, gauge))
      calor_gauge_give_up(counters, gauge, gauge->counter.missing);
    g_array_set_size(gauge->slots, 0);
  }
  g_clear_pointer(&counters->rings, calor_perf_ring_set_free);
}
