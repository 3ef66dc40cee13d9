#include "control-socket.h"

#include "fd.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/un.h>

/* A link in a result must not lead a command to another socket of the user's. */
static gboolean connect_to(int fd, int dir_fd)
{
  struct sockaddr_un address = { .sun_family = AF_UNIX };
  int place_fd = openat(dir_fd, CALOR_CONTROL_SOCKET_NAME, O_PATH | O_NOFOLLOW | O_CLOEXEC);

  if (place_fd < 0)
    return FALSE;
  g_snprintf(address.sun_path, sizeof address.sun_path, "/proc/self/fd/%d", place_fd);

  gboolean is_connected = connect(fd, (struct sockaddr *)&address, sizeof address) == 0;
  int code = errno;
  close(place_fd);
  errno = code;
  return is_connected;
}

static gboolean listen_in(int fd, int dir_fd)
{
  struct sockaddr_un address = { .sun_family = AF_UNIX };

  /* An address holds 107 bytes, so it goes through the descriptor and not the folder's path. */
  g_snprintf(address.sun_path, sizeof address.sun_path, "/proc/self/fd/%d/%s", dir_fd,
             CALOR_CONTROL_SOCKET_NAME);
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
  gboolean is_ready =
      fd >= 0 && (role == CALOR_CONTROL_CONNECT ? connect_to : listen_in)(fd, dir_fd);
  int code = errno;
  if (!is_ready)
    calor_fd_clear(&fd);
  close(dir_fd);
  errno = code;
  return fd;
}
