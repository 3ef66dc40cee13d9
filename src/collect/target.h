/* A launched program and all that descends from it. The collector adopts the orphans among them,
 * so that it can end them and count their time. Needs calor_signals_take_over(). */
#pragma once

#include "attachment.h"
#include "program.h"

#include <sys/types.h>

typedef struct CalorTarget CalorTarget;

/* Forks a child that waits to be released. `program` must outlive the target. */
CalorTarget *calor_target_new(const CalorProgram *program, char **environment, GError **error);
/* A process that the collector did not start, or with NULL the system, which never exits. Neither
 * is ever signalled, and neither has a usage or an exit status but 0. It borrows the attachment. */
CalorTarget *calor_target_new_running(const CalorAttachment *attachment);
/* A child that was never released exits; a released one is left as it is. */
void calor_target_free(CalorTarget *target);

pid_t calor_target_pid(const CalorTarget *target);
/* Lets the child exec, and returns once it has. */
gboolean calor_target_release(CalorTarget *target, GError **error);

/* Waits for the children that have ended, without blocking. */
void calor_target_reap(CalorTarget *target);
/* As of the last reaping. `wait_status` may be NULL. */
gboolean calor_target_has_exited(const CalorTarget *target, int *wait_status);

typedef struct {
  guint64 cpu_time_ns; /* of all its processes, ended or not */
  guint64 error_ns;    /* by how much that can be short */
  guint n_running;
} CalorTargetUsage;

CalorTargetUsage calor_target_usage(const CalorTarget *target);

/* Ends all its processes: first with the signal that has interrupted the collector, if one has,
 * then with SIGTERM, then by force. Returns the last signal that it needed, or 0. */
int calor_target_terminate(CalorTarget *target);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CalorTarget, calor_target_free)
