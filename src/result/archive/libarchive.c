#include "libarchive.h"

#include <dlfcn.h>

#define LIBRARY "libarchive.so.13"

CalorLibarchive calor_libarchive;

/* Returns why it failed, or NULL. */
static gpointer load(gpointer unused)
{
  void *handle = dlopen(LIBRARY, RTLD_NOW | RTLD_LOCAL);
  gboolean is_whole = handle != NULL;

#define FIND(name) is_whole = is_whole && (calor_libarchive.name = dlsym(handle, "archive_" #name));
  CALOR_LIBARCHIVE_FUNCTIONS(FIND)
  return is_whole ? NULL : g_strdup(dlerror() ?: LIBRARY);
}

gboolean calor_libarchive_load(GError **error)
{
  static GOnce once = G_ONCE_INIT;
  const char *failure = g_once(&once, load, NULL);

  if (failure)
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
                "%s; install libarchive, or pack and unpack results with tar", failure);
  return !failure;
}
