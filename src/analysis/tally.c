#include "tally.h"

#include "event-metrics.h"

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
} Counter;

static CalorContext wanted_context(guint groupings, const CalorRunData *run,
                                   const CalorContext *context)
{
  guint of_threads = (1U << CALOR_BY_RANK) - (1U << CALOR_FIRST_ACTOR);
  guint32 leader =
      run->leaders != NULL && groupings & 1U << CALOR_BY_RANK ? run->leaders[context->thread] : 0;
  guint of_objects = 1U << CALOR_BY_SYNC_OBJECT | 1U << CALOR_BY_BARRIER
                     | 1U << CALOR_BY_MPI_FUNCTION | 1U << CALOR_BY_FILE
                     | 1U << CALOR_BY_MEMORY_OBJECT;
  return (CalorContext){
    groupings & of_threads ? context->thread : leader,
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
  CalorItem item = { calor_sieve_node(sieve, run, event, is_by_line), counter->run, run->result,
                     wanted_context(counter->groupings, run, &event->context) };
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
  CalorRunEvent event;
  for (CalorEventIter iter = { run, calor_series_of(sums.families) };
       calor_event_next(&iter, &event);) {
    if (sieve->frames != NULL)
      count_by_frames(counter, &sums, run, &event);
    else
      count(counter, &sums, run, &event,
            (CalorPortion){ 0, calor_sieve_share(sieve, run, &event) });
  }
}

static void sort_by_node(CalorTally *tally, const GArray *items, guint32 n_nodes)
{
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

CalorTally calor_tally(const CalorSieve *sieve, CalorMetricFamily families, guint groupings)
{
  CalorTally tally = { .n_slots = 1 };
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
                      g_array_new(FALSE, TRUE, sizeof(double)),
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
