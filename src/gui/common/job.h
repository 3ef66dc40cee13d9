/* Runs slow work off the UI thread, where the newest request wins. Each view has a job of its own,
 * and uses it from the UI thread only. */
#pragma once

#include <gio/gio.h>

typedef struct CalorJob CalorJob;

typedef struct {
  /* On a worker. It uses nothing but its input, and returns the output, or NULL with an error. */
  gpointer (*work)(gpointer input, GCancellable *cancellable, GError **error);
  /* On the UI thread, for the newest request only. It takes the output and borrows the error. */
  void (*done)(gpointer owner, gpointer output, const GError *error);
  GDestroyNotify free_input, free_output;
} CalorJobClass;

/* `class` outlives the job. */
CalorJob *calor_job_new(const CalorJobClass *class, gpointer owner);
/* No `done` follows; work that is under way ends by itself. */
void calor_job_free(CalorJob *job);

/* Takes the input. Work that is under way is cancelled, and this one starts when it has ended. */
void calor_job_start(CalorJob *job, gpointer input);
void calor_job_cancel(CalorJob *job);
gboolean calor_job_is_busy(const CalorJob *job);
