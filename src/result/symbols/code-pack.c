#include "code-pack.h"

#include "chunk-file.h"
#include "late-symbols.h"
#include "result-dir.h"
#include "stored-names.h"

#include <glib/gstdio.h>

static const char *const folders[][2] = {
  { CALOR_SYMBOLS_DIR, CALOR_SYMBOLS_SUFFIX },
  { CALOR_SOURCES_DIR, CALOR_SOURCES_SUFFIX },
};

/* A link could bring in any file of the user's, which would then be deleted. */
static gboolean is_plain(const char *path, mode_t type)
{
  GStatBuf status;
  return g_lstat(path, &status) == 0 && (status.st_mode & S_IFMT) == type;
}

static GPtrArray *list_paths(const char *result_dir)
{
  GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
  for (gsize i = 0; i < G_N_ELEMENTS(folders); i++) {
    g_autofree char *folder = g_strconcat(result_dir, "/", folders[i][0], NULL);
    g_autoptr(GDir) dir = is_plain(folder, S_IFDIR) ? g_dir_open(folder, 0, NULL) : NULL;
    for (const char *name; dir != NULL && (name = g_dir_read_name(dir)) != NULL;) {
      g_autofree char *path = g_strconcat(folder, "/", name, NULL);
      if (g_str_has_suffix(name, folders[i][1]) && is_plain(path, S_IFREG))
        g_ptr_array_add(paths, g_steal_pointer(&path));
    }
  }
  return paths;
}

static const char *name_within(const char *result_dir, const char *path)
{
  return path + strlen(result_dir) + 1;
}

gboolean calor_code_pack_make(const char *result_dir, GError **error)
{
  g_autoptr(GPtrArray) paths = list_paths(result_dir);
  g_autoptr(GByteArray) pack = g_byte_array_new();
  for (guint i = 0; i < paths->len; i++) {
    g_autoptr(GBytes) bytes = calor_read_regular_file(paths->pdata[i], G_MAXINT - pack->len, error);
    if (bytes == NULL)
      return FALSE;
    calor_put_text(pack, name_within(result_dir, paths->pdata[i]));
    calor_put_bytes(pack, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
  }
  g_autofree char *path = g_build_filename(result_dir, CALOR_CODE_PACK_FILE, NULL);
  /* A reader takes the first member of a name, so these hide those of an earlier pack. */
  if (g_file_test(path, G_FILE_TEST_EXISTS)) {
    if (!calor_result_check_no_link(path, error))
      return FALSE;
    g_autoptr(GBytes) earlier = calor_read_regular_file(path, G_MAXINT - pack->len, error);
    if (earlier == NULL)
      return FALSE;
    g_byte_array_append(pack, g_bytes_get_data(earlier, NULL), g_bytes_get_size(earlier));
  }
  if (paths->len > 0
      && !g_file_set_contents_full(
          path, (const char *)pack->data, pack->len,
          G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING, 0666, error))
    return FALSE;
  for (guint i = 0; i < paths->len; i++)
    g_unlink(paths->pdata[i]);
  for (gsize i = 0; i < G_N_ELEMENTS(folders); i++) {
    g_autofree char *folder = g_build_filename(result_dir, folders[i][0], NULL);
    g_rmdir(folder);
  }
  return TRUE;
}

/* It is mapped, so that the members before the wanted one are stepped over and not read. */
static GBytes *find_member(const char *result_dir, const char *name, gsize max_size)
{
  g_autofree char *path = g_build_filename(result_dir, CALOR_CODE_PACK_FILE, NULL);
  g_autoptr(GMappedFile) pack =
      g_file_test(path, G_FILE_TEST_IS_REGULAR) ? g_mapped_file_new(path, FALSE, NULL) : NULL;
  if (pack == NULL || g_mapped_file_get_length(pack) == 0)
    return NULL;
  const guint8 *start = (const guint8 *)g_mapped_file_get_contents(pack);
  for (CalorCursor rest = { start, start + g_mapped_file_get_length(pack) }; !rest.failed;) {
    CalorCursor own_name = calor_get_bytes(&rest);
    CalorCursor bytes = calor_get_bytes(&rest);
    gsize size = bytes.end - bytes.next;
    if (!rest.failed && size <= max_size && (gsize)(own_name.end - own_name.next) == strlen(name)
        && memcmp(own_name.next, name, strlen(name)) == 0)
      return g_bytes_new(bytes.next, size);
  }
  return NULL;
}

static GBytes *read_member(const char *result_dir, const char *name, gsize max_size, GError **error)
{
  g_autofree char *path = g_strconcat(result_dir, "/", name, NULL);
  g_autoptr(GError) failure = NULL;
  GBytes *bytes = find_member(result_dir, name, max_size);
  if (bytes == NULL)
    bytes = calor_read_regular_file(path, max_size, &failure);
  /* Its collector may have packed it between those two. */
  if (bytes == NULL)
    bytes = find_member(result_dir, name, max_size);
  if (bytes == NULL)
    g_propagate_error(error, g_steal_pointer(&failure));
  return bytes;
}

GBytes *calor_code_pack_read(const char *result_dir, const char *path, gsize max_size,
                             GError **error)
{
  const char *name = name_within(result_dir, path);
  g_autofree char *cache = calor_late_symbols_cache(result_dir);
  GBytes *bytes = cache != NULL ? read_member(cache, name, max_size, NULL) : NULL;
  return bytes != NULL ? bytes : read_member(result_dir, name, max_size, error);
}
