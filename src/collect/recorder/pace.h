/* Keeps the collector up with the samples: first with threads that help it unwind, and then by
 * lowering the rate. */
#pragma once

#include <glib.h>

/* What the collector did with the samples of a stretch of time. */
typedef struct {
  guint64 span_ns;    /* from the moment of the first sample to that of the last */
  guint64 busy_ns;    /* wall time of unwinding and storing them */
  guint64 cpu_ns;     /* of the collector's own thread */
  double fill;        /* of the sampler's buffers afterwards, from 0 to 1 */
  guint64 sampled_ns; /* the CPU time that they stand for, kept or not */
} CalorPaceWindow;

typedef struct {
  guint max_helpers;
  guint n_helpers;         /* to use now */
  guint stride;            /* one sample in this many is kept; it starts at 1 */
  guint n_heavy, n_costly; /* windows in a row */
  double lag_load;         /* of the last window, if the collector was behind in it; else 0 */
  guint64 calm_span_ns, calm_busy_ns;
} CalorPace;

/* Whether there is enough of a window to judge by. */
gboolean calor_pace_is_due(const CalorPaceWindow *window);
void calor_pace_judge(CalorPace *pace, const CalorPaceWindow *window);

/* One thread's CPU time that waits for a sample to stand for it. It starts as zeros and a seed. */
typedef struct {
  guint64 owed_ns;
  guint32 random;
} CalorThinning;

/* Takes a sample's CPU time. Returns what it is to stand for, or 0 when it is left out. `period_ns`
 * is the mean CPU time between the samples that are kept, or 0 to keep each. */
guint64 calor_thinning_weigh(CalorThinning *thinning, guint64 cpu_time_ns, guint64 period_ns);
