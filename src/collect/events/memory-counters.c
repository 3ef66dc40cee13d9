#include "memory-counters.h"

#include "hardware-events.h"

enum {
  CACHE_LINE_SIZE = 64,
  /* Far from the numbers of the user's groups and the plan's. */
  LOADS_GROUP = 1 << 30,
};
#define BYTES_PER_MIB (1024.0 * 1024.0)

/* NULL when the PMU does not know the terms. */
static CalorCounter *add(const CalorPmu *pmu, const char *terms, const char *name,
                         CalorCounterRole role, GPtrArray *counters)
{
  CalorCounter *counter = calor_pmu_add_counter(pmu, counters, 0);

  if (!calor_pmu_encode(pmu, terms, counter, NULL)) {
    g_ptr_array_remove_index(counters, counters->len - 1);
    return NULL;
  }
  counter->name = g_strdup(name);
  counter->role = role;
  counter->has_addresses = role == CALOR_COUNTER_ACCESSES;
  return counter;
}

static void add_absent(const CalorEventCatalog *catalog, const char *name, CalorCounterRole role,
                       const char *reason, GPtrArray *counters)
{
  CalorCounter *counter = calor_counter_add(counters, PERF_TYPE_RAW, 0);

  counter->name = g_strdup(name);
  counter->role = role;
  counter->missing = g_strdup(catalog->cores->len > 0 ? reason : CALOR_NO_COUNTERS);
}

/* From Sapphire Rapids on, loads are sampled only in a group that another event leads. Each load
 * takes four cycles at least, so that threshold leaves out next to none. */
static void add_pebs(const CalorPmu *core, GPtrArray *counters)
{
  CalorCounter *leader =
      add(core, "mem-loads-aux", CALOR_EVENT_NAME_LOADS, CALOR_COUNTER_COMPANION, counters);
  CalorCounter *accesses[] = {
    add(core, "mem-loads,ldlat=4", CALOR_EVENT_NAME_LOADS, CALOR_COUNTER_ACCESSES, counters),
    add(core, "mem-stores", CALOR_EVENT_NAME_STORES, CALOR_COUNTER_ACCESSES, counters),
  };

  if (leader && accesses[0])
    leader->group = accesses[0]->group = LOADS_GROUP;
  for (gsize i = 0; i < G_N_ELEMENTS(accesses); i++) {
    if (accesses[i]) {
      accesses[i]->attr.precise_ip = CALOR_MOST_PRECISE;
      accesses[i]->may_be_less_precise = TRUE;
    }
  }
}

/* It picks among operations and not cycles, so that a sample stands for as many accesses as its
 * period. Only with the filter of Linux 6.14 can it leave out the kernel, as ordinary users must.
 */
static void add_ibs(const CalorPmu *pmu, GPtrArray *counters)
{
  if (!add(pmu, "cnt_ctl=1,swfilt=1", CALOR_EVENT_NAME_LOADS, CALOR_COUNTER_ACCESSES, counters))
    add(pmu, "cnt_ctl=1", CALOR_EVENT_NAME_LOADS, CALOR_COUNTER_ACCESSES, counters);
}

void calor_memory_counters_add_accesses(const CalorEventCatalog *catalog, GPtrArray *counters)
{
  g_autoptr(GPtrArray) ibs = calor_pmus_match(catalog->pmus, "ibs_op");
  guint n_before = counters->len;

  for (guint i = 0; i < catalog->cores->len; i++)
    add_pebs(catalog->cores->pdata[i], counters);
  if (ibs->len > 0)
    add_ibs(ibs->pdata[0], counters);
  if (counters->len == n_before)
    add_absent(catalog, CALOR_EVENT_NAME_LOADS, CALOR_COUNTER_ACCESSES,
               "the kernel offers neither PEBS nor IBS here, which sample loads with their "
               "address; collect on bare metal",
               counters);
}

/* The first row that a host has is taken, since some have two views of one controller. */
static const struct {
  const char *pmu, *reads, *writes;
} controllers[] = {
  { "uncore_imc", "cas_count_read", "cas_count_write" },
  { "uncore_imc", "cas_count_read_sch0 cas_count_read_sch1",
    "cas_count_write_sch0 cas_count_write_sch1" },
  { "uncore_imc", "data_reads", "data_writes" },
  { "uncore_imc_free_running", "data_read", "data_write" },
  { "amd_umc", "event=0x0a,rdwrmask=1", "event=0x0a,rdwrmask=2" },
};

static void add_transfers(const CalorPmu *pmu, const char *events, CalorCounterRole role,
                          GPtrArray *counters)
{
  g_auto(GStrv) list = g_strsplit(events, " ", -1);

  for (char **terms = list; *terms; terms++) {
    CalorCounter *counter = add(pmu, *terms, CALOR_EVENT_NAME_BANDWIDTH, role, counters);
    g_autofree char *scale_name = g_strconcat(*terms, ".scale", NULL);
    g_autofree char *mebibytes = calor_pmu_read(pmu, "events", scale_name);

    if (counter)
      counter->bytes_per_count =
          mebibytes ? g_ascii_strtod(mebibytes, NULL) * BYTES_PER_MIB : CACHE_LINE_SIZE;
  }
}

void calor_memory_counters_add_bandwidth(const CalorEventCatalog *catalog, GPtrArray *counters)
{
  guint n_before = counters->len;

  for (gsize row = 0; row < G_N_ELEMENTS(controllers) && counters->len == n_before; row++) {
    g_autoptr(GPtrArray) pmus = calor_pmus_match(catalog->pmus, controllers[row].pmu);

    for (guint i = 0; i < pmus->len; i++) {
      add_transfers(pmus->pdata[i], controllers[row].reads, CALOR_COUNTER_READS, counters);
      add_transfers(pmus->pdata[i], controllers[row].writes, CALOR_COUNTER_WRITES, counters);
    }
  }
  if (counters->len == n_before)
    add_absent(catalog, CALOR_EVENT_NAME_BANDWIDTH, CALOR_COUNTER_READS,
               "the kernel offers no counters of the memory controllers here; collect on bare "
               "metal, with the intel_uncore or amd_uncore module loaded",
               counters);
}
