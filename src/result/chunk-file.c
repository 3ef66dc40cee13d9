#include "chunk-file.h"

#include <errno.h>
#include <fcntl.h>
#include <gio/gunixinputstream.h>
#include <gio/gunixoutputstream.h>
#include <sys/stat.h>
#include <zstd.h>

/* Real files expand 2 to 10 times. The bound keeps a small hostile one from taking all memory. */
#define EXPANSION_ALLOWANCE ((gsize)64 << 20)
#define MAX_EXPANSION 100

static void set_errno_error(GError **error, const char *verb, const char *path)
{
  int code = errno;
  g_set_error(error, G_IO_ERROR, g_io_error_from_errno(code), "cannot %s %s: %s", verb, path,
              g_strerror(code));
}

GBytes *calor_read_regular_file(const char *path, gsize max_size, GError **error)
{
  struct stat status;
  gboolean exists = stat(path, &status) == 0;
  if (exists && !S_ISREG(status.st_mode)) {
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_NOT_REGULAR_FILE, "%s is not a regular file", path);
    return NULL;
  }
  int fd = exists ? open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC) : -1;
  if (fd < 0) {
    set_errno_error(error, "read", path);
    return NULL;
  }
  g_autoptr(GInputStream) input = g_unix_input_stream_new(fd, TRUE);
  gsize size = status.st_size;
  g_autofree char *bytes = size <= max_size ? g_try_malloc(size + 1) : NULL;
  if (bytes == NULL) {
    g_autofree char *limit = g_format_size_full(max_size, G_FORMAT_SIZE_IEC_UNITS);
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_MESSAGE_TOO_LARGE,
                "%s is larger than free memory or than the limit of %s", path, limit);
    return NULL;
  }
  if (!g_input_stream_read_all(input, bytes, size, &size, NULL, error)) {
    g_prefix_error(error, "cannot read %s: ", path);
    return NULL;
  }
  return g_bytes_new_take(g_steal_pointer(&bytes), size);
}

GBytes *calor_chunk_compress(const void *bytes, gsize size)
{
  gsize capacity = ZSTD_compressBound(size);
  void *frame = g_malloc(capacity);
  ZSTD_CCtx *context = ZSTD_createCCtx();
  ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1);
  gsize frame_size = ZSTD_compress2(context, frame, capacity, bytes, size);
  ZSTD_freeCCtx(context);
  if (ZSTD_isError(frame_size))
    g_error("cannot compress: %s", ZSTD_getErrorName(frame_size));
  return g_bytes_new_take(frame, frame_size);
}

GBytes *calor_chunk_expand(CalorCursor *cursor, gsize max_size)
{
  gsize frame_size = ZSTD_findFrameCompressedSize(cursor->next, cursor->end - cursor->next);
  if (ZSTD_isError(frame_size))
    return NULL;
  /* The values for an unknown and for a wrong size are above any limit. */
  guint64 size = ZSTD_getFrameContentSize(cursor->next, frame_size);
  g_autofree void *bytes = size <= max_size ? g_try_malloc(size + 1) : NULL;
  if (bytes == NULL || ZSTD_decompress(bytes, size, cursor->next, frame_size) != size)
    return NULL;
  cursor->next += frame_size;
  return g_bytes_new_take(g_steal_pointer(&bytes), size);
}

gboolean calor_chunk_file_append(const char *path, GByteArray *records, guint64 *file_size,
                                 GError **error)
{
  int mode = *file_size == 0 ? O_CREAT | O_TRUNC : O_APPEND;
  int fd = open(path, O_WRONLY | O_CLOEXEC | O_NOFOLLOW | mode, 0666);
  if (fd < 0) {
    set_errno_error(error, "write", path);
    return FALSE;
  }
  g_autoptr(GOutputStream) output = g_unix_output_stream_new(fd, TRUE);
  g_autoptr(GBytes) chunk = calor_chunk_compress(records->data, records->len);
  gsize size = g_bytes_get_size(chunk);
  if (!g_output_stream_write_all(output, g_bytes_get_data(chunk, NULL), size, NULL, NULL, error)
      || !g_output_stream_close(output, NULL, error)) {
    /* Half a chunk would hide any that a later attempt appends. */
    G_GNUC_UNUSED int status = truncate(path, (off_t)*file_size);
    g_prefix_error(error, "cannot write %s: ", path);
    return FALSE;
  }
  *file_size += size;
  g_byte_array_set_size(records, 0);
  return TRUE;
}

static CalorCursor cursor_over(GBytes *bytes)
{
  gsize size = 0;
  const guint8 *start = g_bytes_get_data(bytes, &size);
  return (CalorCursor){ start, start + size };
}

/* Returns FALSE at an essential record that it does not know. */
static gboolean read_records(CalorCursor records, const CalorRecordReader *readers, gpointer reader,
                             gboolean is_first, CalorReadBudget *budget, CalorChunkFaults *faults)
{
  for (; records.next < records.end && !faults->is_cut; is_first = FALSE) {
    guint64 tag = calor_get_number(&records);
    CalorCursor fields = calor_get_bytes(&records);
    const CalorRecordReader *entry = readers;
    while (entry->read != NULL && entry->tag != tag)
      entry++;
    guint64 cost = entry->cost + entry->byte_cost * (guint64)(fields.end - fields.next);
    if (records.failed || is_first != (entry == readers) || !calor_read_budget_take(budget, cost))
      fields.failed = TRUE;
    else if (entry->read != NULL)
      entry->read(reader, &fields);
    else if (tag & 1)
      return FALSE;
    else
      faults->has_unknown = TRUE;
    faults->is_cut = fields.failed;
  }
  return TRUE;
}

gboolean calor_chunk_file_read(GBytes *file, const char *path, const CalorRecordReader *readers,
                               gpointer reader, GPtrArray *chunks, CalorReadBudget *budget,
                               CalorChunkFaults *faults, GError **error)
{
  gsize allowance = EXPANSION_ALLOWANCE + MAX_EXPANSION * g_bytes_get_size(file);
  CalorCursor rest = cursor_over(file);
  *faults = (CalorChunkFaults){ 0 };
  calor_read_budget_earn(budget, g_bytes_get_size(file));
  for (gboolean is_first = TRUE; rest.next < rest.end && !faults->is_cut; is_first = FALSE) {
    g_autoptr(GBytes) chunk = calor_chunk_expand(&rest, allowance);
    faults->is_cut = chunk == NULL || g_bytes_get_size(chunk) == 0
                     || !calor_read_budget_take(budget, g_bytes_get_size(chunk));
    if (faults->is_cut)
      break;
    allowance -= g_bytes_get_size(chunk);
    if (chunks != NULL)
      g_ptr_array_add(chunks, g_bytes_ref(chunk));
    if (!read_records(cursor_over(chunk), readers, reader, is_first, budget, faults)) {
      g_set_error(error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
                  "%s holds data that only a newer Calor can read; update Calor", path);
      return FALSE;
    }
  }
  return calor_read_budget_check(budget, path, error);
}
