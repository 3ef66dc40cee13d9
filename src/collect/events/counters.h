/* The counters of one run, beside whichever sampler takes its CPU time. Their samples lie in rings
 * of their own, and are unwound against the recorder's processes as the sampler keeps them. So
 * whoever is about to change those calls calor_counters_catch_up() first. */
#pragma once

#include "counter-plan.h"

typedef struct CalorCounters CalorCounters;

/* A launched target waits to exec; with no target, `pid` is 0. Fails only for an event that the
 * user has named. The plan must outlive it. */
CalorCounters *calor_counters_open(const CalorCounterPlan *plan, pid_t pid, gboolean start_paused,
                                   gboolean has_agent, GError **error);
void calor_counters_free(CalorCounters *counters);

/* The rest do nothing for NULL. */

/* Starts what does not start with an exec. */
void calor_counters_start(CalorCounters *counters);
/* Comes before all that follow. */
void calor_counters_connect(CalorCounters *counters, CalorRecorder *recorder);

/* Polls readable when a drain is due early; or -1. */
int calor_counters_wake_fd(const CalorCounters *counters);
/* After the sampler has delivered all up to that moment. Returns the most milliseconds to wait. */
guint calor_counters_drain(CalorCounters *counters, guint64 time_ns);
/* After the recorder's pauses have changed. */
void calor_counters_follow_pauses(CalorCounters *counters);
/* Comes before the sampler finishes. */
void calor_counters_stop(CalorCounters *counters);
/* Comes after that. `is_reaped` if the target has ended and has been waited for. */
void calor_counters_finish(CalorCounters *counters, guint64 time_ns, gboolean is_reaped);

/* For the recorder. */

/* Delivers the samples up to that moment. */
void calor_counters_catch_up(CalorCounters *counters, guint64 time_ns);
void calor_counters_add_thread(CalorCounters *counters, CalorThread *thread);
void calor_counters_end_thread(CalorCounters *counters, CalorThread *thread, guint64 time_ns);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CalorCounters, calor_counters_free)
