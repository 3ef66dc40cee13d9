#include "attachment.h"

#include "fd.h"

#include <errno.h>
#include <fcntl.h>

enum {
  MAX_CANDIDATES = 8,
  MAX_COMMAND_LENGTH = 48,
};

typedef gboolean (*Test)(const CalorProcessEntry *entry, const char *name);

static gboolean is_named(const CalorProcessEntry *entry, const char *name)
{
  g_autofree char *base_name = g_path_get_basename(entry->command[0]);

  return g_str_equal(entry->name, name) || g_str_equal(base_name, name)
         || g_str_equal(entry->command[0], name);
}

/* The shell that started the collector often has the name in its own command line. */
static gboolean mentions(const CalorProcessEntry *entry, const char *name)
{
  g_autofree char *command = g_strjoinv(" ", entry->command);

  return strcasestr(entry->name, name)
         || (strcasestr(command, name) && entry->status.pid != (guint32)getppid());
}

static gboolean is_own(const CalorProcessEntry *entry, const char *name)
{
  return entry->uid == getuid();
}

static GPtrArray *select_entries(const GPtrArray *all, Test test, const char *name)
{
  GPtrArray *selected = g_ptr_array_new();

  for (guint i = 0; i < all->len; i++)
    if (test(all->pdata[i], name))
      g_ptr_array_add(selected, all->pdata[i]);
  return selected;
}

static char *list_entries(const GPtrArray *entries)
{
  GString *list = g_string_new(NULL);

  for (guint i = 0; i < MIN(entries->len, MAX_CANDIDATES); i++) {
    const CalorProcessEntry *entry = entries->pdata[i];
    g_autofree char *bytes = g_strjoinv(" ", entry->command);
    g_autofree char *command = g_utf8_make_valid(bytes, -1);
    gboolean is_long = g_utf8_strlen(command, -1) > MAX_COMMAND_LENGTH;

    if (is_long)
      *g_utf8_offset_to_pointer(command, MAX_COMMAND_LENGTH) = '\0';
    g_string_append_printf(list, "%s%u (%s: %s%s)", i > 0 ? ", " : "", entry->status.pid,
                           entry->user, command, is_long ? "..." : "");
  }
  if (entries->len > MAX_CANDIDATES)
    g_string_append_printf(list, " and %u more", entries->len - MAX_CANDIDATES);
  return g_string_free(list, FALSE);
}

/* `name` may be NULL. */
static void refuse_with_candidates(const char *cause, const char *name, GError **error)
{
  g_autoptr(GPtrArray) all = calor_process_list();
  g_autoptr(GPtrArray) similar = name ? select_entries(all, mentions, name) : g_ptr_array_new();
  g_autoptr(GPtrArray) own = select_entries(all, is_own, name);
  g_autofree char *list = list_entries(similar->len > 0 ? similar : own);

  if (*list)
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND, "%s; give -target-pid one of %s: %s",
                cause, similar->len > 0 ? "those that mention it" : "yours, busiest first", list);
  else
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND, "%s; start it first", cause);
}

/* Returns 0 on failure. */
static pid_t find_by_name(const char *name, GError **error)
{
  g_autoptr(GPtrArray) all = calor_process_list();
  g_autoptr(GPtrArray) named = select_entries(all, is_named, name);

  if (named->len == 1)
    return (pid_t)((const CalorProcessEntry *)named->pdata[0])->status.pid;
  if (named->len == 0) {
    g_autofree char *cause = g_strdup_printf("no process is named '%s'", name);
    refuse_with_candidates(cause, name, error);
  } else {
    g_autofree char *list = list_entries(named);
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_FAILED,
                "%u processes are named '%s'; give -target-pid one of them: %s", named->len, name,
                list);
  }
  return 0;
}

static int open_file(pid_t pid, const char *name)
{
  g_autofree char *path = g_strdup_printf("/proc/%d/%s", pid, name);

  return open(path, O_RDONLY | O_CLOEXEC);
}

/* The kernel guards a process's mappings as it guards its samples. */
static gboolean is_guarded(pid_t pid)
{
  g_auto(CalorFd) fd = open_file(pid, "maps");

  return fd < 0 && (errno == EACCES || errno == EPERM);
}

/* Why it is no target, with the remedy; or NULL. */
static char *find_obstacle(const CalorProcessEntry *entry)
{
  pid_t pid = (pid_t)entry->status.pid;

  if (entry->leader_pid != entry->status.pid)
    return g_strdup_printf("is a thread of process %u; use -target-pid %u, and -filter "
                           "thread-id=%d in a report",
                           entry->leader_pid, entry->leader_pid, pid);
  if (entry->status.is_zombie)
    return g_strdup("has ended, and is a zombie until its parent waits for it; start it again");
  if (pid == getpid())
    return g_strdup("is this collector; -analyze-system shows its time");
  if (!is_guarded(pid))
    return NULL;
  if (entry->uid != getuid())
    return g_strdup_printf("belongs to %s; collect as that user or as root, or give calor "
                           "CAP_PERFMON and CAP_SYS_PTRACE",
                           entry->user);
  return g_strdup("has more rights than calor, or has made itself not dumpable; collect as root, "
                  "or give calor CAP_PERFMON and CAP_SYS_PTRACE");
}

CalorAttachment *calor_attachment_find(pid_t pid, const char *name, GError **error)
{
  if (name)
    pid = find_by_name(name, error);
  if (pid == 0)
    return NULL;

  g_autoptr(CalorAttachment) attachment = g_new0(CalorAttachment, 1);
  attachment->pid = pid;
  attachment->stat_fd = open_file(pid, "stat");
  attachment->entry = calor_process_entry_read((guint32)pid);
  if (attachment->stat_fd < 0 || !attachment->entry) {
    g_autofree char *cause = g_strdup_printf("there is no process %d", pid);
    refuse_with_candidates(cause, NULL, error);
    return NULL;
  }

  g_autofree char *obstacle = find_obstacle(attachment->entry);
  if (obstacle) {
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_FAILED, "cannot attach: %d (%s) %s", pid,
                attachment->entry->name, obstacle);
    return NULL;
  }

  g_autofree char *link = g_strdup_printf("/proc/%d/cwd", pid);
  attachment->working_dir = g_file_read_link(link, NULL) ?: g_strdup("");
  return g_steal_pointer(&attachment);
}

void calor_attachment_free(CalorAttachment *attachment)
{
  g_clear_pointer(&attachment->entry, calor_process_entry_free);
  calor_fd_clear(&attachment->stat_fd);
  g_free(attachment->working_dir);
  g_free(attachment);
}

gboolean calor_attachment_has_ended(const CalorAttachment *attachment)
{
  char text[1024] = "";
  CalorProcessStatus status;

  if (pread(attachment->stat_fd, text, sizeof text - 1, 0) < 0)
    return errno == ESRCH;
  return calor_proc_parse_stat(text, &status) && status.is_zombie;
}
