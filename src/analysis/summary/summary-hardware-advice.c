/* When a figure is flagged, and what to do about it. The limits of the top-down split are those
 * that Intel publishes with the method. */
#include "summary-hardware.h"
#include "tree-private.h"

#include <math.h>

/* Of the CPU time. A function with less is not worth advice. */
#define NOTABLE_FUNCTION 0.05

typedef struct {
  CalorMetric metric;
  CalorMetric whole; /* which must be flagged too, where it is known; or 0 */
  double limit;
  const char *advice;
} Flag;

static const Flag flags[] = {
  { CALOR_METRIC_CPI, 0, 1,
    N_("An instruction takes over a cycle, where the core could retire four or more in one. It "
       "waits for memory, for branches or for long operations.") },
  { CALOR_METRIC_HEAVY_OPERATIONS, 0, 10,
    N_("Much of the work is complex instructions or microcode. Look for gathers, string "
       "instructions, and arithmetic on denormal numbers.") },
  { CALOR_METRIC_FRONT_END_BOUND, 0, 15,
    N_("The core runs short of instructions. Make the hot code smaller and keep it together, as "
       "profile-guided and link-time optimization do.") },
  { CALOR_METRIC_FETCH_LATENCY, CALOR_METRIC_FRONT_END_BOUND, 10,
    N_("Fetching stalls on misses of the instruction cache and its TLB, or after jumps. Order "
       "functions by a profile, and inline and unroll less.") },
  { CALOR_METRIC_FETCH_BANDWIDTH, CALOR_METRIC_FRONT_END_BOUND, 20,
    N_("Decoding cannot keep up. Keep hot loops small enough for the cache of decoded operations, "
       "with few taken branches.") },
  { CALOR_METRIC_BAD_SPECULATION, 0, 15,
    N_("Much work is done on a wrong path, and thrown away.") },
  { CALOR_METRIC_BRANCH_MISPREDICT, CALOR_METRIC_BAD_SPECULATION, 10,
    N_("Branches depend on data with no pattern. Sort or partition the data, or use arithmetic, "
       "conditional moves or a table in their place.") },
  { CALOR_METRIC_MACHINE_CLEARS, CALOR_METRIC_BAD_SPECULATION, 10,
    N_("The pipeline restarts often. Look for threads that write to one cache line, and for code "
       "that is changed while it runs.") },
  { CALOR_METRIC_BACK_END_BOUND, 0, 20,
    N_("Operations wait for data or for execution units, and hold up those behind them.") },
  { CALOR_METRIC_MEMORY_BOUND, CALOR_METRIC_BACK_END_BOUND, 20,
    N_("The core waits for data. Go through memory in order, work on blocks that fit the caches, "
       "and make the data smaller. The memory-access analysis names the objects.") },
  { CALOR_METRIC_CORE_BOUND, CALOR_METRIC_BACK_END_BOUND, 10,
    N_("Operations wait for each other or for a unit. Split long chains of dependent operations, "
       "avoid divisions, and vectorize.") },
  { CALOR_METRIC_BRANCH_MISS_RATE, CALOR_METRIC_BAD_SPECULATION, 5,
    N_("Many branches are mispredicted, and each costs 15 cycles or more. Sort by this column to "
       "see where.") },
  { CALOR_METRIC_REMOTE_SHARE, CALOR_METRIC_MEMORY_BOUND, 15,
    N_("Much data is on another NUMA node. Bind threads to cores, and let each be the first to "
       "touch the data that it works on.") },
};

static const Flag *flag_of(CalorMetric metric)
{
  for (guint i = 0; i < G_N_ELEMENTS(flags); i++) {
    if (flags[i].metric == metric)
      return &flags[i];
  }
  return NULL;
}

static double value_of(const CalorRow *row, guint result, CalorMetric metric)
{
  return calor_row_value(row, result, metric, CALOR_SCOPE_TOTAL);
}

gboolean calor_figure_is_flagged(const CalorRow *row, guint result, CalorMetric metric)
{
  const Flag *flag = flag_of(metric);
  return flag != NULL && value_of(row, result, metric) > flag->limit
         && (flag->whole == 0
             || !(value_of(row, result, flag->whole) <= flag_of(flag->whole)->limit));
}

static CalorMetric worst_of(const CalorRow *row, guint result, CalorMetric first, CalorMetric last,
                            guint step)
{
  CalorMetric worst = 0;
  for (CalorMetric metric = first; metric <= last; metric += step) {
    if (calor_figure_is_flagged(row, result, metric)
        && (worst == 0 || value_of(row, result, metric) > value_of(row, result, worst)))
      worst = metric;
  }
  return worst;
}

CalorMetric calor_row_bottleneck(const CalorRow *row, guint result)
{
  CalorMetric whole =
      worst_of(row, result, CALOR_METRIC_FRONT_END_BOUND, CALOR_METRIC_BACK_END_BOUND, 3);
  if (whole == 0)
    return calor_figure_is_flagged(row, result, CALOR_METRIC_MEMORY_BOUND)
               ? CALOR_METRIC_MEMORY_BOUND
               : CALOR_METRIC_CPU_TIME;
  CalorMetric part = worst_of(row, result, whole + 1, whole + 2, 1);
  return part != 0 ? part : whole;
}

char *calor_advise_on_figure(const CalorSubject *subject, double value)
{
  const CalorRow *all = subject->context->summary->functions->root;
  CalorMetric metric = subject->rule->metric;
  return calor_figure_is_flagged(all, subject->index, metric) ? g_strdup(_(flag_of(metric)->advice))
                                                              : NULL;
}

char *calor_advise_on_pipeline(const CalorSummaryContext *context, const CalorRow *row)
{
  guint last = context->profile->n_results - 1;
  CalorMetric worst = calor_row_bottleneck(row, last);
  if (worst == CALOR_METRIC_CPU_TIME || calor_row_is_estimate(row, last, worst, CALOR_SCOPE_TOTAL)
      || value_of(row, last, CALOR_METRIC_CPU_TIME)
             < NOTABLE_FUNCTION * value_of(row->parent, last, CALOR_METRIC_CPU_TIME))
    return NULL;
  return g_strdup_printf(_("%s: %.0f%%. %s"), _(calor_metric_info(worst)->title),
                         value_of(row, last, worst), _(flag_of(worst)->advice));
}
