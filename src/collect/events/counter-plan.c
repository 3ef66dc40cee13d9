#include "counter-plan.h"

#include "hardware-events.h"
#include "host.h"
#include "memory-counters.h"
#include "slot-counters.h"
#include "system-claim.h"

enum {
  SAMPLES_PER_SECOND = 1000,
  /* One thread unwinds the samples of all CPUs, so beyond this many their rate stays the same. */
  CPUS_AT_FULL_RATE = 16,
  /* Where events are a side dish, as in hpc-performance. */
  SIDE_STRETCH = 4,
  /* The plan's groups are numbered apart from the user's. */
  FIRST_PLANNED_GROUP = 1 << 20,
};

static const char *knob(const CalorCollectOptions *options, const char *name)
{
  return calor_knob_value(options->analysis, options->knobs, name) ?: "";
}

static gboolean is_custom(const CalorCollectOptions *options)
{
  return (options->analysis->features & CALOR_COUNTS_CHOSEN) != 0;
}

/* The kernel tells the samples of two software events of one kind apart badly. */
static gboolean is_same(const CalorCounter *a, const CalorCounter *b)
{
  return g_str_equal(a->name, b->name)
         || (a->attr.type == PERF_TYPE_SOFTWARE && calor_counter_is_software(b, a->attr.config)
             && !(a->attr.exclude_user && b->attr.exclude_kernel)
             && !(a->attr.exclude_kernel && b->attr.exclude_user));
}

static CalorCounter *find_same(const GPtrArray *counters, guint n_counters,
                               const CalorCounter *counter)
{
  for (guint i = 0; i < n_counters; i++) {
    if (is_same(counters->pdata[i], counter))
      return counters->pdata[i];
  }
  return NULL;
}

/* One that the analysis has already takes the user's period. */
static gboolean add_named(const CalorEventCatalog *catalog, const CalorNamedEvent *event,
                          GPtrArray *counters, GError **error)
{
  guint first = counters->len;

  if (!calor_event_catalog_add_named(catalog, event, counters, error))
    return FALSE;

  const CalorCounter *added = counters->pdata[first];
  const CalorCounter *same = find_same(counters, first, added);
  if (same && same->is_named) {
    g_set_error(error, CALOR_EVENT_NAME_ERROR, 0,
                "'%s' and '%s' in event-config are one event; name it once", same->name,
                added->name);
    return FALSE;
  }
  for (guint i = 0; i < counters->len; i++) {
    CalorCounter *counter = counters->pdata[i];
    if (same ? !g_str_equal(counter->name, same->name) : i < first)
      continue;
    counter->is_named = TRUE;
    counter->has_own_period = event->period > 0;
    counter->attr.sample_period = event->period ?: counter->attr.sample_period;
  }
  if (same)
    g_ptr_array_set_size(counters, (int)first);
  return TRUE;
}

/* A hypervisor or an old kernel may show a hybrid processor as one kind of core, and only the
 * generic events mean the same on both kinds. */
static GArray *plan_for(const CalorEventCatalog *catalog, const char *analysis)
{
  g_autoptr(GArray) plan = calor_event_plan(analysis, catalog->cpu_id);
  const char *pmu = plan->len > 0 ? g_array_index(plan, CalorPlannedEvent, 0).pmu : NULL;
  g_autoptr(GPtrArray) pmus = calor_pmus_match(catalog->pmus, pmu ?: "cpu");

  return pmus->len == 0 && catalog->cores->len > 0 ? calor_event_plan(analysis, NULL)
                                                   : g_steal_pointer(&plan);
}

static void add_planned(const CalorEventCatalog *catalog, const CalorCollectOptions *options,
                        gboolean has_named, GPtrArray *counters)
{
  static const CalorPlannedEvent usual[] = {
    { "cycles", .period = 2000003 },
    { "instructions", .period = 2000003 },
  };
  static const CalorPlannedEvent software[] = {
    { CALOR_EVENT_NAME_FAULTS },
    { CALOR_EVENT_NAME_SWITCHES },
    { CALOR_EVENT_NAME_MIGRATIONS },
  };
  g_autoptr(GArray) plan = plan_for(catalog, options->analysis->name);

  if (is_custom(options) && has_named)
    return;
  for (gsize i = 0; is_custom(options) && i < G_N_ELEMENTS(usual); i++)
    calor_event_catalog_add_planned(catalog, &usual[i], counters);
  for (guint i = 0; i < plan->len; i++) {
    CalorPlannedEvent event = g_array_index(plan, CalorPlannedEvent, i);
    event.group += event.group ? FIRST_PLANNED_GROUP : 0;
    calor_event_catalog_add_planned(catalog, &event, counters);
  }
  for (gsize i = 0; !(options->analysis->features & CALOR_SHOWS_HPC) && i < G_N_ELEMENTS(software);
       i++) {
    if (!find_same(counters, counters->len, &(CalorCounter){ software[i].name }))
      calor_event_catalog_add_planned(catalog, &software[i], counters);
  }
}

/* By how much the periods of the tables are lengthened. */
static double stretch_of(const CalorCollectOptions *options)
{
  if (options->knobs && g_hash_table_contains(options->knobs, "sampling-interval"))
    return g_ascii_strtod(knob(options, "sampling-interval"), NULL);
  return MAX(1.0, (double)g_get_num_processors() / CPUS_AT_FULL_RATE)
         * (options->analysis->features & CALOR_SHOWS_HPC ? SIDE_STRETCH : 1);
}

static void set_rate(CalorCounter *counter, double stretch)
{
  struct perf_event_attr *attr = &counter->attr;
  gboolean is_clock = calor_counter_is_software(counter, PERF_COUNT_SW_CPU_CLOCK)
                      || calor_counter_is_software(counter, PERF_COUNT_SW_TASK_CLOCK);

  if (counter->is_uncore || counter->role == CALOR_COUNTER_COMPANION) {
    counter->cannot_sample = counter->has_own_period;
    attr->sample_period = 0;
  } else if (attr->sample_period == 0 && (counter->is_named || counter->has_addresses)) {
    attr->freq = 1;
    attr->sample_freq = (guint64)MAX(SAMPLES_PER_SECOND / stretch, 1);
  } else if (attr->sample_period != 0 && !counter->has_own_period
             && (calor_counter_is_hardware(counter) || is_clock)) {
    attr->sample_period = (guint64)((double)attr->sample_period * stretch) | 1;
  }
}

GPtrArray *calor_counters_choose(const CalorEventCatalog *catalog,
                                 const CalorCollectOptions *options, GError **error)
{
  g_autoptr(GArray) named = calor_event_syntax_parse(knob(options, "event-config"), error);
  g_autoptr(GPtrArray) counters = calor_counter_list_new();
  gboolean wants_addresses = (options->analysis->features & CALOR_SAMPLES_ADDRESSES) != 0;
  const char *mode = knob(options, "event-mode");

  if (!named)
    return NULL;
  add_planned(catalog, options, named->len > 0, counters);
  for (guint i = 0; i < named->len; i++) {
    if (!add_named(catalog, &g_array_index(named, CalorNamedEvent, i), counters, error))
      return NULL;
  }
  if (wants_addresses)
    calor_memory_counters_add_accesses(catalog, counters);
  if (g_str_equal(knob(options, "collect-memory-bandwidth"), "true")
      && (!options->seat || calor_system_claim(options->seat, "bandwidth")))
    calor_memory_counters_add_bandwidth(catalog, counters);

  for (guint i = 0; i < counters->len; i++) {
    CalorCounter *counter = counters->pdata[i];
    struct perf_event_attr *attr = &counter->attr;

    counter->has_addresses |=
        wants_addresses && calor_counter_is_software(counter, PERF_COUNT_SW_PAGE_FAULTS);
    if (!attr->exclude_kernel && !attr->exclude_user && !counter->is_uncore) {
      attr->exclude_kernel = g_str_equal(mode, "user");
      attr->exclude_user = g_str_equal(mode, "os");
    }
    set_rate(counter, stretch_of(options));
  }
  calor_slot_counters_group(catalog, counters);
  return g_steal_pointer(&counters);
}

/* Each rank would else have a ring on every CPU of its node. */
static GArray *choose_cpus(gboolean is_pinned)
{
  g_autoptr(CalorManifest) manifest = is_pinned ? calor_manifest_new() : NULL;

  if (!is_pinned)
    return calor_host_online_cpus();

  GArray *cpus = g_array_new(FALSE, FALSE, sizeof(guint));
  calor_host_describe(&manifest->host);
  calor_host_confine(&manifest->host, 0);
  for (guint i = 0; i < manifest->host.cpus->len; i++) {
    const CalorCpu *cpu = &g_array_index(manifest->host.cpus, CalorCpu, i);
    if (cpu->allowed)
      g_array_append_val(cpus, cpu->id);
  }
  return cpus;
}

CalorCounterPlan *calor_counter_plan_new(const CalorCollectOptions *options,
                                         const CalorSamplerSettings *settings, GError **error)
{
  g_autoptr(CalorEventCatalog) catalog = calor_event_catalog_new_for_host();
  GPtrArray *counters = calor_counters_choose(catalog, options, error);

  if (!counters)
    return NULL;

  g_autoptr(CalorCounterPlan) plan = g_new(CalorCounterPlan, 1);
  *plan = (CalorCounterPlan){
    .counters = counters,
    .cpus = choose_cpus(options->seat && settings->scope == CALOR_SCOPE_LAUNCHED),
    .scope = settings->scope,
    .is_rank = options->seat != NULL,
    .follow_child = settings->follow_child,
  };
  calor_counter_plan_try(plan, settings);
  for (guint i = 0; i < counters->len; i++) {
    const CalorCounter *counter = counters->pdata[i];
    if (counter->is_named && counter->missing) {
      g_set_error(error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED, "cannot count %s: %s", counter->name,
                  counter->missing);
      return NULL;
    }
  }
  return g_steal_pointer(&plan);
}

void calor_counter_plan_free(CalorCounterPlan *plan)
{
  g_ptr_array_unref(plan->counters);
  g_array_unref(plan->cpus);
  g_free(plan);
}

gboolean calor_counter_plan_samples(const CalorCounterPlan *plan)
{
  for (guint i = 0; i < plan->counters->len; i++) {
    const CalorCounter *counter = plan->counters->pdata[i];
    if (!counter->missing && calor_counter_is_sampled(counter))
      return TRUE;
  }
  return FALSE;
}
