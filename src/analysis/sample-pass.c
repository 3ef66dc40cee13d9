#include "sample-pass.h"

#include "parallel.h"
#include "sorted-times.h"

#include <math.h>

enum {
  /* How many samples ahead the cell of a stack is fetched; they lie all over memory. */
  LOOK_AHEAD = 32,
  /* A pass is shared among processors, each with cells of its own. */
  MAX_SHARES = 4,
  LEAST_SAMPLES_PER_SHARE = 131072,
  BLOCKS_PER_TURN = 64,
  /* A stretch that is further from the last one is searched for. */
  NEAR_STRETCHES = 8,
};

/* Until the next one, the sieve treats all of a process's time alike. */
typedef struct {
  guint64 start_ns;
  guint32 offset; /* of the cells of its set */
  gboolean is_in_time;
  float in_set, outside; /* the parts of it that pass: in its set, and outside any frame */
} Stretch;

typedef struct {
  gsize offset; /* of the cells of its class */
  guint32 process;
  gboolean passes;
} Target;

typedef struct {
  const CalorRunData *run;
  const CalorSampleLayout *layout;
  Target *targets;      /* by context */
  GPtrArray *stretches; /* by process; the last of each never starts */
  const GArray *shared; /* those of every process, if there are no frames; else NULL */
  guint32 outside_offset;
  guint n_shares;
  int next_turn;
  CalorSampleCell *cells[MAX_SHARES];
} Pass;

static guint32 set_offset(const CalorSampleLayout *layout, guint32 set)
{
  return layout->n_sets > 1 ? set * layout->n_keys : 0;
}

/* Merges the edges of the sieve's times with those of the process's frames. */
static GArray *find_stretches(const Pass *pass, const CalorSieve *sieve, guint32 process)
{
  const GArray *frames = calor_sieve_frame_stretches(sieve, pass->run, process);
  guint n_frames = frames != NULL ? frames->len : 0;
  guint n_edges = sieve->spans != NULL ? 2 * sieve->spans->len : 0;
  const guint64 *edges_ns = n_edges > 0 ? (const guint64 *)sieve->spans->data : NULL;
  GArray *stretches = g_array_new(FALSE, FALSE, sizeof(Stretch));
  guint64 time_ns = 0;
  for (guint frame = 0, edge = 0; time_ns < G_MAXUINT64;) {
    while (edge < n_edges && edges_ns[edge] <= time_ns)
      edge++;
    while (frame < n_frames && g_array_index(frames, CalorFrameStretch, frame).start_ns <= time_ns)
      frame++;
    Stretch stretch = { time_ns, .is_in_time = sieve->spans == NULL || edge % 2 == 1 };
    stretch.in_set = stretch.is_in_time ? 1 : 0;
    if (stretch.is_in_time && frame > 0) {
      const CalorFrameStretch *in = &g_array_index(frames, CalorFrameStretch, frame - 1);
      stretch.offset = set_offset(pass->layout, in->set);
      stretch.in_set = sieve->set_fails[in->set] ? 0 : in->share;
      stretch.outside = sieve->set_fails[CALOR_NO_FRAME] ? 0 : 1 - in->share;
    }
    g_array_append_val(stretches, stretch);
    time_ns = edge < n_edges ? edges_ns[edge] : G_MAXUINT64;
    if (frame < n_frames)
      time_ns = MIN(time_ns, g_array_index(frames, CalorFrameStretch, frame).start_ns);
  }
  return g_array_append_vals(stretches, &(Stretch){ G_MAXUINT64 }, 1);
}

static const Stretch *seek(const GArray *stretches, const Stretch *near, guint64 time_ns)
{
  for (guint i = 0; i < NEAR_STRETCHES; i++) {
    if (time_ns < near->start_ns)
      near--;
    else if (time_ns >= near[1].start_ns)
      near++;
    else
      return near;
  }
  return &g_array_index(stretches, Stretch, calor_count_before(stretches, time_ns + 1) - 1);
}

static inline double overlap_ns(const Stretch *stretch, CalorTimeSpan span)
{
  return (double)(gint64)(MIN(stretch[1].start_ns, span.end_ns)
                          - MAX(stretch->start_ns, span.start_ns));
}

/* A sample counts if its last moment is in time, and then frames divide it as they do its time. */
static void divide(const Pass *pass, CalorSampleCell *cell, const Stretch *first,
                   CalorTimeSpan span, double cpu_ns)
{
  const Stretch *end = first;
  double in_time_ns = 0, outside_ns = 0;
  for (; end->start_ns < span.end_ns; end++) {
    in_time_ns += end->is_in_time ? overlap_ns(end, span) : 0;
    outside_ns += end->outside * overlap_ns(end, span);
  }
  double rate = cpu_ns / (double)(span.end_ns - span.start_ns);
  double per_count_ns = end[-1].is_in_time ? in_time_ns : INFINITY;
  /* What goes to one cell is divided at once, so that a whole sample is exactly one. */
  double in_set_ns = 0;
  for (const Stretch *at = first; at < end; at++) {
    in_set_ns += at->in_set * overlap_ns(at, span);
    if (at + 1 == end || at[1].offset != at->offset) {
      calor_sample_cell_add(cell + at->offset, in_set_ns * rate, in_set_ns / per_count_ns);
      in_set_ns = 0;
    }
  }
  if (outside_ns > 0)
    calor_sample_cell_add(cell + pass->outside_offset, outside_ns * rate,
                          outside_ns / per_count_ns);
}

/* `last` has the stretch that each process was in last, or is NULL where all time passes. Where
 * this is inlined the compiler knows that and `has_keys`, so each loop has only its own steps. */
G_ALWAYS_INLINE static inline void add_block(const Pass *pass, CalorSampleCell *cells, gsize block,
                                             gboolean has_keys, const Stretch **last)
{
  const CalorEventTable *table = pass->run->series[CALOR_SERIES_SAMPLED];
  const guint64 *times_ns = (const guint64 *)table->start_ns->data;
  const gint64 *amounts_ns = calor_table_values(table, 0);
  const guint32 *stacks = pass->run->samples.stack_indexes;
  const guint32 *contexts = pass->run->samples.context_indexes, *keys = pass->layout->keys;
  const guint64 elapsed_ns = pass->run->run->elapsed_ns;
  const Target *targets = pass->targets;
  gsize end = MIN((block + 1) * CALOR_SAMPLE_BLOCK, table->n_events);
  gsize look_ahead = end + LOOK_AHEAD <= table->n_events ? LOOK_AHEAD : 0;
  for (gsize i = block * CALOR_SAMPLE_BLOCK; i < end; i++) {
    const Target *target = &targets[contexts[i]];
    if (!target->passes)
      continue;
    CalorSampleCell *cell = &cells[target->offset + (has_keys ? keys[stacks[i]] : stacks[i])];
    if (has_keys)
      __builtin_prefetch(&keys[stacks[i + look_ahead]]);
    else
      __builtin_prefetch(&cells[target->offset + stacks[i + look_ahead]], 1);
    if (last == NULL) {
      calor_sample_cell_add(cell, (double)amounts_ns[i], 1);
      continue;
    }
    CalorTimeSpan span = calor_span_ending(times_ns[i], amounts_ns[i], elapsed_ns);
    const Stretch *at = last[target->process];
    if (G_UNLIKELY(span.start_ns < at->start_ns || span.start_ns >= at[1].start_ns))
      at = last[target->process] = seek(pass->stretches->pdata[target->process], at, span.start_ns);
    if (G_UNLIKELY(span.end_ns > at[1].start_ns || at->outside > 0))
      divide(pass, cell, at, span, (double)amounts_ns[i]);
    else if (at->in_set > 0)
      calor_sample_cell_add(cell + at->offset, (double)amounts_ns[i] * at->in_set, at->in_set);
  }
}

/* The one stretch that all of a block lies in, or NULL. */
static const Stretch *stretch_around(const Pass *pass, gsize block)
{
  if (pass->shared == NULL)
    return NULL;
  CalorTimeSpan span = pass->run->samples.blocks[block];
  const Stretch *at = seek(pass->shared, (const Stretch *)pass->shared->data, span.start_ns);
  return span.end_ns <= at[1].start_ns ? at : NULL;
}

/* Returns its first block. A share that has a busy processor, or blocks that pass, takes fewer. */
static gsize take_turn(Pass *pass)
{
  return (gsize)g_atomic_int_add(&pass->next_turn, 1) * BLOCKS_PER_TURN;
}

static void add_share(guint share, gpointer data)
{
  Pass *pass = data;
  CalorSampleCell *cells = pass->cells[share] =
      g_new0(CalorSampleCell, calor_sample_cell_count(pass->layout));
  g_autofree const Stretch **last = g_new(const Stretch *, pass->stretches->len);
  for (guint i = 0; i < pass->stretches->len; i++)
    last[i] = (const Stretch *)((GArray *)pass->stretches->pdata[i])->data;
  gboolean has_keys = pass->layout->keys != NULL;
  for (gsize block = take_turn(pass); block * CALOR_SAMPLE_BLOCK < pass->run->run->n_samples;
       block = (block + 1) % BLOCKS_PER_TURN != 0 ? block + 1 : take_turn(pass)) {
    const Stretch *around = stretch_around(pass, block);
    if (around == NULL && has_keys)
      add_block(pass, cells, block, TRUE, last);
    else if (around == NULL)
      add_block(pass, cells, block, FALSE, last);
    else if (around->is_in_time && has_keys)
      add_block(pass, cells, block, TRUE, NULL);
    else if (around->is_in_time)
      add_block(pass, cells, block, FALSE, NULL);
  }
}

CalorSampleCell *calor_sample_pass(const CalorRunData *run, const CalorSampleLayout *layout,
                                   const CalorSieve *sieve)
{
  gsize n_cells = calor_sample_cell_count(layout);
  if (n_cells == 0)
    return NULL;
  g_autofree Target *targets = g_new(Target, run->samples.contexts->len);
  for (guint32 i = 0; i < run->samples.contexts->len; i++) {
    targets[i] = (Target){ (gsize)layout->classes[i] * layout->n_sets * layout->n_keys,
                           calor_event_process(run, calor_sample_context(run, i).thread),
                           layout->classes[i] != CALOR_NO_CLASS };
  }
  g_autoptr(GPtrArray) stretches = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
  Pass pass = { run, layout, targets, stretches,
                .outside_offset = set_offset(layout, CALOR_NO_FRAME) };
  while (stretches->len < run->stream->processes->len)
    g_ptr_array_add(stretches, find_stretches(&pass, sieve, stretches->len));
  pass.shared = sieve->frames == NULL ? stretches->pdata[0] : NULL;
  pass.n_shares = CLAMP(run->run->n_samples / MAX(LEAST_SAMPLES_PER_SHARE, 4 * n_cells), 1,
                        MIN(g_get_num_processors(), MAX_SHARES));
  calor_run_in_parallel(pass.n_shares, add_share, &pass);
  for (guint share = 1; share < pass.n_shares; share++) {
    g_autofree CalorSampleCell *more = pass.cells[share];
    for (gsize i = 0; i < n_cells; i++)
      calor_sample_cell_add(&pass.cells[0][i], more[i].cpu_ns, more[i].n_samples);
  }
  return pass.cells[0];
}
