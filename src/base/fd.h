/* Closes file descriptors, which are -1 when there is none. */
#pragma once

#include <glib.h>
#include <unistd.h>

static inline void calor_fd_clear(int *fd)
{
  if (*fd >= 0)
    close(*fd);
  *fd = -1;
}

typedef int CalorFd;

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CalorFd, calor_fd_clear)
