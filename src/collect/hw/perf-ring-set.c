#include "perf-ring-set.h"

#include "fd.h"
#include "perf-open.h"

#include <errno.h>
#include <sys/epoll.h>
#include <sys/mman.h>

enum {
  /* Of a sample: its header, registers and the longest kernel call chain. */
  SAMPLE_OVERHEAD = 1280,
  MIN_SAMPLES_IN_RING = 3,
  MIN_RING_SIZE = 16 << 10,
};

/* Each ring belongs to an event on the collector that never counts, since any thread of the target
 * may end at any time. */
CalorPerfRingSet *calor_perf_ring_set_new(const GArray *cpus, CalorSamplerScope scope,
                                          GError **error)
{
  g_autoptr(CalorPerfRingSet) set = g_new(CalorPerfRingSet, 1);
  struct perf_event_attr holder = {
    .type = PERF_TYPE_SOFTWARE,
    .size = sizeof holder,
    .config = PERF_COUNT_SW_DUMMY,
    .disabled = 1,
    .exclude_kernel = 1,
    .use_clockid = 1,
    .clockid = CLOCK_MONOTONIC,
  };
  /* Edge-triggered, since records that are too new for a drain stay in the ring. */
  struct epoll_event interest = { .events = EPOLLIN | EPOLLET };

  *set = (CalorPerfRingSet){ 0, g_new0(CalorPerfRing, cpus->len), g_new(int, cpus->len),
                             epoll_create1(EPOLL_CLOEXEC) };
  for (guint i = 0; i < cpus->len; i++) {
    set->rings[i].cpu = g_array_index(cpus, guint, i);
    set->fds[set->n_rings++] = calor_perf_open(&holder, CALOR_PERF_OWN_TASK, set->rings[i].cpu);
    if (set->fds[i] < 0 || epoll_ctl(set->wake_fd, EPOLL_CTL_ADD, set->fds[i], &interest)) {
      calor_perf_explain(errno, CALOR_PERF_OWN_TASK, scope, error);
      return NULL;
    }
  }
  return g_steal_pointer(&set);
}

static gsize page_size(void)
{
  return (gsize)sysconf(_SC_PAGESIZE);
}

static void unmap_rings(CalorPerfRingSet *set)
{
  for (guint i = 0; i < set->n_rings && set->rings[i].control; i++)
    munmap(g_steal_pointer(&set->rings[i].control), page_size() + set->rings[i].size);
}

void calor_perf_ring_set_free(CalorPerfRingSet *set)
{
  unmap_rings(set);
  for (guint i = 0; i < set->n_rings; i++)
    calor_fd_clear(&set->fds[i]);
  calor_fd_clear(&set->wake_fd);
  g_free(set->fds);
  g_free(set->rings);
  g_free(set);
}

static gboolean map_rings(CalorPerfRingSet *set, gsize size)
{
  unmap_rings(set);
  for (guint i = 0; i < set->n_rings; i++) {
    void *memory =
        mmap(NULL, page_size() + size, PROT_READ | PROT_WRITE, MAP_SHARED, set->fds[i], 0);
    if (memory == MAP_FAILED)
      return FALSE;
    set->rings[i].control = memory;
    set->rings[i].data = (const guint8 *)memory + page_size();
    set->rings[i].size = size;
  }
  return TRUE;
}

gboolean calor_perf_ring_set_map(CalorPerfRingSet *set, gsize wanted, gsize least)
{
  for (gsize size = wanted; size >= least; size /= 2) {
    if (map_rings(set, size))
      return TRUE;
  }
  return FALSE;
}

void calor_perf_ring_set_clear_wake(CalorPerfRingSet *set)
{
  struct epoll_event ready[64];

  epoll_wait(set->wake_fd, ready, G_N_ELEMENTS(ready), 0);
}

gsize calor_perf_sample_size(gsize stack_copy_size)
{
  return stack_copy_size + SAMPLE_OVERHEAD;
}

gsize calor_perf_least_ring_size(gsize stack_copy_size)
{
  return MAX(MIN_SAMPLES_IN_RING * calor_perf_sample_size(stack_copy_size), MIN_RING_SIZE);
}
