/* Tells CPython's own files by their names, for the collector and the analysis alike. */
#pragma once

#include <glib.h>

/* The program or its library. */
static inline gboolean calor_is_python_interpreter(const char *path)
{
  return strstr(path, "python") != NULL
         && g_regex_match_simple("(^|/)(lib|platform-)?python[0-9.]*[dmtu]*(-dbg)?(\\.so[0-9.]*)?$",
                                 path, G_REGEX_RAW, 0);
}

/* That, or a native module of its standard library, or what ctypes and mpi4py make their calls
 * with. */
static inline gboolean calor_is_python_runtime(const char *path)
{
  return calor_is_python_interpreter(path) || strstr(path, "/lib-dynload/") != NULL
         || strstr(path, "/libffi.so") != NULL || strstr(path, "/mpi4py/MPI.") != NULL;
}
