#include "perf-events.h"

#include "clocks.h"
#include "fd.h"
#include "host-processor.h"
#include "host.h"
#include "perf-open.h"
#include "proc-fs.h"

#include <errno.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
  /* A round period stays in step with the kernel's tick and the program's own timers, and would see
   * the same moment of their cycle each time. So the timer runs slower by this fraction. */
  DETUNING_DIVISOR = 331,
  ROOMY_RING_SIZE = 512 << 10,
  MAX_RING_SIZE = 32 << 20,
  MAX_TOTAL_RING_SIZE = 256 << 20,
  /* Left for the result's files, modules and /proc. */
  SPARE_DESCRIPTORS = 96,
  MAX_LISTING_ROUNDS = 4,
};

/* How long the collector may be kept from draining before a sample is lost. */
#define RING_TIME_NS (200 * CALOR_NS_PER_MS)
/* The kernel does not set its timer any shorter. */
#define MIN_INTERVAL_NS (10 * CALOR_NS_PER_US)

static guint64 allowed_interval_ns(guint64 wanted_ns)
{
  gint64 max_rate = calor_proc_kernel_setting("perf_event_max_sample_rate", 0);
  guint64 least_ns = max_rate > 0 ? CALOR_NS_PER_S / (guint64)max_rate : 0;

  return MAX(wanted_ns, MAX(least_ns, MIN_INTERVAL_NS));
}

static void describe_events(CalorPerfEvents *events, const CalorSamplerSettings *settings)
{
  gboolean is_launched = settings->scope == CALOR_SCOPE_LAUNCHED;
  const struct perf_event_attr common = {
    .type = PERF_TYPE_SOFTWARE,
    .size = sizeof common,
    .sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME,
    .disabled = 1,
    .enable_on_exec = is_launched,
    .inherit = !events->is_cpu_wide,
    .inherit_thread = !events->is_cpu_wide && !settings->follow_child,
    .exclude_hv = 1,
    .sample_id_all = 1,
    .use_clockid = 1,
    .clockid = CLOCK_MONOTONIC,
  };
  struct perf_event_attr *tracker = &events->tracker, *timer = &events->timer;

  *tracker = *timer = common;
  tracker->config = PERF_COUNT_SW_DUMMY;
  tracker->disabled = is_launched;
  tracker->exclude_kernel = 1;
  tracker->mmap = tracker->mmap2 = tracker->build_id = 1;
  tracker->comm = tracker->comm_exec = tracker->task = tracker->context_switch = 1;

  timer->config = PERF_COUNT_SW_CPU_CLOCK;
  timer->enable_on_exec = is_launched && !settings->start_paused;
  timer->exclude_idle = events->is_cpu_wide;
  events->interval_ns = allowed_interval_ns(settings->interval_ns);
  timer->sample_period = events->interval_ns + events->interval_ns / DETUNING_DIVISOR;
  timer->sample_type |= PERF_SAMPLE_IP | PERF_SAMPLE_REGS_USER;
  timer->sample_regs_user = calor_host_processor.perf_register_mask;
  timer->read_format = CALOR_PERF_FORMAT_LOST;
  if (settings->with_stacks) {
    timer->sample_type |= PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_STACK_USER;
    timer->exclude_callchain_user = 1;
    timer->sample_stack_user = calor_perf_stack_copy_size(settings);
  }
}

static void close_pair(gpointer data)
{
  CalorPerfPair *pair = data;

  calor_fd_clear(&pair->timer_fd);
  calor_fd_clear(&pair->tracker_fd);
}

static gboolean open_cpus(CalorPerfEvents *events, GError **error)
{
  g_autoptr(GArray) online = calor_host_online_cpus();

  events->set = calor_perf_ring_set_new(online, events->scope, error);
  if (!events->set)
    return FALSE;
  events->n_cpus = online->len;
  events->cpus = g_new0(CalorPerfCpu, online->len);
  for (guint i = 0; i < online->len; i++) {
    events->cpus[i].pairs = g_array_new(FALSE, FALSE, sizeof(CalorPerfPair));
    g_array_set_clear_func(events->cpus[i].pairs, close_pair);
  }
  return TRUE;
}

static gsize wanted_ring_size(const CalorPerfEvents *events)
{
  guint64 needed =
      calor_perf_events_sample_size(events) * RING_TIME_NS / events->timer.sample_period;
  gsize size = ROOMY_RING_SIZE;

  while (size < needed && size < MAX_RING_SIZE && 2 * size * events->n_cpus <= MAX_TOTAL_RING_SIZE)
    size *= 2;
  return size;
}

static gboolean map_largest_rings(CalorPerfEvents *events, GError **error)
{
  if (calor_perf_ring_set_map(events->set, wanted_ring_size(events),
                              calor_perf_least_ring_size(events->timer.sample_stack_user)))
    return TRUE;
  g_set_error(error, G_IO_ERROR, G_IO_ERROR_NO_SPACE,
              "this user may not lock the memory that the hw sampler needs; raise ulimit -l or "
              "kernel.perf_event_mlock_kb, or lower -knob stack-size");
  return FALSE;
}

static gboolean open_into_ring(CalorPerfEvents *events, guint index, struct perf_event_attr *attr,
                               pid_t task, int *fd)
{
  *fd = calor_perf_open(attr, task, events->set->rings[index].cpu);
  return *fd >= 0 && ioctl(*fd, PERF_EVENT_IOC_SET_OUTPUT, events->set->fds[index]) == 0;
}

/* A thread that has ended meanwhile is no failure. */
static gboolean watch(CalorPerfEvents *events, pid_t task, GError **error)
{
  for (guint i = 0; i < events->n_cpus; i++) {
    CalorPerfPair pair = { -1, -1 };

    if (!open_into_ring(events, i, &events->tracker, task, &pair.tracker_fd)
        || !open_into_ring(events, i, &events->timer, task, &pair.timer_fd)) {
      int code = errno;
      close_pair(&pair);
      if (code != ESRCH)
        calor_perf_explain(code, task, events->scope, error);
      return code == ESRCH;
    }
    g_array_append_val(events->cpus[i].pairs, pair);
  }
  return TRUE;
}

static gboolean check_descriptors(const CalorPerfEvents *events, guint n_threads, GError **error)
{
  guint64 n_needed = (2 * (guint64)n_threads + 1) * events->n_cpus + SPARE_DESCRIPTORS;
  struct rlimit limit;

  if (getrlimit(RLIMIT_NOFILE, &limit) != 0 || n_needed <= limit.rlim_cur)
    return TRUE;
  g_set_error(error, G_IO_ERROR, G_IO_ERROR_TOO_MANY_OPEN_FILES,
              "attaching to %u threads on %u CPUs takes %lu descriptors, and ulimit -Hn is %lu; "
              "raise it, or collect as root or with kernel.perf_event_paranoid=0, which takes few",
              n_threads, events->n_cpus, n_needed, limit.rlim_cur);
  return FALSE;
}

/* A thread inherits the events of the one that starts it, but that one may have had none yet. So
 * new threads get their own, and some then have two sets, whose records come twice. */
static gboolean watch_threads(CalorPerfEvents *events, pid_t pid, GError **error)
{
  g_autoptr(GHashTable) watched = g_hash_table_new(NULL, NULL);

  for (guint round = 0; round < MAX_LISTING_ROUNDS; round++) {
    g_autoptr(GArray) tids = calor_proc_list_threads((guint32)pid);
    guint n_before = g_hash_table_size(watched);

    for (guint i = 0; i < tids->len; i++) {
      guint32 tid = g_array_index(tids, guint32, i);
      if (g_hash_table_add(watched, GUINT_TO_POINTER(tid))
          && !(check_descriptors(events, MAX(tids->len, g_hash_table_size(watched)), error)
               && watch(events, (pid_t)tid, error)))
        return FALSE;
    }
    if (g_hash_table_size(watched) == n_before)
      break;
  }
  return TRUE;
}

static gboolean watch_target(CalorPerfEvents *events, pid_t pid, GError **error)
{
  if (events->is_cpu_wide)
    return watch(events, CALOR_PERF_ALL_TASKS, error);
  return events->scope == CALOR_SCOPE_ATTACHED ? watch_threads(events, pid, error)
                                               : watch(events, pid, error);
}

static CalorPerfEvents *open_events(pid_t pid, const CalorSamplerSettings *settings,
                                    gboolean is_cpu_wide, GError **error)
{
  g_autoptr(CalorPerfEvents) events = g_new0(CalorPerfEvents, 1);

  events->scope = settings->scope;
  events->is_cpu_wide = is_cpu_wide;
  describe_events(events, settings);
  if (!open_cpus(events, error) || !map_largest_rings(events, error)
      || !watch_target(events, pid, error))
    return NULL;
  return g_steal_pointer(&events);
}

CalorPerfEvents *calor_perf_events_open(pid_t pid, const CalorSamplerSettings *settings,
                                        GError **error)
{
  g_autoptr(GError) failure = NULL;
  CalorPerfEvents *events =
      open_events(pid, settings, settings->scope == CALOR_SCOPE_SYSTEM, &failure);

  /* This interrupts other programs too, so it is not the first choice. */
  if (settings->scope == CALOR_SCOPE_ATTACHED
      && g_error_matches(failure, G_IO_ERROR, G_IO_ERROR_TOO_MANY_OPEN_FILES))
    events = open_events(pid, settings, TRUE, NULL);
  if (!events)
    g_propagate_error(error, g_steal_pointer(&failure));
  return events;
}

void calor_perf_events_free(CalorPerfEvents *events)
{
  for (guint i = 0; i < events->n_cpus; i++)
    g_array_unref(events->cpus[i].pairs);
  g_clear_pointer(&events->set, calor_perf_ring_set_free);
  g_free(events->cpus);
  g_free(events);
}

void calor_perf_events_set_sampling(CalorPerfEvents *events, gboolean sampling)
{
  for (const CalorPerfCpu *cpu = events->cpus; cpu < events->cpus + events->n_cpus; cpu++)
    for (guint i = 0; i < cpu->pairs->len; i++)
      ioctl(g_array_index(cpu->pairs, CalorPerfPair, i).timer_fd,
            sampling ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
}

gsize calor_perf_events_sample_size(const CalorPerfEvents *events)
{
  return calor_perf_sample_size(events->timer.sample_stack_user);
}

guint64 calor_perf_events_take_lost(CalorPerfEvents *events, guint index, guint64 n_records)
{
  CalorPerfCpu *cpu = &events->cpus[index];
  guint64 n_before = cpu->n_lost, n_lost = 0;

  for (guint i = 0; i < cpu->pairs->len; i++) {
    struct {
      guint64 value, n_lost;
    } counts;

    if (read(g_array_index(cpu->pairs, CalorPerfPair, i).timer_fd, &counts, sizeof counts)
        != sizeof counts)
      return n_records;
    n_lost += counts.n_lost;
  }
  cpu->n_lost = n_lost;
  return n_lost - n_before;
}
