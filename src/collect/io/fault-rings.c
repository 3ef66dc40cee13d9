#include "fault-rings.h"

#include "fd.h"
#include "host-processor.h"
#include "host.h"
#include "perf-open.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>

enum {
  STACK_COPY_SIZE = 16 << 10,
  MIN_RING_SIZE = 64 << 10,
  MAX_RING_SIZE = 8 << 20,
  MAX_TOTAL_RING_SIZE = 32 << 20,
};

static gsize page_size(void)
{
  return (gsize)sysconf(_SC_PAGESIZE);
}

static void unmap_rings(CalorFaultRings *faults)
{
  while (faults->n_rings > 0) {
    const CalorPerfRing *ring = &faults->rings[--faults->n_rings];
    munmap(ring->control, page_size() + ring->size);
  }
}

static gboolean map_rings(CalorFaultRings *faults, gsize size)
{
  for (guint i = 0; i < faults->fds->len; i++) {
    void *memory = mmap(NULL, page_size() + size, PROT_READ | PROT_WRITE, MAP_SHARED,
                        g_array_index(faults->fds, int, i), 0);
    if (memory == MAP_FAILED) {
      unmap_rings(faults);
      return FALSE;
    }
    faults->rings[faults->n_rings++] =
        (CalorPerfRing){ .control = memory, .data = (guint8 *)memory + page_size(), .size = size };
  }
  return TRUE;
}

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

  faults->rings = g_new(CalorPerfRing, cpus->len);
  for (guint i = 0; i < cpus->len; i++) {
    int fd = calor_perf_open(&attr, pid, g_array_index(cpus, guint, i));
    if (fd < 0)
      return errno;
    g_array_append_val(faults->fds, fd);
  }
  for (gsize size = MAX_RING_SIZE; size >= MIN_RING_SIZE; size /= 2) {
    if ((size * cpus->len <= MAX_TOTAL_RING_SIZE || size == MIN_RING_SIZE)
        && map_rings(faults, size))
      return 0;
  }
  return ENOMEM;
}

CalorFaultRings *calor_fault_rings_open(pid_t pid, const CalorSamplerSettings *settings)
{
  CalorFaultRings *faults = g_new0(CalorFaultRings, 1);
  g_autofree char *counters_path = g_strdup_printf("/proc/%d/io", pid);

  faults->counters_fd = open(counters_path, O_RDONLY | O_CLOEXEC);
  faults->fds = g_array_new(FALSE, FALSE, sizeof(int));
  g_array_set_clear_func(faults->fds, (GDestroyNotify)calor_fd_clear);
  faults->refusal = open_rings(faults, pid, settings);
  if (faults->refusal != 0)
    g_array_set_size(faults->fds, 0);
  return faults;
}

void calor_fault_rings_free(CalorFaultRings *faults)
{
  unmap_rings(faults);
  calor_fd_clear(&faults->counters_fd);
  g_array_unref(faults->fds);
  g_free(faults->rings);
  g_free(faults);
}
