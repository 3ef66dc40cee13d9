/* The configurations that this user has run. They are kept outside results and projects, which get
 * mailed, so that Run Again only ever repeats the user's own command. */
#pragma once

#include "batch-job.h"
#include "run-config.h"

void calor_run_history_add(const char *result_dir, const CalorRunConfig *config);
/* NULL for a result that was not collected from this user's window. It survives a rename. */
CalorRunConfig *calor_run_history_find(const CalorManifest *manifest);

/* The same for a batch job, until its result is there. */
void calor_run_history_add_job(const CalorBatchJob *job, const CalorRunConfig *config);
CalorRunConfig *calor_run_history_find_job(const CalorBatchJob *job);
void calor_run_history_remove_job(const CalorBatchJob *job);
