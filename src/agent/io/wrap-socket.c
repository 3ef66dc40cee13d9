/* Calls on sockets. The kernel leaves their bytes out of /proc/PID/io. */
#include "io-call.h"
#include "io-user-memory.h"

#define SEND(...) CALOR_IO_TRACE_TRANSFER(CALOR_WIRE_IO_WRITE, CALOR_IO_UNCOUNTED, __VA_ARGS__)

static uint64_t message_size(const struct msghdr *message)
{
  return calor_io_is_readable(message, sizeof *message)
             ? calor_io_vector_size(message->msg_iov, message->msg_iovlen)
             : 0;
}

static uint64_t batch_size(const struct mmsghdr *messages, unsigned n_messages)
{
  uint64_t size = 0;

  n_messages = n_messages < UIO_MAXIOV ? n_messages : UIO_MAXIOV;
  if (!calor_io_is_readable(messages, n_messages * sizeof *messages))
    return 0;
  for (unsigned i = 0; i < n_messages; i++)
    size += calor_io_vector_size(messages[i].msg_hdr.msg_iov, messages[i].msg_hdr.msg_iovlen);
  return size;
}

static int64_t moved_in_batch(const struct mmsghdr *messages, int n_messages)
{
  int64_t size = 0;

  for (int i = 0; i < n_messages; i++)
    size += messages[i].msg_len;
  return size;
}

/* Bytes that are peeked at will be received again. */
static void tell_received(CalorIoCall *call, int64_t n_bytes, int flags)
{
  calor_io_tell(call, flags & MSG_PEEK ? 0 : n_bytes, CALOR_IO_UNCOUNTED);
}

#define TAKE(Result, name, parameters, arguments, n_asked, n_moved)                                \
  CALOR_IO_TRACE(Result, name, parameters, arguments,                                              \
                 calor_io_begin(&call, CALOR_WIRE_IO_READ, calor_io_object(fd), n_asked),          \
                 tell_received(&call, n_moved, flags))

TAKE(ssize_t, recv, (int fd, void *data, size_t size, int flags), (fd, data, size, flags), size,
     result)
TAKE(ssize_t, __recv_chk, (int fd, void *data, size_t size, size_t room, int flags),
     (fd, data, size, room, flags), size, result)
TAKE(ssize_t, recvfrom, (int fd, void *data, size_t size, int flags, void *peer, void *peer_size),
     (fd, data, size, flags, peer, peer_size), size, result)
TAKE(ssize_t, __recvfrom_chk,
     (int fd, void *data, size_t size, size_t room, int flags, void *peer, void *peer_size),
     (fd, data, size, room, flags, peer, peer_size), size, result)
TAKE(ssize_t, recvmsg, (int fd, struct msghdr *message, int flags), (fd, message, flags),
     message_size(message), result)
TAKE(int, recvmmsg, (int fd, struct mmsghdr *messages, unsigned n, int flags, void *timeout),
     (fd, messages, n, flags, timeout), batch_size(messages, n), moved_in_batch(messages, result))

SEND(send, (int fd, const void *data, size_t size, int flags), (fd, data, size, flags), size)
SEND(sendto,
     (int fd, const void *data, size_t size, int flags, const void *peer, socklen_t peer_size),
     (fd, data, size, flags, peer, peer_size), size)
SEND(sendmsg, (int fd, const struct msghdr *message, int flags), (fd, message, flags),
     message_size(message))
CALOR_IO_TRACE(int, sendmmsg, (int fd, struct mmsghdr *messages, unsigned n, int flags),
               (fd, messages, n, flags),
               calor_io_begin(&call, CALOR_WIRE_IO_WRITE, calor_io_object(fd),
                              batch_size(messages, n)),
               calor_io_tell(&call, moved_in_batch(messages, result), CALOR_IO_UNCOUNTED))

CALOR_IO_TRACE_PLAIN(CALOR_WIRE_IO_POLL, connect,
                     (int fd, const struct sockaddr *peer, socklen_t peer_size),
                     (fd, peer, peer_size), calor_io_connecting_object(fd, peer, peer_size))

/* The wait is the listener's. The new socket is named now, while its side is known. */
#define ACCEPT(name, parameters, arguments)                                                        \
  CALOR_IO_TRACE(int, name, parameters, arguments,                                                 \
                 calor_io_begin(&call, CALOR_WIRE_IO_POLL, calor_io_object(fd), 0),                \
                 calor_io_tell(&call, 0, CALOR_IO_UNCOUNTED);                                      \
                 calor_io_accepted_object(result))

ACCEPT(accept, (int fd, void *peer, void *peer_size), (fd, peer, peer_size))
ACCEPT(accept4, (int fd, void *peer, void *peer_size, int flags), (fd, peer, peer_size, flags))
