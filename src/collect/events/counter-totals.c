/* Reads the counters, which is exact where samples are not. */
#include "counters-private.h"

#include "clocks.h"
#include "hardware-events.h"
#include "host.h"

#include <unistd.h>

enum {
  /* Counters and clock are read one after the other, which is no multiplexing. */
  SKEW_DIVISOR = 200,
  /* A rank that spends this little elsewhere has not left its CPUs for good. */
  ESCAPE_DIVISOR = 20,
};

#define NEVER_RAN                                                                                  \
  "it never got a hardware counter, as the run was too short for its turn or others hold them; "   \
  "run longer, name fewer events, or turn off kernel.nmi_watchdog"
#define ALL_SILENT                                                                                 \
  "the hardware counters open here and count nothing, as in some virtual machines; collect on "    \
  "bare metal"

/* Returns what has been added since the last time. */
static CalorReading read_slot(CalorSlot *slot)
{
  CalorReading before = slot->last, now;

  if (read(slot->fd, &now, sizeof now) == sizeof now)
    slot->last = now;
  return (CalorReading){ calor_excess(slot->last.count, before.count),
                         calor_excess(slot->last.enabled_ns, before.enabled_ns),
                         calor_excess(slot->last.running_ns, before.running_ns) };
}

static guint64 read_gauge(const CalorGauge *gauge)
{
  guint64 n_new = 0;

  for (guint i = 0; i < gauge->slots->len; i++)
    n_new += read_slot(&g_array_index(gauge->slots, CalorSlot, i)).count;
  return n_new;
}

/* As last read, on these CPUs or with NULL on all. */
static CalorReading sum_slots(const CalorGauge *gauge, const GArray *cpus)
{
  CalorReading sum = { 0 };

  for (guint i = 0; i < gauge->slots->len; i++) {
    const CalorSlot *slot = &g_array_index(gauge->slots, CalorSlot, i);
    if (cpus && !calor_host_list_has_cpu(cpus, slot->cpu))
      continue;
    sum.count += slot->last.count;
    sum.enabled_ns += slot->last.enabled_ns;
    sum.running_ns += slot->last.running_ns;
  }
  return sum;
}

static const CalorGauge *find_clock(const CalorCounters *counters)
{
  CALOR_FOR_EACH_GAUGE(gauge, counters)
  {
    if (gauge->counter.role == CALOR_COUNTER_CLOCK && gauge->slots->len > 0)
      return gauge;
  }
  return NULL;
}

/* The kernel counts a thread's event as enabled on each CPU while the thread runs on any. The time
 * that it could have had is that of the clock on the same CPUs, which never has to wait. */
static CalorReading total_of(const CalorCounters *counters, const CalorGauge *gauge)
{
  const CalorCounter *counter = &gauge->counter;
  const CalorGauge *clock = find_clock(counters);
  CalorReading total = sum_slots(gauge, NULL);

  if (!counter->is_uncore)
    total.enabled_ns = clock && (calor_counter_is_hardware(counter) || counter->group != 0)
                           ? sum_slots(clock, counter->cpus).running_ns
                           : 0;
  if (total.enabled_ns <= total.running_ns + total.running_ns / SKEW_DIVISOR)
    total.enabled_ns = total.running_ns;
  total.count =
      counter->is_from_switches ? gauge->n_sampled : calor_excess(total.count, gauge->n_paused);
  return total;
}

static void store_total(CalorCounters *counters, CalorGauge *gauge, CalorReading total,
                        guint64 time_ns)
{
  CalorReading *stored = &gauge->stored;
  const gint64 values[CALOR_N_EVENT_TOTAL_VALUES] = {
    [CALOR_EVENT_TOTAL_COUNT] = (gint64)calor_excess(total.count, stored->count),
    [CALOR_EVENT_TOTAL_TIME_ENABLED] = (gint64)calor_excess(total.enabled_ns, stored->enabled_ns),
    [CALOR_EVENT_TOTAL_TIME_RUNNING] = (gint64)calor_excess(total.running_ns, stored->running_ns),
  };
  const CalorEvent event = {
    .start_ns = gauge->stored_ns,
    .duration_ns = calor_excess(time_ns, gauge->stored_ns),
    .cpu = CALOR_NO_CPU,
    .object = calor_gauge_object(counters, gauge),
    .values = values,
  };

  calor_stream_writer_add_event(counters->recorder->options.writer, &calor_event_event_total,
                                &event);
  stored->count += values[CALOR_EVENT_TOTAL_COUNT];
  stored->enabled_ns += values[CALOR_EVENT_TOTAL_TIME_ENABLED];
  stored->running_ns += values[CALOR_EVENT_TOTAL_TIME_RUNNING];
  gauge->stored_ns = event.start_ns + event.duration_ns;
}

static gboolean is_stored(const CalorGauge *gauge)
{
  return gauge->counter.role == CALOR_COUNTER_EVENT && !gauge->counter.missing;
}

/* Until it has counted, it may yet turn out to be missing. */
void calor_counters_store_totals(CalorCounters *counters, guint64 time_ns)
{
  CALOR_FOR_EACH_GAUGE(gauge, counters)
  {
    guint64 n_new = gauge->counter.bytes_per_count == 0 ? read_gauge(gauge) : 0;
    if (counters->is_paused && !calor_counter_is_sampled(&gauge->counter))
      gauge->n_paused += n_new;
  }
  CALOR_FOR_EACH_GAUGE(gauge, counters)
  {
    CalorReading total = total_of(counters, gauge);
    if (is_stored(gauge) && total.count > 0)
      store_total(counters, gauge, total, time_ns);
  }
}

typedef struct {
  gint64 bytes[CALOR_N_BANDWIDTH_VALUES];
} Transfer;

/* With one controller missing, the others would give a figure that is too low. */
static gboolean has_all_controllers(const CalorCounters *counters)
{
  CALOR_FOR_EACH_GAUGE(gauge, counters)
  {
    if (gauge->counter.bytes_per_count > 0 && gauge->counter.missing)
      return FALSE;
  }
  return TRUE;
}

/* By the CPU that each controller is read on, which is one of its package. */
static void add_transfers(const CalorGauge *gauge, GHashTable *transfers)
{
  const CalorCounter *counter = &gauge->counter;
  guint column =
      counter->role == CALOR_COUNTER_READS ? CALOR_BANDWIDTH_READ : CALOR_BANDWIDTH_WRITTEN;

  for (guint i = 0; counter->bytes_per_count > 0 && i < gauge->slots->len; i++) {
    CalorSlot *slot = &g_array_index(gauge->slots, CalorSlot, i);
    CalorReading gain = read_slot(slot);
    Transfer *transfer = g_hash_table_lookup(transfers, GUINT_TO_POINTER(slot->cpu));

    if (gain.running_ns == 0)
      continue;
    if (!transfer) {
      transfer = g_new0(Transfer, 1);
      g_hash_table_insert(transfers, GUINT_TO_POINTER(slot->cpu), transfer);
    }
    transfer->bytes[column] += (gint64)((double)gain.count * counter->bytes_per_count
                                        * (double)gain.enabled_ns / (double)gain.running_ns);
  }
}

void calor_counters_store_bandwidth(CalorCounters *counters, guint64 time_ns)
{
  g_autoptr(GHashTable) transfers = g_hash_table_new_full(NULL, NULL, NULL, g_free);
  CalorEvent event = { counters->bandwidth_ns, calor_excess(time_ns, counters->bandwidth_ns) };
  GHashTableIter iter;

  counters->bandwidth_ns += event.duration_ns;
  CALOR_FOR_EACH_GAUGE(gauge, counters)
  {
    add_transfers(gauge, transfers);
  }
  if (counters->is_paused || !has_all_controllers(counters))
    return;
  g_hash_table_iter_init(&iter, transfers);
  for (gpointer cpu, transfer; g_hash_table_iter_next(&iter, &cpu, &transfer);) {
    event.cpu = GPOINTER_TO_UINT(cpu);
    event.values = ((const Transfer *)transfer)->bytes;
    calor_stream_writer_add_event(counters->recorder->options.writer, &calor_event_memory_bandwidth,
                                  &event);
  }
}

static gboolean is_on_core(const CalorGauge *gauge)
{
  return calor_counter_is_hardware(&gauge->counter) && !gauge->counter.is_uncore;
}

/* One rare event that stays at 0 is a finding. Cycles that do, or several events, are not. */
static gboolean are_all_silent(const CalorCounters *counters)
{
  guint n_silent = 0;

  CALOR_FOR_EACH_GAUGE(gauge, counters)
  {
    const struct perf_event_attr *attr = &gauge->counter.attr;
    CalorReading total = sum_slots(gauge, NULL);

    if (!is_on_core(gauge) || total.running_ns == 0)
      continue;
    if (total.count > 0)
      return FALSE;
    n_silent += !gauge->counter.is_named
                || (attr->type == PERF_TYPE_HARDWARE
                    && (guint32)attr->config <= PERF_COUNT_HW_INSTRUCTIONS);
  }
  return n_silent > 0;
}

static void close_event(CalorCounters *counters, CalorGauge *gauge, CalorReading total,
                        guint64 time_ns)
{
  CalorRecorder *recorder = counters->recorder;
  const CalorCounter *counter = &gauge->counter;
  guint64 n_unsampled = calor_excess(gauge->stored.count, gauge->n_sampled);

  if (total.count == 0)
    store_total(counters, gauge, total, time_ns);
  if (counter->is_named && total.count == 0 && (total.enabled_ns > 0 || !counter->core_type))
    calor_recorder_log(recorder, CALOR_LOG_WARNING,
                       "%s stayed at 0: it did not happen in this run, or this host does not count "
                       "it; check it with a program that is known to cause it",
                       counter->name);
  if (!calor_counter_is_sampled(counter) || n_unsampled == 0)
    return;
  if (counter->is_named && gauge->n_sampled == 0)
    calor_recorder_log(recorder, CALOR_LOG_WARNING,
                       "%s has no samples, so all of it shows as %s; give it a smaller :sa=N",
                       counter->name, CALOR_FRAME_UNSAMPLED);

  const CalorEvent event = {
    .start_ns = time_ns,
    .cpu = CALOR_NO_CPU,
    .stack = calor_recorder_named_stack(recorder, CALOR_FRAME_SYNTHETIC, CALOR_FRAME_UNSAMPLED),
  };
  calor_gauge_store_sample(counters, gauge, event, n_unsampled);
}

static void check_escape(CalorCounters *counters)
{
  const CalorGauge *clock = find_clock(counters);

  if (!clock || !counters->plan->is_rank || counters->plan->scope != CALOR_SCOPE_LAUNCHED)
    return;

  CalorReading time = sum_slots(clock, NULL);
  guint64 whole_ns = time.enabled_ns / clock->slots->len;
  if (calor_excess(whole_ns, time.running_ns) > whole_ns / ESCAPE_DIVISOR)
    calor_recorder_log(counters->recorder, CALOR_LOG_WARNING,
                       "a rank left the CPUs that it was started on, and its events elsewhere are "
                       "not counted; pin it with the launcher, or before calor starts");
}

void calor_counters_close_books(CalorCounters *counters, guint64 time_ns)
{
  gboolean is_silent = are_all_silent(counters);

  CALOR_FOR_EACH_GAUGE(gauge, counters)
  {
    CalorReading total = total_of(counters, gauge);

    if (gauge->counter.missing)
      continue;
    if (is_silent && is_on_core(gauge))
      calor_gauge_give_up(counters, gauge, ALL_SILENT);
    else if (total.running_ns == 0 && total.enabled_ns > 0)
      calor_gauge_give_up(counters, gauge, NEVER_RAN);
    else if (is_stored(gauge))
      close_event(counters, gauge, total, time_ns);
  }
  check_escape(counters);
}

gboolean calor_gauge_is_in_usage(const CalorCounters *counters, const CalorGauge *gauge)
{
  const CalorCounterPlan *plan = counters->plan;

  return plan->is_denied && plan->scope == CALOR_SCOPE_LAUNCHED && plan->follow_child
         && !gauge->counter.attr.exclude_kernel && !gauge->counter.attr.exclude_user
         && (calor_counter_is_software(&gauge->counter, PERF_COUNT_SW_PAGE_FAULTS)
             || calor_counter_is_software(&gauge->counter, PERF_COUNT_SW_CONTEXT_SWITCHES));
}

static guint64 count_in_usage(const CalorGauge *gauge, const struct rusage *usage)
{
  return calor_counter_is_software(&gauge->counter, PERF_COUNT_SW_PAGE_FAULTS)
             ? usage->ru_minflt + usage->ru_majflt
             : usage->ru_nvcsw + usage->ru_nivcsw;
}

void calor_gauge_store_usage(CalorCounters *counters, CalorGauge *gauge, guint64 time_ns)
{
  struct rusage usage;

  getrusage(RUSAGE_CHILDREN, &usage);
  guint64 count =
      calor_excess(count_in_usage(gauge, &usage), count_in_usage(gauge, &counters->usage_at_start));
  store_total(counters, gauge, (CalorReading){ count }, time_ns);
}
