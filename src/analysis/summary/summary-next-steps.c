/* What a snapshot suggests: each sign names an analysis, and the share of the run that it is about.
 */
#include "hardware-events.h"
#include "summary-hardware.h"
#include "system-code.h"
#include "tree-private.h"

#include <math.h>

/* A sign of less is not worth a run. */
#define NOTABLE 0.1
/* Whatever else is wrong with a busy program, its hotspots are worth this much. */
#define HOTSPOT_WEIGHT 0.25
/* Without counters, time at loads and stores is a hint only above this share. */
#define NOTABLE_ACCESS_TIME 0.5
#define FAULT_S 1.5e-6

typedef struct {
  const CalorSummaryContext *context;
  const CalorRow *all;
  double elapsed_s, cpu_s, n_threads;
  gboolean is_hpc;
} Run;

typedef struct {
  const char *analysis;
  double weight;
  char *reason;
} Step;

static double value_of(const Run *run, CalorMetric metric)
{
  return calor_row_value(run->all, 0, metric, CALOR_SCOPE_TOTAL);
}

static Step step_of(const char *analysis, double share, const char *reason)
{
  g_autofree char *percent = g_strdup_printf("%.0f%%", 100 * fmin(share, 1));
  GString *text = g_string_new(_(reason));
  g_string_replace(text, "{}", percent, 1);
  return (Step){ analysis, share, g_string_free(text, FALSE) };
}

static double off_cpu(const Run *run)
{
  return 1 - run->cpu_s / run->elapsed_s;
}

static Step waits_for_io(const Run *run)
{
  return step_of("io", run->n_threads > 1 || off_cpu(run) < 0.3 ? 0 : off_cpu(run),
                 N_("Its one thread was off the CPU for {} of the time."));
}

static Step leaves_cpus_idle(const Run *run)
{
  double usable = fmin(run->n_threads, calor_profile_result(run->context->profile, 0)->n_cpus);
  double idle = 1 - run->cpu_s / run->elapsed_s / usable;
  return step_of(run->is_hpc ? "hpc-performance" : "threading",
                 run->n_threads > 1 && idle > 0.3 ? idle : 0,
                 N_("Its threads left {} of the CPU time unused that they could have had."));
}

static Step spins(const Run *run)
{
  return step_of(run->is_hpc ? "hpc-performance" : "threading",
                 1 - value_of(run, CALOR_METRIC_EFFECTIVE_TIME) / run->cpu_s,
                 N_("{} of the CPU time went into spinning and managing threads."));
}

static Step is_parallel(const Run *run)
{
  return step_of("hpc-performance", run->is_hpc ? 1.2 * HOTSPOT_WEIGHT : 0,
                 N_("It uses OpenMP or MPI, whose imbalance only a trace shows."));
}

static Step is_scalar(const Run *run)
{
  double share = value_of(run, CALOR_METRIC_SCALAR_TIME) / run->cpu_s;
  return step_of("hpc-performance", value_of(run, CALOR_METRIC_VECTORIZATION) < 50 ? share : 0,
                 N_("{} of the CPU time is floating-point code that is not vectorized."));
}

static Step waits_for_memory(const Run *run)
{
  double bound = value_of(run, CALOR_METRIC_MEMORY_BOUND) / 100;
  double share = value_of(run, CALOR_METRIC_ACCESS_TIME) / run->cpu_s;
  if (!isnan(bound))
    return step_of("memory-access",
                   calor_figure_is_flagged(run->all, 0, CALOR_METRIC_MEMORY_BOUND) ? bound : 0,
                   N_("{} of the pipeline slots waited for memory."));
  Step step = step_of("memory-access", share > NOTABLE_ACCESS_TIME ? share : 0,
                      N_("{} of the CPU time was at loads and stores."));
  step.weight /= 2;
  return step;
}

static Step faults(const Run *run)
{
  double count = calor_summary_event_count(run->context, 0, CALOR_EVENT_NAME_FAULTS);
  return (Step){ "memory-access", count > 0 ? fmin(count * FAULT_S / run->cpu_s, 1) : 0,
                 g_strdup_printf(_("It took %.0f page faults in each second of CPU time."),
                                 count / run->cpu_s) };
}

static Step stalls(const Run *run)
{
  CalorMetric worst = calor_row_bottleneck(run->all, 0);
  if (worst == CALOR_METRIC_CPU_TIME || worst == CALOR_METRIC_MEMORY_BOUND)
    return (Step){ 0 };
  return (Step){ "uarch-exploration", value_of(run, worst) / 100,
                 g_strdup_printf(_("%.0f%% of the pipeline slots were lost to %s."),
                                 value_of(run, worst), _(calor_metric_info(worst)->title)) };
}

static Step allocates(const Run *run)
{
  static const char *const allocators[] = { "malloc",
                                            "calloc",
                                            "realloc",
                                            "free",
                                            "cfree",
                                            "posix_memalign",
                                            "aligned_alloc",
                                            "operator new",
                                            "operator new[]",
                                            "operator delete",
                                            "operator delete[]",
                                            "_int_malloc",
                                            "_int_free",
                                            NULL };
  GPtrArray *rows = calor_tree_table(run->all->tree);
  double time_s = 0;
  for (guint i = 0; i < rows->len; i++) {
    const CalorRow *row = rows->pdata[i];
    if (g_strv_contains(allocators,
                        calor_profile_function(run->context->profile, row->group.id)->name))
      time_s += calor_row_value(row, 0, CALOR_METRIC_CPU_TIME, CALOR_SCOPE_SELF);
  }
  return step_of("memory-consumption", time_s / run->cpu_s,
                 N_("{} of the CPU time went into allocating and freeing."));
}

static Step computes(const Run *run)
{
  return (Step){ "hotspots", HOTSPOT_WEIGHT,
                 g_strdup(_("It shows the functions and lines that take the CPU time.")) };
}

static gboolean is_hpc(const CalorProfile *profile)
{
  for (guint32 id = 1; id < profile->modules->len; id++) {
    const char *name = calor_profile_module_name(profile, id);
    if (calor_is_openmp_runtime(name) || g_str_has_prefix(name, "libmpi"))
      return TRUE;
  }
  return profile->sides[0].info.n_ranks > 1;
}

static int compare_steps(gconstpointer a, gconstpointer b)
{
  double first = ((const Step *)a)->weight, second = ((const Step *)b)->weight;
  return (first < second) - (first > second);
}

static void step_clear(gpointer step)
{
  g_free(((Step *)step)->reason);
}

/* What is about CPU time counts only as far as the program was on a CPU. */
static GArray *find_steps(const Run *run)
{
  static Step (*const signs[])(const Run *) = {
    waits_for_io,     leaves_cpus_idle, spins,  is_parallel, is_scalar,
    waits_for_memory, faults,           stalls, allocates,   computes,
  };
  GArray *steps = g_array_new(FALSE, FALSE, sizeof(Step));
  g_array_set_clear_func(steps, step_clear);
  for (guint i = 0; i < G_N_ELEMENTS(signs); i++) {
    Step step = signs[i](run);
    if (signs[i] != waits_for_io && signs[i] != leaves_cpus_idle)
      step.weight *= fmin(run->cpu_s / run->elapsed_s, 1);
    if (step.weight >= NOTABLE || signs[i] == computes)
      g_array_append_val(steps, step);
    else
      step_clear(&step);
  }
  g_array_sort(steps, compare_steps);
  return steps;
}

void calor_summary_add_next_steps(const CalorSummaryContext *context)
{
  static const CalorAttributeInfo columns[] = { { N_("Analysis") }, { N_("Why") } };
  const CalorSummary *summary = context->summary;
  const CalorResult *result = calor_profile_result(context->profile, 0);
  if (summary->n_results > 1 || !(result->features & CALOR_TAKES_SNAPSHOT)
      || calor_filter_is_narrowing(context->filter))
    return;
  Run run = { context, summary->functions->root,
              calor_subject_watched_s(&(CalorSubject){ context, NULL, 0, result }),
              .n_threads = result->runs[0].n_threads, .is_hpc = is_hpc(context->profile) };
  run.cpu_s = value_of(&run, CALOR_METRIC_CPU_TIME);
  CalorSummaryList list = calor_summary_list_new(CALOR_SECTION_NEXT, N_("Recommended Analyses"),
                                                 N_("What to run next, the most promising first."),
                                                 columns, G_N_ELEMENTS(columns));
  g_autoptr(GArray) steps = find_steps(&run);
  g_autoptr(GHashTable) named = g_hash_table_new(g_str_hash, g_str_equal);
  for (guint i = 0; i < steps->len; i++) {
    const Step *step = &g_array_index(steps, Step, i);
    const CalorCell cells[] = { { step->analysis, NAN },
                                { g_string_chunk_insert(list.texts, step->reason), NAN } };
    if (g_hash_table_add(named, (gpointer)step->analysis))
      g_array_append_vals(list.cells, cells, list.n_columns);
  }
  g_array_append_val(summary->lists, list);
}
