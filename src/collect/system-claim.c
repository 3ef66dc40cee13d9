#include "system-claim.h"

#include "fd.h"
#include "launcher.h"

#include <errno.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

/* An abstract socket's name is the kernel's to give once, and leaves no file. Nobody connects. */
gboolean calor_system_claim(const CalorJobSeat *seat, const char *role)
{
  g_autofree char *job = g_compute_checksum_for_string(G_CHECKSUM_MD5, seat->job_id, -1);
  struct sockaddr_un address = { .sun_family = AF_UNIX };
  int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);

  g_snprintf(address.sun_path + 1, sizeof address.sun_path - 1, "calor-%s-%u-%s", role, getuid(),
             job);
  if (bind(fd, (struct sockaddr *)&address, sizeof address) == 0 || errno != EADDRINUSE)
    return TRUE;
  calor_fd_clear(&fd);
  return FALSE;
}

gboolean calor_system_is_collector(guint32 pid)
{
  g_autofree char *path = g_strdup_printf("/proc/%u/exe", pid);
  struct stat own, other;

  return stat(path, &other) == 0 && stat("/proc/self/exe", &own) == 0 && own.st_dev == other.st_dev
         && own.st_ino == other.st_ino;
}

gboolean calor_system_is_peer(guint32 pid)
{
  if (!calor_system_is_collector(pid))
    return FALSE;

  int rank = calor_launcher_rank_of(pid).rank;
  g_autofree char *job = calor_launcher_job_id_of(pid);
  g_autofree char *own_job = calor_launcher_job_id();
  return rank != CALOR_NO_RANK && rank != calor_launcher_rank_of((guint32)getpid()).rank
         && g_str_equal(job, own_job);
}
