/* A ring on each of some CPUs, for any events to write into. */
#pragma once

#include "event-source.h"
#include "perf-ring.h"

typedef struct {
  guint n_rings;
  CalorPerfRing *rings;
  int *fds;    /* for PERF_EVENT_IOC_SET_OUTPUT */
  int wake_fd; /* polls readable when a ring has filled to its half */
} CalorPerfRingSet;

/* `cpus` holds guint. The rings have no memory yet. `scope` is for the message. */
CalorPerfRingSet *calor_perf_ring_set_new(const GArray *cpus, CalorSamplerScope scope,
                                          GError **error);
void calor_perf_ring_set_free(CalorPerfRingSet *set);

/* Gives each the most that this user may lock, from `wanted`, a power of two, down to `least`. */
gboolean calor_perf_ring_set_map(CalorPerfRingSet *set, gsize wanted, gsize least);
/* Makes `wake_fd` wait for the next ring. */
void calor_perf_ring_set_clear_wake(CalorPerfRingSet *set);

/* The most room that one sample takes, and the smallest ring that is of use for such samples. */
gsize calor_perf_sample_size(gsize stack_copy_size);
gsize calor_perf_least_ring_size(gsize stack_copy_size);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CalorPerfRingSet, calor_perf_ring_set_free)
