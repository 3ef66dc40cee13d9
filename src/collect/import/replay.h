/* Plays the records of a perf.data to the recorder. The state here is shared by the files that do
 * so. Times that they pass each other are the stream's. */
#pragma once

#include "importer-private.h"
#include "intern-table.h"
#include "perf-data.h"
#include "recorder/recorder-private.h"

#define CALOR_PERF_KERNEL_NAME "[kernel.kallsyms]"

typedef enum {
  CALOR_TIMING_NONE,
  CALOR_TIMING_CLOCK, /* the event counts nanoseconds on the CPU */
  CALOR_TIMING_RATE,  /* it counts cycles, and the kernel aimed at a number of samples a second */
} CalorTiming;

typedef struct {
  CalorTiming timing;
  guint32 object; /* 0 until it has a sample */
} CalorReplayEvent;

typedef struct {
  guint64 seen_ns, timed_ns; /* its last sample, and the last that gave CPU time */
} CalorReplayThread;

typedef struct {
  guint64 runtime_start, runtime_end; /* of the image, without its modules */
  char *anchor;                       /* the name of a symbol, and its address */
  guint64 anchor_address;
  char *build_id;
  gboolean is_prepared;
  guint64 slide; /* from a recorded address to that in the list of symbols */
} CalorReplayKernel;

typedef struct {
  CalorImport *import;
  CalorRecorder *recorder;
  CalorPerfData *data;
  guint64 first_ns; /* on perf's clock */

  GHashTable *processes; /* CalorProcess by pid */
  GHashTable *names;     /* by tid */
  GArray *threads;       /* CalorReplayThread by the id in the stream */
  GQueue exits;
  char *first_program;
  gboolean has_forks;

  GHashTable *modules; /* CalorModule by all that a mapping says of its file */
  CalorReplayKernel kernel;

  GArray *events; /* CalorReplayEvent by index */
  CalorInternTable counters;
  GArray *counter_values;            /* guint64, the last of each */
  GArray *kernel_chain, *user_chain; /* guint64, of the sample at hand */
  guint64 n_lost_records, n_lost_samples, n_throttled;
  guint64 n_unmapped; /* samples at an address that the recording says nothing of */
} CalorReplay;

/* replay.c: whether the recording names this machine, under the kernel that it runs now. */
gboolean calor_replay_is_local(const CalorReplay *replay);

/* replay-tasks.c. What no record has announced is taken to have been there from the start. */
CalorProcess *calor_replay_process(CalorReplay *replay, guint32 pid);
CalorThread *calor_replay_thread(CalorReplay *replay, guint32 pid, guint32 tid);
CalorReplayThread *calor_replay_thread_state(CalorReplay *replay, const CalorThread *thread);
void calor_replay_fork(CalorReplay *replay, const CalorPerfRecord *record, guint64 time_ns);
void calor_replay_name(CalorReplay *replay, const CalorPerfRecord *record, guint64 time_ns);
void calor_replay_exit(CalorReplay *replay, const CalorPerfRecord *record, guint64 time_ns);
/* Ends the threads that have exited long enough before. */
void calor_replay_reap(CalorReplay *replay, guint64 time_ns);

/* replay-modules.c */
void calor_replay_map(CalorReplay *replay, const CalorPerfRecord *record, guint64 time_ns);
CalorJitMap *calor_replay_find_jit_map(const CalorReplay *replay, guint32 pid);

/* replay-kernel.c */
void calor_replay_map_kernel(CalorReplay *replay, const CalorMapping *mapping);
/* The address that the kernel's module has for a recorded one. */
guint64 calor_replay_kernel_address(CalorReplay *replay, guint64 runtime_address);

/* replay-stacks.c */
gboolean calor_replay_has_stacks(const CalorPerfEvent *event);
gboolean calor_replay_can_unwind(const CalorReplay *replay);
guint32 calor_replay_stack(CalorReplay *replay, CalorThread *thread, const CalorPerfRecord *record);

/* replay-samples.c */
void calor_replay_sample(CalorReplay *replay, const CalorPerfRecord *record, guint64 time_ns);
/* The event that gives CPU time, or else the first that has samples; NULL with no samples. */
const CalorPerfEvent *calor_replay_main_event(CalorReplay *replay, CalorTiming *timing);
/* What an event that gives CPU time was asked for. */
guint64 calor_replay_interval_ns(const CalorPerfEvent *event);
