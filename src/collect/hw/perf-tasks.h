/* The target's processes and threads as the kernel sampler reports them, with their CPU time. */
#pragma once

#include "event-source.h"

typedef struct {
  guint32 root_pid;
  guint64 root_clock_ns; /* the CPU time that it had used before its exec */
  guint64 interval_ns;
  gboolean follow_child, sees_kernel, start_paused;
  CalorSamplerScope scope;
  gboolean is_cpu_wide; /* there are records of all tasks, and not only of the target's */
  /* For any scope but a launched program's: */
  guint64 start_ns;                 /* nothing before it counts */
  GHashTable *census;               /* see calor_census_take(); borrowed, and emptied over time */
  gboolean (*is_peer)(guint32 pid); /* as in CalorSamplerSettings */
  CalorSampleBuffers *buffers;      /* of the samples; may be NULL */
} CalorPerfTaskOptions;

/* Where and when a record was written. */
typedef struct {
  guint32 pid, tid, cpu;
  guint64 time_ns;
} CalorPerfOrigin;

typedef struct CalorPerfTasks CalorPerfTasks;

CalorPerfTasks *calor_perf_tasks_new(CalorRecorder *recorder, const CalorPerfTaskOptions *options);
/* Leaves what is still running to the recorder. */
void calor_perf_tasks_free(CalorPerfTasks *tasks);

/* The present image of a process, or NULL. */
CalorProcess *calor_perf_tasks_find_process(CalorPerfTasks *tasks, guint32 pid);

/* Moves a record from before the start to the start, and names a thread that has lost its id. */
void calor_perf_tasks_correct(CalorPerfTasks *tasks, CalorPerfOrigin *origin);

/* Records, in order of time. */
void calor_perf_tasks_fork(CalorPerfTasks *tasks, const CalorPerfOrigin *parent, guint32 pid,
                           guint32 tid);
void calor_perf_tasks_exec(CalorPerfTasks *tasks, const CalorPerfOrigin *origin, const char *name);
void calor_perf_tasks_rename(CalorPerfTasks *tasks, guint32 tid, const char *name);
void calor_perf_tasks_exit(CalorPerfTasks *tasks, const CalorPerfOrigin *origin);
void calor_perf_tasks_map(CalorPerfTasks *tasks, const CalorPerfOrigin *origin,
                          const CalorMapping *mapping);
void calor_perf_tasks_switch(CalorPerfTasks *tasks, const CalorPerfOrigin *origin, gboolean is_out);
/* Sets the sample's CPU time. */
void calor_perf_tasks_sample(CalorPerfTasks *tasks, const CalorPerfOrigin *origin,
                             CalorRawSample *sample);

/* The kernel took no samples for a while before this moment. */
void calor_perf_tasks_miss_samples(CalorPerfTasks *tasks, guint64 time_ns);
/* Records of any kind may be missing from a CPU's ring before this moment. */
void calor_perf_tasks_miss_records(CalorPerfTasks *tasks, guint32 cpu, guint64 time_ns);

/* To account for CPU time: read the clocks, take the time, deliver the records up to it, and
 * settle. With `all`, no balance is left open. */
void calor_perf_tasks_read_clocks(CalorPerfTasks *tasks, gboolean all);
void calor_perf_tasks_settle(CalorPerfTasks *tasks, guint64 time_ns, gboolean all);
/* Call after settling all. Nothing is reported for the time of a pause. */
void calor_perf_tasks_set_paused(CalorPerfTasks *tasks, gboolean paused);
