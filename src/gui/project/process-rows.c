#include "process-rows.h"

#include "process-list.h"
#include "sandbox.h"
#include "shell.h"

#include <unistd.h>

enum {
  MAX_COMMAND_BYTES = 1000
};

/* The user's id, and then a line for each process but kernel threads, zombies and this script. */
#define LIST_SCRIPT                                                                                \
  "id -u; exec ps -e -o pid= -o ppid= -o stat= -o uid= -o user:32= -o cputimes= -o args:1000="
#define LINE_PATTERN "^ *(\\d+) +(\\d+) +(\\S+) +(\\d+) +(\\S+) +(\\d+) +((\\S+).*)$"

enum {
  KERNEL_PARENT_PID = 2
};

static void row_clear(gpointer data)
{
  CalorProcessRow *row = data;

  g_free(row->name);
  g_free(row->user);
  g_free(row->command);
}

static char *make_plain(const char *bytes)
{
  return g_strdelimit(g_utf8_make_valid(bytes, (gssize)strnlen(bytes, MAX_COMMAND_BYTES)), "\r\n\t",
                      ' ');
}

static void list_here(GArray *rows)
{
  g_autoptr(GPtrArray) entries = calor_process_list();

  for (guint i = 0; i < entries->len; i++) {
    const CalorProcessEntry *entry = entries->pdata[i];
    g_autofree char *command = g_strjoinv(" ", entry->command);
    CalorProcessRow row = {
      entry->status.pid,
      make_plain(entry->name),
      make_plain(entry->user),
      make_plain(command),
      (double)entry->status.own_cpu_time_ns / 1e9,
      entry->uid == getuid(),
    };

    g_array_append_val(rows, row);
  }
}

static void add_line(GArray *rows, char **fields, const char *own_uid)
{
  guint pid = (guint)g_ascii_strtoull(fields[1], NULL, 10);
  gboolean is_kernel_thread =
      fields[7][0] == '['
      && (pid == KERNEL_PARENT_PID || g_ascii_strtoull(fields[2], NULL, 10) == KERNEL_PARENT_PID);

  if (is_kernel_thread || fields[3][0] == 'Z' || strstr(fields[7], "-o cputimes="))
    return;

  CalorProcessRow row = {
    pid,
    g_path_get_basename(fields[8]),
    g_strdup(fields[5]),
    g_strdup(fields[7]),
    g_ascii_strtod(fields[6], NULL),
    g_str_equal(fields[4], own_uid),
  };
  g_array_append_val(rows, row);
}

static gboolean list_there(GArray *rows, const char *system, GCancellable *cancellable,
                           GError **error)
{
  g_autoptr(CalorConnection) connection =
      calor_connection_open(system, CALOR_LOGIN_IN_BACKGROUND, cancellable, error);
  g_autofree char *bytes =
      connection ? calor_shell_run(connection, LIST_SCRIPT, NULL, cancellable, error) : NULL;

  if (!bytes)
    return FALSE;

  g_autofree char *text = g_utf8_make_valid(bytes, -1);
  g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
  g_autoptr(GRegex) regex = g_regex_new(LINE_PATTERN, 0, 0, NULL);
  for (char **line = lines; *line; line++) {
    g_autoptr(GMatchInfo) match = NULL;
    g_auto(GStrv) fields =
        g_regex_match(regex, *line, 0, &match) ? g_match_info_fetch_all(match) : NULL;

    if (fields)
      add_line(rows, fields, lines[0]);
  }
  return TRUE;
}

static int compare_rows(gconstpointer a, gconstpointer b)
{
  const CalorProcessRow *first = a, *second = b;

  if (first->is_own != second->is_own)
    return second->is_own - first->is_own;
  return (first->cpu_time_s < second->cpu_time_s) - (first->cpu_time_s > second->cpu_time_s);
}

GArray *calor_process_rows_list(const char *system, GCancellable *cancellable, GError **error)
{
  g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(CalorProcessRow));

  g_array_set_clear_func(rows, row_clear);
  if (!system && !calor_is_sandboxed())
    list_here(rows);
  else if (!list_there(rows, system, cancellable, error))
    return NULL;
  g_array_sort(rows, compare_rows);
  return g_steal_pointer(&rows);
}

gboolean calor_process_row_matches(const CalorProcessRow *row, const char *search)
{
  g_auto(GStrv) words = g_strsplit(search, " ", -1);
  g_autofree char *pid = g_strdup_printf("%u", row->pid);

  for (char **word = words; *word; word++) {
    if (!g_str_has_prefix(pid, *word) && !strcasestr(row->name, *word)
        && !strcasestr(row->user, *word) && !strcasestr(row->command, *word))
      return FALSE;
  }
  return TRUE;
}
