#include "pace.h"

#include "clocks.h"

#define WINDOW_BUSY_NS (10 * CALOR_NS_PER_MS)
#define WINDOW_SPAN_NS (250 * CALOR_NS_PER_MS)
#define CALM_SPAN_NS (500 * CALOR_NS_PER_MS)

/* A load is the share of the time that samples take the collector's own thread. */
#define LOAD_PER_THREAD 0.3
#define AIMED_LOAD 0.4
#define LIGHT_LOAD 0.2
#define HARMLESS_FILL 0.25
/* The fuller the buffers, the less load is too much: other records take time as well. */
#define MOST_LOAD_AND_FILL 1.1

enum {
  /* The first samples of a program are slow, as they have its tables read. */
  HEAVY_WINDOWS = 3,
  COSTLY_WINDOWS = 8,
  MAX_STRIDE = 1024,
  MAX_MARKED_PERIODS = 8,
};

gboolean calor_pace_is_due(const CalorPaceWindow *window)
{
  return window->span_ns >= WINDOW_SPAN_NS
         || (window->busy_ns >= WINDOW_BUSY_NS && window->span_ns > 0);
}

static guint64 own_cost_ns(const CalorPaceWindow *window)
{
  return MIN(window->cpu_ns, window->busy_ns);
}

/* By CPU time, since more threads are no help to a collector that is kept from running. */
static void judge_helpers(CalorPace *pace, const CalorPaceWindow *window)
{
  double load = (double)own_cost_ns(window) / (double)window->span_ns;

  pace->n_heavy = load > LOAD_PER_THREAD ? pace->n_heavy + 1 : 0;
  if (pace->n_heavy >= HEAVY_WINDOWS)
    pace->n_helpers = (guint)MIN(pace->n_helpers + load / LOAD_PER_THREAD, pace->max_helpers);
  else if (window->span_ns >= WINDOW_SPAN_NS && pace->stride == 1)
    pace->n_helpers /= 2;
}

static void aim_stride(CalorPace *pace, double load)
{
  pace->stride = (guint)MIN(pace->stride * load / AIMED_LOAD + 1, MAX_STRIDE);
}

/* One window proves nothing: the collector may have lost its processor once. */
static void judge_lag(CalorPace *pace, double load, double fill)
{
  if (load <= LIGHT_LOAD || fill <= HARMLESS_FILL || load + fill <= MOST_LOAD_AND_FILL) {
    pace->lag_load = 0;
  } else if (pace->lag_load == 0) {
    pace->lag_load = load;
  } else {
    aim_stride(pace, MAX(MIN(load, pace->lag_load), 2 * AIMED_LOAD));
    pace->lag_load = 0;
  }
}

/* A collector that shares the target's processor holds the target up, and so never sees a backlog.
 * It is behind all the same when its samples cost more than the time that they stand for. */
static void judge_cost(CalorPace *pace, const CalorPaceWindow *window)
{
  guint64 cost_ns = own_cost_ns(window);

  pace->n_costly = cost_ns > window->sampled_ns ? pace->n_costly + 1 : 0;
  if (pace->n_costly == COSTLY_WINDOWS) {
    aim_stride(pace, 1);
    pace->n_costly = 0;
  }
}

static void judge_calm(CalorPace *pace, const CalorPaceWindow *window)
{
  pace->calm_span_ns += MIN(window->span_ns, window->sampled_ns);
  pace->calm_busy_ns += window->busy_ns;
  if (window->fill <= HARMLESS_FILL) {
    if (pace->calm_span_ns < CALM_SPAN_NS)
      return;

    double load = (double)pace->calm_busy_ns / (double)pace->calm_span_ns;
    if (load < LIGHT_LOAD)
      aim_stride(pace, load);
  }
  pace->calm_span_ns = pace->calm_busy_ns = 0;
}

void calor_pace_judge(CalorPace *pace, const CalorPaceWindow *window)
{
  judge_helpers(pace, window);
  judge_lag(pace, (double)window->busy_ns / (double)window->span_ns, window->fill);
  judge_cost(pace, window);
  judge_calm(pace, window);
}

static guint64 next_stretch_ns(const CalorThinning *thinning, guint64 period_ns)
{
  return period_ns / 2 + period_ns * (thinning->random >> 24) / 256;
}

/* Marks lie along the thread's CPU time, and a sample gets the stretches whose ends fall into its
 * own. So its chance goes with its weight. The stretches vary from half a period to one and a half,
 * which keeps them out of step with the program. */
guint64 calor_thinning_weigh(CalorThinning *thinning, guint64 cpu_time_ns, guint64 period_ns)
{
  guint64 owed_ns = thinning->owed_ns + cpu_time_ns;

  /* Of a long time, only the end has to be marked out. */
  thinning->owed_ns = MIN(owed_ns, MAX_MARKED_PERIODS * period_ns);
  while (thinning->owed_ns > next_stretch_ns(thinning, period_ns)) {
    thinning->owed_ns -= next_stretch_ns(thinning, period_ns);
    thinning->random = thinning->random * 1664525 + 1013904223;
  }
  return owed_ns - thinning->owed_ns;
}
