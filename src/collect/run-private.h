/* A run's state, shared by the files that make it up. */
#pragma once

#include "recorder/recording.h"
#include "run.h"

struct CalorRun {
  CalorRunContext *context;
  guint number;
  CalorTarget *target;
  CalorEventSource *source;
  CalorCounters *counters; /* or NULL */
  CalorStreamWriter *writer;
  CalorRecorder *recorder;

  guint64 start_ns, end_ns;
  guint64 flush_due_ns, stop_due_ns, resume_due_ns; /* or CALOR_NEVER */
  gboolean is_sampling, is_stop_asked, has_started_flush, has_failed_write, was_terminated;
  guint64 checked_size; /* of the stream, when it was last held against the data limit */
  CalorEndReason reason;
  int end_status;

  guint n_written_pauses;
  guint64 written_ns;   /* up to when the pauses are in the stream */
  gboolean shows_pause; /* by the last of the status lines */
  gboolean has_program_paused;
  CalorTargetUsage usage_at_pause;
  guint64 paused_cpu_time_ns; /* at most */

  guint64 collector_cpu_time_ns, symbol_cpu_time_at_start_ns;
};

/* To the status lines alone. */
void calor_run_tell(const CalorRun *run, CalorLogLevel level, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

gboolean calor_run_is_paused(const CalorRun *run);
void calor_run_set_paused(CalorRun *run, gboolean paused);
/* Writes the pauses up to this moment, and tells of a lasting change that the target has made. */
void calor_run_write_pauses(CalorRun *run, guint64 time_ns);
/* Accounts for a pause that ends with the target at this usage. */
void calor_run_close_pause(CalorRun *run, const CalorTargetUsage *usage);

/* A CalorControlFunc for a run. */
CalorControlAnswer calor_run_command(const char *command, gpointer user_data);
