/* Follows a batch job from its submission to its result, and shows its state. It emits "changed"
 * for each new report. The job goes on without it. */
#pragma once

#include "batch-step.h"

#include <adwaita.h>

#define CALOR_TYPE_BATCH_VIEW (calor_batch_view_get_type())
G_DECLARE_FINAL_TYPE(CalorBatchView, calor_batch_view, CALOR, BATCH_VIEW, AdwBin)

/* It submits `command`, which it takes. With none, it follows the job that has a record. */
GtkWidget *calor_batch_view_new(const char *result_dir, CalorRunCommand *command,
                                const CalorRunConfig *config);
const CalorBatchReport *calor_batch_view_get_report(CalorBatchView *self);

/* A sentence on why the result may lack its end, or NULL. */
char *calor_batch_report_find_warning(const CalorBatchReport *report);
