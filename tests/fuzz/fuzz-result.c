/* The files of a result, each after a line "@@file NAME". Those that a result holds compressed are
 * expanded here, or no change would get past their checksums. build-aux/fuzz makes such inputs. */
#include "chunk-file.h"
#include "fuzz.h"
#include "read-result.h"
#include "tar.h"

#define MARK "\n@@file "

enum {
  MAX_NAME_LENGTH = 100
};

static void write_member(const guint8 *start, const guint8 *end)
{
  const guint8 *name_end = memchr(start, '\n', MIN(end - start, MAX_NAME_LENGTH));
  g_autofree char *name = name_end ? g_strndup((const char *)start, name_end - start) : NULL;

  if (!name || !calor_tar_name_is_safe(name))
    return;

  gsize size = end - name_end - 1;
  gboolean is_plain = g_str_has_suffix(name, ".json") || g_str_has_suffix(name, ".pack");
  g_autoptr(GBytes) bytes =
      is_plain ? g_bytes_new(name_end + 1, size) : calor_chunk_compress(name_end + 1, size);
  g_free(fuzz_write(name, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes)));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
  g_autofree char *dir = g_build_filename(fuzz_fresh_dir(), "r", NULL);
  g_autoptr(GBytes) all = g_bytes_new_static(data, size);
  const guint8 *end = data + size;

  for (const guint8 *mark = memmem(data, size, MARK, strlen(MARK)); mark;) {
    const guint8 *start = mark + strlen(MARK);
    mark = memmem(start, end - start, MARK, strlen(MARK));
    write_member(start, mark ?: end);
  }
  fuzz_read_result(dir, g_bytes_hash(all));
  return 0;
}
