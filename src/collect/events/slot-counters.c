#include "slot-counters.h"

enum {
  SLOTS_CONFIG = 0x0400,
  /* The event is 0, and the mask one of 0x80 to 0x87. */
  FIRST_SHARE_CONFIG = 0x8000,
  SHARE_INDEX_BITS = 0x0700,
  /* Far from the numbers of the user's groups and the plan's. */
  SLOTS_GROUP = 1 << 29,
};

static gboolean is_share(gconstpointer element, gconstpointer core)
{
  const struct perf_event_attr *attr = &((const CalorCounter *)element)->attr;

  return attr->type == ((const CalorPmu *)core)->type
         && (attr->config & ~(guint64)SHARE_INDEX_BITS) == FIRST_SHARE_CONFIG;
}

static gboolean is_slots(gconstpointer element, gconstpointer core)
{
  const struct perf_event_attr *attr = &((const CalorCounter *)element)->attr;

  return attr->type == ((const CalorPmu *)core)->type && attr->config == SLOTS_CONFIG;
}

static void join(CalorCounter *counter)
{
  counter->group = SLOTS_GROUP;
  counter->cannot_sample = counter->is_named;
  counter->attr.sample_period = counter->attr.freq = counter->attr.precise_ip = 0;
}

static void group_on(const CalorPmu *core, GPtrArray *counters)
{
  g_autofree char *slots = calor_pmu_read(core, "events", "slots");
  guint first = 0, at = counters->len;

  if (!slots || !g_ptr_array_find_with_equal_func(counters, core, is_share, &first))
    return;
  if (!g_ptr_array_find_with_equal_func(counters, core, is_slots, &at)) {
    CalorCounter *added = calor_pmu_add_counter(core, counters, SLOTS_CONFIG);
    const struct perf_event_attr *share = &((CalorCounter *)counters->pdata[first])->attr;

    at = counters->len - 1;
    added->name = g_strdup("slots");
    added->role = CALOR_COUNTER_COMPANION;
    added->attr.exclude_kernel = share->exclude_kernel;
    added->attr.exclude_user = share->exclude_user;
  }
  join(counters->pdata[at]);
  g_ptr_array_insert(counters, (int)MIN(first, at), g_ptr_array_steal_index(counters, at));
  for (guint i = first; i < counters->len; i++) {
    if (is_share(counters->pdata[i], core))
      join(counters->pdata[i]);
  }
}

void calor_slot_counters_group(const CalorEventCatalog *catalog, GPtrArray *counters)
{
  for (guint i = 0; i < catalog->cores->len; i++)
    group_on(catalog->cores->pdata[i], counters);
}
