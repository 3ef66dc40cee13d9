#include "chunk-file.h"

#include "file-error.h"

#include <fcntl.h>
#include <gio/gunixinputstream.h>
#include <gio/gunixoutputstream.h>
#include <sys/stat.h>
#include <zstd.h>

/* Real files expand 2 to 10 times. The bound keeps a small hostile one from taking all memory. */
#define EXPANSION_ALLOWANCE ((gsize)64 << 20)
#define MAX_EXPANSION 100
#define PIECE_SIZE ((gsize)4 << 20)

static void set_too_large(GError **error, const char *path, gsize max_size)
{
  g_autofree char *limit = g_format_size_full(max_size, G_FORMAT_SIZE_IEC_UNITS);
  g_set_error(error, G_IO_ERROR, G_IO_ERROR_MESSAGE_TOO_LARGE,
              "%s is larger than free memory or than the limit of %s", path, limit);
}

static GInputStream *open_regular_file(const char *path, gsize *size, GError **error)
{
  struct stat status;
  gboolean exists = stat(path, &status) == 0;
  if (exists && !S_ISREG(status.st_mode)) {
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_NOT_REGULAR_FILE, "%s is not a regular file", path);
    return NULL;
  }
  int fd = exists ? open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC) : -1;
  if (fd < 0) {
    calor_file_error(error, "read", path);
    return NULL;
  }
  *size = status.st_size;
  return g_unix_input_stream_new(fd, TRUE);
}

GBytes *calor_read_regular_file(const char *path, gsize max_size, GError **error)
{
  gsize size = 0;
  g_autoptr(GInputStream) input = open_regular_file(path, &size, error);
  if (input == NULL)
    return NULL;
  g_autofree char *bytes = size <= max_size ? g_try_malloc(size + 1) : NULL;
  if (bytes == NULL) {
    set_too_large(error, path, max_size);
    return NULL;
  }
  if (!g_input_stream_read_all(input, bytes, size, &size, NULL, error)) {
    g_prefix_error(error, "cannot read %s: ", path);
    return NULL;
  }
  return g_bytes_new_take(g_steal_pointer(&bytes), size);
}

static void free_context(gpointer context)
{
  ZSTD_freeCCtx(context);
}

/* Each thread keeps one: to fault in the tables of a new one costs more than a usual chunk does. */
static ZSTD_CCtx *own_context(void)
{
  static GPrivate contexts = G_PRIVATE_INIT(free_context);
  ZSTD_CCtx *context = g_private_get(&contexts);
  if (context == NULL) {
    context = ZSTD_createCCtx();
    ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1);
    g_private_set(&contexts, context);
  }
  return context;
}

GBytes *calor_chunk_compress(const void *bytes, gsize size)
{
  gsize capacity = ZSTD_compressBound(size);
  void *frame = g_malloc(capacity);
  gsize frame_size = ZSTD_compress2(own_context(), frame, capacity, bytes, size);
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
  if (fd < 0)
    return calor_file_error(error, "write", path);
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

typedef struct {
  const char *path;
  const CalorRecordReader *readers;
  gpointer reader;
  GPtrArray *chunks;
  CalorReadBudget *budget;
  CalorChunkFaults *faults;
  gsize allowance;
  gboolean has_begun;
} Reading;

static void begin(Reading *reading, gsize file_size)
{
  reading->allowance = EXPANSION_ALLOWANCE + MAX_EXPANSION * file_size;
  *reading->faults = (CalorChunkFaults){ 0 };
  calor_read_budget_earn(reading->budget, file_size);
}

/* Returns FALSE at an essential record that it does not know. */
static gboolean read_records(Reading *reading, CalorCursor records)
{
  for (; records.next < records.end && !reading->faults->is_cut; reading->has_begun = TRUE) {
    guint64 tag = calor_get_number(&records);
    CalorCursor fields = calor_get_bytes(&records);
    const CalorRecordReader *entry = reading->readers;
    while (entry->read != NULL && entry->tag != tag)
      entry++;
    guint64 cost = entry->cost + entry->byte_cost * (guint64)(fields.end - fields.next);
    if (records.failed || reading->has_begun == (entry == reading->readers)
        || !calor_read_budget_take(reading->budget, cost))
      fields.failed = TRUE;
    else if (entry->read != NULL)
      entry->read(reading->reader, &fields);
    else if (tag & 1)
      return FALSE;
    else
      reading->faults->has_unknown = TRUE;
    reading->faults->is_cut = fields.failed;
  }
  return TRUE;
}

/* With more of the file to come, it stops before a chunk that is not whole. */
static gboolean read_chunks(Reading *reading, CalorCursor *rest, gboolean has_more, GError **error)
{
  while (rest->next < rest->end && !reading->faults->is_cut) {
    if (has_more && ZSTD_isError(ZSTD_findFrameCompressedSize(rest->next, rest->end - rest->next)))
      break;
    g_autoptr(GBytes) chunk = calor_chunk_expand(rest, reading->allowance);
    gsize size = chunk != NULL ? g_bytes_get_size(chunk) : 0;
    reading->faults->is_cut = size == 0 || !calor_read_budget_take(reading->budget, size);
    if (reading->faults->is_cut)
      break;
    reading->allowance -= size;
    if (reading->chunks != NULL)
      g_ptr_array_add(reading->chunks, g_bytes_ref(chunk));
    if (!read_records(reading, cursor_over(chunk))) {
      g_set_error(error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
                  "%s holds data that only a newer Calor can read; update Calor", reading->path);
      return FALSE;
    }
  }
  return calor_read_budget_check(reading->budget, reading->path, error);
}

gboolean calor_chunk_file_read(GBytes *file, const char *path, const CalorRecordReader *readers,
                               gpointer reader, GPtrArray *chunks, CalorReadBudget *budget,
                               CalorChunkFaults *faults, GError **error)
{
  Reading reading = { path, readers, reader, chunks, budget, faults };
  CalorCursor rest = cursor_over(file);
  begin(&reading, g_bytes_get_size(file));
  return read_chunks(&reading, &rest, FALSE, error);
}

gboolean calor_chunk_file_read_in_pieces(const char *path, const CalorRecordReader *readers,
                                         gpointer reader, CalorReadBudget *budget,
                                         CalorChunkFaults *faults, GError **error)
{
  Reading reading = { path, readers, reader, NULL, budget, faults };
  gsize n_unread = 0, n_held = 0;
  g_autoptr(GInputStream) input = open_regular_file(path, &n_unread, error);
  if (input == NULL)
    return FALSE;
  begin(&reading, n_unread);
  g_autofree guint8 *held = NULL;
  while (n_unread > 0 && !faults->is_cut) {
    gsize n_wanted = MIN(n_unread, MAX(PIECE_SIZE, n_held)), n_read = 0;
    guint8 *grown =
        n_unread <= CALOR_MAX_CHUNK_FILE_SIZE ? g_try_realloc(held, n_held + n_wanted) : NULL;
    if (grown == NULL) {
      set_too_large(error, path, CALOR_MAX_CHUNK_FILE_SIZE);
      return FALSE;
    }
    held = grown;
    if (!g_input_stream_read_all(input, held + n_held, n_wanted, &n_read, NULL, error)) {
      g_prefix_error(error, "cannot read %s: ", path);
      return FALSE;
    }
    n_unread = n_read == n_wanted ? n_unread - n_read : 0;
    CalorCursor rest = { held, held + n_held + n_read };
    if (!read_chunks(&reading, &rest, n_unread > 0, error))
      return FALSE;
    n_held = rest.end - rest.next;
    memmove(held, rest.next, n_held);
  }
  return TRUE;
}
