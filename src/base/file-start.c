#include "file-start.h"

#include "fd.h"

#include <fcntl.h>

gssize calor_file_read_start(const char *path, char *bytes, gsize size)
{
  g_auto(CalorFd) fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
  gssize length = fd < 0 ? -1 : pread(fd, bytes, size - 1, 0);

  bytes[MAX(length, 0)] = '\0';
  return length;
}
