#include "proc-fs.h"

#include "clocks.h"
#include "file-start.h"

#include <stdio.h>
#include <sys/sysmacros.h>
#include <unistd.h>

static gboolean parse_mapping(const char *line, gboolean with_data, CalorMapping *mapping)
{
  char permissions[5] = "";
  guint major = 0, minor = 0;
  int path_offset = 0;

  if (sscanf(line, "%lx-%lx %4s %lx %x:%x %lu %n", &mapping->runtime_start, &mapping->runtime_end,
             permissions, &mapping->file_offset, &major, &minor, &mapping->inode, &path_offset)
      != 7)
    return FALSE;
  mapping->device = makedev(major, minor);
  mapping->path = line + path_offset;
  return with_data || permissions[2] == 'x';
}

static void parse_maps(char *text, gboolean with_data, CalorMappingFunc func, gpointer user_data)
{
  for (const char *line; (line = strsep(&text, "\n"));) {
    CalorMapping mapping = { 0 };
    if (parse_mapping(line, with_data, &mapping))
      func(&mapping, user_data);
  }
}

void calor_proc_parse_maps(char *text, CalorMappingFunc func, gpointer user_data)
{
  parse_maps(text, FALSE, func, user_data);
}

void calor_proc_parse_all_maps(char *text, CalorMappingFunc func, gpointer user_data)
{
  parse_maps(text, TRUE, func, user_data);
}

char *calor_proc_dup_file_path(const char *listed)
{
  static const char mark[] = " (deleted)";

  return g_strndup(listed, strlen(listed) - (g_str_has_suffix(listed, mark) ? strlen(mark) : 0));
}

GArray *calor_proc_list_threads(guint32 pid)
{
  g_autofree char *path = g_strdup_printf("/proc/%u/task", pid);

  return calor_proc_list_ids(path);
}

/* Once the first thread has left, only the others still show the mappings. */
char *calor_proc_read_maps(guint32 pid)
{
  char *text = calor_proc_read(pid, "maps");

  if (!text || *text)
    return text;

  g_autoptr(GArray) tids = calor_proc_list_threads(pid);
  if (tids->len < 2)
    return text;
  g_free(text);
  return calor_proc_read(g_array_index(tids, guint32, 1), "maps");
}

gboolean calor_proc_has_own_pids(void)
{
  g_autofree char *name = g_file_read_link("/proc/self/ns/pid", NULL);

  /* The first one's number is a constant of the kernel. */
  return name && !g_str_equal(name, "pid:[4026531836]");
}

gboolean calor_proc_read_number(const char *path, gint64 *number)
{
  char text[64], *end = NULL;

  calor_file_read_start(path, text, sizeof text);
  *number = g_ascii_strtoll(text, &end, 10);
  return end != text;
}

gint64 calor_proc_kernel_setting(const char *name, gint64 fallback)
{
  g_autofree char *path = g_strconcat("/proc/sys/kernel/", name, NULL);
  gint64 value = 0;

  return calor_proc_read_number(path, &value) ? value : fallback;
}

gboolean calor_proc_thread_times(guint32 pid, guint32 tid, CalorThreadTimes *times)
{
  char path[64], text[64], *rest = NULL;

  g_snprintf(path, sizeof path, "/proc/%u/task/%u/schedstat", pid, tid);
  calor_file_read_start(path, text, sizeof text);
  times->cpu_ns = g_ascii_strtoull(text, &rest, 10);
  times->delay_ns = g_ascii_strtoull(rest, NULL, 10);
  /* A kernel that keeps no such statistics prints zeros. */
  return times->cpu_ns > 0;
}

gboolean calor_proc_thread_clock(guint32 pid, guint32 tid, guint64 *cpu_time_ns)
{
  CalorThreadTimes times;

  if (!calor_proc_thread_times(pid, tid, &times))
    return FALSE;
  *cpu_time_ns = times.cpu_ns;
  return TRUE;
}

gboolean calor_proc_thread_sleeps(guint32 pid, guint32 tid, gboolean *is_asleep, guint64 *n_sleeps)
{
  g_autofree char *name = g_strdup_printf("task/%u/status", tid);
  g_autofree char *text = calor_proc_read(pid, name);
  g_autofree char *state = calor_proc_find_field(text, "State");
  g_autofree char *count = calor_proc_find_field(text, "voluntary_ctxt_switches");

  if (!state || !count)
    return FALSE;
  *is_asleep = state[0] != 'R';
  *n_sleeps = g_ascii_strtoull(count, NULL, 10);
  return TRUE;
}

/* Maps each parent's pid to an array of CalorProcessStatus. */
static GHashTable *read_families(GHashTable *excluded)
{
  GHashTable *families = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
  g_autoptr(GArray) pids = calor_proc_list_ids("/proc");

  for (guint i = 0; i < pids->len; i++) {
    guint32 pid = g_array_index(pids, guint32, i);
    if (excluded && g_hash_table_contains(excluded, GUINT_TO_POINTER(pid)))
      continue;

    g_autofree char *text = calor_proc_read(pid, "stat");
    CalorProcessStatus status;
    if (!text || !calor_proc_parse_stat(text, &status))
      continue;

    GArray *children = g_hash_table_lookup(families, GUINT_TO_POINTER(status.parent_pid));
    if (!children) {
      children = g_array_new(FALSE, FALSE, sizeof status);
      g_hash_table_insert(families, GUINT_TO_POINTER(status.parent_pid), children);
    }
    g_array_append_val(children, status);
  }
  return families;
}

GArray *calor_proc_descendants(guint32 pid, GHashTable *excluded)
{
  g_autoptr(GHashTable) families = read_families(excluded);
  GArray *found = g_array_new(FALSE, FALSE, sizeof(CalorProcessStatus));

  for (guint next = 0;; next++) {
    const GArray *children = g_hash_table_lookup(families, GUINT_TO_POINTER(pid));
    if (children)
      g_array_append_vals(found, children->data, children->len);
    g_hash_table_remove(families, GUINT_TO_POINTER(pid));
    if (next == found->len)
      return found;
    pid = g_array_index(found, CalorProcessStatus, next).pid;
  }
}
