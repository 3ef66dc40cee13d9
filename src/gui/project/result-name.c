#include "result-name.h"

#include "fetch.h"
#include "import-format.h"
#include "job.h"
#include "result-archive.h"
#include "result-dir.h"
#include "result-import.h"
#include "shell-words.h"

gboolean calor_result_is_remote(const char *name)
{
  return g_str_has_prefix(name, CALOR_ADDRESS_PREFIX);
}

gboolean calor_result_needs_copy(const char *name)
{
  /* One that is damaged is known by its name, and is explained when it is unpacked. */
  return calor_result_is_remote(name) || calor_archive_is_archive(name) || calor_is_importable(name)
         || (g_str_has_suffix(name, CALOR_ARCHIVE_SUFFIX)
             && g_file_test(name, G_FILE_TEST_IS_REGULAR));
}

gboolean calor_result_is_batch(const char *name)
{
  g_autofree char *record = g_strconcat(name, CALOR_BATCH_SUFFIX, NULL);

  return g_path_is_absolute(name) && g_file_test(record, G_FILE_TEST_IS_REGULAR);
}

gboolean calor_result_exists(const char *name)
{
  return calor_result_needs_copy(name) || calor_job_exists(name);
}

char *calor_result_short_name(const char *name)
{
  g_autoptr(CalorAddress) address =
      calor_result_is_remote(name) ? calor_address_parse_path(name, NULL) : NULL;

  return g_filename_display_basename(address ? address->path : name);
}

char *calor_result_place(const char *name)
{
  g_autoptr(CalorAddress) address =
      calor_result_is_remote(name) ? calor_address_parse_path(name, NULL) : NULL;
  g_autofree char *parent = g_path_get_dirname(address ? address->path : name);

  if (!address)
    return calor_path_shorten(parent);
  return g_strconcat(address->host, ":", g_str_equal(parent, ".") ? "~" : parent, NULL);
}

char *calor_result_localize(const char *name, GCancellable *cancellable, GError **error)
{
  g_autofree char *path =
      calor_result_is_remote(name)
          ? calor_fetch_address(name, CALOR_LOGIN_IN_BACKGROUND, cancellable, error)
          : g_strdup(name);

  if (path && calor_is_importable(path))
    return calor_result_import(path, cancellable, error);

  char *local = path && calor_result_needs_copy(path) ? calor_archive_unpack(path, error)
                                                      : g_steal_pointer(&path);
  if (local)
    calor_result_finalize(local, cancellable);
  return local;
}

CalorManifest *calor_result_read_manifest(const char *path, GError **error)
{
  if (calor_result_dir_is_result(path))
    return calor_manifest_read(path, error);

  g_autoptr(GArray) ranks = calor_job_list(path);
  const CalorRankDir *dirs = (const CalorRankDir *)ranks->data;
  /* A rank that is there twice shows that jobs share the name. */
  gboolean is_clear = ranks->len == 1 || (ranks->len > 1 && dirs[0].rank != dirs[1].rank);
  CalorManifest *manifest = is_clear ? calor_manifest_read(dirs[0].path, NULL) : NULL;
  if (manifest)
    return manifest;

  g_autoptr(CalorJob) job = calor_job_find(path, error);
  return job ? calor_manifest_read(calor_job_member(job, 0)->path, error) : NULL;
}
