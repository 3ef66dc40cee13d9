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

static void tally_run(GArray *items, const CalorSieve *sieve, guint32 index, gboolean by_thread,
                      gboolean by_cpu)
{
  const CalorRunData *run = &g_array_index(sieve->profile->runs, CalorRunData, index);
  g_auto(CalorInternTable) distinct = { 0 };
  guint base = items->len;
  CalorCpuEvent event;
  for (CalorEventIter iter = { run }; calor_event_next(&iter, &event);) {
    double share = calor_sieve_share(sieve, run, &event);
    if (share == 0)
      continue;
    CalorItem item = { calor_sieve_leaf(sieve, run, event.stack), index, run->result,
                       by_thread ? event.thread : 0, by_cpu ? event.cpu : 0 };
    guint at = base + calor_intern(&distinct, item.node, calor_pack_ids(item.thread, item.cpu)) - 1;
    if (at == items->len)
      g_array_append_val(items, item);
    add_event(&g_array_index(items, CalorItem, at), sieve, run, &event, share);
  }
}

CalorTally calor_tally(const CalorSieve *sieve, gboolean by_thread, gboolean by_cpu)
{
  g_autoptr(GArray) items = g_array_new(FALSE, FALSE, sizeof(CalorItem));
  for (guint32 run = 0; run < sieve->profile->runs->len; run++)
    tally_run(items, sieve, run, by_thread, by_cpu);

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
