/* A job in Slurm's queue, here or on a host, and the record by which it is found again. Each call
 * takes a connection to the job's `system`. */
#pragma once

#include "connection.h"

#include <string.h>

typedef enum {
  CALOR_BATCH_PENDING,
  CALOR_BATCH_RUNNING,
  /* From here on it has ended, and any of them may have left a result. */
  CALOR_BATCH_COMPLETED,
  CALOR_BATCH_FAILED,
  CALOR_BATCH_CANCELLED,
  CALOR_BATCH_TIMED_OUT,
  CALOR_BATCH_ENDED, /* Slurm no longer knows how */
} CalorBatchState;

/* It owns its strings, and only `system` may be NULL. Paths are absolute, on that system. */
typedef struct {
  char *system; /* as for calor_connection_open() */
  char *id;
  char *submitted; /* ISO 8601 */
  char *result_path;
  char *output_path;
  CalorBatchState state;
  char *detail; /* Slurm's own words: why it waits, where it runs, how it ended; may be empty */
} CalorBatchJob;

/* Runs sbatch in `folder`, which is made if need be; NULL is the home folder. `result` is what the
 * script gives to -r, and counts from that folder. It refuses a result that exists already. */
CalorBatchJob *calor_batch_job_submit(CalorConnection *connection, const char *script,
                                      const char *folder, const char *result,
                                      GCancellable *cancellable, GError **error);
void calor_batch_job_free(CalorBatchJob *job);

/* Sets `state` and `detail`. When Slurm does not answer it fails, and they stay. */
gboolean calor_batch_job_update(CalorBatchJob *job, CalorConnection *connection,
                                GCancellable *cancellable, GError **error);
gboolean calor_batch_job_cancel(const CalorBatchJob *job, CalorConnection *connection,
                                GCancellable *cancellable, GError **error);
/* The end of what the job has printed, as UTF-8; empty before it starts. */
char *calor_batch_job_read_output(const CalorBatchJob *job, CalorConnection *connection,
                                  GCancellable *cancellable, GError **error);

/* The record is a small key file. The result comes with calor_fetch() of `result_path`. */
gboolean calor_batch_job_save(const CalorBatchJob *job, const char *path, GError **error);
CalorBatchJob *calor_batch_job_load(const char *path, GError **error);

static inline gboolean calor_batch_id_is_valid(const char *id)
{
  return *id && !id[strspn(id, G_CSET_DIGITS)];
}

static inline gboolean calor_batch_job_has_ended(const CalorBatchJob *job)
{
  return job->state >= CALOR_BATCH_COMPLETED;
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CalorBatchJob, calor_batch_job_free)
