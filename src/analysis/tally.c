#include "tally.h"

#include "event-metrics.h"

typedef struct {
  CalorTally *tally;
  CalorTallyPlan plan;
  gsize capacity; /* of the tally's items, which are in the order of their making */
  /* An event mostly belongs to the item that its node had last. Indexes count from 1. */
  guint32 *last_of_node;
  gboolean is_in_order; /* a context that was left hardly comes again, so none is looked up */
  CalorInternTable contexts, further;
  GArray *further_items, *portions;
  /* Of the run that is being counted. */
  const CalorRunData *run;
  guint32 run_index;
  guint32 *owners; /* by thread: the first that the divisions do not tell from it */
  CalorMetricSums sums;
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
  guint groupings = counter->plan.divisions;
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

/* Equal for contexts that differ in nothing but their tasks. */
static guint32 variant_of(Counter *counter, const CalorContext *context)
{
  return calor_intern(&counter->contexts, calor_pack_ids(context->thread, context->cpu),
                      calor_pack_ids(context->object, context->region));
}

static guint32 *find_slot(Counter *counter, const CalorItem *item, guint32 set)
{
  guint32 id =
      calor_intern(&counter->further, calor_pack_ids(item->node, set),
                   calor_pack_ids(variant_of(counter, &item->context), item->context.task));
  g_array_set_size(counter->further_items, counter->further.n_keys + 1);
  return &g_array_index(counter->further_items, guint32, id);
}

static void make_room(Counter *counter, gsize n_more)
{
  CalorTally *tally = counter->tally;
  if (tally->n_items + n_more <= counter->capacity)
    return;
  counter->capacity = MAX(2 * counter->capacity, tally->n_items + n_more);
  tally->items = g_renew(CalorItem, tally->items, counter->capacity);
  tally->values = g_renew(double, tally->values, counter->capacity * tally->n_slots);
}

/* Returns its index, from 1. */
static guint32 add_item(Counter *counter, CalorItem item, guint32 set)
{
  CalorTally *tally = counter->tally;
  make_room(counter, 1);
  item.first_value = tally->n_items * tally->n_slots;
  memset(&tally->values[item.first_value], 0, tally->n_slots * sizeof(double));
  tally->items[tally->n_items] = item;
  if (tally->item_sets != NULL)
    g_array_append_val(tally->item_sets, set);
  return ++tally->n_items;
}

/* Points the counter's sums to the values of an item. */
static void choose_item(Counter *counter, guint32 node, const CalorContext *context, guint32 set)
{
  const CalorTally *tally = counter->tally;
  CalorItem wanted = { node, counter->run_index, counter->run->result,
                       wanted_context(counter, context) };
  guint32 *index = &counter->last_of_node[node];
  const CalorItem *last = *index != 0 ? &tally->items[*index - 1] : NULL;
  if (last != NULL && last->run != wanted.run) {
    *index = 0;
  } else if (last != NULL
             && (memcmp(&last->context, &wanted.context, sizeof wanted.context) != 0
                 || calor_item_set(tally, last) != set)) {
    if (!counter->is_in_order)
      *find_slot(counter, last, calor_item_set(tally, last)) = *index;
    *index = counter->is_in_order ? 0 : *find_slot(counter, &wanted, set);
  }
  if (*index == 0)
    *index = add_item(counter, wanted, set);
  counter->sums.sums = &tally->values[(gsize)(*index - 1) * tally->n_slots];
}

/* An event that is in no group, as serial time is in no barrier, has no place in the tree. */
static gboolean has_groups(const Counter *counter, const CalorContext *context)
{
  guint groupings = counter->plan.groupings;
  for (CalorGrouping by = CALOR_BY_SYNC_OBJECT; groupings >> by != 0; by++) {
    if (groupings & 1U << by
        && calor_context_group(counter->sums.sieve->profile, counter->run, context, by) == 0)
      return FALSE;
  }
  return TRUE;
}

static inline void count(Counter *counter, const CalorRunEvent *event, CalorPortion portion)
{
  if (portion.share == 0 || !has_groups(counter, &event->context))
    return;
  gboolean is_by_line = (counter->plan.groupings & 1U << CALOR_BY_SOURCE_LINE) != 0;
  guint32 node = calor_tally_has_stacks(counter->tally) || event->series != CALOR_SERIES_SAMPLED
                     ? calor_sieve_node(counter->sums.sieve, counter->run, event, is_by_line)
                     : 0;
  choose_item(counter, node, &event->context, portion.set);
  calor_event_add(&counter->sums, counter->run, event, portion.share);
  counter->sums.sums[0] = 0;
}

static void count_by_frames(Counter *counter, const CalorRunEvent *event)
{
  const CalorSieve *sieve = counter->sums.sieve;
  calor_sieve_divide(sieve, counter->run, event, counter->portions);
  double in_time = (double)calor_sieve_overlap_ns(sieve, event->span)
                   / (double)(event->span.end_ns - event->span.start_ns);
  for (guint i = 0; i < counter->portions->len; i++) {
    CalorPortion portion = g_array_index(counter->portions, CalorPortion, i);
    counter->sums.frame_share = portion.share / in_time;
    portion.set = counter->tally->item_sets != NULL ? portion.set : 0;
    count(counter, event, portion);
  }
}

static void count_sum(const CalorSampleSum *sum, gpointer data)
{
  Counter *counter = data;
  choose_item(counter, sum->node, &sum->context, sum->set);
  calor_sample_sum_add(&counter->sums, counter->run, sum);
  counter->sums.sums[0] = 0;
}

/* A new array by the contexts of the run's samples, equal for those that share their items. */
static guint32 *classify_contexts(Counter *counter)
{
  guint n_contexts = counter->run->samples.contexts->len;
  guint32 *classes = g_new(guint32, n_contexts);
  g_auto(CalorInternTable) ids = { 0 };
  for (guint32 i = 0; i < n_contexts; i++) {
    CalorContext context = calor_sample_context(counter->run, i);
    CalorContext wanted = wanted_context(counter, &context);
    classes[i] = has_groups(counter, &context)
                     ? calor_intern(&ids, variant_of(counter, &wanted), wanted.task) - 1
                     : CALOR_NO_CLASS;
  }
  return classes;
}

/* Returns FALSE where samples must be taken one by one. */
static gboolean count_sample_sums(Counter *counter)
{
  const CalorTally *tally = counter->tally;
  if (counter->run->load != NULL || counter->plan.takes_each_sample)
    return FALSE;
  g_autofree guint32 *classes = classify_contexts(counter);
  if (calor_tally_has_stacks(tally))
    make_room(counter, counter->run->samples.stacks->len);
  counter->is_in_order = TRUE;
  return calor_sum_samples(counter->sums.sieve, counter->run,
                           (CalorSumRequest){ classes, calor_tally_has_stacks(tally),
                                              tally->item_sets != NULL, count_sum, counter });
}

static void count_run(Counter *counter, guint32 index)
{
  const CalorSieve *sieve = counter->sums.sieve;
  const CalorRunData *run = counter->run =
      &g_array_index(sieve->profile->runs, CalorRunData, index);
  const CalorSide *side = &sieve->profile->sides[run->result];
  counter->run_index = index;
  counter->sums.families = counter->plan.families & side->info.families;
  calor_intern_table_clear(&counter->further);
  g_array_set_size(counter->further_items, 0);
  g_autofree guint32 *owners = counter->owners = find_owners(counter->plan.divisions, run);
  guint series = calor_series_of(counter->sums.families);
  if (series & CALOR_SERIES_BIT(SAMPLED) && count_sample_sums(counter))
    series &= ~CALOR_SERIES_BIT(SAMPLED);
  /* A job's events are those of one rank after another. */
  guint in_order = CALOR_CODE_GROUPINGS | 1U << CALOR_BY_RANK | 1U << CALOR_BY_HOST;
  counter->is_in_order = (counter->plan.divisions & ~in_order) == 0 && side->job->members->len > 1;
  CalorRunEvent event;
  for (CalorEventIter iter = { run, series }; calor_event_next(&iter, &event);) {
    if (sieve->frames != NULL)
      count_by_frames(counter, &event);
    else
      count(counter, &event, (CalorPortion){ 0, calor_sieve_share(sieve, run, &event) });
  }
}

static void sort_by_node(CalorTally *tally, guint32 n_nodes)
{
  gboolean is_sorted = TRUE;
  tally->first = g_new0(guint32, n_nodes + 1);
  for (guint32 i = 0; i < tally->n_items; i++) {
    tally->first[tally->items[i].node + 1]++;
    is_sorted &= i == 0 || tally->items[i - 1].node <= tally->items[i].node;
  }
  for (guint32 node = 1; node <= n_nodes; node++)
    tally->first[node] += tally->first[node - 1];
  if (is_sorted)
    return;
  g_autofree CalorItem *unsorted = tally->items;
  g_autofree guint32 *next = g_memdup2(tally->first, n_nodes * sizeof *next);
  tally->items = g_new(CalorItem, tally->n_items);
  for (guint32 i = 0; i < tally->n_items; i++)
    tally->items[next[unsorted[i].node]++] = unsorted[i];
}

CalorTally calor_tally(const CalorSieve *sieve, CalorTallyPlan plan)
{
  CalorTally tally = { .divisions = plan.divisions, .n_slots = 1 };
  for (CalorMetric metric = 0; metric < CALOR_N_METRICS; metric++) {
    const CalorMetricInfo *info = calor_metric_info(metric);
    if (info->family & plan.families && info->derive == NULL)
      tally.slots[metric] = tally.n_slots++;
  }
  tally.first_event_slot = tally.n_slots;
  if (plan.families & CALOR_METRICS_EVENTS) {
    tally.events = sieve->profile->events;
    tally.n_slots += tally.events->n_events;
  }
  g_autofree guint32 *last_of_node = g_new0(guint32, sieve->view->n_nodes);
  g_autoptr(GArray) further_items = g_array_new(FALSE, TRUE, sizeof(guint32));
  g_autoptr(GArray) portions = g_array_new(FALSE, FALSE, sizeof(CalorPortion));
  if (calor_tally_divides(&tally, CALOR_BY_FRAME_DOMAIN)) {
    tally.sets =
        g_memdup2(sieve->frames->sets.keys, (sieve->frames->sets.n_keys + 1) * sizeof(CalorKey));
    tally.item_sets = g_array_new(FALSE, FALSE, sizeof(guint32));
  }
  Counter counter = {
    &tally,
    plan,
    .last_of_node = last_of_node,
    .further_items = further_items,
    .portions = portions,
    .sums = { sieve, .slots = tally.slots, tally.first_event_slot, .frame_share = 1 },
  };
  for (guint32 index = 0; index < sieve->profile->runs->len; index++)
    count_run(&counter, index);
  calor_intern_table_clear(&counter.contexts);
  calor_intern_table_clear(&counter.further);
  sort_by_node(&tally, sieve->view->n_nodes);
  /* The room that was made for every stack may be far more than a narrow filter needs. */
  if (tally.n_items < counter.capacity / 4) {
    tally.items = g_renew(CalorItem, tally.items, tally.n_items);
    tally.values = g_renew(double, tally.values, (gsize)tally.n_items *tally.n_slots);
  }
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
