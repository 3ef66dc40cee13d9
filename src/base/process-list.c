#include "process-list.h"

#include <pwd.h>
#include <stdio.h>
#include <unistd.h>

enum {
  /* The kernel cuts a program's name to this length. */
  KERNEL_NAME_LENGTH = 15,
  KERNEL_THREAD_FLAG = 0x00200000,
};

char *calor_proc_read(guint32 pid, const char *name)
{
  g_autofree char *path = g_strdup_printf("/proc/%u/%s", pid, name);
  char *text = NULL;

  g_file_get_contents(path, &text, NULL, NULL);
  return text;
}

char *calor_proc_find_field(const char *text, const char *label)
{
  for (const char *line = text; line && *line;) {
    const char *end = strchrnul(line, '\n');
    const char *colon = memchr(line, ':', (gsize)(end - line));
    if (colon && strncmp(line, label, strlen(label)) == 0)
      return g_strstrip(g_strndup(colon + 1, (gsize)(end - colon - 1)));
    line = *end ? end + 1 : NULL;
  }
  return NULL;
}

GArray *calor_proc_list_ids(const char *dir_path)
{
  GArray *ids = g_array_new(FALSE, FALSE, sizeof(guint32));
  g_autoptr(GDir) dir = g_dir_open(dir_path, 0, NULL);

  for (const char *name; dir && (name = g_dir_read_name(dir));) {
    guint32 id = (guint32)g_ascii_strtoull(name, NULL, 10);
    if (id != 0)
      g_array_append_val(ids, id);
  }
  return ids;
}

gboolean calor_proc_parse_stat(const char *text, CalorProcessStatus *status)
{
  /* The name may hold anything, parentheses too. */
  const char *after_name = strrchr(text, ')');
  guint64 tick_ns = 1000000000 / (guint64)sysconf(_SC_CLK_TCK), ticks[4], start_ticks = 0;
  guint n_threads = 0, flags = 0;
  char state = 0;

  if (!after_name
      || sscanf(after_name,
                ") %c %u %*s %*s %*s %*s %u %*s %*s %*s %*s %lu %lu %lu %lu %*s %*s %u %*s %lu",
                &state, &status->parent_pid, &flags, &ticks[0], &ticks[1], &ticks[2], &ticks[3],
                &n_threads, &start_ticks)
             < 8)
    return FALSE;
  status->pid = (guint32)g_ascii_strtoull(text, NULL, 10);
  /* A process whose first thread has left shows as a zombie while its others run. */
  status->is_zombie = state == 'Z' && n_threads <= 1;
  status->is_kernel_thread = (flags & KERNEL_THREAD_FLAG) != 0;
  status->own_cpu_time_ns = (ticks[0] + ticks[1]) * tick_ns;
  status->cpu_time_ns = status->own_cpu_time_ns + (ticks[2] + ticks[3]) * tick_ns;
  status->boot_to_start_ns = start_ticks * tick_ns;
  return TRUE;
}

char *calor_proc_complete_name(guint32 pid, const char *name)
{
  if (strlen(name) != KERNEL_NAME_LENGTH)
    return g_strdup(name);

  g_autofree char *link = g_strdup_printf("/proc/%u/exe", pid);
  g_autofree char *program = g_file_read_link(link, NULL);
  const char *slash = program ? strrchr(program, '/') : NULL;
  return g_strdup(slash && g_str_has_prefix(slash + 1, name) ? slash + 1 : name);
}

char **calor_proc_read_words(guint32 pid, const char *name)
{
  g_autofree char *path = g_strdup_printf("/proc/%u/%s", pid, name);
  g_autoptr(GStrvBuilder) words = g_strv_builder_new();
  g_autofree char *text = NULL;
  gsize size = 0;

  g_file_get_contents(path, &text, &size, NULL);
  /* A program that writes a title over its arguments fills the rest with null bytes. */
  while (size > 0 && text[size - 1] == '\0')
    size--;
  for (gsize at = 0; at < size; at += strlen(text + at) + 1)
    g_strv_builder_add(words, text + at);
  return g_strv_builder_end(words);
}

static char *name_user(guint32 uid)
{
  struct passwd entry, *found = NULL;
  char buffer[4096];

  getpwuid_r(uid, &entry, buffer, sizeof buffer, &found);
  return found ? g_strdup(found->pw_name) : g_strdup_printf("%u", uid);
}

CalorProcessEntry *calor_process_entry_read(guint32 pid)
{
  g_autofree char *stat = calor_proc_read(pid, "stat");
  g_autofree char *fields = calor_proc_read(pid, "status");
  g_autofree char *name = calor_proc_read(pid, "comm");
  g_autofree char *leader = calor_proc_find_field(fields, "Tgid");
  g_autofree char *uids = calor_proc_find_field(fields, "Uid");
  CalorProcessStatus status;

  if (!stat || !name || !leader || !uids || !calor_proc_parse_stat(stat, &status))
    return NULL;

  CalorProcessEntry *entry = g_new0(CalorProcessEntry, 1);
  entry->status = status;
  entry->leader_pid = (guint32)g_ascii_strtoull(leader, NULL, 10);
  entry->uid = (guint32)g_ascii_strtoull(uids, NULL, 10);
  entry->user = name_user(entry->uid);
  entry->name = calor_proc_complete_name(pid, g_strchomp(name));
  entry->command = calor_proc_read_words(pid, "cmdline");
  if (!entry->command[0]) {
    g_strfreev(entry->command);
    entry->command = g_strdupv((char *[]){ entry->name, NULL });
  }
  return entry;
}

void calor_process_entry_free(CalorProcessEntry *entry)
{
  g_strfreev(entry->command);
  g_free(entry->name);
  g_free(entry->user);
  g_free(entry);
}

static int compare_by_cpu_time(gconstpointer a, gconstpointer b)
{
  guint64 left_ns = (*(CalorProcessEntry *const *)a)->status.own_cpu_time_ns;
  guint64 right_ns = (*(CalorProcessEntry *const *)b)->status.own_cpu_time_ns;

  return (left_ns < right_ns) - (left_ns > right_ns);
}

GPtrArray *calor_process_list(void)
{
  GPtrArray *entries = g_ptr_array_new_with_free_func((GDestroyNotify)calor_process_entry_free);
  g_autoptr(GArray) pids = calor_proc_list_ids("/proc");

  for (guint i = 0; i < pids->len; i++) {
    g_autoptr(CalorProcessEntry) entry = calor_process_entry_read(g_array_index(pids, guint32, i));
    if (entry && !entry->status.is_zombie && !entry->status.is_kernel_thread
        && entry->status.pid != (guint32)getpid())
      g_ptr_array_add(entries, g_steal_pointer(&entry));
  }
  g_ptr_array_sort(entries, compare_by_cpu_time);
  return entries;
}
