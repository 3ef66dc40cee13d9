#include "io-user-memory.h"

#include "system-calls.h"

bool calor_io_is_readable(const void *address, size_t size)
{
  uintptr_t start = (uintptr_t)address, end = start + size;
  uintptr_t own_page = (uintptr_t)__builtin_frame_address(0) & -CALOR_PAGE_SIZE;

  if (start < CALOR_PAGE_SIZE || end < start)
    return false;
  for (uintptr_t page = start & -CALOR_PAGE_SIZE; page < end; page += CALOR_PAGE_SIZE)
    if (page != own_page && !calor_page_is_readable(page))
      return false;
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
