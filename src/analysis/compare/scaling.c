#include "scaling.h"

#include "load-curve.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#define WORKER_SHARE 0.03
#define BUSY_SHARE 0.8
#define POOR_EFFICIENCY 0.7
#define NOTABLE_LOSS 0.02
#define MAX_LOSSES 10

typedef struct {
  guint64 time_ns;
  int change;
} Edge;

static int compare_edges(gconstpointer a, gconstpointer b)
{
  const Edge *first = a;
  const Edge *second = b;
  if (first->time_ns != second->time_ns)
    return first->time_ns > second->time_ns ? 1 : -1;
  return first->change - second->change;
}

static const CalorThreadInfo *thread_info(const CalorRunData *run, guint32 thread)
{
  return &g_array_index(run->stream->threads, CalorThreadInfo, thread);
}

/* By thread, from the samples that end within a span. */
static double *cpu_times(const CalorRunData *run, CalorTimeSpan span)
{
  double *cpu_ns = g_new0(double, run->stream->threads->len);
  CalorRunEvent event;
  for (CalorEventIter iter = { run, CALOR_SERIES_BIT(SAMPLED) }; calor_event_next(&iter, &event);) {
    if (event.span.end_ns > span.start_ns && event.span.end_ns <= span.end_ns)
      cpu_ns[event.context.thread] += event.amount_ns;
  }
  return cpu_ns;
}

/* The first moment at which the most of these threads were alive. */
static guint64 find_peak(const CalorRunData *run, GArray *threads)
{
  g_autoptr(GArray) edges = g_array_new(FALSE, FALSE, sizeof(Edge));
  for (guint i = 0; i < threads->len; i++) {
    const CalorThreadInfo *info = thread_info(run, g_array_index(threads, guint32, i));
    const Edge life[] = { { info->start_ns, 1 }, { info->end_ns, -1 } };
    g_array_append_vals(edges, life, 2);
  }
  g_array_sort(edges, compare_edges);
  guint64 peak_ns = 0;
  int count = 0;
  int most = 0;
  for (guint i = 0; i < edges->len; i++) {
    count += g_array_index(edges, Edge, i).change;
    peak_ns = count > most ? g_array_index(edges, Edge, i).time_ns : peak_ns;
    most = MAX(most, count);
  }
  return peak_ns;
}

/* A serial part may make the busiest thread far busier than the team, so the next one is the
 * measure, unless all the others together did next to nothing. */
static GArray *busy_threads(const CalorRunData *run, CalorTimeSpan span)
{
  g_autofree double *cpu_ns = cpu_times(run, span);
  double all_ns = 0;
  double most_ns = 0;
  double next_ns = 0;
  for (guint32 thread = 1; thread < run->stream->threads->len; thread++) {
    all_ns += cpu_ns[thread];
    next_ns = fmax(next_ns, fmin(most_ns, cpu_ns[thread]));
    most_ns = fmax(most_ns, cpu_ns[thread]);
  }
  if (all_ns - most_ns > WORKER_SHARE * all_ns)
    most_ns = next_ns;
  GArray *threads = g_array_new(FALSE, FALSE, sizeof(guint32));
  for (guint32 thread = 1; thread < run->stream->threads->len; thread++) {
    if (cpu_ns[thread] > WORKER_SHARE * most_ns)
      g_array_append_val(threads, thread);
  }
  return threads;
}

/* The largest team of busy threads that were alive together. Lives do not depend on the machine's
 * load, as running at once would. The oldest thread counts only if it worked beside the others. */
static guint count_working_threads(const CalorRunData *run)
{
  g_autoptr(GArray) busy = busy_threads(run, (CalorTimeSpan){ 0, G_MAXUINT64 });
  guint64 peak_ns = find_peak(run, busy);
  guint count = 0;
  guint32 oldest = 0;
  CalorTimeSpan others = { G_MAXUINT64, 0 };
  for (guint i = 0; i < busy->len; i++) {
    const CalorThreadInfo *info = thread_info(run, g_array_index(busy, guint32, i));
    if (info->start_ns > peak_ns || info->end_ns <= peak_ns)
      continue;
    if (count++ == 0)
      oldest = g_array_index(busy, guint32, i);
    else
      others =
          (CalorTimeSpan){ MIN(others.start_ns, info->start_ns), MAX(others.end_ns, info->end_ns) };
  }
  if (count <= 1)
    return 1;
  g_autoptr(GArray) beside = busy_threads(run, others);
  return beside->len > 0 && g_array_index(beside, guint32, 0) <= oldest ? count : count - 1;
}

/* Elapsed time that is mostly waiting says little of how the work scales. */
static void warn_of_waiting(CalorProfile *profile, const CalorRunData *run)
{
  double cpu_ns = 0;
  CalorRunEvent event;
  for (CalorEventIter iter = { run, CALOR_CPU_SERIES }; calor_event_next(&iter, &event);)
    cpu_ns += event.amount_ns;
  if (cpu_ns < BUSY_SHARE * (double)(run->run->elapsed_ns - run->run->paused_ns))
    calor_profile_warn(profile, run->result,
                       _("It kept less than one CPU busy, so its speed-up shows waiting or the "
                         "machine's load as much as scaling."));
}

void calor_prepare_scaling(CalorProfile *profile)
{
  if (profile->n_results < 3)
    return;
  CalorSide *sides = profile->sides;
  for (guint result = 0; result < profile->n_results; result++) {
    if (sides[result].info.manifest->lacks_timeline)
      return;
  }
  for (guint result = 0; result < profile->n_results; result++) {
    guint count = count_working_threads(calor_run_data(profile, result, 0));
    sides[result].n_working_threads = count;
    if (count < sides[profile->narrowest_result].n_working_threads)
      profile->narrowest_result = result;
    if (count >= sides[profile->widest_result].n_working_threads)
      profile->widest_result = result;
  }
  profile->is_scaling_study = sides[profile->narrowest_result].n_working_threads
                              < sides[profile->widest_result].n_working_threads;
  for (guint i = 0; profile->is_scaling_study && i < profile->runs->len; i++) {
    CalorRunData *run = &g_array_index(profile->runs, CalorRunData, i);
    run->load = calor_load_curve_new(run, NULL, CALOR_LOAD_EFFECTIVE);
    warn_of_waiting(profile, run);
  }
}

static int compare_points(gconstpointer a, gconstpointer b)
{
  return (int)((const CalorScalingPoint *)a)->n_threads
         - (int)((const CalorScalingPoint *)b)->n_threads;
}

static GArray *find_points(const CalorSieve *sieve)
{
  const CalorProfile *profile = sieve->profile;
  double base_s = calor_sieve_elapsed_s(sieve, profile->narrowest_result);
  const CalorSide *base = &profile->sides[profile->narrowest_result];
  GArray *points = g_array_new(FALSE, FALSE, sizeof(CalorScalingPoint));
  for (guint result = 0; result < profile->n_results; result++) {
    const CalorSide *side = &profile->sides[result];
    CalorScalingPoint point = { result, side->n_working_threads,
                                calor_sieve_elapsed_s(sieve, result) };
    point.speedup = point.elapsed_s > 0 && base_s > 0 ? base_s / point.elapsed_s : NAN;
    point.efficiency_percent = 100 * point.speedup * base->n_working_threads / point.n_threads;
    g_array_append_val(points, point);
  }
  g_array_sort(points, compare_points);
  return points;
}

static int compare_losses(gconstpointer a, gconstpointer b)
{
  double first = ((const CalorScalingLoss *)a)->lost_s;
  double second = ((const CalorScalingLoss *)b)->lost_s;
  return (first < second) - (first > second);
}

static GArray *find_losses(CalorProfile *profile, const CalorFilter *filter, double elapsed_s)
{
  const CalorSide *widest = &profile->sides[profile->widest_result];
  /* Threads beyond the CPUs cannot help any function. */
  guint usable =
      MIN(widest->n_working_threads, widest->info.n_cpus ? widest->info.n_cpus : G_MAXUINT);
  double ideal =
      fmax(1, (double)usable / profile->sides[profile->narrowest_result].n_working_threads);
  g_autoptr(CalorTree) tree =
      calor_query_bottom_up(profile, filter, &(CalorGrouping){ CALOR_BY_FUNCTION }, 1, FALSE);
  GPtrArray *rows = calor_tree_table(tree);
  GArray *losses = g_array_new(FALSE, FALSE, sizeof(CalorScalingLoss));
  for (guint i = 0; i < rows->len; i++) {
    const CalorRow *row = rows->pdata[i];
    double base_s = calor_row_value(row, profile->narrowest_result, CALOR_METRIC_ELAPSED_SHARE,
                                    CALOR_SCOPE_SELF);
    double wide_s =
        calor_row_value(row, profile->widest_result, CALOR_METRIC_ELAPSED_SHARE, CALOR_SCOPE_SELF);
    CalorScalingLoss loss = { calor_row_group(row).id,
                              base_s > 0 && wide_s > 0 ? base_s / wide_s : NAN,
                              wide_s - base_s / ideal };
    if (loss.lost_s > NOTABLE_LOSS * elapsed_s && base_s < POOR_EFFICIENCY * ideal * wide_s)
      g_array_append_val(losses, loss);
  }
  g_array_sort(losses, compare_losses);
  return g_array_set_size(losses, MIN(losses->len, MAX_LOSSES));
}

CalorScaling *calor_scaling_new(CalorProfile *profile, const CalorFilter *filter)
{
  if (!profile->is_scaling_study)
    return NULL;
  CalorScaling *scaling = g_new(CalorScaling, 1);
  g_autoptr(CalorSieve) sieve = calor_sieve_new(profile, filter);
  scaling->points = find_points(sieve);
  scaling->losses =
      find_losses(profile, filter, calor_sieve_elapsed_s(sieve, profile->widest_result));
  return scaling;
}

void calor_scaling_free(CalorScaling *scaling)
{
  g_array_unref(scaling->points);
  g_array_unref(scaling->losses);
  g_free(scaling);
}
