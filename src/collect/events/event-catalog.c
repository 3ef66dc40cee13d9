#include "event-catalog.h"

#include "generic-events.h"
#include "host.h"
#include "nearest-name.h"
#include "proc-fs.h"

#include <linux/hw_breakpoint.h>
#include <unistd.h>

#define TRACING_DIR "/sys/kernel/tracing/events"
#define OLD_TRACING_DIR "/sys/kernel/debug/tracing/events"
/* VTune's mark of an event that is sampled precisely. */
#define PRECISE_SUFFIX "_PS"

enum {
  /* Where a generic event names the kind of core that it is for. */
  CORE_TYPE_SHIFT = 32,
  N_HINTS = 3,
};

CalorEventCatalog *calor_event_catalog_new(const char *pmu_dir, const char *tracing_dir,
                                           const char *cpu_id)
{
  CalorEventCatalog *catalog = g_new(CalorEventCatalog, 1);
  GPtrArray *pmus = calor_pmus_read(pmu_dir);

  *catalog = (CalorEventCatalog){ pmus, calor_pmus_match(pmus, "cpu"), g_strdup(tracing_dir),
                                  g_strdup(cpu_id) };
  return catalog;
}

CalorEventCatalog *calor_event_catalog_new_for_host(void)
{
  g_autofree char *cpu_id = calor_host_cpu_id();

  return calor_event_catalog_new(
      CALOR_PMU_DIR,
      access(TRACING_DIR, R_OK) != 0 && access(OLD_TRACING_DIR, R_OK) == 0 ? OLD_TRACING_DIR
                                                                           : TRACING_DIR,
      cpu_id);
}

void calor_event_catalog_free(CalorEventCatalog *catalog)
{
  g_ptr_array_unref(catalog->cores);
  g_ptr_array_unref(catalog->pmus);
  g_free(catalog->tracing_dir);
  g_free(catalog->cpu_id);
  g_free(catalog);
}

static void add_lacking(const CalorEventCatalog *catalog, GPtrArray *counters)
{
  calor_counter_add(counters, PERF_TYPE_RAW, 0)->missing =
      g_strdup(catalog->cores->len > 0 ? CALOR_NOT_ON_PROCESSOR : CALOR_NO_COUNTERS);
}

/* Each of these adds the counters that a name of its kind stands for, or none. */

static void add_generic(const CalorEventCatalog *catalog, const char *name, GPtrArray *counters)
{
  const CalorGenericEvent *event = calor_generic_event_find(name);

  if (event && event->type == PERF_TYPE_SOFTWARE)
    calor_counter_add(counters, event->type, event->config)->attr.sample_period = event->period;
  if (!event || event->type == PERF_TYPE_SOFTWARE)
    return;
  if (catalog->cores->len == 0)
    add_lacking(catalog, counters);
  for (guint i = 0; i < catalog->cores->len; i++) {
    CalorCounter *counter =
        calor_pmu_add_counter(catalog->cores->pdata[i], counters, event->config);
    counter->attr.type = event->type;
    counter->attr.config |= (guint64)counter->core_type << CORE_TYPE_SHIFT;
    counter->attr.sample_period = event->period;
  }
}

static void add_on_pmus(const CalorEventCatalog *catalog, const char *pmu, guint64 config,
                        GPtrArray *counters)
{
  g_autoptr(GPtrArray) pmus = calor_pmus_match(catalog->pmus, pmu);

  if (pmus->len == 0)
    add_lacking(catalog, counters);
  for (guint i = 0; i < pmus->len; i++)
    calor_pmu_add_counter(pmus->pdata[i], counters, config);
}

static void add_raw(const CalorEventCatalog *catalog, const char *name, GPtrArray *counters)
{
  const char *digits = name + (g_str_has_prefix(name, "r0x") ? 3 : 1);
  guint64 config = 0;

  if (name[0] == 'r' && g_ascii_string_to_unsigned(digits, 16, 0, G_MAXUINT64, &config, NULL))
    add_on_pmus(catalog, "cpu", config, counters);
}

static void add_alias(const CalorEventCatalog *catalog, const char *name, GPtrArray *counters)
{
  for (guint i = 0; i < catalog->pmus->len; i++) {
    const CalorPmu *pmu = catalog->pmus->pdata[i];
    g_autofree char *terms = calor_pmu_read(pmu, "events", name);
    if (terms && !calor_pmu_encode(pmu, terms, calor_pmu_add_counter(pmu, counters, 0), NULL))
      g_ptr_array_remove_index(counters, counters->len - 1);
  }
}

/* mem:0xADDRESS[:w|rw|x] */
static void add_breakpoint(const CalorEventCatalog *catalog, const char *name, GPtrArray *counters)
{
  g_auto(GStrv) parts = g_strsplit(name, ":", 3);
  guint64 address = 0;

  if (!g_str_has_prefix(name, "mem:0x")
      || !g_ascii_string_to_unsigned(parts[1] + 2, 16, 0, G_MAXUINT64, &address, NULL))
    return;

  const char *access = parts[2] ? parts[2] : "rw";
  if (!g_strv_contains((const char *const[]){ "w", "rw", "x", NULL }, access))
    return;

  struct perf_event_attr *attr = &calor_counter_add(counters, PERF_TYPE_BREAKPOINT, 0)->attr;
  attr->bp_type = *access == 'x'   ? HW_BREAKPOINT_X
                  : *access == 'w' ? HW_BREAKPOINT_W
                                   : HW_BREAKPOINT_RW;
  attr->bp_addr = address;
  attr->bp_len = *access == 'x' ? sizeof(long) : HW_BREAKPOINT_LEN_1;
  attr->sample_period = 1;
}

static void add_tracepoint(const CalorEventCatalog *catalog, const char *name, GPtrArray *counters)
{
  g_autofree char *folders = g_strdelimit(g_strdup(name), ":", '/');
  g_autofree char *path = g_build_filename(catalog->tracing_dir, folders, "id", NULL);
  gint64 id = 0;

  if (strchr(name, ':') && calor_proc_read_number(path, &id))
    calor_counter_add(counters, PERF_TYPE_TRACEPOINT, id)->attr.sample_period = 1;
}

static void add_from_libpfm(const CalorEventCatalog *catalog, const char *name, GPtrArray *counters)
{
  g_autoptr(GString) spelled = g_string_new(name);
  struct perf_event_attr attr = { 0 };

  g_string_replace(spelled, ":cmask=", ":c=", 0);
  CalorPfmAnswer answer = calor_pfm_encode(spelled->str, &attr);
  if (answer == CALOR_PFM_FOREIGN)
    add_lacking(catalog, counters);
  if (answer != CALOR_PFM_ENCODED)
    return;

  CalorCounter *counter = NULL;
  for (guint i = 0; i < catalog->pmus->len && !counter; i++) {
    const CalorPmu *pmu = catalog->pmus->pdata[i];
    counter = pmu->type == attr.type ? calor_pmu_add_counter(pmu, counters, attr.config) : NULL;
  }
  counter = counter ? counter : calor_counter_add(counters, attr.type, attr.config);
  counter->attr.config1 = attr.config1;
  counter->attr.config2 = attr.config2;
}

static void add_from_plans(const CalorEventCatalog *catalog, const char *name, GPtrArray *counters)
{
  g_autoptr(GPtrArray) plans = calor_event_catalog_plans(catalog);

  for (guint i = 0; i < plans->len; i++) {
    const GArray *plan = plans->pdata[i];
    for (guint j = 0; j < plan->len; j++) {
      const CalorPlannedEvent *event = &g_array_index(plan, CalorPlannedEvent, j);
      if (event->pmu && g_ascii_strcasecmp(event->name, name) == 0) {
        calor_event_catalog_add_planned(catalog, event, counters);
        return;
      }
    }
  }
}

/* The plans of a hybrid processor have the PMU in each name. */
static void add_for_each_kind(const CalorEventCatalog *catalog, const char *name,
                              GPtrArray *counters)
{
  for (guint i = 0; i < catalog->cores->len; i++) {
    const CalorPmu *core = catalog->cores->pdata[i];
    g_autofree char *whole = g_strdup_printf("%s/%s/", core->name, name);
    add_from_plans(catalog, whole, counters);
  }
}

/* The kernel names these only where the processor has them. */
static void add_absent_alias(const CalorEventCatalog *catalog, const char *name,
                             GPtrArray *counters)
{
  if (g_regex_match_simple("^(slots|mem-(loads|stores)|topdown-(retiring|bad-spec|[fb]e-bound|"
                           "heavy-ops|br-mispredict|fetch-lat|mem-bound))$",
                           name, 0, 0))
    add_lacking(catalog, counters);
}

static gboolean add_by_name(const CalorEventCatalog *catalog, const char *name, GPtrArray *counters)
{
  static void (*const kinds[])(const CalorEventCatalog *, const char *, GPtrArray *) = {
    add_generic,    add_raw,           add_alias,       add_breakpoint,   add_tracepoint,
    add_from_plans, add_for_each_kind, add_from_libpfm, add_absent_alias,
  };
  guint n_before = counters->len;

  for (gsize i = 0; i < G_N_ELEMENTS(kinds) && counters->len == n_before; i++)
    kinds[i](catalog, name, counters);
  return counters->len > n_before;
}

static void note_name(const char *name, const char *help, gpointer names)
{
  g_ptr_array_add(names, g_strdup(name));
}

static gboolean refuse_name(const CalorEventCatalog *catalog, const char *name, GError **error)
{
  g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
  g_autoptr(GString) hint = g_string_new(NULL);
  const char *nearest;

  calor_event_catalog_list(catalog, FALSE, note_name, names);
  for (guint i = 0; i < N_HINTS && (nearest = calor_nearest_name(name, names)); i++) {
    g_string_append_printf(hint, "%s'%s'", i == 0 ? "did you mean " : " or ", nearest);
    g_ptr_array_remove(names, (gpointer)nearest);
  }
  if (hint->len > 0)
    g_string_append_c(hint, '?');
  else if (strchr(name, ':') && g_ascii_islower(*name) && access(catalog->tracing_dir, R_OK) != 0)
    g_string_printf(hint, "if it is a tracepoint, mount tracefs and let this user read %s",
                    catalog->tracing_dir);
  else if (!calor_pfm_is_installed())
    g_string_assign(hint, "install libpfm4 for the vendors' names");
  else
    g_string_assign(hint, "list the events with -knob event-config=?");
  g_set_error(error, CALOR_EVENT_NAME_ERROR, 0, "unknown event '%s'; %s", name, hint->str);
  return FALSE;
}

/* A kind of core may be asked for an event by any name: cpu_atom/INST_RETIRED.ANY/. */
static gboolean add_for_core(const CalorEventCatalog *catalog, const CalorPmu *core,
                             const char *name, GPtrArray *counters)
{
  guint n_before = counters->len;

  add_by_name(catalog, name, counters);
  for (guint i = counters->len; i-- > n_before;) {
    const CalorCounter *counter = counters->pdata[i];
    if (counter->core_type != (core->cpus ? core->type : 0))
      g_ptr_array_remove_index(counters, i);
  }
  return counters->len > n_before;
}

static gboolean add_with_terms(const CalorEventCatalog *catalog, const CalorNamedEvent *event,
                               GPtrArray *counters, GError **error)
{
  g_autoptr(GPtrArray) pmus = calor_pmus_match(catalog->pmus, event->pmu);
  g_autoptr(GError) failure = NULL;
  guint n_before = counters->len;

  add_from_plans(catalog, event->name, counters);
  if (counters->len > n_before)
    return TRUE;
  if (pmus->len == 0 && g_str_has_prefix(event->pmu, "cpu"))
    add_lacking(catalog, counters);
  else if (pmus->len == 0)
    return refuse_name(catalog, event->name, error);

  for (guint i = 0; i < pmus->len; i++) {
    const CalorPmu *pmu = pmus->pdata[i];
    g_clear_error(&failure);
    if (calor_pmu_encode(pmu, event->event, calor_pmu_add_counter(pmu, counters, 0), &failure))
      continue;
    g_ptr_array_remove_index(counters, counters->len - 1);
    if (pmu->is_core)
      add_for_core(catalog, pmu, event->event, counters);
  }
  if (counters->len == n_before)
    g_propagate_error(error, g_steal_pointer(&failure));
  return counters->len > n_before;
}

gboolean calor_event_catalog_add_named(const CalorEventCatalog *catalog,
                                       const CalorNamedEvent *event, GPtrArray *counters,
                                       GError **error)
{
  gboolean is_marked = !event->pmu && g_str_has_suffix(event->event, PRECISE_SUFFIX);
  g_autofree char *name =
      g_strndup(event->event, strlen(event->event) - (is_marked ? strlen(PRECISE_SUFFIX) : 0));
  guint first = counters->len;

  if (event->pmu ? !add_with_terms(catalog, event, counters, error)
                 : !add_by_name(catalog, name, counters) && !refuse_name(catalog, name, error))
    return FALSE;

  for (guint i = first; i < counters->len; i++) {
    CalorCounter *counter = counters->pdata[i];
    struct perf_event_attr *attr = &counter->attr;

    if (!counter->name || !event->pmu) {
      g_free(counter->name);
      counter->name = g_strdup(event->name);
    }
    counter->is_named = TRUE;
    counter->group = event->group;
    counter->may_be_less_precise = event->may_be_less_precise || is_marked;
    attr->exclude_kernel = event->in_user && !event->in_kernel;
    attr->exclude_user = event->in_kernel && !event->in_user;
    if (calor_counter_is_hardware(counter))
      attr->precise_ip = is_marked ? CALOR_MOST_PRECISE : event->precision;
    if (event->period > 0)
      attr->sample_period = event->period;
  }
  return TRUE;
}

void calor_event_catalog_add_planned(const CalorEventCatalog *catalog,
                                     const CalorPlannedEvent *event, GPtrArray *counters)
{
  guint first = counters->len;

  if (event->pmu)
    add_on_pmus(catalog, event->pmu, event->config, counters);
  else
    add_generic(catalog, event->name, counters);
  if (counters->len == first)
    add_lacking(catalog, counters);

  for (guint i = first; i < counters->len; i++) {
    CalorCounter *counter = counters->pdata[i];

    counter->name = g_strdup(event->name);
    counter->group = event->group;
    /* The kernel's own events come in bursts, for which the periods of their table are made. */
    if (calor_counter_is_hardware(counter))
      counter->attr.sample_period = event->period;
  }
}
