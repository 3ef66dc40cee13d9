#include "census.h"

#include "clocks.h"
#include "proc-fs.h"

CalorCensusEntry *calor_census_entry_read(guint32 pid)
{
  g_autofree char *stat = calor_proc_read(pid, "stat");
  g_autofree char *name = calor_proc_read(pid, "comm");
  CalorProcessStatus status;

  if (!stat || !name || !calor_proc_parse_stat(stat, &status))
    return NULL;

  CalorCensusEntry *entry = g_new0(CalorCensusEntry, 1);
  guint64 age_ns = calor_excess(calor_clock_ns(CLOCK_BOOTTIME), status.boot_to_start_ns);
  entry->parent_pid = status.parent_pid;
  entry->name = g_strdup(g_strchomp(name));
  entry->maps = status.is_kernel_thread ? g_strdup("") : calor_proc_read_maps(pid);
  entry->birth_ns = calor_excess(calor_monotonic_ns(), age_ns);
  return entry;
}

void calor_census_entry_free(CalorCensusEntry *entry)
{
  g_free(entry->name);
  g_free(entry->maps);
  g_free(entry);
}

static void count(GHashTable *census, guint32 pid)
{
  CalorCensusEntry *entry = calor_census_entry_read(pid);

  if (entry)
    g_hash_table_insert(census, GUINT_TO_POINTER(pid), entry);
}

GHashTable *calor_census_take(guint32 pid)
{
  GHashTable *census =
      g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)calor_census_entry_free);

  if (pid != 0) {
    count(census, pid);
    return census;
  }

  g_autoptr(GArray) pids = calor_proc_list_ids("/proc");
  for (guint i = 0; i < pids->len; i++)
    count(census, g_array_index(pids, guint32, i));
  return census;
}
