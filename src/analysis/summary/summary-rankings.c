/* The table of a summary's top-five lists, with the advice on their rows. */
#include "code/code-map.h"
#include "summary-hardware.h"
#include "system-code.h"
#include "tree-private.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#define N_ROWS 5
/* A row with less than this of the first one's is left out. */
#define LEAST_SHARE 0.005
/* Of the elapsed time, and of the CPU time. */
#define NOTABLE_GAIN 0.02
#define NOTABLE_SCALAR 0.05
#define LEAST_ON_CPU 0.6
/* Forking and joining a team takes microseconds. */
#define SHORT_REGION_S 100e-6

static char *advise_on_region(const CalorSummaryContext *context, const CalorRow *row)
{
  static const struct {
    CalorMetric metric;
    const char *advice;
  } causes[] = {
    { CALOR_METRIC_IMBALANCE,
      N_("Its threads have unequal work. Try schedule(dynamic) or schedule(guided), or nowait on a "
         "loop whose barrier is not needed; group by barrier to find the loop.") },
    { CALOR_METRIC_LOCK_CONTENTION, N_("Its threads wait for critical sections or locks. Use a "
                                       "reduction, atomic updates or data of each thread's own.") },
    { CALOR_METRIC_SCHEDULING,
      N_("Handing out its work takes long. Use larger chunks, as in schedule(dynamic, 64), a "
         "static schedule, or fewer and larger tasks.") },
    { CALOR_METRIC_FORKING, N_("Its threads start late. Keep them awake with "
                               "OMP_WAIT_POLICY=active, and start no more than there are CPUs.") },
  };
  double elapsed_s = calor_sieve_elapsed_s(context->sieve, context->profile->n_results - 1);
  if (!(calor_row_last_value(row, CALOR_METRIC_POTENTIAL_GAIN) > NOTABLE_GAIN * elapsed_s))
    return NULL;
  double work_s = calor_row_last_value(row, CALOR_METRIC_TEAM_SIZE)
                  * (calor_row_last_value(row, CALOR_METRIC_REGION_TIME)
                     - calor_row_last_value(row, CALOR_METRIC_POTENTIAL_GAIN));
  if (calor_row_last_value(row, CALOR_METRIC_CPU_TIME)
              - calor_row_last_value(row, CALOR_METRIC_SPIN_TIME)
          < LEAST_ON_CPU * work_s
      && !calor_filter_is_narrowing(context->filter))
    return g_strdup(
        _("Its threads were off the CPU for much of their work, and held each other up. They sleep "
          "or read there, or have to share their CPUs; the threading analysis shows which."));
  guint worst = 0;
  for (guint i = 1; i < G_N_ELEMENTS(causes); i++)
    worst = calor_row_last_value(row, causes[i].metric)
                    > calor_row_last_value(row, causes[worst].metric)
                ? i
                : worst;
  if (causes[worst].metric == CALOR_METRIC_IMBALANCE
      && calor_row_last_value(row, CALOR_METRIC_SINGLE_TIME)
             > calor_row_last_value(row, CALOR_METRIC_IMBALANCE))
    return g_strdup(
        _("Its threads wait for a single construct. Share that work out, or add nowait."));
  if (causes[worst].metric != CALOR_METRIC_LOCK_CONTENTION
      && calor_row_last_value(row, CALOR_METRIC_REGION_TIME)
             < SHORT_REGION_S * calor_row_last_value(row, CALOR_METRIC_REGION_COUNT))
    return g_strdup(_("It is too short for what a fork and a join cost. Make an outer loop "
                      "parallel, or put one region around several loops."));
  return g_strdup(_(causes[worst].advice));
}

static char *advise_on_loop(const CalorSummaryContext *context, const CalorRow *row)
{
  double scalar_s = calor_row_last_value(row, CALOR_METRIC_SCALAR_TIME);
  if (!(scalar_s > calor_row_last_value(row, CALOR_METRIC_PACKED_TIME))
      || scalar_s
             <= NOTABLE_SCALAR * calor_row_last_value(row->parent, CALOR_METRIC_EFFECTIVE_TIME))
    return NULL;
  return g_strdup(_("A hot scalar loop. If its iterations are independent, say so with omp simd, "
                    "and with a reduction clause for a sum."));
}

static gboolean is_region(const CalorRow *row)
{
  return row->group.id > CALOR_REGION_UNKNOWN;
}

static gboolean is_loop(const CalorRow *row)
{
  return calor_loop(row->tree->profile, row->group.id)->is_loop;
}

static gboolean is_arithmetic_loop(const CalorRow *row)
{
  return is_loop(row) && !isnan(calor_row_last_value(row, CALOR_METRIC_VECTORIZATION));
}

static gboolean is_in_script(const CalorRow *row)
{
  guint32 function = calor_row_place(row).function;
  return function != 0 && calor_is_script_function(row->tree->profile->functions->pdata[function]);
}

typedef struct {
  const char *title, *help;
  CalorGrouping grouping;
  CalorMetric metrics[7]; /* the first orders the rows; 0 ends the list */
  gboolean is_by_caller;  /* system code is charged to the user's, whatever the filter's mode */
  gboolean (*takes)(const CalorRow *row);
  char *(*advise)(const CalorSummaryContext *context, const CalorRow *row);
  gboolean is_for_system; /* only where every process was profiled */
  const char *section;
  gboolean with_cpu_time; /* after the other metrics */
  gboolean is_of_python;  /* all native code is charged to the Python that called it */
  gboolean is_by_event;   /* the event that the profile is about takes the first metric's place */
} Kind;

static const Kind kinds[] = {
  { N_("Top Processes"),
    N_("The processes with the most CPU time."),
    CALOR_BY_PROCESS,
    { CALOR_METRIC_CPU_TIME },
    .is_for_system = TRUE },
  { N_("Top MPI Functions"),
    N_("The MPI functions in which the ranks spent the most time."),
    CALOR_BY_MPI_FUNCTION,
    { CALOR_METRIC_MPI_TIME, CALOR_METRIC_MPI_IMBALANCE, CALOR_METRIC_MPI_CALL_COUNT } },
  { N_("Top MPI Waits"),
    N_("The lines at which ranks waited the longest for late ones."),
    CALOR_BY_SOURCE_LINE,
    { CALOR_METRIC_MPI_IMBALANCE, CALOR_METRIC_LATE_SENDER, CALOR_METRIC_COLLECTIVE_WAIT },
    TRUE },
  { N_("Top Waiting Objects"),
    N_("What threads waited for the longest."),
    CALOR_BY_SYNC_OBJECT,
    { CALOR_METRIC_WAIT_TIME, CALOR_METRIC_WAIT_IDLE, CALOR_METRIC_WAIT_POOR,
      CALOR_METRIC_WAIT_COUNT } },
  { N_("Top Lock Holders"),
    N_("The functions that held a lock while others waited for it."),
    CALOR_BY_FUNCTION,
    { CALOR_METRIC_BLAME_TIME },
    TRUE },
  { N_("Top Serial Hotspots"),
    N_("The functions with the most CPU time outside parallel regions."),
    CALOR_BY_FUNCTION,
    { CALOR_METRIC_SERIAL_CPU_TIME } },
  { N_("Top Serial Loops"),
    N_("The loops with the most CPU time outside parallel regions."),
    CALOR_BY_LOOP,
    { CALOR_METRIC_SERIAL_CPU_TIME },
    TRUE,
    is_loop },
  { N_("Top OpenMP Regions"),
    N_("The regions that would gain the most from perfect balance and no overhead."),
    CALOR_BY_REGION,
    { CALOR_METRIC_POTENTIAL_GAIN, CALOR_METRIC_REGION_TIME, CALOR_METRIC_REGION_COUNT,
      CALOR_METRIC_IMBALANCE },
    FALSE,
    is_region,
    advise_on_region },
  { N_("Top Floating-Point Loops"),
    N_("The hottest loops that do arithmetic, and how far they are vectorized."),
    CALOR_BY_LOOP,
    { CALOR_METRIC_EFFECTIVE_TIME, CALOR_METRIC_VECTORIZATION, CALOR_METRIC_VECTOR_WIDTH },
    FALSE,
    is_arithmetic_loop,
    advise_on_loop },
  { N_("Top Functions by Pipeline Use"),
    N_("The hottest functions, and what became of their pipeline slots."),
    CALOR_BY_FUNCTION,
    { CALOR_METRIC_CPU_TIME, CALOR_METRIC_RETIRING, CALOR_METRIC_FRONT_END_BOUND,
      CALOR_METRIC_BAD_SPECULATION, CALOR_METRIC_BACK_END_BOUND, CALOR_METRIC_CPI },
    .advise = calor_advise_on_pipeline,
    .section = CALOR_SECTION_PIPELINE },
  { N_("Top Cache Missers"),
    N_("The hottest functions, and how often they missed each cache."),
    CALOR_BY_FUNCTION,
    { CALOR_METRIC_CPU_TIME, CALOR_METRIC_MEMORY_BOUND, CALOR_METRIC_L1_MISSES,
      CALOR_METRIC_L2_MISSES, CALOR_METRIC_LLC_MISSES },
    .section = CALOR_SECTION_ACCESS },
  { N_("Top Memory Objects"),
    N_("The variables and allocations with the most sampled loads."),
    CALOR_BY_MEMORY_OBJECT,
    { CALOR_METRIC_SAMPLED_LOADS, CALOR_METRIC_SAMPLED_DRAM_LOADS, CALOR_METRIC_LOAD_LATENCY },
    .section = CALOR_SECTION_ACCESS },
  { N_("Top Faulting Objects"),
    N_("The variables and allocations with the most page faults."),
    CALOR_BY_MEMORY_OBJECT,
    { CALOR_METRIC_FAULTS },
    .section = CALOR_SECTION_ACCESS },
  { N_("Top Functions at Loads and Stores"),
    N_("The functions with the most CPU time at instructions that use memory."),
    CALOR_BY_FUNCTION,
    { CALOR_METRIC_ACCESS_TIME },
    .section = CALOR_SECTION_ACCESS,
    .with_cpu_time = TRUE },
  { N_("Top Functions by Event"), N_("The functions in which the first event occurred most."),
    CALOR_BY_FUNCTION, .section = CALOR_SECTION_EVENTS, .is_by_event = TRUE },
  { N_("Top Files"),
    N_("The files, sockets and pipes whose calls took the most time."),
    CALOR_BY_FILE,
    { CALOR_METRIC_IO_TIME, CALOR_METRIC_BYTES_READ, CALOR_METRIC_BYTES_WRITTEN,
      CALOR_METRIC_IO_COUNT },
    .advise = calor_advise_on_file,
    .section = CALOR_SECTION_IO },
  { N_("Top I/O Callers"),
    N_("The functions whose calls of I/O took the most time."),
    CALOR_BY_FUNCTION,
    { CALOR_METRIC_IO_TIME, CALOR_METRIC_BYTES_READ, CALOR_METRIC_BYTES_WRITTEN,
      CALOR_METRIC_IO_COUNT },
    TRUE,
    .section = CALOR_SECTION_IO },
  { N_("Top Allocators"),
    N_("The functions that asked the heap for the most bytes."),
    CALOR_BY_FUNCTION,
    { CALOR_METRIC_ALLOCATED_BYTES, CALOR_METRIC_ALLOCATIONS, CALOR_METRIC_MEAN_BLOCK },
    TRUE,
    .section = CALOR_SECTION_MEMORY },
  { N_("Top Holders at the Peak"),
    N_("The functions whose blocks made up the heap when it was largest."),
    CALOR_BY_FUNCTION,
    { CALOR_METRIC_PEAK_BYTES, CALOR_METRIC_PEAK_BLOCKS },
    TRUE,
    .section = CALOR_SECTION_MEMORY },
  { N_("Top Unfreed Allocations"),
    N_("The functions that allocated the most that was not freed."),
    CALOR_BY_FUNCTION,
    { CALOR_METRIC_KEPT_BYTES, CALOR_METRIC_KEPT_BLOCKS },
    TRUE,
    .section = CALOR_SECTION_MEMORY },
  { N_("Top Mappers"),
    N_("The functions that mapped the most anonymous memory."),
    CALOR_BY_FUNCTION,
    { CALOR_METRIC_MAPPED_BYTES, CALOR_METRIC_UNMAPPED_BYTES },
    TRUE,
    .section = CALOR_SECTION_MEMORY },
  { N_("Top Python Lines"),
    N_("The lines with the most CPU time, with that of the native code that they call."),
    CALOR_BY_SOURCE_LINE,
    { CALOR_METRIC_CPU_TIME },
    TRUE,
    is_in_script,
    .section = CALOR_SECTION_PYTHON,
    .is_of_python = TRUE },
  { N_("Top Tasks"),
    N_("The tasks that took the longest. Their CPU Time leaves out the tasks within them."),
    CALOR_BY_TASK,
    { CALOR_METRIC_TASK_TIME, CALOR_METRIC_TASK_COUNT, CALOR_METRIC_MEAN_TASK_TIME },
    .section = CALOR_SECTION_TASKS,
    .with_cpu_time = TRUE },
  { N_("Top Frame Domains"),
    N_("The domains whose frames took the longest."),
    CALOR_BY_FRAME_DOMAIN,
    { CALOR_METRIC_FRAME_TIME, CALOR_METRIC_FRAME_COUNT, CALOR_METRIC_FRAME_RATE,
      CALOR_METRIC_SLOW_FRAMES },
    .section = CALOR_SECTION_FRAMES },
};

static guint count_metrics(const Kind *kind)
{
  guint count = 1;
  while (kind->metrics[count] != 0)
    count++;
  return count;
}

static GPtrArray *choose_columns(const Kind *kind, CalorTree *tree)
{
  const GPtrArray *all = calor_tree_columns(tree);
  GPtrArray *chosen = g_ptr_array_new();
  for (guint i = 0; i < all->len && ((CalorColumn *)all->pdata[i])->is_key; i++) {
    if (i == 0 || kind->grouping == CALOR_BY_SOURCE_LINE)
      g_ptr_array_add(chosen, all->pdata[i]);
  }
  /* Several results leave room for one metric. */
  for (guint m = 0;
       m < (tree->profile->n_results > 1 ? 1 : count_metrics(kind) + kind->with_cpu_time); m++) {
    for (guint i = 0; i < all->len; i++) {
      const CalorColumn *column = all->pdata[i];
      if (column->metric == kind->metrics[m]
          && (column->kind == CALOR_COLUMN_VALUE || column->kind == CALOR_COLUMN_DIFFERENCE
              || column->kind == CALOR_COLUMN_VERDICT))
        g_ptr_array_add(chosen, all->pdata[i]);
    }
  }
  return chosen;
}

static void ranking_clear(gpointer data)
{
  CalorRanking *ranking = data;
  g_ptr_array_unref(ranking->rows);
  g_ptr_array_unref(ranking->columns);
  g_ptr_array_unref(ranking->advice);
  calor_tree_unref(ranking->tree);
}

static void charge_native_code(CalorFilter *filter, const CalorProfile *profile)
{
  g_autofree gboolean *is_charged = g_new0(gboolean, profile->modules->len);
  for (guint32 id = 1; id < profile->functions->len; id++) {
    const CalorFunctionEntity *function = profile->functions->pdata[id];
    CalorGroup module = { CALOR_BY_MODULE, function->info.module };
    if (is_charged[module.id] || function->info.is_stand_in || calor_is_script_function(function))
      continue;
    is_charged[module.id] = TRUE;
    g_array_append_val(filter->charged, module);
  }
}

static CalorRanking ranking_new(const CalorSummaryContext *context, const Kind *kind)
{
  g_autoptr(CalorFilter) filter = calor_filter_copy(context->filter);
  filter->metric = kind->metrics[0];
  if (kind->is_by_caller)
    filter->call_stack_mode = CALOR_STACKS_USER_ONLY;
  if (kind->is_of_python)
    charge_native_code(filter, context->profile);
  CalorTree *tree = calor_query_bottom_up(context->profile, filter, &kind->grouping, 1, FALSE);
  CalorRanking ranking = { kind->title,
                           kind->help,
                           kind->grouping,
                           filter->metric,
                           tree,
                           g_ptr_array_new(),
                           choose_columns(kind, tree),
                           g_ptr_array_new_with_free_func(g_free),
                           kind->section,
                           kind->is_by_caller };
  const GPtrArray *rows = calor_tree_table(tree);
  for (guint i = 0; i < rows->len && ranking.rows->len < N_ROWS; i++) {
    CalorRow *row = rows->pdata[i];
    if (row->weight <= LEAST_SHARE * ((CalorRow *)rows->pdata[0])->weight
        || (kind->takes != NULL && !kind->takes(row)))
      continue;
    g_ptr_array_add(ranking.rows, row);
    g_ptr_array_add(ranking.advice, kind->advise != NULL ? kind->advise(context, row) : NULL);
  }
  return ranking;
}

void calor_summary_add_rankings(const CalorSummaryContext *context)
{
  GArray *rankings = context->summary->rankings = g_array_new(FALSE, FALSE, sizeof(CalorRanking));
  g_array_set_clear_func(rankings, ranking_clear);
  for (guint i = 0; i < G_N_ELEMENTS(kinds); i++) {
    Kind own = kinds[i];
    const Kind *kind = &own;
    if (own.is_by_event)
      own.metrics[0] = calor_profile_lead_metric(context->profile);
    if (own.is_by_event && own.metrics[0] < CALOR_FIRST_NAMED_METRIC)
      continue;
    if (!calor_profile_has_metric(context->profile, kind->metrics[count_metrics(kind) - 1]))
      continue;
    if (kind->is_for_system && !calor_profile_result(context->profile, 0)->manifest->is_system_wide)
      continue;
    if (kind->is_of_python && !calor_profile_has_python(context->profile))
      continue;
    CalorRanking ranking = ranking_new(context, kind);
    if (ranking.rows->len > 0 && calor_tree_metric(ranking.tree) == ranking.metric)
      g_array_append_val(rankings, ranking);
    else
      ranking_clear(&ranking);
  }
}
