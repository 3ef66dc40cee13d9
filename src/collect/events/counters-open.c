/* Opens the counters of a plan on a target. */
#include "counters-private.h"

#include "fd.h"
#include "host.h"
#include "hw/perf-open.h"
#include "proc-fs.h"

#include <errno.h>
#include <sys/ioctl.h>

enum {
  /* Events come in bursts, unlike the ticks of a timer. */
  ROOMY_RING_SIZE = 16 << 20,
  LEAST_WANTED_RING_SIZE = 128 << 10,
  TOTAL_RING_SIZE = 128 << 20,
  RANK_TOTAL_RING_SIZE = 4 << 20,
  MAX_LISTING_ROUNDS = 4,
};

#define NO_RINGS                                                                                   \
  "this user may not lock the memory for samples; raise ulimit -l or kernel.perf_event_mlock_kb, " \
  "or lower -knob stack-size"

static gboolean needs_ring(const CalorCounter *counter)
{
  return !counter->missing
         && (calor_counter_is_sampled(counter) || counter->role == CALOR_COUNTER_TRACKER);
}

static CalorPerfRingSet *open_rings(const CalorCounterPlan *plan, gsize stack_copy_size)
{
  g_autoptr(CalorPerfRingSet) rings = calor_perf_ring_set_new(plan->cpus, plan->scope, NULL);
  gsize total = plan->is_rank ? RANK_TOTAL_RING_SIZE : TOTAL_RING_SIZE, size = ROOMY_RING_SIZE;
  gsize least = calor_perf_least_ring_size(stack_copy_size);

  while (size * plan->cpus->len > total && size / 2 >= MAX(least, LEAST_WANTED_RING_SIZE))
    size /= 2;
  /* Half of what this user may lock is left to the sampler of CPU time. */
  if (!rings || !calor_perf_ring_set_map(rings, 2 * size, least))
    return NULL;
  size = rings->rings[0].size;
  if (size / 2 >= least && !calor_perf_ring_set_map(rings, size / 2, least))
    return NULL;
  return g_steal_pointer(&rings);
}

/* With no rings, events are still counted. */
static void prepare_rings(CalorCounters *counters)
{
  gsize stack_copy_size = 0;
  gboolean are_needed = FALSE;

  CALOR_FOR_EACH_GAUGE(gauge, counters)
  {
    are_needed |= needs_ring(&gauge->counter);
    stack_copy_size = MAX(stack_copy_size, gauge->counter.attr.sample_stack_user);
  }
  counters->rings = are_needed ? open_rings(counters->plan, stack_copy_size) : NULL;
  if (counters->rings || !are_needed)
    return;

  counters->shortfall = "events are counted for the whole run, and not by function: " NO_RINGS;
  CALOR_FOR_EACH_GAUGE(gauge, counters)
  {
    CalorCounter *counter = &gauge->counter;
    if (counter->is_from_switches || (needs_ring(counter) && counter->role != CALOR_COUNTER_EVENT))
      counter->missing = g_strdup(NO_RINGS);
    counter->attr.sample_period = counter->attr.freq = counter->attr.precise_ip = 0;
  }
}

static void close_slot(gpointer data)
{
  calor_fd_clear(&((CalorSlot *)data)->fd);
}

/* A leader has just been opened on the same thread and CPU, if at all. */
static int leader_fd(const CalorCounters *counters, const CalorGauge *member, guint cpu)
{
  guint index = 0;

  if (!member->counter.leader
      || !g_ptr_array_find(counters->plan->counters, member->counter.leader, &index))
    return -1;

  const GArray *slots = counters->gauges[index].slots;
  const CalorSlot *last = slots->len > 0 ? &g_array_index(slots, CalorSlot, slots->len - 1) : NULL;
  return last && last->cpu == cpu ? last->fd : -1;
}

/* Returns an errno, or 0. */
static int open_slot(CalorCounters *counters, CalorGauge *gauge, pid_t task, guint cpu, int ring_fd)
{
  struct perf_event_attr attr = gauge->counter.attr;
  gboolean runs_in_pauses = counters->has_agent || gauge->counter.role == CALOR_COUNTER_TRACKER;
  guint64 id = 0;

  attr.enable_on_exec = counters->plan->scope == CALOR_SCOPE_LAUNCHED && !gauge->counter.is_uncore
                        && (runs_in_pauses || !counters->is_paused);
  CalorSlot slot = { calor_perf_open_exactly(&attr, task, cpu, leader_fd(counters, gauge, cpu)),
                     cpu };
  if (slot.fd < 0)
    return errno;
  g_array_append_val(gauge->slots, slot);
  if (!needs_ring(&gauge->counter))
    return 0;
  if (ioctl(slot.fd, PERF_EVENT_IOC_SET_OUTPUT, ring_fd) != 0
      || ioctl(slot.fd, PERF_EVENT_IOC_ID, &id) != 0)
    return errno;
  g_hash_table_insert(counters->by_id, GSIZE_TO_POINTER(id), gauge);
  return 0;
}

/* A thread that has ended meanwhile is no failure. */
static void open_or_give_up(CalorCounters *counters, CalorGauge *gauge, pid_t task, guint cpu,
                            int ring_fd)
{
  int code = gauge->counter.missing ? 0 : open_slot(counters, gauge, task, cpu, ring_fd);

  if (code == 0 || code == ESRCH)
    return;
  gauge->counter.missing = calor_counter_explain(&gauge->counter, counters->plan->scope, code);
  g_array_set_size(gauge->slots, 0);
}

static void watch(CalorCounters *counters, pid_t task)
{
  const GArray *cpus = counters->plan->cpus;

  for (guint i = 0; i < cpus->len; i++) {
    guint cpu = g_array_index(cpus, guint, i);

    CALOR_FOR_EACH_GAUGE(gauge, counters)
    {
      const CalorCounter *counter = &gauge->counter;
      if (!counter->is_uncore && !counter->is_from_switches
          && (!counter->cpus || calor_host_list_has_cpu(counter->cpus, cpu)))
        open_or_give_up(counters, gauge, task, cpu, counters->rings ? counters->rings->fds[i] : -1);
    }
  }
}

static gboolean has_new_thread(const GArray *before, guint32 pid)
{
  g_autoptr(GArray) after = calor_proc_list_threads(pid);

  for (guint i = 0; i < after->len; i++) {
    if (!calor_host_list_has_cpu(before, g_array_index(after, guint32, i)))
      return TRUE;
  }
  return FALSE;
}

/* A thread that starts meanwhile may or may not have inherited counters, and with a second set it
 * would count twice. So it all begins again. */
static void watch_threads(CalorCounters *counters, guint32 pid)
{
  for (guint round = 1;; round++) {
    g_autoptr(GArray) tids = calor_proc_list_threads(pid);

    for (guint i = 0; i < tids->len; i++)
      watch(counters, (pid_t)g_array_index(tids, guint32, i));
    if (!has_new_thread(tids, pid))
      return;
    if (round == MAX_LISTING_ROUNDS) {
      counters->shortfall = "threads kept starting while events were attached, and some of those "
                            "may not be counted; have calor start the program";
      return;
    }
    CALOR_FOR_EACH_GAUGE(gauge, counters)
    {
      g_array_set_size(gauge->slots, 0);
    }
  }
}

static void open_all(CalorCounters *counters, pid_t pid)
{
  CalorSamplerScope scope = counters->plan->scope;

  prepare_rings(counters);
  if (scope == CALOR_SCOPE_ATTACHED)
    watch_threads(counters, (guint32)pid);
  else
    watch(counters, scope == CALOR_SCOPE_SYSTEM ? CALOR_PERF_ALL_TASKS : pid);
  CALOR_FOR_EACH_GAUGE(gauge, counters)
  {
    const GArray *cpus = gauge->counter.cpus;
    for (guint i = 0; gauge->counter.is_uncore && i < cpus->len; i++)
      open_or_give_up(counters, gauge, CALOR_PERF_ALL_TASKS, g_array_index(cpus, guint, i), -1);
  }
}

/* What is read from the tracker's records is missing with it. */
static void pass_on_failure(CalorCounters *counters)
{
  const CalorGauge *tracker = counters->gauges + MAX(counters->n_gauges, 1) - 1;

  CALOR_FOR_EACH_GAUGE(gauge, counters)
  {
    if (gauge->counter.is_from_switches && !gauge->counter.missing)
      gauge->counter.missing = g_strdup(tracker->counter.missing);
  }
}

CalorCounters *calor_counters_open(const CalorCounterPlan *plan, pid_t pid, gboolean start_paused,
                                   gboolean has_agent, GError **error)
{
  g_autoptr(CalorCounters) counters = g_new(CalorCounters, 1);

  *counters = (CalorCounters){
    .plan = plan,
    .gauges = g_new0(CalorGauge, plan->counters->len + 1),
    .n_gauges = plan->counters->len,
    .by_id = g_hash_table_new(NULL, NULL),
    .threads = g_hash_table_new(NULL, NULL),
    .switches = g_hash_table_new_full(NULL, NULL, NULL, g_free),
    .has_agent = has_agent,
    .is_paused = start_paused,
  };
  CALOR_FOR_EACH_GAUGE(gauge, counters)
  {
    gauge->counter = *(const CalorCounter *)plan->counters->pdata[gauge - counters->gauges];
    gauge->counter.missing = g_strdup(gauge->counter.missing);
    gauge->slots = g_array_new(FALSE, FALSE, sizeof(CalorSlot));
    g_array_set_clear_func(gauge->slots, close_slot);
  }
  open_all(counters, pid);
  pass_on_failure(counters);
  CALOR_FOR_EACH_GAUGE(gauge, counters)
  {
    if (gauge->counter.is_named && gauge->counter.missing) {
      g_set_error(error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED, "cannot count %s: %s",
                  gauge->counter.name, gauge->counter.missing);
      return NULL;
    }
  }
  return g_steal_pointer(&counters);
}

void calor_counters_free(CalorCounters *counters)
{
  CALOR_FOR_EACH_GAUGE(gauge, counters)
  {
    g_array_unref(gauge->slots);
    g_free(gauge->counter.missing);
  }
  g_clear_pointer(&counters->rings, calor_perf_ring_set_free);
  g_clear_pointer(&counters->objects, calor_memory_objects_free);
  g_hash_table_unref(counters->by_id);
  g_hash_table_unref(counters->threads);
  g_hash_table_unref(counters->switches);
  g_free(counters->gauges);
  g_free(counters);
}
