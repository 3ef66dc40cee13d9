/* The side of the recorder that its owner sees, as opposed to an event source. */
#pragma once

#include "collector.h"
#include "module-cache.h"
#include "stream-writer.h"

/* All borrowed for the recorder's life. */
typedef struct {
  CalorStreamWriter *writer;
  CalorModuleCache *modules;
  gboolean with_stacks;
  CalorStatusFunc status; /* may be NULL */
  gpointer status_data;
} CalorRecorderOptions;

typedef struct {
  guint64 n_samples;
  guint64 cpu_time_ns; /* sampled or not */
} CalorRecorderTotals;

CalorRecorder *calor_recorder_new(const CalorRecorderOptions *options);
/* Frees the processes and threads that were never ended, and writes nothing. */
void calor_recorder_free(CalorRecorder *recorder);

void calor_recorder_end_all(CalorRecorder *recorder, guint64 time_ns);
/* Flush through here, since a flush can void the ids that the recorder holds. */
gboolean calor_recorder_flush(CalorRecorder *recorder, guint64 time_ns, GError **error);
CalorRecorderTotals calor_recorder_totals(const CalorRecorder *recorder);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CalorRecorder, calor_recorder_free)
