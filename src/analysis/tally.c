#include "tally.h"

#include "load-curve.h"

static const CalorMetric metric_of_activity[] = {
  [CALOR_ACTIVITY_EFFECTIVE] = CALOR_METRIC_EFFECTIVE_TIME,
  [CALOR_ACTIVITY_SPIN] = CALOR_METRIC_SPIN_TIME,
  [CALOR_ACTIVITY_OVERHEAD] = CALOR_METRIC_OVERHEAD_TIME,
};

static void add_event(CalorItem *item, const CalorSieve *sieve, const CalorRunData *run,
                      const CalorCpuEvent *event, double share)
{
  double cpu_s = event->cpu_ns * share / 1e9;
  CalorActivity activity = run->stacks[event->stack].activity;
  item->values[CALOR_METRIC_CPU_TIME] += cpu_s;
  item->values[metric_of_activity[activity]] += cpu_s;
  /* A sample is whole at the moment when it was taken, though its time is divided. */
  CalorTimeSpan moment = { event->span.end_ns - 1, event->span.end_ns };
  if (event->is_sample)
    item->values[CALOR_METRIC_SAMPLES] += (double)calor_sieve_overlap_ns(sieve, moment);
  if (run->load != NULL && activity == CALOR_ACTIVITY_EFFECTIVE)
    item->values[CALOR_METRIC_ELAPSED_SHARE] +=
        cpu_s / MAX(1, calor_load_curve_at(run->load, event->span));
}

typedef struct {
  GArray *items;
  /* Most nodes have one item, so only the further ones cost a lookup. Indexes count from 1. */
  guint32 *first_of_node;
  CalorInternTable further;
  GArray *further_items;
} Counter;

static CalorItem *find_item(Counter *counter, const CalorItem *wanted)
{
  guint32 *index = &counter->first_of_node[wanted->node];
  const CalorItem *first =
      *index != 0 ? &g_array_index(counter->items, CalorItem, *index - 1) : wanted;
  if (first->thread != wanted->thread || first->cpu != wanted->cpu) {
    guint32 id =
        calor_intern(&counter->further, wanted->node, calor_pack_ids(wanted->thread, wanted->cpu));
    g_array_set_size(counter->further_items, counter->further.n_keys + 1);
    index = &g_array_index(counter->further_items, guint32, id);
  }
  if (*index == 0)
    *index = g_array_append_vals(counter->items, wanted, 1)->len;
  return &g_array_index(counter->items, CalorItem, *index - 1);
}

static GArray *count_items(const CalorSieve *sieve, gboolean by_thread, gboolean by_cpu)
{
  g_autofree guint32 *first_of_node = g_new0(guint32, sieve->view->n_nodes);
  g_autoptr(GArray) further_items = g_array_new(FALSE, TRUE, sizeof(guint32));
  Counter counter = {
    g_array_new(FALSE, FALSE, sizeof(CalorItem)), first_of_node, { 0 }, further_items
  };
  for (guint32 index = 0; index < sieve->profile->runs->len; index++) {
    const CalorRunData *run = &g_array_index(sieve->profile->runs, CalorRunData, index);
    CalorCpuEvent event;
    for (CalorEventIter iter = { run }; calor_event_next(&iter, &event);) {
      double share = calor_sieve_share(sieve, run, &event);
      CalorItem item = { calor_sieve_leaf(sieve, run, event.stack), index, run->result,
                         by_thread ? event.thread : 0, by_cpu ? event.cpu : 0 };
      if (share > 0)
        add_event(find_item(&counter, &item), sieve, run, &event, share);
    }
  }
  calor_intern_table_clear(&counter.further);
  return counter.items;
}

CalorTally calor_tally(const CalorSieve *sieve, gboolean by_thread, gboolean by_cpu)
{
  g_autoptr(GArray) items = count_items(sieve, by_thread, by_cpu);
  guint32 n_nodes = sieve->view->n_nodes;
  CalorTally tally = { g_new(CalorItem, items->len), g_new0(guint32, n_nodes + 1) };
  for (guint i = 0; i < items->len; i++)
    tally.first[g_array_index(items, CalorItem, i).node]++;
  for (guint32 node = 1; node <= n_nodes; node++)
    tally.first[node] += tally.first[node - 1];
  for (guint i = items->len; i > 0; i--) {
    const CalorItem *item = &g_array_index(items, CalorItem, i - 1);
    tally.items[--tally.first[item->node]] = *item;
  }
  return tally;
}

void calor_tally_clear(CalorTally *tally)
{
  g_free(tally->items);
  g_free(tally->first);
}
