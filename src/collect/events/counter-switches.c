/* Context switches and migrations for a user who may not count in the kernel, from the records that
 * anyone gets. They have a thread, and no stack. */
#include "counters-private.h"

typedef struct {
  guint32 cpu;
  guint64 time_ns, n_switches, n_migrations;
} Switches;

void calor_counters_note_switch(CalorCounters *counters, guint32 tid, guint32 cpu, guint64 time_ns,
                                gboolean is_out)
{
  Switches *switches = g_hash_table_lookup(counters->switches, GUINT_TO_POINTER(tid));

  if (!g_hash_table_contains(counters->threads, GUINT_TO_POINTER(tid)))
    return;
  if (!switches) {
    switches = g_memdup2(&(Switches){ cpu }, sizeof *switches);
    g_hash_table_insert(counters->switches, GUINT_TO_POINTER(tid), switches);
  }
  if (!calor_pauses_at(calor_recorder_pauses(counters->recorder), time_ns)) {
    switches->n_switches += is_out;
    switches->n_migrations += cpu != switches->cpu;
    switches->time_ns = MAX(time_ns, counters->recorder->options.start_ns);
  }
  switches->cpu = cpu;
}

static void store(gpointer tid, gpointer value, gpointer user_data)
{
  CalorCounters *counters = user_data;
  Switches *switches = value;
  const CalorThread *thread = g_hash_table_lookup(counters->threads, tid);

  CALOR_FOR_EACH_GAUGE(gauge, counters)
  {
    guint64 count = calor_counter_is_software(&gauge->counter, PERF_COUNT_SW_CPU_MIGRATIONS)
                        ? switches->n_migrations
                        : switches->n_switches;
    if (!gauge->counter.is_from_switches || count == 0
        || calor_recorder_ignores(counters->recorder, thread->id))
      continue;

    const CalorEvent event = {
      .start_ns = switches->time_ns,
      .thread = thread->id,
      .cpu = CALOR_NO_CPU,
      .stack =
          calor_recorder_named_stack(counters->recorder, CALOR_FRAME_SYNTHETIC, CALOR_FRAME_KERNEL),
    };
    calor_gauge_store_sample(counters, gauge, event, count);
  }
  switches->n_switches = switches->n_migrations = 0;
}

void calor_counters_store_switches(CalorCounters *counters, const CalorThread *thread)
{
  gpointer tid = thread ? GUINT_TO_POINTER(thread->tid) : NULL;
  gpointer switches = g_hash_table_lookup(counters->switches, tid);

  if (!thread)
    g_hash_table_foreach(counters->switches, store, counters);
  if (switches)
    store(tid, switches, counters);
  g_hash_table_remove(counters->switches, tid);
}
