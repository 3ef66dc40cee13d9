/* A filter, prepared to judge events one at a time. It borrows the profile. */
#pragma once

#include "event.h"
#include "view.h"

typedef struct {
  CalorProfile *profile;
  CalorView *view;
  guint8 *node_fails; /* NULL with no condition on code */
  /* For each other grouping that has conditions, by id. */
  guint8 *group_fails[CALOR_N_GROUPINGS];
  gboolean has_context_conditions, has_line_conditions;
  GArray *spans; /* CalorTimeSpan, rising and apart; NULL with no condition on time */
} CalorSieve;

CalorSieve *calor_sieve_new(CalorProfile *profile, const CalorFilter *filter);
void calor_sieve_free(CalorSieve *sieve);

static inline guint32 calor_sieve_leaf(const CalorSieve *sieve, const CalorRunData *run,
                                       guint32 stack)
{
  gsize index = run - (const CalorRunData *)sieve->profile->runs->data;
  return ((const guint32 *)sieve->view->leaves->pdata[index])[stack];
}

guint32 calor_sieve_call(const CalorSieve *sieve, guint32 leaf, gboolean is_holder);

/* The node that an event is charged to. MPI's own lines tell nothing, so where lines are asked for
 * an MPI call is charged to the one that made it. */
static inline guint32 calor_sieve_node(const CalorSieve *sieve, const CalorRunData *run,
                                       const CalorRunEvent *event, gboolean is_by_line)
{
  guint32 leaf = calor_sieve_leaf(sieve, run, event->stack);
  guint of_callers =
      CALOR_SERIES_BIT(BLAME) | (is_by_line || sieve->has_line_conditions ? CALOR_MPI_SERIES : 0);
  return CALOR_CPU_SERIES & 1U << event->series
             ? leaf
             : calor_sieve_call(sieve, leaf, (of_callers & 1U << event->series) != 0);
}

/* Whether it meets the conditions, whenever it happened. */
gboolean calor_sieve_passes(const CalorSieve *sieve, const CalorRunData *run,
                            const CalorRunEvent *event);
/* How much of a span the filter's times let through. */
guint64 calor_sieve_overlap_ns(const CalorSieve *sieve, CalorTimeSpan span);
/* Likewise, less the run's pauses. */
guint64 calor_sieve_unpaused_ns(const CalorSieve *sieve, const CalorRun *run, CalorTimeSpan span);
/* The elapsed time that they let through, as the mean of a result's runs. */
double calor_sieve_elapsed_s(const CalorSieve *sieve, guint result);
/* The part of an event that counts, from 0 to 1. */
double calor_sieve_share(const CalorSieve *sieve, const CalorRunData *run,
                         const CalorRunEvent *event);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CalorSieve, calor_sieve_free)
