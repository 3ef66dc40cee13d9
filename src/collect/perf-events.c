#include "perf-events.h"

#include "clocks.h"
#include "fd.h"
#include "host-processor.h"
#include "host.h"
#include "proc-fs.h"

#include <errno.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
  MAX_STACK_COPY = 65528,
  /* A round period stays in step with the kernel's tick and the program's own timers, and would see
   * the same moment of their cycle each time. So the timer runs slower by this fraction. */
  DETUNING_DIVISOR = 331,
  /* Of a sample: its header, registers and the longest kernel call chain. */
  SAMPLE_OVERHEAD = 1280,
  MIN_SAMPLES_IN_RING = 3,
  MIN_RING_SIZE = 16 << 10,
  ROOMY_RING_SIZE = 512 << 10,
  MAX_RING_SIZE = 32 << 20,
  MAX_TOTAL_RING_SIZE = 256 << 20,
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
  const struct perf_event_attr common = {
    .type = PERF_TYPE_SOFTWARE,
    .size = sizeof common,
    .sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME,
    .disabled = 1,
    .enable_on_exec = 1,
    .inherit = 1,
    .inherit_thread = !settings->follow_child,
    .exclude_hv = 1,
    .sample_id_all = 1,
    .use_clockid = 1,
    .clockid = CLOCK_MONOTONIC,
  };
  struct perf_event_attr *tracker = &events->tracker, *timer = &events->timer;

  *tracker = *timer = common;
  tracker->config = PERF_COUNT_SW_DUMMY;
  tracker->exclude_kernel = 1;
  tracker->mmap = tracker->mmap2 = tracker->build_id = 1;
  tracker->comm = tracker->comm_exec = tracker->task = tracker->context_switch = 1;

  timer->config = PERF_COUNT_SW_CPU_CLOCK;
  timer->enable_on_exec = !settings->start_paused;
  events->interval_ns = allowed_interval_ns(settings->interval_ns);
  timer->sample_period = events->interval_ns + events->interval_ns / DETUNING_DIVISOR;
  timer->sample_type |= PERF_SAMPLE_IP | PERF_SAMPLE_REGS_USER;
  timer->sample_regs_user = calor_host_processor.perf_register_mask;
  timer->read_format = PERF_FORMAT_LOST;
  if (settings->with_stacks) {
    guint32 size =
        settings->stack_size ? MIN(settings->stack_size, MAX_STACK_COPY) : MAX_STACK_COPY;
    timer->sample_type |= PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_STACK_USER;
    timer->exclude_callchain_user = 1;
    timer->sample_stack_user = (size + 7) & ~7U;
  }
}

/* Gives up one thing that the kernel may have refused, the most recent additions to it first. */
static gboolean ask_for_less(struct perf_event_attr *attr, int code)
{
  if ((code == EACCES || code == EPERM) && !attr->exclude_kernel) {
    attr->exclude_kernel = 1;
    attr->sample_type &= ~(guint64)PERF_SAMPLE_CALLCHAIN;
  } else if (code == EINVAL && attr->read_format) {
    attr->read_format = 0;
  } else if (code == EINVAL && attr->inherit_thread) {
    attr->inherit_thread = 0;
  } else if (code == EINVAL && attr->build_id) {
    attr->build_id = 0;
  } else {
    return FALSE;
  }
  return TRUE;
}

static void explain_refusal(int code, GError **error)
{
  gint64 paranoia = calor_proc_kernel_setting("perf_event_paranoid", 0);
  gboolean is_denied = code == EACCES || code == EPERM;

  if (is_denied && paranoia > 2)
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_PERMISSION_DENIED,
                "kernel.perf_event_paranoid is %ld, which forbids the hw sampler; allow it with "
                "\"sudo sysctl kernel.perf_event_paranoid=2\"",
                paranoia);
  else if (is_denied)
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_PERMISSION_DENIED,
                "a sandbox or security policy denies perf_event_open, which the hw sampler needs; "
                "allow that system call (in a container, with --cap-add PERFMON)");
  else
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
                "perf_event_open, which the hw sampler needs, fails here (%s); %s",
                g_strerror(code),
                code == EMFILE ? "raise ulimit -n" : "use a kernel that has perf events");
}

static int open_event(struct perf_event_attr *attr, pid_t pid, guint32 cpu, GError **error)
{
  for (;;) {
    int fd = (int)syscall(SYS_perf_event_open, attr, pid, (int)cpu, -1, PERF_FLAG_FD_CLOEXEC);
    int code = errno;
    if (fd >= 0)
      return fd;
    if (!ask_for_less(attr, code)) {
      explain_refusal(code, error);
      return -1;
    }
  }
}

static gboolean open_cpus(CalorPerfEvents *events, pid_t pid, GError **error)
{
  g_autoptr(GArray) online = calor_host_online_cpus();

  events->cpus = g_new0(CalorPerfCpu, online->len);
  events->rings = g_new0(CalorPerfRing, online->len);
  for (guint i = 0; i < online->len; i++) {
    CalorPerfCpu *cpu = &events->cpus[events->n_cpus++];
    guint32 id = events->rings[i].cpu = g_array_index(online, guint, i);

    cpu->tracker_fd = open_event(&events->tracker, pid, id, error);
    cpu->timer_fd = cpu->tracker_fd < 0 ? -1 : open_event(&events->timer, pid, id, error);
    if (cpu->timer_fd < 0)
      return FALSE;
  }
  return TRUE;
}

static gsize page_size(void)
{
  return (gsize)sysconf(_SC_PAGESIZE);
}

static void unmap_rings(CalorPerfEvents *events)
{
  for (guint i = 0; i < events->n_cpus && events->rings[i].control; i++)
    munmap(g_steal_pointer(&events->rings[i].control), page_size() + events->rings[i].size);
}

static gboolean map_rings(CalorPerfEvents *events, gsize size)
{
  for (guint i = 0; i < events->n_cpus; i++) {
    void *memory = mmap(NULL, page_size() + size, PROT_READ | PROT_WRITE, MAP_SHARED,
                        events->cpus[i].tracker_fd, 0);
    if (memory == MAP_FAILED) {
      unmap_rings(events);
      return FALSE;
    }
    events->rings[i].control = memory;
    events->rings[i].data = (const guint8 *)memory + page_size();
    events->rings[i].size = size;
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
  gsize least = MAX(MIN_SAMPLES_IN_RING * calor_perf_events_sample_size(events), MIN_RING_SIZE);

  for (gsize size = wanted_ring_size(events); size >= least; size /= 2)
    if (map_rings(events, size))
      return TRUE;
  g_set_error(error, G_IO_ERROR, G_IO_ERROR_NO_SPACE,
              "this user may not lock the memory that the hw sampler needs; raise ulimit -l or "
              "kernel.perf_event_mlock_kb, or lower -knob stack-size");
  return FALSE;
}

static gboolean connect_rings(CalorPerfEvents *events, GError **error)
{
  /* Edge-triggered, since an event whose tasks have all gone stays readable for good. */
  struct epoll_event interest = { .events = EPOLLIN | EPOLLET };

  for (guint i = 0; i < events->n_cpus; i++) {
    const CalorPerfCpu *cpu = &events->cpus[i];
    if (ioctl(cpu->timer_fd, PERF_EVENT_IOC_SET_OUTPUT, cpu->tracker_fd) != 0
        || epoll_ctl(events->wake_fd, EPOLL_CTL_ADD, cpu->tracker_fd, &interest) != 0) {
      explain_refusal(errno, error);
      return FALSE;
    }
  }
  return TRUE;
}

CalorPerfEvents *calor_perf_events_open(pid_t pid, const CalorSamplerSettings *settings,
                                        GError **error)
{
  g_autoptr(CalorPerfEvents) events = g_new0(CalorPerfEvents, 1);

  events->wake_fd = epoll_create1(EPOLL_CLOEXEC);
  describe_events(events, settings);
  if (!open_cpus(events, pid, error) || !map_largest_rings(events, error)
      || !connect_rings(events, error))
    return NULL;
  return g_steal_pointer(&events);
}

void calor_perf_events_free(CalorPerfEvents *events)
{
  unmap_rings(events);
  for (guint i = 0; i < events->n_cpus; i++) {
    calor_fd_clear(&events->cpus[i].timer_fd);
    calor_fd_clear(&events->cpus[i].tracker_fd);
  }
  calor_fd_clear(&events->wake_fd);
  g_free(events->cpus);
  g_free(events->rings);
  g_free(events);
}

void calor_perf_events_set_sampling(CalorPerfEvents *events, gboolean sampling)
{
  for (guint i = 0; i < events->n_cpus; i++)
    ioctl(events->cpus[i].timer_fd, sampling ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
}

void calor_perf_events_clear_wake(CalorPerfEvents *events)
{
  struct epoll_event ready[64];

  epoll_wait(events->wake_fd, ready, G_N_ELEMENTS(ready), 0);
}

gsize calor_perf_events_sample_size(const CalorPerfEvents *events)
{
  return events->timer.sample_stack_user + SAMPLE_OVERHEAD;
}

guint64 calor_perf_events_take_lost(CalorPerfEvents *events, guint index, guint64 n_records)
{
  CalorPerfCpu *cpu = &events->cpus[index];
  struct {
    guint64 value, n_lost;
  } counts;

  if (read(cpu->timer_fd, &counts, sizeof counts) != sizeof counts)
    return n_records;

  guint64 n_new = counts.n_lost - cpu->n_lost;
  cpu->n_lost = counts.n_lost;
  return n_new;
}
