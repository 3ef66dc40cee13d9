#include "fault-rings.h"

#include "fd.h"
#include "host-processor.h"
#include "host.h"
#include "hw/perf-open.h"

#include <errno.h>
#include <fcntl.h>

enum {
  STACK_COPY_SIZE = 16 << 10,
  MIN_RING_SIZE = 64 << 10,
  MAX_RING_SIZE = 8 << 20,
  MAX_TOTAL_RING_SIZE = 32 << 20,
};

/* Returns an errno, or 0. */
static int open_rings(CalorFaultRings *faults, pid_t pid, const CalorSamplerSettings *settings)
{
  g_autoptr(GArray) cpus = calor_host_online_cpus();
  struct perf_event_attr attr = {
    .type = PERF_TYPE_SOFTWARE,
    .size = sizeof attr,
    .config = PERF_COUNT_SW_PAGE_FAULTS_MAJ,
    .sample_period = 1,
    .sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR
                   | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER,
    .sample_regs_user = calor_host_processor.perf_register_mask,
    .sample_stack_user = settings->with_stacks ? STACK_COPY_SIZE : 0,
    .disabled = 1,
    .enable_on_exec = 1,
    .inherit = 1,
    .inherit_thread = !settings->follow_child,
    .exclude_hv = 1,
    .mmap = 1,
    .mmap_data = 1,
    .task = 1,
    .sample_id_all = 1,
    .use_clockid = 1,
    .clockid = CLOCK_MONOTONIC,
  };
  g_autoptr(CalorPerfRingSet) set = g_new(CalorPerfRingSet, 1);
  gsize size = MAX_RING_SIZE;

  /* The events own their rings, and nobody waits on them. */
  *set = (CalorPerfRingSet){ 0, g_new0(CalorPerfRing, cpus->len), g_new(int, cpus->len), -1 };
  for (guint i = 0; i < cpus->len; i++) {
    int fd = calor_perf_open(&attr, pid, g_array_index(cpus, guint, i));
    if (fd < 0)
      return errno;
    set->fds[set->n_rings++] = fd;
  }
  while (size > MIN_RING_SIZE && size * cpus->len > MAX_TOTAL_RING_SIZE)
    size /= 2;
  if (!calor_perf_ring_set_map(set, size, MIN_RING_SIZE))
    return ENOMEM;
  faults->set = g_steal_pointer(&set);
  return 0;
}

CalorFaultRings *calor_fault_rings_open(pid_t pid, const CalorSamplerSettings *settings)
{
  CalorFaultRings *faults = g_new0(CalorFaultRings, 1);
  g_autofree char *counters_path = g_strdup_printf("/proc/%d/io", pid);

  faults->counters_fd = open(counters_path, O_RDONLY | O_CLOEXEC);
  faults->refusal = open_rings(faults, pid, settings);
  return faults;
}

void calor_fault_rings_free(CalorFaultRings *faults)
{
  g_clear_pointer(&faults->set, calor_perf_ring_set_free);
  calor_fd_clear(&faults->counters_fd);
  g_free(faults);
}
