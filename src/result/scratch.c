#include "scratch.h"

#include "file-error.h"
#include "result-dir.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <signal.h>

#define PREFIX ".arriving-"

enum {
  /* What was made on another host, or before a reboot, can only be judged by its age. */
  KEPT_S = 7 * 24 * 60 * 60,
};

/* The same for all processes to which a PID means the same. */
static guint identify_pid_space(void)
{
  g_autofree char *boot_id = NULL;
  g_autofree char *space = g_file_read_link("/proc/self/ns/pid", NULL);

  g_file_get_contents("/proc/sys/kernel/random/boot_id", &boot_id, NULL, NULL);
  g_autofree char *identity = g_strconcat(g_get_host_name(), space ?: "", boot_id, NULL);
  return g_str_hash(identity);
}

static gboolean is_abandoned(const char *path, const char *maker, guint own_space)
{
  guint space = 0, salt = 0;
  int pid = 0, length = 0;
  GStatBuf status;

  if (sscanf(maker, "%8x-%9d-%8x%n", &space, &pid, &salt, &length) != 3 || maker[length] != '\0'
      || pid <= 0 || g_lstat(path, &status) != 0 || status.st_uid != geteuid())
    return FALSE;
  if (space != own_space)
    return time(NULL) - status.st_mtime > KEPT_S;
  return kill(pid, 0) != 0 && errno == ESRCH;
}

char *calor_scratch_path_full(const char *parent, const char *prefix,
                              gboolean (*is_in_use)(const char *path))
{
  guint space = identify_pid_space();
  g_autoptr(GDir) dir = g_dir_open(parent, 0, NULL);

  for (const char *name; dir && (name = g_dir_read_name(dir));) {
    g_autofree char *path =
        g_str_has_prefix(name, prefix) ? g_build_filename(parent, name, NULL) : NULL;

    if (path && is_abandoned(path, name + strlen(prefix), space) && !(is_in_use && is_in_use(path)))
      calor_result_dir_discard(path);
  }

  g_autofree char *name =
      g_strdup_printf("%s%08x-%d-%08x", prefix, space, getpid(), g_random_int());
  return g_build_filename(parent, name, NULL);
}

char *calor_scratch_path(const char *parent)
{
  return calor_scratch_path_full(parent, PREFIX, NULL);
}

gboolean calor_scratch_is_name(const char *name)
{
  return g_str_has_prefix(name, PREFIX);
}

char *calor_scratch_dir(const char *parent, GError **error)
{
  g_autofree char *path = calor_scratch_path(parent);

  if (g_mkdir_with_parents(parent, 0777) == 0 && g_mkdir(path, 0700) == 0)
    return g_steal_pointer(&path);
  calor_file_error(error, "write to", parent);
  return NULL;
}

gboolean calor_scratch_replace(const char *parent, const char *path, const char *bytes, gssize size,
                               GError **error)
{
  g_autofree char *draft = calor_scratch_path(parent);

  if (!g_file_set_contents_full(draft, bytes, size, G_FILE_SET_CONTENTS_DURABLE, 0666, error)) {
    (void)g_unlink(draft);
    return FALSE;
  }
  if (g_rename(draft, path) == 0)
    return TRUE;
  calor_file_error(error, "write to", path);
  (void)g_unlink(draft);
  return FALSE;
}
