/* Chooses the engine of a check for threading errors, and starts the program under it. */
#pragma once

#include "collector.h"
#include "event-source.h"
#include "problem-events.h"
#include "target.h"

/* The sanitizer's reports, from a process in which the library has not given them another name. */
#define CALOR_CHECK_STRAY_LOG "sanitizer"

typedef struct CalorCheckPlan {
  const CalorCollectOptions *options;
  const CalorProgram *program;
  CalorCheckEngine engine;
  guint level;
  char *valgrind; /* NULL under the sanitizer */
  const char *reason;
} CalorCheckPlan;

/* Fails when no engine can check the program. It borrows both. */
CalorCheckPlan *calor_check_plan_new(const CalorCollectOptions *options,
                                     const CalorProgram *program, GError **error);
void calor_check_plan_free(CalorCheckPlan *plan);

gboolean calor_check_may_enter(const CalorProgram *program, CalorCheckEngine engine,
                               GError **error);

/* Puts what the engine needs into `folder` and the environment, and returns what is to be run. */
CalorProgram *calor_check_plan_prepare(const CalorCheckPlan *plan, const char *folder,
                                       char ***environment, GError **error);

/* check-source.c. Takes the environment. The target waits to be released. */
CalorEventSource *calor_check_launch(const CalorCheckPlan *plan, char **environment,
                                     CalorTarget **target, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CalorCheckPlan, calor_check_plan_free)
