/* Waits for descriptors. A wait for one is that one's from the start; a wait for several is the
 * first one's that is ready at its end. */
#include "io-call.h"
#include "io-user-memory.h"

#include <poll.h>
#include <sys/select.h>

enum {
  N_SETS = 3,
  SET_WORD_BITS = 8 * sizeof(unsigned long),
};

static void tell_ready(CalorIoCall *call, int fd)
{
  if (call->key.object == 0)
    call->key.object = calor_io_object(fd);
  calor_io_tell(call, 0, CALOR_IO_UNCOUNTED);
}

static int only_polled(const struct pollfd *fds, nfds_t n_fds)
{
  return n_fds == 1 && calor_io_is_readable(fds, sizeof *fds) ? fds->fd : -1;
}

static int first_polled(const struct pollfd *fds, nfds_t n_fds, int n_ready)
{
  for (nfds_t i = 0; n_ready > 0 && i < n_fds; i++) {
    if (fds[i].revents)
      return fds[i].fd;
  }
  return -1;
}

/* With no descriptor, these calls are sleeps, and no input or output. */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define WAIT(name, parameters, arguments, only_fd, ready_fd)                                       \
  CALOR_IO_WRAPPER(int, name, parameters, 0)                                                       \
  {                                                                                                \
    __typeof__(wrap_##name) *next = CALOR_IO_NEXT(name);                                           \
    if (n == 0 || !calor_io_is_traced())                                                           \
      return next arguments;                                                                       \
    CalorIoCall call = { next, CALOR_CALL_SITE() };                                                \
    calor_io_begin(&call, CALOR_WIRE_IO_POLL, calor_io_object(only_fd), 0);                        \
    int result = next arguments;                                                                   \
    calor_io_stop(&call);                                                                          \
    tell_ready(&call, ready_fd);                                                                   \
    return result;                                                                                 \
  }
/* NOLINTEND(bugprone-macro-parentheses) */
#define POLL(name, parameters, arguments)                                                          \
  WAIT(name, parameters, arguments, only_polled(fds, n), first_polled(fds, n, result))

POLL(poll, (struct pollfd * fds, nfds_t n, int timeout), (fds, n, timeout))
POLL(__poll_chk, (struct pollfd * fds, nfds_t n, int timeout, size_t room), (fds, n, timeout, room))
POLL(ppoll, (struct pollfd * fds, nfds_t n, const void *timeout, const void *mask),
     (fds, n, timeout, mask))
POLL(__ppoll_chk,
     (struct pollfd * fds, nfds_t n, const void *timeout, const void *mask, size_t room),
     (fds, n, timeout, mask, room))

/* The lowest descriptor in any of the sets, or -1; also -1 for several, if it `must_be_alone`. */
static int find_selected(int n_fds, unsigned long *const sets[N_SETS], bool must_be_alone)
{
  int n_words = n_fds > 0 ? (n_fds - 1) / SET_WORD_BITS + 1 : 0, found = -1;

  for (int i = 0; i < N_SETS; i++) {
    if (sets[i] && !calor_io_is_readable(sets[i], n_words * sizeof *sets[i]))
      return -1;
  }
  for (int word = 0; word < n_words; word++) {
    unsigned long bits = 0;
    for (int i = 0; i < N_SETS; i++)
      bits |= sets[i] ? sets[i][word] : 0;
    for (; bits != 0; bits &= bits - 1) {
      int fd = word * SET_WORD_BITS + __builtin_ctzl(bits);
      if (fd >= n_fds)
        break;
      if (found >= 0)
        return must_be_alone ? -1 : found;
      found = fd;
    }
  }
  return found;
}

#define SETS ((unsigned long *[N_SETS]){ in, out, odd })
#define SELECT(name, parameters, arguments)                                                        \
  WAIT(name, parameters, arguments, find_selected(n, SETS, true),                                  \
       result > 0 && call.key.object == 0 ? find_selected(n, SETS, false) : -1)

SELECT(select, (int n, void *in, void *out, void *odd, void *timeout), (n, in, out, odd, timeout))
SELECT(pselect, (int n, void *in, void *out, void *odd, const void *timeout, const void *mask),
       (n, in, out, odd, timeout, mask))

/* Its events hold the program's own data, and do not tell their descriptors. */
static uint32_t epoll_object(void)
{
  static const char name[] = "[eventpoll]";
  return calor_trace_named_object(CALOR_TRACE_DEVICE, name, sizeof name - 1, 0);
}

#define EPOLL(glibc_minor, name, parameters, arguments)                                            \
  CALOR_IO_TRACE_SINCE(glibc_minor, int, name, parameters, arguments,                              \
                       calor_io_begin(&call, CALOR_WIRE_IO_POLL, epoll_object(), 0),               \
                       calor_io_tell(&call, 0, CALOR_IO_UNCOUNTED))

EPOLL(0, epoll_wait, (int fd, void *events, int n, int timeout), (fd, events, n, timeout))
EPOLL(0, epoll_pwait, (int fd, void *events, int n, int timeout, const void *mask),
      (fd, events, n, timeout, mask))
EPOLL(35, epoll_pwait2, (int fd, void *events, int n, const void *timeout, const void *mask),
      (fd, events, n, timeout, mask))
