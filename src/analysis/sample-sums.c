#include "sample-sums.h"

#include "parallel.h"
#include "sorted-times.h"

enum {
  /* The samples of a thread are told apart by their activity, or else by this. */
  CLASS_FAILS = CALOR_ACTIVITY_OVERHEAD + 1,
  N_CLASSES,
  /* How many samples ahead a sum is fetched; they lie all over memory. */
  LOOK_AHEAD = 32,
  /* A pass is shared among processors, each with cells of its own. */
  MAX_SHARES = 4,
  LEAST_SAMPLES_PER_SHARE = 131072,
};

typedef struct {
  double cpu_ns;
  guint64 count;
} Cell;

typedef struct {
  const CalorSieve *timed; /* NULL with no condition on time */
  const CalorRunData *run;
  const guint8 *failing_threads; /* NULL if none fails */
  const guint8 *classes;         /* by stack; NULL for sums by stack */
  guint32 class_stacks[N_CLASSES];
  guint n_shares;
  gsize n_cells;
  Cell **cells; /* by share */
} Pass;

/* A time in which all passes, or nothing. */
typedef struct {
  CalorTimeSpan span;
  gboolean passes;
} Stretch;

static Stretch stretch_at(const GArray *passing, guint64 time_ns)
{
  const CalorTimeSpan *spans = (const CalorTimeSpan *)passing->data;
  guint next = calor_count_before(passing, time_ns + 1);
  if (next > 0 && time_ns < spans[next - 1].end_ns)
    return (Stretch){ spans[next - 1], TRUE };
  return (Stretch){ { next > 0 ? spans[next - 1].end_ns : 0,
                      next < passing->len ? spans[next].start_ns : G_MAXUINT64 } };
}

/* The part of a sample that passes. Most lie in the stretch of the one before. */
static inline Cell clip(const CalorSieve *sieve, Stretch *last, CalorTimeSpan span, double cpu_ns)
{
  if (G_UNLIKELY(span.start_ns < last->span.start_ns || span.end_ns > last->span.end_ns)) {
    *last = stretch_at(sieve->spans, span.end_ns - 1);
    return (Cell){ cpu_ns
                       * ((double)calor_sieve_overlap_ns(sieve, span)
                          / (double)(span.end_ns - span.start_ns)),
                   last->passes };
  }
  return (Cell){ last->passes ? cpu_ns : 0, last->passes };
}

/* Where samples have regions, each key has a second cell for those in serial code. */
static void add_samples(guint share, gpointer data)
{
  const Pass pass = *(Pass *)data;
  const CalorEventTable *table = pass.run->series[CALOR_SERIES_SAMPLED];
  Cell *cells = pass.cells[share] = g_new0(Cell, pass.n_cells);
  const guint64 *times_ns = (const guint64 *)table->start_ns->data;
  const gint64 *amounts_ns = (const gint64 *)((GArray *)table->values->pdata[0])->data;
  const guint32 *threads = (const guint32 *)table->thread->data;
  const guint32 *stacks = (const guint32 *)table->stack->data;
  const guint32 *objects = table->kind.has_object ? (const guint32 *)table->object->data : NULL;
  const guint64 elapsed_ns = pass.run->run->elapsed_ns;
  Stretch last = { 0 };
  gsize n = (gsize)table->n_events * (share + 1) / pass.n_shares;
  for (gsize i = (gsize)table->n_events * share / pass.n_shares; i < n; i++) {
    if (pass.failing_threads != NULL && pass.failing_threads[threads[i]])
      continue;
    Cell part = { (double)amounts_ns[i], 1 };
    if (pass.timed != NULL) {
      part = clip(pass.timed, &last, calor_span_ending(times_ns[i], amounts_ns[i], elapsed_ns),
                  part.cpu_ns);
      if (part.count == 0 && part.cpu_ns == 0)
        continue;
    }
    gsize key = stacks[i];
    if (pass.classes != NULL)
      key = (gsize)threads[i] * N_CLASSES + pass.classes[key];
    else if (i + LOOK_AHEAD < n)
      __builtin_prefetch(&cells[(gsize)stacks[i + LOOK_AHEAD] << (objects != NULL)], 1);
    if (objects != NULL)
      key = 2 * key + (pass.run->objects[objects[i]].region == CALOR_REGION_SERIAL);
    cells[key].cpu_ns += part.cpu_ns;
    cells[key].count += part.count;
  }
}

static GArray *sum_samples(Pass pass)
{
  GArray *sums = g_array_new(FALSE, FALSE, sizeof(CalorSampleSum));
  const CalorStream *stream = pass.run->stream;
  const CalorEventTable *table = pass.run->series[CALOR_SERIES_SAMPLED];
  if (table == NULL)
    return sums;
  gboolean has_regions = table->kind.has_object != FALSE;
  gsize n_keys =
      pass.classes != NULL ? (gsize)stream->threads->len * N_CLASSES : stream->stacks->len;
  pass.cells = (Cell *[MAX_SHARES]){ NULL };
  pass.n_cells = n_keys << has_regions;
  pass.n_shares = CLAMP(table->n_events / MAX(LEAST_SAMPLES_PER_SHARE, 4 * pass.n_cells), 1,
                        MIN(g_get_num_processors(), MAX_SHARES));
  calor_run_in_parallel(pass.n_shares, add_samples, &pass);
  g_autofree Cell *cells = pass.cells[0];
  for (guint share = 1; share < pass.n_shares; share++) {
    g_autofree Cell *more = pass.cells[share];
    for (gsize i = 0; i < pass.n_cells; i++)
      cells[i] = (Cell){ cells[i].cpu_ns + more[i].cpu_ns, cells[i].count + more[i].count };
  }
  for (gsize i = 0; i < pass.n_cells; i++) {
    gsize key = i >> has_regions;
    if ((cells[i].count == 0 && cells[i].cpu_ns == 0)
        || (pass.classes != NULL && key % N_CLASSES == CLASS_FAILS))
      continue;
    CalorSampleSum sum = { (guint32)key, 0, pass.run->objects[0].region, (guint32)cells[i].count,
                           cells[i].cpu_ns };
    if (has_regions)
      sum.region = i & 1 ? CALOR_REGION_SERIAL : CALOR_REGION_UNKNOWN;
    if (pass.classes != NULL) {
      sum.stack = pass.class_stacks[key % N_CLASSES];
      sum.thread = (guint32)(key / N_CLASSES);
    }
    g_array_append_val(sums, sum);
  }
  return sums;
}

gboolean calor_sieve_is_plain(const CalorSieve *sieve)
{
  for (CalorGrouping by = 0; by < CALOR_N_GROUPINGS; by++) {
    if (sieve->group_fails[by] != NULL && !calor_is_actor_grouping(by))
      return FALSE;
  }
  return sieve->task_marks == NULL && sieve->frames == NULL;
}

guint8 *calor_sieve_failing_threads(const CalorSieve *sieve, const CalorRunData *run)
{
  guint8 *failing = g_new0(guint8, run->stream->threads->len);
  for (guint kind = 0; kind < CALOR_N_ACTOR_KINDS; kind++) {
    const guint8 *fails = sieve->group_fails[CALOR_FIRST_ACTOR + kind];
    for (guint32 thread = 0; fails != NULL && thread < run->stream->threads->len; thread++)
      failing[thread] |= fails[run->actors[thread][kind]];
  }
  return failing;
}

GArray *calor_samples_by_stack(const CalorSieve *sieve, const CalorRunData *run)
{
  g_autofree guint8 *failing = calor_sieve_failing_threads(sieve, run);
  const GArray *threads = sieve->has_context_conditions ? calor_all_samples_by_thread(run) : NULL;
  Pass pass = { sieve->spans != NULL ? sieve : NULL, run };
  for (guint i = 0; threads != NULL && i < threads->len; i++) {
    if (failing[g_array_index(threads, CalorSampleSum, i).thread])
      pass.failing_threads = failing;
  }
  if (pass.timed != NULL || pass.failing_threads != NULL)
    return sum_samples(pass);
  GArray **kept = &((CalorRunData *)run)->samples_by_stack;
  if (g_once_init_enter(kept))
    g_once_init_leave(kept, sum_samples(pass));
  return g_array_ref(*kept);
}

/* `sieve` may be NULL. */
static GArray *sum_by_thread(const CalorSieve *sieve, const CalorRunData *run)
{
  g_autofree guint8 *classes = g_new(guint8, run->stream->stacks->len);
  Pass pass = { sieve != NULL && sieve->spans != NULL ? sieve : NULL, run, NULL, classes };
  for (guint32 stack = 0; stack < run->stream->stacks->len; stack++) {
    gboolean fails = sieve != NULL && calor_sieve_fails_stack(sieve, run, stack);
    classes[stack] = fails ? CLASS_FAILS : run->stacks[stack].activity;
    pass.class_stacks[classes[stack]] = stack;
  }
  return sum_samples(pass);
}

const GArray *calor_all_samples_by_thread(const CalorRunData *run)
{
  GArray **kept = &((CalorRunData *)run)->samples_by_thread;
  if (g_once_init_enter(kept))
    g_once_init_leave(kept, sum_by_thread(NULL, run));
  return *kept;
}

GArray *calor_samples_by_thread(const CalorSieve *sieve, const CalorRunData *run)
{
  g_autoptr(GArray) own =
      sieve->spans != NULL || sieve->node_fails != NULL ? sum_by_thread(sieve, run) : NULL;
  const GArray *all = own != NULL ? own : calor_all_samples_by_thread(run);
  g_autofree guint8 *failing = calor_sieve_failing_threads(sieve, run);
  GArray *sums = g_array_new(FALSE, FALSE, sizeof(CalorSampleSum));
  for (guint i = 0; i < all->len; i++) {
    if (!failing[g_array_index(all, CalorSampleSum, i).thread])
      g_array_append_vals(sums, &g_array_index(all, CalorSampleSum, i), 1);
  }
  return sums;
}
