#include "job-parts.h"

#include "job.h"
#include "result-dir.h"
#include "result-name.h"

#include <glib/gi18n.h>
#include <glib/gstdio.h>

/* A job's name and a host's may both have dots, so only a rank can tell where they part. */
static char *job_of_node(const char *path)
{
  g_autoptr(GDir) dir = g_dir_open(path, 0, NULL);
  const char *dot = strchr(strrchr(path, '/') + 1, '.');
  gboolean has_rank = FALSE;

  for (const char *name; dir && dot && (name = g_dir_read_name(dir));) {
    if (!g_str_has_prefix(name, CALOR_RANK_DIR_PREFIX))
      continue;

    g_autofree char *rank_dir = g_build_filename(path, name, NULL);
    g_autoptr(CalorManifest) manifest = calor_manifest_read(rank_dir, NULL);
    g_autofree char *suffix = manifest ? g_strconcat(".", manifest->host.name, NULL) : NULL;
    has_rank |= calor_result_dir_is_result(rank_dir);
    if (suffix && g_str_has_suffix(dot, suffix))
      return g_strndup(path, strlen(path) - strlen(suffix));
  }
  return has_rank ? g_strndup(path, (gsize)(dot - path)) : NULL;
}

char *calor_job_of_part(const char *path)
{
  const char *dot = strrchr(strrchr(path, '/'), '.');

  if (!dot)
    return NULL;
  if (!calor_result_dir_is_result(path))
    return job_of_node(path);

  g_autoptr(CalorManifest) manifest = calor_manifest_read(path, NULL);
  g_autofree char *suffix = manifest ? g_strdup_printf(".%d", manifest->rank) : NULL;
  gboolean is_rank = manifest && manifest->rank >= 0 && g_str_equal(dot, suffix);
  return is_rank && dot[-1] != '/'
                 && !g_str_has_prefix(strrchr(path, '/') + 1, CALOR_RANK_DIR_PREFIX)
             ? g_strndup(path, (gsize)(dot - path))
             : NULL;
}

gboolean calor_job_is_partial(const char *path)
{
  if (!g_file_test(path, G_FILE_TEST_EXISTS)) {
    g_autoptr(GArray) ranks = calor_job_list(path);

    return ranks->len == 0 && calor_job_exists(path);
  }

  g_autofree char *job = calor_job_of_part(path);
  g_autofree char *parent = g_path_get_dirname(path);
  g_autofree char *parents_job = calor_job_of_part(parent);
  return job || parents_job;
}

/* What follows the name in each entry. */
static GPtrArray *list_suffixes(const char *path)
{
  GPtrArray *suffixes = g_ptr_array_new_with_free_func(g_free);
  g_autofree char *parent = g_path_get_dirname(path);
  g_autofree char *name = g_path_get_basename(path);
  /* Any other file of that name, such as the job's program, is not part of it. */
  gboolean is_plain = calor_result_dir_is_result(path) || calor_result_needs_copy(path);
  g_autoptr(GDir) dir = is_plain ? NULL : g_dir_open(parent, 0, NULL);

  for (const char *entry; dir && (entry = g_dir_read_name(dir));) {
    g_autofree char *part = g_build_filename(parent, entry, NULL);
    g_autofree char *job = g_str_has_prefix(entry, name) ? calor_job_of_part(part) : NULL;

    if (g_strcmp0(job, path) == 0)
      g_ptr_array_add(suffixes, g_strdup(entry + strlen(name)));
  }
  if (suffixes->len == 0)
    g_ptr_array_add(suffixes, g_strdup(""));
  return suffixes;
}

/* The link by which the ranks agreed on the name. */
static void release_name(const char *path)
{
  g_autofree char *parent = g_path_get_dirname(path);
  g_autofree char *name = g_path_get_basename(path);
  g_autofree char *link = g_strdup_printf("%s/.%s.job", parent, name);

  if (g_file_test(link, G_FILE_TEST_IS_SYMLINK))
    (void)g_unlink(link);
}

static gboolean move_part(const char *path, const char *new_path, const char *suffix,
                          GError **error)
{
  g_autofree char *source = g_strconcat(path, suffix, NULL);
  g_autofree char *target = g_strconcat(new_path, suffix, NULL);
  g_autoptr(GFile) from = g_file_new_for_path(source);
  g_autoptr(GFile) to = g_file_new_for_path(target);

  return g_file_move(from, to, G_FILE_COPY_NO_FALLBACK_FOR_MOVE, NULL, NULL, NULL, error);
}

gboolean calor_result_rename(const char *path, const char *new_path, GError **error)
{
  g_autoptr(GPtrArray) suffixes = list_suffixes(path);

  for (guint i = 0; i < suffixes->len; i++) {
    if (move_part(path, new_path, suffixes->pdata[i], error))
      continue;
    while (i-- > 0)
      move_part(new_path, path, suffixes->pdata[i], NULL);
    return FALSE;
  }
  release_name(path);
  return TRUE;
}

gboolean calor_result_trash(const char *path, GError **error)
{
  g_autoptr(GPtrArray) suffixes = list_suffixes(path);

  for (guint i = 0; i < suffixes->len; i++) {
    g_autofree char *part = g_strconcat(path, suffixes->pdata[i], NULL);
    g_autoptr(GFile) file = g_file_new_for_path(part);
    g_autoptr(GError) failure = NULL;

    if (g_file_trash(file, NULL, &failure))
      continue;
    g_set_error(error, failure->domain, failure->code,
                i == 0 ? _("%s. Nothing was deleted; to be rid of the result, delete %s%s")
                       : _("%s. Some of the job’s folders are in the trash; to be rid of the rest, "
                           "delete %s%s"),
                failure->message, path, g_str_equal(part, path) ? "" : ".*");
    return FALSE;
  }
  release_name(path);
  return TRUE;
}
