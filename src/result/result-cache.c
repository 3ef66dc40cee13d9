#include "result-cache.h"

#include "result-dir.h"

#include <glib/gstdio.h>
#include <utime.h>

enum {
  KEY_DIGITS = 16,
  KEPT_S = 30 * 24 * 60 * 60,
};

static char *cache_dir(void)
{
  return g_build_filename(g_get_user_cache_dir(), "calor", "results", NULL);
}

void calor_result_cache_prepare(void)
{
  g_autofree char *cache = cache_dir();

  g_mkdir_with_parents(cache, 0700);

  g_autoptr(GDir) dir = g_dir_open(cache, 0, NULL);
  for (const char *name; dir && (name = g_dir_read_name(dir));) {
    g_autofree char *path = g_build_filename(cache, name, NULL);
    GStatBuf status;
    if (g_lstat(path, &status) == 0 && time(NULL) - status.st_mtime > KEPT_S)
      calor_result_dir_discard(path);
  }
}

char *calor_result_cache_name(const char *key)
{
  g_autofree char *cache = cache_dir();
  g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, key, -1);

  return g_strdup_printf("%s/%.*s", cache, KEY_DIGITS, hash);
}

char *calor_result_cache_path(const char *key)
{
  char *path = calor_result_cache_name(key);

  g_utime(path, NULL);
  calor_result_cache_prepare();
  return path;
}
