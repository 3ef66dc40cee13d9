#include "late-symbols.h"

#include "result-cache.h"
#include "result-dir.h"
#include "stored-names.h"

#include <sys/stat.h>
#include <unistd.h>

/* Files that a colleague or root added would be theirs, and could lock the owner out. Another
 * result may take this one's place, so the state of its manifest is a part of the key. */
char *calor_late_symbols_cache(const char *result_dir)
{
  g_autofree char *manifest = g_build_filename(result_dir, CALOR_MANIFEST_FILE, NULL);
  struct stat status = { 0 };

  if ((stat(manifest, &status) != 0 || status.st_uid == geteuid()) && access(result_dir, W_OK) == 0)
    return NULL;

  g_autofree char *real_path = realpath(manifest, NULL);
  g_autofree char *key =
      g_strdup_printf("symbols %lx %lx.%lx %s", status.st_ino, status.st_mtim.tv_sec,
                      status.st_mtim.tv_nsec, real_path ? real_path : manifest);
  return calor_result_cache_name(key);
}

/* The folder in the cache gets a manifest when nothing is missing from it. */
gboolean calor_result_needs_finalizing(const CalorJobMember *member)
{
  g_autofree char *cache =
      member->manifest->defers_symbols ? calor_late_symbols_cache(member->path) : NULL;

  return member->manifest->defers_symbols && !(cache && calor_result_dir_is_result(cache));
}
