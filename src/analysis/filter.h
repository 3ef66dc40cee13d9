/* Which events a query counts, and how it reads their stacks. A query copies its filter. */
#pragma once

#include "grouping.h"

/* System code is the kernel, the loader and the language runtimes; see system-code.c. */
typedef enum {
  CALOR_STACKS_USER_PLUS_ONE,
  CALOR_STACKS_USER_ONLY,
  CALOR_STACKS_ALL,
} CalorCallStackMode;

/* Inclusions of one grouping and one `with_callees` are ORed; all else is ANDed. */
typedef struct {
  CalorGroup group;
  gboolean exclude;
  gboolean with_callees; /* code anywhere in the stack; a task with those within it */
} CalorCondition;

/* Inclusions are ORed, and exclusions always hold. */
typedef struct {
  CalorTimeSpan span;
  gboolean exclude;
} CalorTimeCondition;

/* Keeps the time within frames of some lengths, in every thread of their process. With conditions
 * on frame domains, it is the frames of those. All zeros is no condition. */
typedef struct {
  guint64 shortest_ns;
  guint64 longest_ns; /* they are shorter than this; 0 for no bound */
  gboolean only_slow; /* see CALOR_SLOW_FRAME_FACTOR */
} CalorFrameCondition;

static inline gboolean calor_frame_condition_is_set(CalorFrameCondition condition)
{
  return condition.shortest_ns > 0 || condition.longest_ns > 0 || condition.only_slow;
}

typedef struct {
  GArray *conditions; /* CalorCondition */
  GArray *times;      /* CalorTimeCondition */
  GArray *charged;    /* CalorGroup: functions and modules whose time goes to their callers */
  CalorCallStackMode call_stack_mode;
  gboolean show_inlines;
  /* What rows are ordered, shared out and judged by, and what makes a line the hottest. A tree that
   * lacks it takes its own first. */
  CalorMetric metric;
  CalorFrameCondition frames;
} CalorFilter;

/* Counts everything, in the default modes. */
CalorFilter *calor_filter_new(void);
CalorFilter *calor_filter_copy(const CalorFilter *filter);
void calor_filter_free(CalorFilter *filter);

/* Whether it has a condition, so that it may leave events out. */
gboolean calor_filter_is_narrowing(const CalorFilter *filter);
gboolean calor_filters_differ_only_in_times(const CalorFilter *one, const CalorFilter *other);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CalorFilter, calor_filter_free)
