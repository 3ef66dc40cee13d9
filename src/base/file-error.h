/* The error of a system call on a file. */
#pragma once

#include <errno.h>
#include <gio/gio.h>

/* Sets "cannot VERB PATH: " and what `errno` says, and returns FALSE. */
static inline gboolean calor_file_error(GError **error, const char *verb, const char *path)
{
  int code = errno;

  g_set_error(error, G_IO_ERROR, g_io_error_from_errno(code), "cannot %s %s: %s", verb, path,
              g_strerror(code));
  return FALSE;
}
