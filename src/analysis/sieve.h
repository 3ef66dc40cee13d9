/* A filter, prepared to judge events one at a time. It borrows the profile. */
#pragma once

#include "frame-map.h"
#include "view.h"

typedef struct {
  CalorProfile *profile;
  CalorView *view;
  guint8 *node_fails; /* NULL with no condition on code */
  /* For each other grouping that has conditions, by id. */
  guint8 *group_fails[CALOR_N_GROUPINGS];
  gboolean has_context_conditions, has_line_conditions;
  GArray *spans; /* CalorTimeSpan, rising and apart; NULL with no condition on time */
  /* With conditions on tasks, for each run: CALOR_TASK_* by object, then for an unknown task. */
  GPtrArray *task_marks;
  CalorFrameMap *frames; /* NULL unless frames matter */
  guint8 *set_fails;     /* by its sets */
} CalorSieve;

enum {
  CALOR_TASK_FAILS = 1,
  CALOR_TASK_IS_WITHIN = 2, /* one that passes */
};

CalorSieve *calor_sieve_new(CalorProfile *profile, const CalorFilter *filter);
/* It can also divide events among frame domains. */
CalorSieve *calor_sieve_new_for_frames(CalorProfile *profile, const CalorFilter *filter);
void calor_sieve_free(CalorSieve *sieve);

static inline guint calor_sieve_run_index(const CalorSieve *sieve, const CalorRunData *run)
{
  return (guint)(run - (const CalorRunData *)sieve->profile->runs->data);
}

static inline guint32 calor_sieve_leaf(const CalorSieve *sieve, const CalorRunData *run,
                                       guint32 stack)
{
  return ((const guint32 *)sieve->view->leaves->pdata[calor_sieve_run_index(sieve, run)])[stack];
}

static inline const CalorLeaf *calor_sieve_order(const CalorSieve *sieve, const CalorRunData *run)
{
  return sieve->view->orders->pdata[calor_sieve_run_index(sieve, run)];
}

static inline gboolean calor_sieve_fails_stack(const CalorSieve *sieve, const CalorRunData *run,
                                               guint32 stack)
{
  return sieve->node_fails != NULL && sieve->node_fails[calor_sieve_leaf(sieve, run, stack)];
}

/* Whether a part of an event may count, or its parts in different rows. */
static inline gboolean calor_sieve_divides_time(const CalorSieve *sieve)
{
  return sieve->spans != NULL || sieve->frames != NULL;
}

/* Whether it meets the conditions that are on neither code, time nor frames. */
gboolean calor_sieve_passes_context(const CalorSieve *sieve, const CalorRunData *run,
                                    const CalorContext *context);
/* CalorFrameStretch; NULL unless the sieve has frames. */
const GArray *calor_sieve_frame_stretches(const CalorSieve *sieve, const CalorRunData *run,
                                          guint32 process);

guint32 calor_sieve_call(const CalorSieve *sieve, guint32 leaf, gboolean is_holder);

/* The node that an event is charged to. Locks, memory, tasks and frames are held by the caller. The
 * lines of MPI and of the C library tell nothing, so where lines are asked for, a wait or a call of
 * MPI or of I/O is charged to the one that made it. */
static inline guint32 calor_sieve_node(const CalorSieve *sieve, const CalorRunData *run,
                                       const CalorRunEvent *event, gboolean is_by_line)
{
  guint32 leaf = calor_sieve_leaf(sieve, run, event->stack);
  guint held = CALOR_SERIES_BIT(BLAME) | CALOR_SERIES_BIT(ALLOCATION) | CALOR_SERIES_BIT(PEAK)
               | CALOR_SERIES_BIT(TASK) | CALOR_SERIES_BIT(FRAME);
  guint of_callers = held | (is_by_line || sieve->has_line_conditions ? CALOR_CALL_SERIES : 0);
  return CALOR_CPU_SERIES & 1U << event->series
             ? leaf
             : calor_sieve_call(sieve, leaf, (of_callers & 1U << event->series) != 0);
}

/* Whether a part of it lies in frames that pass. */
gboolean calor_sieve_passes_frames(const CalorSieve *sieve, const CalorRunData *run,
                                   const CalorRunEvent *event);
/* Whether it meets the conditions, whenever it happened. */
gboolean calor_sieve_passes(const CalorSieve *sieve, const CalorRunData *run,
                            const CalorRunEvent *event);
/* Whether a task lies within another that meets the conditions on tasks. */
gboolean calor_sieve_is_inner_task(const CalorSieve *sieve, const CalorRunData *run,
                                   const CalorRunEvent *task);
/* How much of a span the filter's times let through. */
guint64 calor_sieve_overlap_ns(const CalorSieve *sieve, CalorTimeSpan span);
/* Likewise, less the run's pauses. */
guint64 calor_sieve_unpaused_ns(const CalorSieve *sieve, const CalorRun *run, CalorTimeSpan span);
/* The elapsed time that they let through, as the mean of a result's runs. */
double calor_sieve_elapsed_s(const CalorSieve *sieve, guint result);
/* The part of an event that counts, from 0 to 1. */
double calor_sieve_share(const CalorSieve *sieve, const CalorRunData *run,
                         const CalorRunEvent *event);

/* The part of an event that counts and lies in one set of frame domains. */
typedef struct {
  guint32 set;
  double share;
} CalorPortion;

/* Sets `portions` to those of the event. The sieve has frames. */
void calor_sieve_divide(const CalorSieve *sieve, const CalorRunData *run,
                        const CalorRunEvent *event, GArray *portions);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CalorSieve, calor_sieve_free)
