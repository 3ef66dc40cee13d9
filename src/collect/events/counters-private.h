/* The state of CalorCounters, shared by the files that make it up. */
#pragma once

#include "counters.h"
#include "hw/perf-ring-set.h"
#include "memory-objects.h"
#include "recorder/recorder-private.h"

#include <sys/resource.h>

typedef struct {
  guint64 count, enabled_ns, running_ns; /* as the kernel writes them */
} CalorReading;

/* A counter on one CPU, for one thread and what that starts. */
typedef struct {
  int fd;
  guint cpu;
  CalorReading last;
} CalorSlot;

/* A counter in this run. */
typedef struct {
  CalorCounter counter; /* a shallow copy of the plan's, but for `missing` */
  GArray *slots;
  guint32 object;
  guint64 n_sampled; /* what its stored samples stand for */
  guint64 n_paused;  /* what it has counted in pauses */
  CalorReading stored;
  guint64 stored_ns;
} CalorGauge;

struct CalorCounters {
  const CalorCounterPlan *plan;
  CalorRecorder *recorder;
  CalorGauge *gauges;
  guint n_gauges;
  GHashTable *by_id;       /* CalorGauge, by the kernel's id of each slot that samples */
  GHashTable *threads;     /* CalorThread by tid */
  CalorPerfRingSet *rings; /* or NULL */
  CalorMemoryObjects *objects;
  GHashTable *switches;  /* by tid */
  const char *shortfall; /* of opening them, to be logged; or NULL */
  gboolean has_agent, is_paused, has_samples;
  guint64 caught_up_ns, totals_due_ns, bandwidth_ns;
  struct rusage usage_at_start;
};

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define CALOR_FOR_EACH_GAUGE(gauge, counters)                                                      \
  for (CalorGauge *gauge = (counters)->gauges;                                                     \
       (gauge) < (counters)->gauges + (counters)->n_gauges; (gauge)++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* counters.c */
guint32 calor_gauge_object(CalorCounters *counters, CalorGauge *gauge);
void calor_counters_store_missing(CalorCounters *counters, const char *name, const char *reason);
/* Stores that it is missing, and warns if the user has named it. */
void calor_gauge_give_up(CalorCounters *counters, const CalorGauge *gauge, const char *reason);

/* counter-samples.c */
/* A CalorPerfRecordFunc. */
void calor_counters_handle_record(CalorPerfRing *ring, const struct perf_event_header *record,
                                  guint64 time_ns, gpointer user_data);
/* `thread` is 0 for none. */
void calor_gauge_store_sample(CalorCounters *counters, CalorGauge *gauge, CalorEvent event,
                              guint64 count);

/* counter-switches.c */
void calor_counters_note_switch(CalorCounters *counters, guint32 tid, guint32 cpu, guint64 time_ns,
                                gboolean is_out);
/* Stores what one thread has done since the last time, and with NULL all. */
void calor_counters_store_switches(CalorCounters *counters, const CalorThread *thread);

/* counter-totals.c */
void calor_counters_store_totals(CalorCounters *counters, guint64 time_ns);
void calor_counters_store_bandwidth(CalorCounters *counters, guint64 time_ns);
/* After the last of both: what no sample saw, and which counters were silent. */
void calor_counters_close_books(CalorCounters *counters, guint64 time_ns);
/* For a counter that the kernel denies: whether the target's resource usage can stand in for it. */
gboolean calor_gauge_is_in_usage(const CalorCounters *counters, const CalorGauge *gauge);
void calor_gauge_store_usage(CalorCounters *counters, CalorGauge *gauge, guint64 time_ns);
