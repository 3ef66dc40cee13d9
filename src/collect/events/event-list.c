/* Lists the events of a catalog. */
#include "analysis-type.h"
#include "event-catalog.h"
#include "fd.h"
#include "generic-events.h"
#include "hw/perf-open.h"

#include <errno.h>
#include <glob.h>

typedef struct {
  CalorEventNameFunc func;
  gpointer user_data;
  GHashTable *seen;
} Listing;

static void offer(const char *name, const char *help, gpointer user_data)
{
  const Listing *listing = user_data;

  if (g_hash_table_add(listing->seen, g_ascii_strdown(name, -1)))
    listing->func(name, help, listing->user_data);
}

GPtrArray *calor_event_catalog_plans(const CalorEventCatalog *catalog)
{
  GPtrArray *plans = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
  guint n_types;
  const CalorAnalysisType *types = calor_analysis_types(&n_types);

  for (guint i = 0; i < n_types; i++)
    g_ptr_array_add(plans, calor_event_plan(types[i].name, catalog->cpu_id));
  return plans;
}

static gboolean opens(const CalorGenericEvent *event)
{
  const struct perf_event_attr attr = {
    .type = event->type,
    .size = sizeof attr,
    .config = event->config,
    .disabled = 1,
    .exclude_kernel = 1,
  };
  g_auto(CalorFd) fd = calor_perf_open_exactly(&attr, CALOR_PERF_OWN_TASK, CALOR_NO_CPU, -1);

  return fd >= 0;
}

char *calor_event_catalog_shortfall(const CalorEventCatalog *catalog)
{
  g_autoptr(GError) error = NULL;

  if (opens(calor_generic_event_find("task-clock")))
    return catalog->cores->len == 0 ? g_strdup(CALOR_NO_COUNTERS) : NULL;
  calor_perf_explain_for("counting events", errno, CALOR_PERF_OWN_TASK, CALOR_SCOPE_LAUNCHED,
                         &error);
  return g_strdup(error->message);
}

static void list_generic(gboolean is_checked, Listing *listing)
{
  for (const CalorGenericEvent *event = calor_generic_events(); event->name; event++) {
    if (is_checked && !opens(event))
      continue;

    g_auto(GStrv) synonyms = g_strsplit(event->synonyms ?: "", " ", -1);
    offer(event->name, event->help, listing);
    for (char **synonym = synonyms; *synonym; synonym++) {
      if (!is_checked || g_ascii_isupper(**synonym))
        offer(*synonym, event->help, listing);
    }
  }
}

static void list_planned(const CalorEventCatalog *catalog, Listing *listing)
{
  g_autoptr(GPtrArray) plans = calor_event_catalog_plans(catalog);

  for (guint i = 0; i < plans->len; i++) {
    const GArray *plan = plans->pdata[i];
    for (guint j = 0; j < plan->len; j++) {
      const CalorPlannedEvent *event = &g_array_index(plan, CalorPlannedEvent, j);
      if (event->pmu)
        offer(event->name, "An event of this processor that the analyses use", listing);
    }
  }
}

static void list_aliases(const CalorPmu *pmu, Listing *listing)
{
  g_autoptr(GPtrArray) aliases = calor_pmu_list(pmu, "events");

  for (guint i = 0; i < aliases->len; i++) {
    g_autofree char *name = g_strdup_printf("%s/%s/", pmu->name, (char *)aliases->pdata[i]);
    offer(name, pmu->is_uncore ? "Counted for the whole host" : "An event that the kernel names",
          listing);
  }
}

static void list_tracepoints(const char *dir, Listing *listing)
{
  g_autofree char *pattern = g_build_filename(dir, "*", "*", "id", NULL);
  glob_t found = { 0 };

  glob(pattern, 0, NULL, &found);
  for (gsize i = 0; i < found.gl_pathc; i++) {
    g_autofree char *folders = g_path_get_dirname(found.gl_pathv[i] + strlen(dir) + 1);
    offer(g_strdelimit(folders, "/", ':'), "Tracepoint", listing);
  }
  globfree(&found);
}

void calor_event_catalog_list(const CalorEventCatalog *catalog, gboolean is_checked,
                              CalorEventNameFunc func, gpointer user_data)
{
  g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  Listing listing = { func, user_data, seen };

  list_generic(is_checked, &listing);
  if (catalog->cores->len > 0 || !is_checked) {
    calor_pfm_list(offer, &listing);
    list_planned(catalog, &listing);
  }
  for (guint i = 0; i < catalog->pmus->len; i++)
    list_aliases(catalog->pmus->pdata[i], &listing);
  list_tracepoints(catalog->tracing_dir, &listing);
}
