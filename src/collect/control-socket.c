#include "control-socket.h"

#include "fd.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/un.h>

static gboolean take_role(int fd, int dir_fd, CalorControlRole role)
{
  struct sockaddr_un address = { .sun_family = AF_UNIX };

  /* An address holds 107 bytes, so it goes through the descriptor and not the folder's path. */
  g_snprintf(address.sun_path, sizeof address.sun_path, "/proc/self/fd/%d/%s", dir_fd,
             CALOR_CONTROL_SOCKET_NAME);
  if (role == CALOR_CONTROL_CONNECT)
    return connect(fd, (struct sockaddr *)&address, sizeof address) == 0;
  /* The file is made with the mode that the socket has by then. */
  return fchmod(fd, S_IRUSR | S_IWUSR) == 0
         && bind(fd, (struct sockaddr *)&address, sizeof address) == 0 && listen(fd, 16) == 0;
}

int calor_control_socket_open(const char *result_dir, CalorControlRole role)
{
  int dir_fd = open(result_dir, O_PATH | O_DIRECTORY | O_CLOEXEC);

  if (dir_fd < 0)
    return -1;

  int fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
  gboolean is_ready = fd >= 0 && take_role(fd, dir_fd, role);
  int code = errno;
  if (!is_ready)
    calor_fd_clear(&fd);
  close(dir_fd);
  errno = code;
  return fd;
}
