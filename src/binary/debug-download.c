#include "debug-file.h"

#include <dlfcn.h>
#include <elfutils/debuginfod.h>
#include <unistd.h>

/* libdebuginfod brings curl and some thirty other libraries, whose loading would delay every start
 * of the program. So it is loaded for the first download. */
typedef struct {
  typeof(debuginfod_begin) *begin;
  typeof(debuginfod_end) *end;
  typeof(debuginfod_find_debuginfo) *find_debuginfo;
  typeof(debuginfod_set_progressfn) *set_progressfn;
} Library;

/* The client reports progress on the thread that called it. */
static _Thread_local GCancellable *current_cancellable;

static gpointer load_library(gpointer unused)
{
  static Library library;
  void *handle = dlopen("libdebuginfod.so.1", RTLD_NOW | RTLD_LOCAL);

  if (!handle)
    return NULL;
  library.begin = dlsym(handle, "debuginfod_begin");
  library.end = dlsym(handle, "debuginfod_end");
  library.find_debuginfo = dlsym(handle, "debuginfod_find_debuginfo");
  library.set_progressfn = dlsym(handle, "debuginfod_set_progressfn");
  return &library;
}

static int should_stop(debuginfod_client *client, long done, long total)
{
  return g_cancellable_is_cancelled(current_cancellable);
}

gboolean calor_debug_file_can_download(void)
{
  const char *urls = g_getenv("DEBUGINFOD_URLS");

  return urls && urls[strspn(urls, " ")] != '\0';
}

CalorElfFile *calor_debug_file_download(const char *build_id, GCancellable *cancellable)
{
  static GOnce once = G_ONCE_INIT;

  if (!calor_debug_file_can_download() || g_cancellable_is_cancelled(cancellable))
    return NULL;

  const Library *library = g_once(&once, load_library, NULL);
  debuginfod_client *client = library ? library->begin() : NULL;
  if (!client)
    return NULL;

  g_autofree char *path = NULL;
  current_cancellable = cancellable;
  library->set_progressfn(client, should_stop);
  int descriptor = library->find_debuginfo(client, (const unsigned char *)build_id, 0, &path);
  library->end(client);
  if (descriptor < 0)
    return NULL;
  close(descriptor);

  g_autoptr(CalorElfFile) file = calor_elf_file_open(path, path, NULL);
  if (!file || g_strcmp0(calor_elf_file_build_id(file), build_id) != 0)
    return NULL;
  return g_steal_pointer(&file);
}
