#include "launcher.h"

#include "proc-fs.h"

#include <unistd.h>

/* Wrappers such as numactl, time or a shell may stand between a launcher and its rank. */
enum {
  MAX_ANCESTORS = 16
};

/* Hydra, MPICH's launcher, names a job in no variable. Its proxies on all hosts are told the same
 * address to report to. */
static char *find_hydra_address(guint32 pid)
{
  CalorProcessStatus status = { .parent_pid = pid };

  for (guint i = 0; i < MAX_ANCESTORS && status.parent_pid > 1; i++) {
    g_auto(GStrv) words = calor_proc_read_words(status.parent_pid, "cmdline");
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

static char *find_job_id(guint32 pid, char **environment)
{
  char *id = find_hydra_address(pid);

  if (!id)
    id = calor_rank_find_launch(environment);
  return id ? id : g_strdup("");
}

char *calor_launcher_job_id(void)
{
  g_auto(GStrv) environment = g_get_environ();

  return find_job_id((guint32)getpid(), environment);
}

char *calor_launcher_job_id_of(guint32 pid)
{
  g_auto(GStrv) environment = calor_proc_read_words(pid, "environ");

  return find_job_id(pid, environment);
}

CalorRank calor_launcher_rank_of(guint32 pid)
{
  g_auto(GStrv) environment = calor_proc_read_words(pid, "environ");

  return calor_rank_find(environment);
}
