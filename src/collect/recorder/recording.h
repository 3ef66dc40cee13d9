/* The side of the recorder that its owner sees, as opposed to an event source. */
#pragma once

#include "collector.h"
#include "module-cache.h"
#include "pauses.h"
#include "stream-writer.h"
#include "sw/agent-link.h"

/* All borrowed for the recorder's life. */
typedef struct {
  CalorStreamWriter *writer;
  CalorModuleCache *modules;
  gboolean with_stacks;
  gboolean is_rank;       /* the collector itself was started as one */
  CalorStatusFunc status; /* may be NULL */
  gpointer status_data;
  const CalorAgentLink *agent; /* NULL when none is loaded */
  guint64 start_ns;
  const char *task_obstacle; /* why tasks that are wanted are not recorded, and the remedy */
  gboolean is_replay;        /* of an earlier recording, whose processes are not those of /proc */
  guint min_helpers, max_helpers; /* threads that help to unwind; the load decides in between */
} CalorRecorderOptions;

typedef struct {
  guint64 n_samples;
  guint64 cpu_time_ns; /* sampled or not */
  gboolean has_ignored_threads;
  guint64 helper_cpu_time_ns; /* the collector's own */
} CalorRecorderTotals;

CalorRecorder *calor_recorder_new(const CalorRecorderOptions *options);
/* Frees the processes and threads that were never ended, and writes nothing. */
void calor_recorder_free(CalorRecorder *recorder);

/* Takes from the agents what they send no message of: sums, long waits and time off the CPU. All
 * that was sent before `time_ns` has to be delivered. Unless it `is_forced`, it does so only when
 * that is due. Returns the most milliseconds to wait before the next drain. */
guint calor_recorder_harvest(CalorRecorder *recorder, guint64 time_ns, gboolean is_forced);
/* What is traced is left out for the time of a pause. */
void calor_recorder_set_paused(CalorRecorder *recorder, gboolean paused, guint64 time_ns);
/* CalorPause, with the target's own up to now. A later call may add to the array. */
const GArray *calor_recorder_pauses(CalorRecorder *recorder);

void calor_recorder_end_all(CalorRecorder *recorder, guint64 time_ns);
/* Flush through here, since a flush can void the ids that the recorder holds. */
gboolean calor_recorder_flush(CalorRecorder *recorder, guint64 time_ns, GError **error);
void calor_recorder_start_flush(CalorRecorder *recorder, guint64 time_ns);
CalorRecorderTotals calor_recorder_totals(const CalorRecorder *recorder);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CalorRecorder, calor_recorder_free)
