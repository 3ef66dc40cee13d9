#include "control-server.h"

#include "control-socket.h"
#include "fd.h"

#include <errno.h>
#include <sys/epoll.h>

enum {
  MAX_CLIENTS = 64
};

struct CalorControlServer {
  char *path;
  int listen_fd, epoll_fd;
  GQueue clients; /* descriptors, the oldest first */
};

static gboolean watch(CalorControlServer *server, int fd)
{
  struct epoll_event interest = { .events = EPOLLIN, .data.fd = fd };

  return epoll_ctl(server->epoll_fd, EPOLL_CTL_ADD, fd, &interest) == 0;
}

CalorControlServer *calor_control_server_new(const char *result_dir, GError **error)
{
  g_autoptr(CalorControlServer) server = g_new0(CalorControlServer, 1);

  server->path = g_build_filename(result_dir, CALOR_CONTROL_SOCKET_NAME, NULL);
  server->epoll_fd = epoll_create1(EPOLL_CLOEXEC);
  server->listen_fd = calor_control_socket_open(result_dir, CALOR_CONTROL_BIND);
  if (server->listen_fd < 0 || !watch(server, server->listen_fd)) {
    int code = errno;
    g_set_error(error, G_IO_ERROR, g_io_error_from_errno(code),
                "-command will not reach this collection: %s cannot hold a socket (%s); to pause "
                "or mark, collect onto another file system",
                result_dir, g_strerror(code));
    return NULL;
  }
  return g_steal_pointer(&server);
}

static void drop_client(CalorControlServer *server, int fd)
{
  epoll_ctl(server->epoll_fd, EPOLL_CTL_DEL, fd, NULL);
  g_queue_remove(&server->clients, GINT_TO_POINTER(fd));
  close(fd);
}

static void drop_oldest_client(CalorControlServer *server)
{
  drop_client(server, GPOINTER_TO_INT(g_queue_peek_head(&server->clients)));
}

void calor_control_server_free(CalorControlServer *server)
{
  if (server->listen_fd >= 0)
    unlink(server->path);
  while (server->clients.length > 0)
    drop_oldest_client(server);
  calor_fd_clear(&server->listen_fd);
  calor_fd_clear(&server->epoll_fd);
  g_free(server->path);
  g_free(server);
}

int calor_control_server_fd(const CalorControlServer *server)
{
  return server->epoll_fd;
}

static void accept_client(CalorControlServer *server)
{
  int fd = accept4(server->listen_fd, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);

  if (fd < 0)
    return;
  if (server->clients.length == MAX_CLIENTS)
    drop_oldest_client(server);
  g_queue_push_tail(&server->clients, GINT_TO_POINTER(fd));
  if (!watch(server, fd))
    drop_client(server, fd);
}

/* Some file systems ignore the socket's mode. */
static gboolean is_owner(int fd)
{
  struct ucred peer;
  socklen_t size = sizeof peer;

  return getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0
         && (peer.uid == geteuid() || peer.uid == 0);
}

static void serve_client(CalorControlServer *server, int fd, CalorControlFunc func,
                         gpointer user_data)
{
  char packet[CALOR_CONTROL_MAX_PACKET] = "";
  CalorControlAnswer answer = { .is_refusal = TRUE };

  if (recv(fd, packet, sizeof packet - 1, 0) > 0) {
    if (is_owner(fd))
      answer = func(packet, user_data);
    else
      answer.text = g_strdup("another user started it; send the command as that user");
    g_snprintf(packet, sizeof packet, "%c%s",
               answer.is_refusal ? CALOR_CONTROL_REFUSED : CALOR_CONTROL_DONE, answer.text);
    send(fd, packet, strlen(packet), MSG_NOSIGNAL);
    g_free(answer.text);
  }
  if (!answer.holds_client)
    drop_client(server, fd);
}

void calor_control_server_serve(CalorControlServer *server, CalorControlFunc func,
                                gpointer user_data)
{
  struct epoll_event ready;

  /* One at a time, so that no stream of commands keeps the caller from draining. */
  if (epoll_wait(server->epoll_fd, &ready, 1, 0) != 1)
    return;
  if (ready.data.fd == server->listen_fd)
    accept_client(server);
  else
    serve_client(server, ready.data.fd, func, user_data);
}
