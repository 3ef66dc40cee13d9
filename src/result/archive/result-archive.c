#include "result-archive.h"

#include "file-start.h"
#include "libarchive.h"
#include "result-cache.h"
#include "result-dir.h"
#include "scratch.h"
#include "tar.h"

#include <errno.h>
#include <glib/gstdio.h>

#define TAR_MAGIC "ustar"

enum {
  TAR_MAGIC_OFFSET = 257
};

typedef struct {
  GPtrArray *names, *paths;
} Contents;

static gboolean refuse_unreadable(const char *path, GError **error)
{
  g_set_error(error, G_IO_ERROR, G_IO_ERROR_PERMISSION_DENIED,
              "%s cannot be read; ask its owner for the archive, or for the right to read it",
              path);
  return FALSE;
}

/* Only plain files and folders are taken. A link could bring in any file of the user's. */
static gboolean add_folder(const Contents *contents, const char *name, const char *path,
                           GError **error)
{
  g_autoptr(GDir) dir = g_dir_open(path, 0, NULL);

  if (!dir)
    return refuse_unreadable(path, error);
  for (const char *entry; (entry = g_dir_read_name(dir));) {
    g_autofree char *inner_name = g_build_filename(name, entry, NULL);
    g_autofree char *inner_path = g_build_filename(path, entry, NULL);
    GStatBuf status;
    if (g_lstat(inner_path, &status) != 0 || !calor_tar_name_is_safe(inner_name)
        || calor_scratch_is_name(entry))
      continue;
    if (S_ISDIR(status.st_mode) && !add_folder(contents, inner_name, inner_path, error))
      return FALSE;
    if (S_ISREG(status.st_mode)) {
      if (g_access(inner_path, R_OK) != 0)
        return refuse_unreadable(inner_path, error);
      g_ptr_array_add(contents->names, g_steal_pointer(&inner_name));
      g_ptr_array_add(contents->paths, g_steal_pointer(&inner_path));
    }
  }
  return TRUE;
}

/* A rank keeps the name of its node's folder. */
static char *name_of_member(const CalorJobMember *member)
{
  g_autofree char *path = g_canonicalize_filename(member->path, NULL);
  g_autofree char *name = g_path_get_basename(path);
  g_autofree char *parent = g_path_get_dirname(path);
  g_autofree char *node = g_path_get_basename(parent);

  if (member->manifest->rank < 0 || !g_str_has_prefix(name, CALOR_RANK_DIR_PREFIX))
    return g_steal_pointer(&name);
  return g_build_filename(node, name, NULL);
}

static gboolean add_members(const Contents *contents, const CalorJob *job, GError **error)
{
  for (guint i = 0; i < job->members->len; i++) {
    const CalorJobMember *member = calor_job_member(job, i);
    g_autofree char *name = name_of_member(member);
    if (!add_folder(contents, name, member->path, error))
      return FALSE;
  }
  if (contents->names->len <= CALOR_TAR_MAX_ENTRIES)
    return TRUE;
  g_set_error(error, G_IO_ERROR, G_IO_ERROR_MESSAGE_TOO_LARGE,
              "it would hold more than %d files; archive the job node by node",
              CALOR_TAR_MAX_ENTRIES);
  return FALSE;
}

/* It gets its name when it is whole. */
static gboolean write_file(const Contents *contents, const char *path, GCancellable *cancellable,
                           GError **error)
{
  g_autofree char *parent = g_path_get_dirname(path);
  g_autofree char *draft_path = calor_scratch_path(parent);
  g_autoptr(GFile) draft = g_file_new_for_path(draft_path);
  g_autoptr(GFile) file = g_file_new_for_path(path);

  if (g_file_query_exists(file, NULL)) {
    g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_EXISTS, g_strerror(EEXIST));
    return FALSE;
  }

  g_autoptr(GOutputStream) tar =
      G_OUTPUT_STREAM(g_file_create(draft, G_FILE_CREATE_NONE, cancellable, error));
  if (tar && calor_tar_write(tar, contents->names, contents->paths, cancellable, error)
      && g_output_stream_close(tar, cancellable, error)
      && g_file_move(draft, file, G_FILE_COPY_NONE, cancellable, NULL, NULL, error))
    return TRUE;
  (void)g_remove(draft_path);
  return FALSE;
}

gboolean calor_archive_write(const CalorJob *job, const char *path, GCancellable *cancellable,
                             GError **error)
{
  g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
  g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
  const Contents contents = { names, paths };
  g_autoptr(GError) failure = NULL;

  if (!calor_libarchive_load(error) || !calor_job_check_no_links(job, error))
    return FALSE;
  if (!add_members(&contents, job, error)) {
    g_prefix_error(error, "cannot make %s: ", path);
    return FALSE;
  }
  if (write_file(&contents, path, cancellable, &failure))
    return TRUE;
  if (g_error_matches(failure, G_IO_ERROR, G_IO_ERROR_EXISTS))
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_EXISTS,
                "%s exists already and is never overwritten; move it, or remove it", path);
  else
    g_set_error(error, failure->domain, failure->code,
                "cannot make %s: %s; make it in a folder that is writable and has room", path,
                failure->message);
  return FALSE;
}

gboolean calor_archive_is_archive(const char *path)
{
  char start[TAR_MAGIC_OFFSET + sizeof TAR_MAGIC] = "";

  if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
    calor_file_read_start(path, start, sizeof start);
  return g_str_equal(start + TAR_MAGIC_OFFSET, TAR_MAGIC);
}

static gboolean is_plain_result(const char *folder, const char *name)
{
  g_autofree char *path = g_build_filename(folder, name, NULL);
  g_autoptr(CalorManifest) manifest = calor_manifest_read(path, NULL);

  return calor_result_dir_is_result(path) && (!manifest || manifest->rank < 0);
}

/* That of its one result, or what the folders of a job start with, up to a dot. One node is read as
 * a job too, so that its reader learns of the ranks that are missing. */
static char *name_inside(const char *folder)
{
  g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);
  g_autofree char *name = NULL;
  gboolean is_job = FALSE;

  if (calor_result_dir_is_result(folder))
    return g_strdup(folder);
  for (const char *entry; dir && (entry = g_dir_read_name(dir));) {
    gsize n_common = 0;
    is_job = name || !is_plain_result(folder, entry);
    name = name ?: g_strdup(entry);
    while (name[n_common] && name[n_common] == entry[n_common])
      n_common++;
    name[n_common] = '\0';
  }

  char *dot = is_job ? strrchr(name, '.') : NULL;
  if (dot)
    *dot = '\0';

  /* The name ends up in a path, and must not lead out of the folder. */
  gboolean is_name = name && name[strspn(name, ".")];
  g_autofree char *path = is_name ? g_build_filename(folder, name, NULL) : NULL;
  return path && !calor_archive_is_archive(path) && calor_job_exists(path) ? g_steal_pointer(&path)
                                                                           : NULL;
}

static gboolean unpack_into(const char *path, const char *folder, GError **error)
{
  g_autofree char *cache = g_path_get_dirname(folder);
  g_autofree char *draft = calor_scratch_dir(cache, error);
  g_autoptr(GFile) file = g_file_new_for_path(path);
  g_autoptr(GInputStream) tar = draft ? G_INPUT_STREAM(g_file_read(file, NULL, error)) : NULL;
  gboolean is_unpacked = tar && calor_tar_unpack(tar, draft, NULL, error);

  /* Another reader may have unpacked it meanwhile. */
  if (draft && !(is_unpacked && g_rename(draft, folder) == 0))
    calor_result_dir_discard(draft);
  return is_unpacked;
}

static char *find_in_cache(const char *path, GError **error)
{
  GStatBuf status = { 0 };
  (void)g_stat(path, &status);
  g_autofree char *key =
      g_strdup_printf("%lu %lu %ld %ld.%ld", status.st_dev, status.st_ino, status.st_size,
                      status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
  g_autofree char *folder = calor_result_cache_path(key);

  if (!g_file_test(folder, G_FILE_TEST_IS_DIR) && !unpack_into(path, folder, error))
    return NULL;

  char *name = name_inside(folder);
  if (!name) {
    calor_result_dir_discard(folder);
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
                "it holds neither one result nor one job");
  }
  return name;
}

char *calor_archive_unpack(const char *path, GError **error)
{
  g_autoptr(GError) failure = NULL;
  if (!calor_libarchive_load(error))
    return NULL;

  char *name = find_in_cache(path, &failure);
  if (name)
    return name;
  gboolean is_to_blame =
      failure->code == G_IO_ERROR_INVALID_DATA || failure->code == G_IO_ERROR_PARTIAL_INPUT
      || failure->code == G_IO_ERROR_MESSAGE_TOO_LARGE || failure->code == G_IO_ERROR_EXISTS;
  g_set_error(error, failure->domain, failure->code, "cannot open the archive %s: %s; %s", path,
              failure->message,
              is_to_blame ? "copy it again, or make a new one with calor -archive"
                          : "set XDG_CACHE_HOME to a folder that is writable and has room");
  return NULL;
}
