#include "live-snapshot.h"

#include "column.h"
#include "job.h"
#include "problems/problem.h"
#include "timeline/timeline.h"

/* A shorter bucket would show the sampler's ticks, and not the program. */
static const guint64 min_bucket_ns = 100000000;

static void read_usage(CalorLiveSnapshot *snapshot, CalorProfile *profile,
                       const CalorFilter *filter)
{
  const CalorResult *result = calor_profile_result(profile, 0);
  const CalorRun *run = &result->runs[result->n_runs - 1];
  CalorBucket buckets[CALOR_LIVE_BUCKETS];

  snapshot->run = result->n_runs - 1;
  snapshot->n_cpus = result->n_cpus;
  snapshot->elapsed_ns = run->elapsed_ns;
  snapshot->pauses = g_array_copy(run->pauses);
  snapshot->marks = g_array_copy(run->marks);
  snapshot->n_buckets = (guint)MIN(run->elapsed_ns / min_bucket_ns, CALOR_LIVE_BUCKETS);
  if (snapshot->n_buckets == 0)
    return;

  g_autoptr(CalorTimeline) timeline = calor_timeline_new(profile, filter, 0, snapshot->run, NULL);
  calor_timeline_read(timeline, CALOR_ALL_TRACKS, (CalorTimeSpan){ 0, run->elapsed_ns }, buckets,
                      snapshot->n_buckets);
  for (guint i = 0; i < snapshot->n_buckets; i++)
    snapshot->busy_cpus[i] = buckets[i].all;
}

static double cpu_time_s(const CalorRow *row)
{
  return calor_row_value(row, 0, CALOR_METRIC_CPU_TIME, CALOR_SCOPE_TOTAL);
}

static void read_functions(CalorLiveSnapshot *snapshot, CalorProfile *profile,
                           const CalorFilter *filter)
{
  g_autoptr(CalorTree) tree =
      calor_query_bottom_up(profile, filter, &(CalorGrouping){ CALOR_BY_FUNCTION }, 1, FALSE);
  GPtrArray *rows = calor_row_children(calor_tree_root(tree));
  double total_s = cpu_time_s(calor_tree_root(tree));

  /* Those that only waited come last. */
  for (guint i = 0; i < MIN(rows->len, CALOR_LIVE_FUNCTIONS) && cpu_time_s(rows->pdata[i]) > 0;
       i++) {
    const CalorRow *row = rows->pdata[i];
    const CalorFunction *function = calor_profile_function(profile, calor_row_group(row).id);
    g_autofree char *name = calor_name_shorten(function->name);

    snapshot->functions[snapshot->n_functions++] = (CalorLiveFunction){
      g_utf8_make_valid(name, -1),
      g_utf8_make_valid(
          function->is_stand_in ? "" : calor_profile_module_name(profile, function->module), -1),
      cpu_time_s(row),
      cpu_time_s(row) / total_s,
    };
  }
}

CalorLiveSnapshot *calor_live_snapshot_new(const char *result_dir, GCancellable *cancellable,
                                           GError **error)
{
  g_autoptr(CalorProfile) profile =
      calor_profile_open((const char *[]){ result_dir, NULL }, cancellable, error);

  if (!profile)
    return NULL;
  if (calor_profile_result(profile, 0)->n_runs == 0) {
    g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_PENDING, "no run has started yet");
    return NULL;
  }

  CalorLiveSnapshot *snapshot = g_new0(CalorLiveSnapshot, 1);
  g_autoptr(CalorFilter) filter = calor_filter_new();
  g_autoptr(GArray) ranks = calor_job_list(result_dir);
  snapshot->n_ranks = ranks->len;
  read_usage(snapshot, profile, filter);
  read_functions(snapshot, profile, filter);
  if (calor_profile_is_check(profile)) {
    g_autoptr(CalorProblemSet) problems = calor_problem_set_new(profile, NULL, NULL);

    snapshot->n_problems = calor_check_n_problems(problems->checks);
  }
  return snapshot;
}

void calor_live_snapshot_free(CalorLiveSnapshot *snapshot)
{
  for (guint i = 0; i < snapshot->n_functions; i++) {
    g_free(snapshot->functions[i].name);
    g_free(snapshot->functions[i].module);
  }
  g_array_unref(snapshot->pauses);
  g_array_unref(snapshot->marks);
  g_free(snapshot);
}
