#include "launcher.h"

#include "proc-fs.h"

#include <unistd.h>

/* Wrappers such as numactl, time or a shell may stand between a launcher and its rank. */
enum {
  MAX_ANCESTORS = 16
};

/* A file of texts that each end with a NUL. */
static char **read_list(guint32 pid, const char *name)
{
  g_autofree char *path = g_strdup_printf("/proc/%u/%s", pid, name);
  g_autofree char *bytes = NULL;
  g_autoptr(GStrvBuilder) list = g_strv_builder_new();
  gsize size = 0;

  g_file_get_contents(path, &bytes, &size, NULL);
  for (gsize at = 0; at < size; at += strlen(bytes + at) + 1)
    g_strv_builder_add(list, bytes + at);
  return g_strv_builder_end(list);
}

/* Hydra, MPICH's launcher, names a job in no variable. Its proxies on all hosts are told the same
 * address to report to. */
static char *find_hydra_address(void)
{
  CalorProcessStatus status = { .parent_pid = (guint32)getppid() };

  for (guint i = 0; i < MAX_ANCESTORS && status.parent_pid > 1; i++) {
    g_auto(GStrv) words = read_list(status.parent_pid, "cmdline");
    for (char **word = words; word[0] && word[1]; word++) {
      if (g_str_equal(word[0], "--control-port") && strstr(words[0], "pmi_proxy"))
        return g_strdup(word[1]);
    }
    g_autofree char *text = calor_proc_read(status.parent_pid, "stat");
    if (!text || !calor_proc_parse_stat(text, &status))
      break;
  }
  return NULL;
}

char *calor_launcher_job_id(void)
{
  g_auto(GStrv) environment = g_get_environ();
  char *id = find_hydra_address();

  if (!id)
    id = calor_rank_find_launch(environment);
  return id ? id : g_strdup("");
}

CalorRank calor_launcher_rank_of(guint32 pid)
{
  g_auto(GStrv) environment = read_list(pid, "environ");

  return calor_rank_find(environment);
}
