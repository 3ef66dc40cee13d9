/* The counters of a collection: those of its analysis, and those that the user has named. Each has
 * been tried, before any target starts. */
#pragma once

#include "collector.h"
#include "event-catalog.h"
#include "event-source.h"

typedef struct {
  GPtrArray *counters; /* CalorCounter; a leader comes before its members */
  GArray *cpus;        /* guint: where they are opened */
  CalorSamplerScope scope;
  gboolean is_rank;
  gboolean is_denied; /* the kernel lets this user count nothing at all */
  gboolean follow_child;
} CalorCounterPlan;

/* Fails when an event that the user has named is unknown, or cannot be counted here. */
CalorCounterPlan *calor_counter_plan_new(const CalorCollectOptions *options,
                                         const CalorSamplerSettings *settings, GError **error);
void calor_counter_plan_free(CalorCounterPlan *plan);

/* Whether any of them takes samples. */
gboolean calor_counter_plan_samples(const CalorCounterPlan *plan);

/* The first half of calor_counter_plan_new(), which asks nothing of the kernel. */
GPtrArray *calor_counters_choose(const CalorEventCatalog *catalog,
                                 const CalorCollectOptions *options, GError **error);

/* counter-trial.c */

/* Opens each on the collector itself, gives up what the kernel refuses and can be done without, and
 * says why of those that still fail. */
void calor_counter_plan_try(CalorCounterPlan *plan, const CalorSamplerSettings *settings);
/* Why an event did not open, from the errno. */
char *calor_counter_explain(const CalorCounter *counter, CalorSamplerScope scope, int code);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CalorCounterPlan, calor_counter_plan_free)
