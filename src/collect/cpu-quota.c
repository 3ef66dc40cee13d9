#include "cpu-quota.h"

#include "host.h"

static gboolean list_has(const char *commas, const char *item)
{
  g_auto(GStrv) items = g_strsplit(commas, ",", -1);

  return g_strv_contains((const char *const *)items, item);
}

/* A line is ID:CONTROLLERS:PATH, and version 2 names no controllers. */
static char *find_cgroup(const char *cgroups, gboolean is_version_2)
{
  g_auto(GStrv) lines = g_strsplit(cgroups, "\n", -1);

  for (char **line = lines; *line; line++) {
    g_auto(GStrv) fields = g_strsplit(*line, ":", 3);
    if (g_strv_length(fields) == 3 && (is_version_2 ? !*fields[1] : list_has(fields[1], "cpu")))
      return g_strdup(fields[2]);
  }
  return NULL;
}

static char *read_setting(const char *dir, const char *name)
{
  g_autofree char *path = g_build_filename(dir, name, NULL);
  char *text = NULL;

  return g_file_get_contents(path, &text, NULL, NULL) ? text : g_strdup("");
}

/* No limit is "max" in version 2 and -1 in version 1. */
static guint64 read_own_quota(const char *dir, gboolean is_version_2)
{
  g_autofree char *quota = read_setting(dir, is_version_2 ? "cpu.max" : "cpu.cfs_quota_us");
  g_autofree char *period = is_version_2 ? NULL : read_setting(dir, "cpu.cfs_period_us");
  char *rest = NULL;
  double quota_us = (double)g_ascii_strtoll(quota, &rest, 10);
  double period_us = (double)g_ascii_strtoll(is_version_2 ? rest : period, NULL, 10);

  if (quota_us <= 0 || period_us <= 0)
    return G_MAXUINT64;
  return (guint64)CLAMP(1000 * quota_us / period_us, 1, 1000.0 * CALOR_MAX_CPUS);
}

/* A line is ID PARENT DEVICE ROOT FOLDER OPTIONS... - TYPE SOURCE OPTIONS. In a container, ROOT is
 * the part of the cgroup's path that is hidden. */
static guint64 read_mount_quota(const char *cgroups, const char *mount)
{
  g_auto(GStrv) fields = g_strsplit(mount, " ", -1);
  guint n_fields = g_strv_length(fields);
  gboolean is_version_2 = strstr(mount, " - cgroup2 ") != NULL;
  guint64 least = G_MAXUINT64;

  if (n_fields < 10
      || !(is_version_2 || (strstr(mount, " - cgroup ") && list_has(fields[n_fields - 1], "cpu"))))
    return least;

  g_autofree char *cgroup = find_cgroup(cgroups, is_version_2);
  g_autofree char *root = g_strcompress(g_str_equal(fields[3], "/") ? "" : fields[3]);
  g_autofree char *folder = g_strcompress(fields[4]);
  if (!cgroup || !g_str_has_prefix(cgroup, root) || g_str_has_prefix(cgroup, "/..")
      || !strchr("/", cgroup[strlen(root)]))
    return least;

  g_autofree char *dir = g_strconcat(folder, cgroup + strlen(root), "/", NULL);
  for (char *end; (end = strrchr(dir + strlen(folder), '/'));) {
    *end = '\0';
    guint64 own = read_own_quota(dir, is_version_2);
    least = MIN(least, own);
  }
  return least;
}

guint64 calor_cpu_quota_read_millicpus(const char *cgroups, const char *mounts)
{
  g_auto(GStrv) lines = g_strsplit(mounts, "\n", -1);
  guint64 least = G_MAXUINT64;

  for (char **line = lines; *line; line++) {
    guint64 quota = read_mount_quota(cgroups, *line);
    least = MIN(least, quota);
  }
  return least == G_MAXUINT64 ? 0 : least;
}

guint64 calor_cpu_quota_millicpus(pid_t pid)
{
  g_autofree char *dir = pid ? g_strdup_printf("/proc/%d", pid) : g_strdup("/proc/self");
  g_autofree char *cgroups = read_setting(dir, "cgroup");
  g_autofree char *mounts = read_setting("/proc/self", "mountinfo");

  return calor_cpu_quota_read_millicpus(cgroups, mounts);
}
