#include "launcher.h"

#include "proc-fs.h"

#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

/* Wrappers such as numactl, time or a shell may stand between a launcher and its rank. */
enum {
  MAX_ANCESTORS = 16,
  MAX_DRAIN_MS = 1000,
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

void calor_launcher_abort(int status)
{
  g_auto(GStrv) parent = calor_proc_read_words((guint32)getppid(), "cmdline");
  const char *number = g_getenv("PMI_FD");
  guint64 fd = 0;
  int n_unread = 0;

  /* A script around the collector may mean to go on without it. */
  if (!parent[0] || !strstr(parent[0], "pmi_proxy") || !number
      || !g_ascii_string_to_unsigned(number, 10, STDERR_FILENO + 1, G_MAXINT, &fd, NULL))
    return;
  /* The launcher drops what it has not read by then, such as the reason. */
  for (guint i = 0;
       i < MAX_DRAIN_MS && ioctl(STDERR_FILENO, FIONREAD, &n_unread) == 0 && n_unread > 0; i++)
    g_usleep(G_TIME_SPAN_MILLISECOND);
  dprintf((int)fd, "cmd=abort exitcode=%d\n", status);
}

CalorRank calor_launcher_rank_of(guint32 pid)
{
  g_auto(GStrv) environment = calor_proc_read_words(pid, "environ");

  return calor_rank_find(environment);
}
