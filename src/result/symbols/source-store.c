#include "source-store.h"

#include "chunk-file.h"
#include "code-pack.h"
#include "stored-names.h"

enum {
  HASH_DIGITS = 32
};

GBytes *calor_source_read_file(const char *path, GError **error)
{
  return calor_read_regular_file(path, CALOR_MAX_SOURCE_SIZE, error);
}

char *calor_source_hash(GBytes *text)
{
  char *hash = g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, text);
  hash[HASH_DIGITS] = '\0';
  return hash;
}

char *calor_source_store_add(const char *result_dir, GBytes *text, GError **error)
{
  g_autofree char *hash = calor_source_hash(text);
  g_autofree char *path =
      calor_keyed_path(result_dir, CALOR_SOURCES_DIR, hash, CALOR_SOURCES_SUFFIX);
  if (g_file_test(path, G_FILE_TEST_EXISTS))
    return g_steal_pointer(&hash);
  g_autofree char *folder = g_path_get_dirname(path);
  g_mkdir_with_parents(folder, 0777);
  g_autoptr(GBytes) copy =
      calor_chunk_compress(g_bytes_get_data(text, NULL), g_bytes_get_size(text));
  if (!g_file_set_contents_full(path, g_bytes_get_data(copy, NULL), (gssize)g_bytes_get_size(copy),
                                G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING,
                                0666, error))
    return NULL;
  return g_steal_pointer(&hash);
}

GBytes *calor_source_store_read(const char *result_dir, const char *hash, GError **error)
{
  g_autofree char *path =
      calor_keyed_path(result_dir, CALOR_SOURCES_DIR, hash, CALOR_SOURCES_SUFFIX);
  GBytes *text = NULL;
  if (path != NULL) {
    g_autoptr(GBytes) copy =
        calor_code_pack_read(result_dir, path, 2 * CALOR_MAX_SOURCE_SIZE, error);
    if (copy == NULL)
      return NULL;
    const guint8 *start = g_bytes_get_data(copy, NULL);
    CalorCursor cursor = { start, start + g_bytes_get_size(copy) };
    text = calor_chunk_expand(&cursor, CALOR_MAX_SOURCE_SIZE);
  }
  /* A link in its place could pass off any file of the user's as a part of the result. */
  g_autofree char *actual = text != NULL ? calor_source_hash(text) : NULL;
  if (g_strcmp0(actual, hash) != 0)
    g_clear_pointer(&text, g_bytes_unref);
  if (text == NULL)
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA, "the result's copy is damaged");
  return text;
}
