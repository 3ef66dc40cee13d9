#include "sample-sums.h"

#include "code/code-map.h"

enum {
  /* A table may have so many cells besides two for each stack, or one for every few samples. */
  SPARE_CELLS = 65536,
  SAMPLES_PER_CELL = 4,
  /* How many stacks ahead one is fetched; in the order of nodes, they lie all over memory. */
  LOOK_AHEAD = 24,
  /* The kind of the stacks that fail. */
  NO_KIND = 0,
};

/* Samples add to the same metrics if their stacks are of one kind and they agree in being serial.
 */
typedef struct {
  guint32 *of_stacks; /* by index */
  GArray *stacks;     /* by kind: one of its own */
} Kinds;

typedef struct {
  guint32 *of_contexts;
  GArray *contexts;  /* by class: the index of one of its own */
  gboolean is_whole; /* every context passes, and the request tells none from another */
} Classes;

/* Each is made when it is first needed. */
struct CalorKeptSums {
  Kinds *kinds;
  CalorSampleCell *by_stack;   /* for whole classes */
  CalorSampleCell *by_context; /* and kind */
};

CalorKeptSums *calor_kept_sums_new(void)
{
  return g_new0(CalorKeptSums, 1);
}

void calor_kept_sums_free(CalorKeptSums *kept)
{
  if (kept->kinds != NULL) {
    g_free(kept->kinds->of_stacks);
    g_array_unref(kept->kinds->stacks);
  }
  g_free(kept->kinds);
  g_free(kept->by_stack);
  g_free(kept->by_context);
  g_free(kept);
}

/* A new array by address, equal for equal mixes of instructions. Its numbers go up to `highest`. */
static guint32 *number_mixes(const CalorProfile *profile, const CalorRunData *run, guint32 *highest)
{
  guint32 *numbers = g_new0(guint32, profile->addresses->len);
  if (!(profile->sides[run->result].info.families
        & (CALOR_METRICS_ARITHMETIC | CALOR_METRICS_INSTRUCTIONS)))
    return numbers;
  const CalorArithmeticMix *mixes = calor_address_arithmetics(profile);
  g_auto(CalorInternTable) ids = { 0 };
  for (guint32 address = 1; address < profile->addresses->len; address++) {
    guint32 words[sizeof *mixes / sizeof(guint32)];
    memcpy(words, &mixes[address], sizeof words);
    for (guint i = 0; i < G_N_ELEMENTS(words); i++)
      numbers[address] = calor_intern(&ids, numbers[address], words[i]);
  }
  *highest = ids.n_keys;
  return numbers;
}

static Kinds *find_kinds(const CalorProfile *profile, const CalorRunData *run)
{
  guint32 highest = 0;
  g_autofree guint32 *mixes = number_mixes(profile, run, &highest);
  g_autofree guint32 *known = g_new0(guint32, ((gsize)highest + 1) * CALOR_N_ACTIVITIES);
  Kinds kinds = { g_new(guint32, run->samples.stacks->len),
                  g_array_set_size(g_array_new(FALSE, TRUE, sizeof(guint32)), NO_KIND + 1) };
  for (guint32 i = 0; i < run->samples.stacks->len; i++) {
    guint32 stack = calor_sample_stack(run, i);
    const CalorStackInfo *info = &run->stacks[stack];
    guint32 *kind = &known[mixes[info->address] * CALOR_N_ACTIVITIES + info->activity];
    if (*kind == NO_KIND)
      *kind = g_array_append_val(kinds.stacks, stack)->len - 1;
    kinds.of_stacks[i] = *kind;
  }
  return g_memdup2(&kinds, sizeof kinds);
}

static const Kinds *get_kinds(const CalorProfile *profile, const CalorRunData *run)
{
  Kinds **kinds = &run->samples.kept->kinds;
  if (g_once_init_enter(kinds))
    g_once_init_leave(kinds, find_kinds(profile, run));
  return *kinds;
}

/* Splits the asked ones by serial time, and numbers them with no gaps. */
static Classes find_classes(const CalorSieve *sieve, const CalorRunData *run, const guint32 *asked)
{
  guint n_contexts = run->samples.contexts->len;
  Classes classes = { g_new(guint32, n_contexts), g_array_new(FALSE, FALSE, sizeof(guint32)),
                      TRUE };
  g_autofree guint32 *known = g_new0(guint32, 2 * (gsize)n_contexts);
  for (guint32 i = 0; i < n_contexts; i++) {
    CalorContext context = calor_sample_context(run, i);
    guint32 own = asked != NULL ? asked[i] : 0;
    gboolean passes = own != CALOR_NO_CLASS && calor_sieve_passes_context(sieve, run, &context);
    classes.is_whole &= passes && (asked == NULL || own == asked[0]);
    classes.of_contexts[i] = CALOR_NO_CLASS;
    if (!passes)
      continue;
    guint32 *number = &known[2 * (gsize)own + (context.region == CALOR_REGION_SERIAL)];
    if (*number == 0)
      *number = g_array_append_val(classes.contexts, i)->len;
    classes.of_contexts[i] = *number - 1;
  }
  return classes;
}

static void classes_clear(Classes *classes)
{
  g_free(classes->of_contexts);
  g_array_unref(classes->contexts);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Classes, classes_clear)

static gboolean fits(const CalorRunData *run, const CalorSampleLayout *layout)
{
  return (double)layout->n_classes * layout->n_sets * layout->n_keys <= (double)MAX(
             SPARE_CELLS + 2UL * run->samples.stacks->len, run->run->n_samples / SAMPLES_PER_CELL);
}

static const CalorSampleCell *keep(CalorSampleCell **kept, const CalorRunData *run,
                                   const CalorSampleLayout *layout)
{
  if (g_once_init_enter(kept))
    g_once_init_leave(kept, calor_sample_pass(run, layout, &(CalorSieve){ 0 }));
  return *kept;
}

/* New cells from the kept ones by context; NULL if those would be too many. */
static CalorSampleCell *join_contexts(const CalorRunData *run, const CalorSampleLayout *layout)
{
  CalorSampleLayout apart = *layout;
  apart.n_classes = run->samples.contexts->len;
  if (!fits(run, &apart))
    return NULL;
  g_autofree guint32 *each_its_own = g_new(guint32, apart.n_classes);
  for (guint32 i = 0; i < apart.n_classes; i++)
    each_its_own[i] = i;
  apart.classes = each_its_own;
  const CalorSampleCell *from = keep(&run->samples.kept->by_context, run, &apart);
  CalorSampleCell *cells = g_new0(CalorSampleCell, calor_sample_cell_count(layout));
  for (guint32 i = 0; i < apart.n_classes; i++, from += apart.n_keys) {
    for (guint32 key = 0; layout->classes[i] != CALOR_NO_CLASS && key < apart.n_keys; key++)
      calor_sample_cell_add(&cells[(gsize)layout->classes[i] * apart.n_keys + key],
                            from[key].cpu_ns, from[key].n_samples);
  }
  return cells;
}

static guint32 *sift_kinds(const CalorSieve *sieve, const CalorRunData *run, const Kinds *kinds)
{
  const CalorLeaf *order = calor_sieve_order(sieve, run);
  guint32 *keys = g_memdup2(kinds->of_stacks, run->samples.stacks->len * sizeof *keys);
  for (guint32 i = 0; i < run->samples.stacks->len; i++) {
    if (sieve->node_fails[order[i].node])
      keys[order[i].index] = NO_KIND;
  }
  return keys;
}

static inline void hand_over(const CalorSumRequest *request, CalorSampleSum *sum, guint32 stack,
                             guint32 like_stack, CalorSampleCell amount)
{
  if (amount.cpu_ns == 0 && amount.n_samples == 0)
    return;
  sum->stack = stack;
  sum->like_stack = like_stack;
  sum->amount = amount;
  request->take(sum, request->data);
}

static void hand_over_stacks(const CalorSieve *sieve, const CalorRunData *run,
                             const CalorSumRequest *request, CalorSampleSum sum,
                             const CalorSampleCell *cells)
{
  const CalorLeaf *order = calor_sieve_order(sieve, run);
  const Kinds *kinds = get_kinds(sieve->profile, run);
  for (guint32 i = 0, n = run->samples.stacks->len; i < n; i++) {
    guint32 ahead = order[MIN(i + LOOK_AHEAD, n - 1)].index;
    __builtin_prefetch(&cells[ahead]);
    __builtin_prefetch(&kinds->of_stacks[ahead]);
    if (sieve->node_fails != NULL && sieve->node_fails[order[i].node])
      continue;
    sum.node = request->by_stack ? order[i].node : 0;
    hand_over(request, &sum, order[i].stack,
              g_array_index(kinds->stacks, guint32, kinds->of_stacks[order[i].index]),
              cells[order[i].index]);
  }
}

gboolean calor_sum_samples(const CalorSieve *sieve, const CalorRunData *run,
                           CalorSumRequest request)
{
  g_auto(Classes) classes = find_classes(sieve, run, request.classes);
  if (classes.contexts->len == 0)
    return TRUE;
  gboolean is_timeless = !calor_sieve_divides_time(sieve);
  gboolean is_kept_by_stack =
      is_timeless && classes.is_whole && (request.by_stack || sieve->node_fails != NULL);
  const Kinds *kinds = request.by_stack || is_kept_by_stack ? NULL : get_kinds(sieve->profile, run);
  CalorSampleLayout layout = { classes.of_contexts, kinds != NULL ? kinds->of_stacks : NULL,
                               classes.contexts->len,
                               (kinds != NULL ? kinds->stacks : run->samples.stacks)->len,
                               request.by_frames ? sieve->frames->sets.n_keys + 1 : 1 };
  if (!fits(run, &layout))
    return FALSE;

  g_autofree guint32 *sifted = NULL;
  g_autofree CalorSampleCell *own = NULL;
  if (kinds != NULL && sieve->node_fails != NULL)
    layout.keys = sifted = sift_kinds(sieve, run, kinds);
  else if (kinds != NULL && is_timeless)
    own = join_contexts(run, &layout);
  if (own == NULL && !is_kept_by_stack)
    own = calor_sample_pass(run, &layout, sieve);
  const CalorSampleCell *cells = own ?: keep(&run->samples.kept->by_stack, run, &layout);

  for (guint32 class = 0; class < layout.n_classes; class ++) {
    CalorSampleSum sum = { .context = calor_sample_context(
                               run, g_array_index(classes.contexts, guint32, class)) };
    for (; sum.set < layout.n_sets; sum.set++, cells += layout.n_keys) {
      if (kinds == NULL)
        hand_over_stacks(sieve, run, &request, sum, cells);
      for (guint32 kind = NO_KIND + 1; kinds != NULL && kind < layout.n_keys; kind++) {
        guint32 stack = g_array_index(kinds->stacks, guint32, kind);
        hand_over(&request, &sum, stack, stack, cells[kind]);
      }
    }
  }
  return TRUE;
}

static void add_to_stack(const CalorSampleSum *sum, gpointer stacks_s)
{
  ((double *)stacks_s)[sum->stack] += sum->amount.cpu_ns / 1e9;
}

double *calor_sum_stacks(const CalorSieve *sieve, const CalorRunData *run)
{
  double *stacks_s = g_new0(double, run->stream->stacks->len);
  calor_sum_samples(sieve, run,
                    (CalorSumRequest){ .by_stack = TRUE, .take = add_to_stack, .data = stacks_s });
  return stacks_s;
}
