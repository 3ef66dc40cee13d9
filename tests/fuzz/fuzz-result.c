/* Every file of a result, or of a job's. */
#include "chunk-file.h"
#include "packed-result.h"
#include "read-result.h"
#include "tar.h"

static void unpack(const PackedFile *file)
{
  gsize size = file->bytes.end - file->bytes.next;
  g_autoptr(GBytes) bytes = packed_file_has_records(file) || g_str_has_suffix(file->name, ".zst")
                                ? calor_chunk_compress(file->bytes.next, size)
                                : g_bytes_new(file->bytes.next, size);

  g_free(fuzz_write(file->name, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes)));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
  const char *dir = fuzz_fresh_dir();
  g_autoptr(GBytes) all = g_bytes_new_static(data, size);
  FuzzInput input = { data, data + size };

  for (PackedFile file; packed_result_next(&input, &file);) {
    if (file.name[0] && calor_tar_name_is_safe(file.name))
      unpack(&file);
  }
  fuzz_read_result(dir, g_bytes_hash(all));
  return 0;
}
