/* What several parts of the agent ask of the kernel. None of it calls the C library, whose
 * functions may be wrapped, or touches errno. */
#pragma once

#include "machine.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>

/* Zeros that take room when they are written, or NULL. */
static inline void *calor_map_zeros(size_t size)
{
  long memory = calor_syscall(SYS_mmap, NULL, size, PROT_READ | PROT_WRITE,
                              MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  return memory < 0 ? NULL : (void *)memory;
}

/* The kernel reads a signal mask before it asks what to do with it. No sandbox forbids this call.
 */
static inline bool calor_page_is_readable(uintptr_t start)
{
  const int no_such_action = -1;
  return calor_syscall(SYS_rt_sigprocmask, no_such_action, start, NULL, sizeof(uint64_t))
         == -EINVAL;
}

/* One read from the start of a file of /proc. Returns its length, or -errno. */
static inline long calor_read_once(const char *path, char *text, size_t size)
{
  long fd = calor_syscall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
  if (fd < 0)
    return fd;

  long length = calor_syscall(SYS_read, fd, text, size);
  calor_syscall(SYS_close, fd);
  return length;
}
