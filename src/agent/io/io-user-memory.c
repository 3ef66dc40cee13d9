#include "io-user-memory.h"

#include "machine.h"

#include <errno.h>

enum {
  NO_SUCH_ACTION = -1,
};

bool calor_io_is_readable(const void *address, size_t size)
{
  uintptr_t start = (uintptr_t)address, end = start + size;
  uintptr_t own_page = (uintptr_t)__builtin_frame_address(0) & -CALOR_PAGE_SIZE;

  if (start < CALOR_PAGE_SIZE || end < start)
    return false;
  /* The kernel reads a signal mask before it asks what to do with it. */
  for (uintptr_t page = start & -CALOR_PAGE_SIZE; page < end; page += CALOR_PAGE_SIZE) {
    if (page != own_page
        && calor_syscall(SYS_rt_sigprocmask, NO_SUCH_ACTION, page, NULL, sizeof(uint64_t))
               != -EINVAL)
      return false;
  }
  return true;
}

uint64_t calor_io_vector_size(const struct iovec *vector, size_t n_parts)
{
  uint64_t size = 0;

  if (n_parts > UIO_MAXIOV || !calor_io_is_readable(vector, n_parts * sizeof *vector))
    return 0;
  for (size_t i = 0; i < n_parts; i++)
    size += vector[i].iov_len;
  return size;
}
