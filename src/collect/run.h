/* One run of the target under a sampler, into one stream. */
#pragma once

#include "control/control-server.h"
#include "recorder/module-cache.h"
#include "sampler-plan.h"

/* What the runs of a collection share. The collection owns it. */
typedef struct {
  const CalorCollectOptions *options;
  CalorSamplerPlan *plan;
  char *result_dir;
  CalorResolver *resolver;
  CalorModuleCache *modules;
  CalorControlServer *control; /* or NULL */
  guint64 earlier_streams_size;
} CalorRunContext;

typedef struct CalorRun CalorRun;

/* The target waits for calor_run_start(). */
CalorRun *calor_run_new(CalorRunContext *context, guint number, GError **error);
void calor_run_free(CalorRun *run);

const CalorEventSource *calor_run_source(const CalorRun *run);
/* After a failure no target is running. */
gboolean calor_run_start(CalorRun *run, GError **error);
CalorRecorder *calor_run_recorder(const CalorRun *run);

/* Samples until the target exits, or something ends the collection. After CALOR_END_DATA_LIMIT the
 * target runs on; after any other reason a launched one has ended. */
CalorEndReason calor_run_collect(CalorRun *run);
/* Completes the stream. Returns FALSE, and warns, when it cannot be written. */
gboolean calor_run_close(CalorRun *run);
/* Waits for a target that runs on, and still ends it when told to. */
void calor_run_wait(CalorRun *run);
/* As in CalorCollectOutcome. */
int calor_run_target_status(const CalorRun *run);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CalorRun, calor_run_free)
