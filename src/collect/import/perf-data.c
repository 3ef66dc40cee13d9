/* The container: the header, its sections, and the stream of records with those compressed in it.
 */
#include "perf-data-private.h"

#include "import-format.h"

#include <zstd.h>

#define MAX_SECTION_SIZE ((guint64)64 << 20)
#define PIPE_HEADER_SIZE 16
#define FEATURE_DIRECTORY 24

enum {
  /* Well above the largest record, and small enough to stay in the processor's cache. */
  BUFFER_SIZE = 256 << 10,
  N_FEATURES = 256,
};

typedef struct {
  guint64 offset, size;
} Section;

typedef struct {
  char magic[8];
  guint64 size, attr_size;
  Section attrs, data, event_types;
  guint64 features[N_FEATURES / 64];
} FileHeader;

/* Bytes on their way to being records. */
typedef struct {
  guint8 *bytes;
  gsize size;
  guint64 n_skipped; /* still to come of what follows a record and is not counted in its size */
} Buffer;

typedef struct {
  CalorPerfData *data;
  GInputStream *input;
  CalorPerfOrder order;
  Buffer plain, inflated;
  ZSTD_DStream *inflater;
  guint64 offset; /* in the file, of the record at hand */
  GError *error;
} Reader;

static void free_event(gpointer data)
{
  g_free(((CalorPerfEvent *)data)->name);
  g_free(data);
}

CalorPerfData *calor_perf_data_new(CalorHost *host)
{
  CalorPerfData *data = g_new0(CalorPerfData, 1);

  data->events = g_ptr_array_new_with_free_func(free_event);
  data->events_by_id = g_hash_table_new(NULL, NULL);
  data->build_ids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
  data->host = host;
  return data;
}

void calor_perf_data_free(CalorPerfData *data)
{
  g_ptr_array_unref(data->events);
  g_hash_table_unref(data->events_by_id);
  g_hash_table_unref(data->build_ids);
  g_free(data->architecture);
  g_strfreev(data->command_line);
  g_free(data);
}

static gboolean refuse(Reader *reader, const char *reason)
{
  if (!reader->error)
    reader->error = g_error_new_literal(G_IO_ERROR, G_IO_ERROR_INVALID_DATA, reason);
  return FALSE;
}

static gsize read_bytes(Reader *reader, void *bytes, gsize size)
{
  gsize n_read = 0;

  if (!reader->error)
    g_input_stream_read_all(reader->input, bytes, size, &n_read, NULL, &reader->error);
  return n_read;
}

static gboolean is_going(const Reader *reader)
{
  return !reader->error && reader->data->cut_offset == 0;
}

static void take_records(Reader *reader, Buffer *buffer);

/* All compressed records are one stream, and what they hold may straddle them. */
static void inflate(Reader *reader, CalorCursor body)
{
  ZSTD_inBuffer input = { body.next, calor_perf_left(&body) };
  Buffer *buffer = &reader->inflated;

  for (gboolean is_full = TRUE; is_going(reader) && (is_full || input.pos < input.size);) {
    ZSTD_outBuffer output = { buffer->bytes, BUFFER_SIZE, buffer->size };
    if (body.failed || ZSTD_isError(ZSTD_decompressStream(reader->inflater, &output, &input)))
      reader->data->cut_offset = reader->offset;
    is_full = output.pos == output.size;
    buffer->size = output.pos;
    take_records(reader, buffer);
  }
}

static void take_record(Reader *reader, Buffer *buffer, const struct perf_event_header *header,
                        CalorCursor body)
{
  switch (header->type) {
  case CALOR_PERF_RECORD_FINISHED_ROUND:
    calor_perf_order_end_round(&reader->order, &reader->error);
    return;
  case CALOR_PERF_RECORD_TRACING_DATA:
    buffer->n_skipped = calor_perf_u32(&body);
    return;
  case CALOR_PERF_RECORD_AUXTRACE:
    buffer->n_skipped = calor_perf_u64(&body);
    reader->data->has_trace = TRUE;
    return;
  case CALOR_PERF_RECORD_COMPRESSED2:
    body = calor_perf_take(&body, calor_perf_u64(&body), 1);
    G_GNUC_FALLTHROUGH;
  case CALOR_PERF_RECORD_COMPRESSED:
    if (buffer == &reader->plain)
      inflate(reader, body);
    return;
  default:
    break;
  }

  CalorPerfRecord *record = NULL;
  if (header->type >= CALOR_PERF_RECORD_ATTR)
    calor_perf_read_description(reader->data, header, body);
  else if ((record = calor_perf_decode(reader->data, header, body)))
    calor_perf_order_add(&reader->order, record, &reader->error);
}

/* Leaves in the buffer the start of a record that is not whole yet. */
static void take_records(Reader *reader, Buffer *buffer)
{
  CalorCursor rest = { buffer->bytes, buffer->bytes + buffer->size };
  struct perf_event_header header;

  while (is_going(reader)) {
    gsize size = MIN(buffer->n_skipped, calor_perf_left(&rest));
    buffer->n_skipped -= size;
    if (size == 0) {
      if (calor_perf_left(&rest) < sizeof header)
        break;
      memcpy(&header, rest.next, sizeof header);
      size = header.size;
      if (size < sizeof header)
        reader->data->cut_offset = reader->offset;
      if (size < sizeof header || size > calor_perf_left(&rest))
        break;
      take_record(reader, buffer, &header,
                  (CalorCursor){ rest.next + sizeof header, rest.next + size });
    }
    rest.next += size;
    reader->offset += buffer == &reader->plain ? size : 0;
  }
  buffer->size = calor_perf_left(&rest);
  memmove(buffer->bytes, rest.next, buffer->size);
}

/* With a size of 0, up to the end of the stream. */
static gboolean read_records(Reader *reader, Section records)
{
  guint64 n_left = records.size > 0 ? records.size : G_MAXUINT64;
  Buffer *buffer = &reader->plain;

  reader->offset = records.offset;
  for (gsize n_read = 1; is_going(reader) && n_read > 0 && n_left > 0; n_left -= n_read) {
    n_read =
        read_bytes(reader, buffer->bytes + buffer->size, MIN(n_left, BUFFER_SIZE - buffer->size));
    buffer->size += n_read;
    take_records(reader, buffer);
  }
  if (is_going(reader)
      && (buffer->size + reader->inflated.size > 0 || buffer->n_skipped > 0
          || (records.size > 0 && n_left > 0)))
    reader->data->cut_offset = reader->offset;
  return !reader->error && calor_perf_order_finish(&reader->order, &reader->error);
}

static gboolean seek(Reader *reader, guint64 offset)
{
  return offset <= G_MAXINT64
         && g_seekable_seek(G_SEEKABLE(reader->input), (goffset)offset, G_SEEK_SET, NULL, NULL);
}

/* The cursor has failed unless all of the section is there. It points into `*bytes`. */
static CalorCursor load_section(Reader *reader, Section section, guint8 **bytes)
{
  gboolean is_there = section.size <= MAX_SECTION_SIZE && seek(reader, section.offset);

  *bytes = g_malloc(is_there ? section.size + 1 : 1);
  is_there = is_there && read_bytes(reader, *bytes, section.size) == section.size;
  return (CalorCursor){ *bytes, *bytes + (is_there ? section.size : 0), !is_there };
}

static Section get_section(CalorCursor *cursor)
{
  Section section = { calor_perf_u64(cursor) };

  section.size = calor_perf_u64(cursor);
  return section;
}

static gboolean read_attrs(Reader *reader, const FileHeader *header)
{
  g_autofree guint8 *bytes = NULL;
  CalorCursor attrs = load_section(reader, header->attrs, &bytes);
  guint64 id_allowance = MAX_SECTION_SIZE;

  attrs.failed |= header->attr_size < PERF_ATTR_SIZE_VER0 + sizeof(Section);
  while (!attrs.failed && calor_perf_left(&attrs) > 0) {
    CalorCursor attr = calor_perf_take(&attrs, header->attr_size - sizeof(Section), 1);
    Section place = get_section(&attrs);
    g_autofree guint8 *id_bytes = NULL;

    attrs.failed =
        attrs.failed || place.size > id_allowance
        || !calor_perf_add_event(reader->data, attr, load_section(reader, place, &id_bytes));
    id_allowance -= place.size;
  }
  return !attrs.failed && reader->data->events->len > 0;
}

static gboolean has_feature(const FileHeader *header, guint feature)
{
  return header->features[feature / 64] >> feature % 64 & 1;
}

/* They follow the records, behind a table with one entry for each bit that is set. */
static void read_features(Reader *reader, const FileHeader *header)
{
  Section place = { header->data.offset + header->data.size, sizeof(Section) };

  for (guint feature = 0; feature < N_FEATURES; feature++) {
    if (has_feature(header, feature) && calor_perf_wants_feature(feature)) {
      g_autofree guint8 *entry_bytes = NULL, *bytes = NULL;
      CalorCursor entry = load_section(reader, place, &entry_bytes);
      CalorCursor section = load_section(reader, get_section(&entry), &bytes);

      if (entry.failed || section.failed)
        reader->data->lacks_features = TRUE;
      else
        calor_perf_read_feature(reader->data, feature, section);
    }
    place.offset += has_feature(header, feature) ? sizeof(Section) : 0;
  }
}

static gboolean read_file(Reader *reader)
{
  static const char damaged[] = "its header is cut or damaged, so that nothing says what its "
                                "records hold; copy it again, or record again";
  FileHeader header = { 0 };

  if (read_bytes(reader, &header, PIPE_HEADER_SIZE) < PIPE_HEADER_SIZE
      || memcmp(header.magic, CALOR_PERF_MAGIC, sizeof header.magic) != 0)
    return refuse(reader, damaged);
  if (header.size == PIPE_HEADER_SIZE)
    return read_records(reader, (Section){ PIPE_HEADER_SIZE });
  if (!G_IS_SEEKABLE(reader->input) || !seek(reader, 0))
    return refuse(reader, "perf wrote it as a file, which cannot be read from a pipe; name the "
                          "file itself, or record with -o -");
  if (header.size < sizeof header || read_bytes(reader, &header, sizeof header) < sizeof header
      || header.data.offset < sizeof header || !read_attrs(reader, &header))
    return refuse(reader, damaged);
  if (has_feature(&header, FEATURE_DIRECTORY))
    return refuse(reader, "it is one part of what perf record --threads wrote; join the parts with "
                          "perf inject -i FOLDER -o - | calor -import -");

  reader->data->is_unfinished = header.data.size == 0;
  if (!reader->data->is_unfinished)
    read_features(reader, &header);
  return seek(reader, header.data.offset) ? read_records(reader, header.data)
                                          : refuse(reader, damaged);
}

gboolean calor_perf_data_read(CalorPerfData *data, GInputStream *input, CalorPerfRecordFunc func,
                              gpointer user_data, GError **error)
{
  g_autoptr(GPtrArray) pending = g_ptr_array_new_with_free_func(g_free);
  g_autofree guint8 *plain = g_malloc(BUFFER_SIZE), *inflated = g_malloc(BUFFER_SIZE);
  Reader reader = {
    data, input, { data, func, user_data, pending }, { plain }, { inflated }, ZSTD_createDStream(),
  };
  gboolean is_read = read_file(&reader);

  ZSTD_freeDStream(reader.inflater);
  if (!is_read)
    g_propagate_error(error, reader.error);
  return is_read;
}
