/* Chooses the sampler for a program, and starts the program under it. */
#pragma once

#include "collector.h"
#include "event-source.h"
#include "events/counters.h"
#include "target.h"

typedef struct {
  const char *name;
  CalorEventSource *(*create)(const CalorSamplerSettings *settings, GError **error);
} CalorSampler;

typedef struct {
  const CalorProgram *program;       /* NULL unless one is launched */
  const CalorAttachment *attachment; /* or NULL */
  const char *const *variables;
  CalorSamplerSettings settings;
  CalorCounterPlan *counters; /* NULL for an analysis that counts no events */
  const CalorSampler *sampler;
  struct CalorCheckPlan *check; /* for threading errors, and then the sampler is only a name */
  char *reason;                 /* why that one, as a clause */
  gboolean is_forced, prefers_kernel, has_fallen_back, is_final;
  gboolean has_own_interval, has_own_stack_size; /* the user set them */
  gboolean insists_on_tasks;
} CalorSamplerPlan;

/* Fails when the user forces a sampler that cannot enter the program. The plan borrows that or the
 * attachment; with neither, it is for the system alone. */
CalorSamplerPlan *calor_sampler_plan_new(const CalorCollectOptions *options,
                                         const CalorProgram *program,
                                         const CalorAttachment *attachment, GError **error);
void calor_sampler_plan_free(CalorSamplerPlan *plan);

/* Returns a source that is attached to a new target, which waits to be released, with its counters
 * if the plan has any. The first call may change the plan to the other sampler; later ones keep to
 * it. */
CalorEventSource *calor_sampler_plan_launch(CalorSamplerPlan *plan, CalorTarget **target,
                                            CalorCounters **counters, GError **error);
/* Why the source cannot record tasks that are wanted, and the remedy; or NULL. */
const char *calor_sampler_plan_task_obstacle(const CalorSamplerPlan *plan,
                                             const CalorEventSource *source);
/* Logs where the source falls short of what the user asked for. */
void calor_sampler_plan_log_shortfalls(const CalorSamplerPlan *plan, const CalorEventSource *source,
                                       CalorRecorder *recorder);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CalorSamplerPlan, calor_sampler_plan_free)
