/* One step in the life of a batch job. Each blocks, so a worker takes it. */
#pragma once

#include "batch-job.h"
#include "run-command.h"

typedef enum {
  CALOR_STEP_SUBMIT,
  CALOR_STEP_ASK,
  CALOR_STEP_RETRY, /* the user's own request to ask, which alone follows a job of somebody else */
  CALOR_STEP_CANCEL,
  CALOR_STEP_FETCH,
} CalorBatchStep;

typedef enum {
  CALOR_PHASE_SUBMITTING,
  CALOR_PHASE_REFUSED,  /* there is no job */
  CALOR_PHASE_IN_SLURM, /* as far as is known */
  CALOR_PHASE_FETCHING,
  CALOR_PHASE_EMPTY, /* it has ended and left no result */
  CALOR_PHASE_ARRIVED,
} CalorBatchPhase;

/* What a step has found. It owns its texts, which are UTF-8 or NULL. */
typedef struct {
  CalorBatchPhase phase;
  CalorBatchState state;
  char *id, *host, *detail, *output, *output_path;
  char *failure;       /* why the step failed, with the remedy */
  gboolean needs_user; /* trying again would fail again, and might lock the account */
  gboolean is_foreign; /* nothing was asked, and this is only what its record says */
} CalorBatchReport;

void calor_batch_report_free(CalorBatchReport *report);

/* What the steps of a job share, the login above all. One thread uses it at a time. */
typedef struct CalorBatchLink CalorBatchLink;

/* It takes `command` and copies `config`; both are NULL for a job that has its record. */
CalorBatchLink *calor_batch_link_new(const char *result_dir, CalorRunCommand *command,
                                     const CalorRunConfig *config);
CalorBatchLink *calor_batch_link_ref(CalorBatchLink *link);
void calor_batch_link_unref(CalorBatchLink *link);

CalorBatchReport *calor_batch_step_take(CalorBatchLink *link, CalorBatchStep step,
                                        GCancellable *cancellable);

/* Whether this user's window has submitted it. A project, with its records, can come from anyone.
 */
gboolean calor_batch_is_own(const char *result_dir);
/* Removes its record. The job and its files stay. */
gboolean calor_batch_forget(const char *result_dir, GError **error);
