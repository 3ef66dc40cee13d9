#include "tally.h"

#include "event-metrics.h"
#include "sorted-times.h"

typedef struct {
  CalorTally *tally;
  guint groupings;
  GArray *items, *values;
  /* An event mostly belongs to the item that its node had last. Indexes count from 1. */
  guint32 *last_of_node;
  gboolean is_in_order; /* a context that was left hardly comes again, so none is looked up */
  CalorInternTable contexts, further;
  GArray *further_items, *portions;
  guint32 run;
  guint32 *owners; /* by thread: the first that the groupings do not tell from it */
} Counter;

#define OF_THREADS ((1U << CALOR_BY_RANK) - (1U << CALOR_FIRST_ACTOR))

static guint32 *find_owners(guint groupings, const CalorRunData *run)
{
  guint n_threads = run->stream->threads->len;
  if (!(groupings & OF_THREADS))
    return run->leaders != NULL && groupings & 1U << CALOR_BY_RANK
               ? g_memdup2(run->leaders, n_threads * sizeof(guint32))
               : g_new0(guint32, n_threads);
  guint32 *owners = g_new(guint32, n_threads);
  g_auto(CalorInternTable) paths = { 0 };
  g_autofree guint32 *firsts = g_new(guint32, (gsize)n_threads * CALOR_N_ACTOR_KINDS + 1);
  for (guint32 thread = 0; thread < n_threads; thread++) {
    guint32 path = 0, n_known = paths.n_keys;
    for (guint kind = 0; kind < CALOR_N_ACTOR_KINDS; kind++) {
      if (groupings & 1U << (CALOR_FIRST_ACTOR + kind))
        path = calor_intern(&paths, path, run->actors[thread][kind]);
    }
    owners[thread] = firsts[path] = path > n_known ? thread : firsts[path];
  }
  return owners;
}

static CalorContext wanted_context(const Counter *counter, const CalorContext *context)
{
  guint groupings = counter->groupings;
  guint of_objects = 1U << CALOR_BY_SYNC_OBJECT | 1U << CALOR_BY_BARRIER
                     | 1U << CALOR_BY_MPI_FUNCTION | 1U << CALOR_BY_FILE
                     | 1U << CALOR_BY_MEMORY_OBJECT;
  return (CalorContext){
    counter->owners[context->thread],
    groupings & of_objects ? context->object : 0,
    groupings & (1U << CALOR_BY_CORE | 1U << CALOR_BY_PACKAGE) ? context->cpu : 0,
    groupings & 1U << CALOR_BY_REGION ? context->region : 0,
    groupings & 1U << CALOR_BY_TASK ? context->task : 0,
  };
}

static guint32 *find_slot(Counter *counter, const CalorItem *item, guint32 set)
{
  const CalorContext *context = &item->context;
  guint32 variant = calor_intern(&counter->contexts, calor_pack_ids(context->thread, context->cpu),
                                 calor_pack_ids(context->object, context->region));
  guint32 id = calor_intern(&counter->further, calor_pack_ids(item->node, set),
                            calor_pack_ids(variant, context->task));
  g_array_set_size(counter->further_items, counter->further.n_keys + 1);
  return &g_array_index(counter->further_items, guint32, id);
}

static double *find_sums(Counter *counter, CalorItem wanted, guint32 set)
{
  guint32 *index = &counter->last_of_node[wanted.node];
  const CalorItem *last =
      *index != 0 ? &g_array_index(counter->items, CalorItem, *index - 1) : NULL;
  if (last != NULL
      && (memcmp(&last->context, &wanted.context, sizeof wanted.context) != 0
          || calor_item_set(counter->tally, last) != set)) {
    if (!counter->is_in_order)
      *find_slot(counter, last, calor_item_set(counter->tally, last)) = *index;
    *index = counter->is_in_order ? 0 : *find_slot(counter, &wanted, set);
  }
  if (*index == 0) {
    wanted.first_value = counter->values->len;
    g_array_set_size(counter->values, wanted.first_value + counter->tally->n_slots);
    memset(&g_array_index(counter->values, double, wanted.first_value), 0,
           counter->tally->n_slots * sizeof(double));
    *index = g_array_append_val(counter->items, wanted)->len;
    if (counter->tally->item_sets != NULL)
      g_array_append_val(counter->tally->item_sets, set);
  }
  return &g_array_index(counter->values, double,
                        g_array_index(counter->items, CalorItem, *index - 1).first_value);
}

/* An event that is in no group, as serial time is in no barrier, has no place in the tree. */
static gboolean has_groups(const CalorProfile *profile, const CalorRunData *run,
                           const CalorRunEvent *event, guint groupings)
{
  for (CalorGrouping by = CALOR_BY_SYNC_OBJECT; groupings >> by != 0; by++) {
    if (groupings & 1U << by && calor_context_group(profile, run, &event->context, by) == 0)
      return FALSE;
  }
  return TRUE;
}

static inline void count(Counter *counter, CalorMetricSums *sums, const CalorRunData *run,
                         const CalorRunEvent *event, CalorPortion portion)
{
  const CalorSieve *sieve = sums->sieve;
  if (portion.share == 0 || !has_groups(sieve->profile, run, event, counter->groupings))
    return;
  gboolean is_by_line = (counter->groupings & 1U << CALOR_BY_SOURCE_LINE) != 0;
  gboolean has_node = counter->tally->has_stacks || event->series != CALOR_SERIES_SAMPLED;
  CalorItem item = { has_node ? calor_sieve_node(sieve, run, event, is_by_line) : 0, counter->run,
                     run->result, wanted_context(counter, &event->context) };
  sums->sums = find_sums(counter, item, portion.set);
  calor_event_add(sums, run, event, portion.share);
  sums->sums[0] = 0;
}

static void count_by_frames(Counter *counter, CalorMetricSums *sums, const CalorRunData *run,
                            const CalorRunEvent *event)
{
  calor_sieve_divide(sums->sieve, run, event, counter->portions);
  double in_time = (double)calor_sieve_overlap_ns(sums->sieve, event->span)
                   / (double)(event->span.end_ns - event->span.start_ns);
  for (guint i = 0; i < counter->portions->len; i++) {
    CalorPortion portion = g_array_index(counter->portions, CalorPortion, i);
    sums->frame_share = portion.share / in_time;
    portion.set = counter->tally->item_sets != NULL ? portion.set : 0;
    count(counter, sums, run, event, portion);
  }
}

/* Whether all threads with samples that pass have one owner, and which. */
static gboolean find_only_owner(const Counter *counter, const CalorSieve *sieve,
                                const CalorRunData *run, guint32 *owner)
{
  if (run->leaders == NULL && !(counter->groupings & OF_THREADS))
    return TRUE;
  const GArray *sums = calor_all_samples_by_thread(run);
  g_autofree guint8 *failing = calor_sieve_failing_threads(sieve, run);
  gboolean is_found = FALSE;
  for (guint i = 0; i < sums->len; i++) {
    guint32 thread = g_array_index(sums, CalorSampleSum, i).thread;
    if (failing[thread])
      continue;
    if (is_found && counter->owners[thread] != *owner)
      return FALSE;
    *owner = counter->owners[thread];
    is_found = TRUE;
  }
  return TRUE;
}

typedef struct {
  guint64 node;
  guint index;
} Placed;

/* Those that pass. In this order, all that follows reads its items one after another. */
static GArray *order_by_node(const Counter *counter, const CalorSieve *sieve,
                             const CalorRunData *run, const GArray *sums)
{
  GArray *order = g_array_set_size(g_array_new(FALSE, FALSE, sizeof(Placed)), sums->len);
  guint n_passing = 0;
  for (guint i = 0; i < sums->len; i++) {
    guint32 stack = g_array_index(sums, CalorSampleSum, i).stack;
    g_array_index(order, Placed, n_passing) =
        (Placed){ counter->tally->has_stacks ? calor_sieve_leaf(sieve, run, stack) : 0, i };
    n_passing += !calor_sieve_fails_stack(sieve, run, stack);
  }
  calor_sort_by_time(g_array_set_size(order, n_passing));
  return order;
}

static void reserve(GArray *array, guint n_more)
{
  guint length = array->len;
  g_array_set_size(g_array_set_size(array, length + n_more), length);
}

/* Returns FALSE where samples must be taken one by one. */
static gboolean count_sample_sums(Counter *counter, CalorMetricSums *to, const CalorRunData *run)
{
  const CalorSieve *sieve = to->sieve;
  if (counter->groupings >> CALOR_BY_CORE != 0 || !calor_sieve_is_plain(sieve) || run->load != NULL)
    return FALSE;
  gboolean needs_stacks = counter->tally->has_stacks
                          || to->families & (CALOR_METRICS_ARITHMETIC | CALOR_METRICS_INSTRUCTIONS);
  guint32 owner = 0;
  /* Sums by stack can be sifted by code with no pass, and those by thread are fewer. */
  gboolean is_by_stack = (needs_stacks || (sieve->node_fails != NULL && sieve->spans == NULL))
                         && find_only_owner(counter, sieve, run, &owner);
  if (needs_stacks && !is_by_stack)
    return FALSE;
  g_autoptr(GArray) sums =
      is_by_stack ? calor_samples_by_stack(sieve, run) : calor_samples_by_thread(sieve, run);
  const CalorSampleSum *all = (const CalorSampleSum *)sums->data;
  g_autoptr(GArray) order = order_by_node(counter, sieve, run, sums);
  const Placed *placed = (const Placed *)order->data;
  reserve(counter->items, order->len);
  reserve(counter->values, order->len * counter->tally->n_slots);
  for (guint i = 0; i < order->len; i++) {
    __builtin_prefetch(&all[placed[MIN(i + 16, order->len - 1)].index]);
    __builtin_prefetch(&run->stacks[all[placed[MIN(i + 8, order->len - 1)].index].stack]);
    const CalorSampleSum *sum = &all[placed[i].index];
    CalorItem item = { (guint32)placed[i].node,
                       counter->run,
                       run->result,
                       { is_by_stack ? owner : counter->owners[sum->thread] } };
    to->sums = find_sums(counter, item, 0);
    calor_sample_sum_add(to, run, sum);
    to->sums[0] = 0;
  }
  return TRUE;
}

static void count_run(Counter *counter, CalorMetricSums sums, guint32 index)
{
  const CalorSieve *sieve = sums.sieve;
  const CalorRunData *run = &g_array_index(sieve->profile->runs, CalorRunData, index);
  /* A job's events are those of one rank after another. */
  guint of_contexts =
      counter->groupings
      & ~(1U << CALOR_BY_RANK | 1U << CALOR_BY_HOST | ((1U << CALOR_FIRST_ACTOR) - 1));
  counter->is_in_order =
      of_contexts == 0 && sieve->profile->sides[run->result].job->members->len > 1;
  sums.families &= sieve->profile->sides[run->result].info.families;
  counter->run = index;
  g_autofree guint32 *owners = counter->owners = find_owners(counter->groupings, run);
  guint series = calor_series_of(sums.families);
  if (series & CALOR_SERIES_BIT(SAMPLED) && count_sample_sums(counter, &sums, run))
    series &= ~CALOR_SERIES_BIT(SAMPLED);
  CalorRunEvent event;
  for (CalorEventIter iter = { run, series }; calor_event_next(&iter, &event);) {
    if (sieve->frames != NULL)
      count_by_frames(counter, &sums, run, &event);
    else
      count(counter, &sums, run, &event,
            (CalorPortion){ 0, calor_sieve_share(sieve, run, &event) });
  }
}

static void sort_by_node(CalorTally *tally, const GArray *items, guint32 n_nodes)
{
  tally->n_items = items->len;
  tally->items = g_new(CalorItem, items->len);
  tally->first = g_new0(guint32, n_nodes + 1);
  for (guint i = 0; i < items->len; i++)
    tally->first[g_array_index(items, CalorItem, i).node]++;
  for (guint32 node = 1; node <= n_nodes; node++)
    tally->first[node] += tally->first[node - 1];
  for (guint i = items->len; i > 0; i--) {
    const CalorItem *item = &g_array_index(items, CalorItem, i - 1);
    tally->items[--tally->first[item->node]] = *item;
  }
}

CalorTally calor_tally(const CalorSieve *sieve, CalorMetricFamily families, guint groupings,
                       gboolean with_stacks)
{
  CalorTally tally = { .has_stacks = with_stacks, .n_slots = 1 };
  for (CalorMetric metric = 0; metric < CALOR_N_METRICS; metric++) {
    const CalorMetricInfo *info = calor_metric_info(metric);
    if (info->family & families && info->derive == NULL)
      tally.slots[metric] = tally.n_slots++;
  }
  tally.first_event_slot = tally.n_slots;
  if (families & CALOR_METRICS_EVENTS) {
    tally.events = sieve->profile->events;
    tally.n_slots += tally.events->n_events;
  }
  g_autoptr(GArray) items = g_array_new(FALSE, FALSE, sizeof(CalorItem));
  g_autofree guint32 *last_of_node = g_new0(guint32, sieve->view->n_nodes);
  g_autoptr(GArray) further_items = g_array_new(FALSE, TRUE, sizeof(guint32));
  g_autoptr(GArray) portions = g_array_new(FALSE, FALSE, sizeof(CalorPortion));
  if (groupings & 1U << CALOR_BY_FRAME_DOMAIN) {
    tally.sets =
        g_memdup2(sieve->frames->sets.keys, (sieve->frames->sets.n_keys + 1) * sizeof(CalorKey));
    tally.item_sets = g_array_new(FALSE, FALSE, sizeof(guint32));
  }
  Counter counter = { &tally,
                      groupings,
                      items,
                      g_array_new(FALSE, FALSE, sizeof(double)),
                      last_of_node,
                      .further_items = further_items,
                      .portions = portions };
  for (guint32 index = 0; index < sieve->profile->runs->len; index++)
    count_run(
        &counter,
        (CalorMetricSums){ sieve, families, tally.slots, tally.first_event_slot, .frame_share = 1 },
        index);
  calor_intern_table_clear(&counter.contexts);
  calor_intern_table_clear(&counter.further);
  tally.values = (double *)g_array_free(counter.values, FALSE);
  sort_by_node(&tally, items, sieve->view->n_nodes);
  return tally;
}

void calor_tally_clear(CalorTally *tally)
{
  g_free(tally->items);
  g_free(tally->first);
  g_free(tally->values);
  g_free(tally->sets);
  g_clear_pointer(&tally->item_sets, g_array_unref);
}
