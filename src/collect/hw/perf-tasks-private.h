/* The state of CalorPerfTasks, shared by the files that make it up. */
#pragma once

#include "census.h"
#include "cpu-ledger.h"
#include "perf-tasks.h"

typedef struct {
  guint32 pid;
  CalorProcess *image;
  guint64 start_ns; /* of one that was adopted */
  GQueue threads;
  guint64 maps_complete_ns; /* up to when no mapping is known to be missing */
  CalorCensusEntry *census; /* until its mappings are needed, which they are not for most */
  gboolean is_bare;         /* nothing was mapped since its exec */
} CalorPerfProcess;

typedef struct {
  guint32 tid, cpu;
  char name[16];
  CalorPerfProcess *process;
  CalorThread *recorded;
  CalorCpuLedger ledger;
  guint64 settled_ns;
  gboolean is_checked; /* against its clock, since it was last settled */
  gboolean was_there;  /* before the collection started */
  gboolean has_run;    /* as far as the records tell */
  gboolean is_exiting;
  GList link;
} CalorPerfThread;

struct CalorPerfTasks {
  CalorRecorder *recorder;
  CalorPerfTaskOptions options;
  GHashTable *processes, *threads; /* by pid and by tid */
  GHashTable *occupants;           /* the tid that is on each CPU, under CPU-wide events */
  GHashTable *left_out;            /* the pids that other collectors profile */
  guint64 tick_ns;
  guint n_running;                              /* threads, when the clocks were last read */
  guint64 missed_samples_ns, missed_records_ns; /* the latest such moments */
  /* The loans of threads that have ended. Other threads ran that time on the same timer, and it is
   * taken off what they report as missed. */
  guint64 unpaid_ns;
  gboolean is_paused, has_started;
};

static inline CalorPerfProcess *calor_perf_find_process(const CalorPerfTasks *tasks, guint32 pid)
{
  return g_hash_table_lookup(tasks->processes, GUINT_TO_POINTER(pid));
}

static inline CalorPerfThread *calor_perf_find_thread(const CalorPerfTasks *tasks, guint32 tid)
{
  return g_hash_table_lookup(tasks->threads, GUINT_TO_POINTER(tid));
}

/* perf-tasks.c */
CalorPerfProcess *calor_perf_add_process(CalorPerfTasks *tasks, guint32 pid, CalorProcess *image,
                                         guint64 maps_complete_ns);
CalorPerfThread *calor_perf_add_thread(CalorPerfTasks *tasks, CalorPerfProcess *process,
                                       guint32 tid, const char *name, guint64 time_ns);
void calor_perf_end_thread(CalorPerfTasks *tasks, CalorPerfThread *thread, guint64 time_ns);

/* perf-tasks-adopt.c */
/* Takes over what the census has found. */
void calor_perf_adopt_census(CalorPerfTasks *tasks);
gboolean calor_perf_is_followed(const CalorPerfTasks *tasks, const CalorPerfOrigin *origin);
/* Decides whether a new process or thread is followed. */
gboolean calor_perf_follow_child(CalorPerfTasks *tasks, const CalorPerfOrigin *parent, guint32 pid,
                                 guint32 tid);
/* NULL for a thread that is not followed. */
CalorPerfThread *calor_perf_ensure_thread(CalorPerfTasks *tasks, const CalorPerfOrigin *origin);
/* Call before the process's mappings are used or changed. */
void calor_perf_ensure_maps(CalorPerfTasks *tasks, CalorPerfProcess *process);

/* perf-tasks-time.c */
void calor_perf_settle_thread(CalorPerfTasks *tasks, CalorPerfThread *thread, gboolean all);
void calor_perf_check_last_clock(CalorPerfThread *thread, guint64 time_ns);
