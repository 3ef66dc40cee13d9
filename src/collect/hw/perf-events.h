/* The kernel's events for one target, and their rings: on each CPU, a sampling timer and a tracker
 * of tasks, mappings and context switches that stays on while the timer is paused. */
#pragma once

#include "event-source.h"
#include "perf-ring-set.h"

typedef struct {
  int tracker_fd, timer_fd;
} CalorPerfPair;

typedef struct {
  GArray *pairs;  /* CalorPerfPair: one, or one for each thread that was attached to */
  guint64 n_lost; /* as last reported */
} CalorPerfCpu;

typedef struct {
  struct perf_event_attr tracker, timer; /* as the kernel has accepted them */
  guint64 interval_ns;                   /* nominal; the timer has the exact period */
  CalorSamplerScope scope;
  gboolean is_cpu_wide; /* they see every task, and not only those of the target */
  guint n_cpus;
  CalorPerfCpu *cpus;
  CalorPerfRingSet *set; /* in the order of `cpus` */
} CalorPerfEvents;

/* For a launched target they start when it calls exec; else the trackers start now. Fails with
 * G_IO_ERROR_NO_SPACE when this user may not lock the memory for the smallest rings. */
CalorPerfEvents *calor_perf_events_open(pid_t pid, const CalorSamplerSettings *settings,
                                        GError **error);
void calor_perf_events_free(CalorPerfEvents *events);

void calor_perf_events_set_sampling(CalorPerfEvents *events, gboolean sampling);

/* The most room that one sample takes in a ring. */
gsize calor_perf_events_sample_size(const CalorPerfEvents *events);
/* The samples that a CPU has lost since the last call. A kernel before 6.0 only tells how many
 * records of any kind it lost, `n_records`, which then is the answer. */
guint64 calor_perf_events_take_lost(CalorPerfEvents *events, guint index, guint64 n_records);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CalorPerfEvents, calor_perf_events_free)
