#include "named-metrics.h"

#include <glib/gi18n-lib.h>

static GMutex lock;
static GPtrArray *infos;
static GHashTable *metrics; /* by name */

static CalorMetricInfo *info_new(const char *name)
{
  char *column = g_strconcat(CALOR_EVENT_COLUMN_PREFIX, name, NULL);
  CalorMetricInfo info = {
    column,
    column + strlen(CALOR_EVENT_COLUMN_PREFIX),
    N_("How often this event occurred: its samples times their period, scaled up where it had to "
       "share a counter."),
    CALOR_UNIT_COUNT,
    CALOR_METRICS_EVENTS,
    CALOR_RANK_PRIMARY,
    .can_lead = TRUE,
  };
  return g_memdup2(&info, sizeof info);
}

CalorMetric calor_metric_of_event(const char *name)
{
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
  if (infos == NULL) {
    infos = g_ptr_array_new();
    metrics = g_hash_table_new(g_str_hash, g_str_equal);
  }
  if (!g_hash_table_contains(metrics, name)) {
    CalorMetricInfo *info = info_new(name);
    g_hash_table_insert(metrics, (gpointer)info->title,
                        GUINT_TO_POINTER(CALOR_FIRST_NAMED_METRIC + infos->len));
    g_ptr_array_add(infos, info);
  }
  return GPOINTER_TO_UINT(g_hash_table_lookup(metrics, name));
}

const CalorMetricInfo *calor_named_metric_info(CalorMetric metric)
{
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
  return infos->pdata[metric - CALOR_FIRST_NAMED_METRIC];
}
