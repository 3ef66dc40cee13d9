#include "control-client.h"

#include "control-socket.h"
#include "fd.h"
#include "manifest.h"

#include <errno.h>
#include <poll.h>

enum {
  ANSWER_TIMEOUT_MS = 10 * 1000,
  /* A stopped collection hangs up when its result is complete. */
  HANG_UP_TIMEOUT_MS = 60 * 1000,
};

static void fail(GError **error, int code, const char *result_dir, const char *cause)
{
  g_set_error(error, G_IO_ERROR, code, "cannot command the collection in %s: %s", result_dir,
              cause);
}

/* The manifest knows better than the socket why nobody answers. */
static void explain_silence(const char *result_dir, int code, GError **error)
{
  g_autoptr(CalorManifest) manifest = calor_manifest_read(result_dir, error);
  g_autofree char *elsewhere = NULL;
  const char *cause = NULL;

  if (!manifest)
    return;
  if (manifest->complete)
    cause = "it has finished; read it with -report";
  else if (code == EACCES)
    cause = "another user started it; send the command as that user";
  else if (code == ETIMEDOUT || code == EAGAIN)
    cause = "its collector does not answer; if it is suspended, continue it with fg";
  else if (!g_str_equal(manifest->host.name, g_get_host_name()))
    cause = elsewhere =
        g_strdup_printf("it was started on %s; send the command there", manifest->host.name);
  else if (code == ENOENT)
    cause = "it has no control socket; if its collector still runs, end it with SIGINT";
  else
    cause = "its collector has died; read what it left with -report";
  fail(error, G_IO_ERROR_NOT_CONNECTED, result_dir, cause);
}

/* Returns the length, 0 when the other end has hung up, or -1 with errno. */
static gssize receive(int fd, char *packet, int timeout_ms)
{
  if (TEMP_FAILURE_RETRY(poll(&(struct pollfd){ fd, POLLIN }, 1, timeout_ms)) == 0) {
    errno = ETIMEDOUT;
    return -1;
  }
  return recv(fd, packet, CALOR_CONTROL_MAX_PACKET, 0);
}

char *calor_control_ask(const char *result_dir, const char *command, int *open_fd, GError **error)
{
  g_auto(CalorFd) fd = calor_control_socket_open(result_dir, CALOR_CONTROL_CONNECT);
  char packet[CALOR_CONTROL_MAX_PACKET];
  gssize length = -1;

  if (fd >= 0 && send(fd, command, strlen(command), MSG_NOSIGNAL) >= 0)
    length = receive(fd, packet, ANSWER_TIMEOUT_MS);
  if (length <= 0) {
    explain_silence(result_dir, length == 0 ? ECONNRESET : errno, error);
    return NULL;
  }

  g_autofree char *answer = g_utf8_make_valid(packet + 1, length - 1);
  if (packet[0] != CALOR_CONTROL_DONE) {
    fail(error, G_IO_ERROR_FAILED, result_dir, answer);
    return NULL;
  }
  *open_fd = g_steal_fd(&fd);
  return g_steal_pointer(&answer);
}

gboolean calor_control_remove_if_dead(const char *result_dir)
{
  g_autofree char *path = g_build_filename(result_dir, CALOR_CONTROL_SOCKET_NAME, NULL);
  g_auto(CalorFd) fd = calor_control_socket_open(result_dir, CALOR_CONTROL_CONNECT);

  return fd < 0 && errno == ECONNREFUSED && unlink(path) == 0;
}

void calor_control_await(int fd)
{
  char packet[CALOR_CONTROL_MAX_PACKET];

  receive(fd, packet, HANG_UP_TIMEOUT_MS);
  calor_fd_clear(&fd);
}
