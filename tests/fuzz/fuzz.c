#include "fuzz.h"

#include "result-dir.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

gboolean fuzz_is_replay;
static char *dir;

static void remove_dir(void)
{
  calor_result_dir_discard(dir);
}

/* GLib ends a fatal message with SIGTRAP, at which libFuzzer would not save the input. */
static void on_trap(int number)
{
  abort();
}

/* A critical message is a fault too: GLib was called with what it does not take. */
static void set_up(void)
{
  dir = g_dir_make_tmp("calor-fuzz-XXXXXX", NULL);
  g_assert_nonnull(dir);
  g_assert_cmpint(atexit(remove_dir), ==, 0);

  g_autofree char *cache = g_build_filename(dir, "cache", NULL);
  g_setenv("XDG_CACHE_HOME", cache, TRUE);
  g_unsetenv("DEBUGINFOD_URLS");
  g_assert_true(signal(SIGTRAP, on_trap) != SIG_ERR);
  /* A leak check that meets a thread as it ends reports what GLib keeps for that thread. */
  g_thread_pool_set_max_unused_threads(-1);
  g_thread_pool_set_max_idle_time(0);
  g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
}

const char *fuzz_fresh_dir(void)
{
  if (!dir)
    set_up();
  remove_dir();
  g_assert_cmpint(g_mkdir_with_parents(dir, 0700), ==, 0);
  return dir;
}

char *fuzz_write(const char *name, const void *bytes, gsize size)
{
  char *path = g_build_filename(dir, name, NULL);
  g_autofree char *folder = g_path_get_dirname(path);

  g_mkdir_with_parents(folder, 0700);
  FILE *file = fopen(path, "we");
  /* The input may have named a folder of its own making. */
  if (file) {
    g_assert_true(size == 0 || fwrite(bytes, size, 1, file) == 1);
    g_assert_cmpint(fclose(file), ==, 0);
  }
  return path;
}

void fuzz_take(FuzzInput *input, void *bytes, gsize size)
{
  gsize n_left = MIN(size, (gsize)(input->end - input->next));

  memcpy(bytes, input->next, n_left);
  memset((char *)bytes + n_left, 0, size - n_left);
  input->next += n_left;
}

guint64 fuzz_take_number(FuzzInput *input, gsize size)
{
  guint64 number = 0;

  fuzz_take(input, &number, size);
  return number;
}
