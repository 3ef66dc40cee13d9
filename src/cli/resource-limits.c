#include "resource-limits.h"

#include "console.h"

#include <malloc.h>
#include <pthread.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
  /* By default it follows ulimit -s: too little for libdw, or gigabytes for the sake of Fortran. */
  THREAD_STACK_SIZE = 8 << 20,
  /* Each reserves 64 MiB, and a thread that gets none takes a page for every block. */
  ADDRESS_SPACE_PER_ARENA = 1 << 30,
};

static const struct {
  const char *sign, *line;
} shortages[] = {
  { "failed to allocate",
    "calor: out of memory; raise ulimit -v and ulimit -d, or use a machine or a job with more\n" },
  { "creating thread",
    "calor: cannot start a thread; end some processes, or raise ulimit -u and ulimit -v\n" },
};

/* GLib would dump core. Nothing can be allocated here. */
static void on_fatal_error(const char *domain, GLogLevelFlags level, const char *message,
                           gpointer unused)
{
  for (gsize i = 0; i < G_N_ELEMENTS(shortages); i++) {
    if (strstr(message, shortages[i].sign)) {
      fputs(shortages[i].line, stderr);
      _exit(CALOR_EXIT_FAILED);
    }
  }
  g_log_default_handler(domain, level, message, NULL);
}

void calor_adapt_to_resource_limits(void)
{
  pthread_attr_t attributes;
  struct rlimit space;

  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, THREAD_STACK_SIZE);
  pthread_setattr_default_np(&attributes);
  pthread_attr_destroy(&attributes);

  if (getrlimit(RLIMIT_AS, &space) == 0 && space.rlim_cur != RLIM_INFINITY)
    mallopt(M_ARENA_MAX, (int)CLAMP(space.rlim_cur / ADDRESS_SPACE_PER_ARENA, 1, G_MAXINT));
  g_log_set_handler("GLib", G_LOG_LEVEL_ERROR | G_LOG_FLAG_FATAL, on_fatal_error, NULL);
}
