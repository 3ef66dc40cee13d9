#include "stream-writer.h"

#include "chunk-queue.h"
#include "intern-table.h"
#include "manifest.h"
#include "stored-names.h"

/* About 10 MB of tables. */
#define DEFAULT_TABLE_CAP 450000
/* Some seconds of a large node's records, for a disk that stalls. */
#define MAX_WAITING_SIZE (16 << 20)

/* Like values stand together on disk, where they compress best. */
enum {
  COLUMN_START,
  COLUMN_DURATION,
  COLUMN_THREAD,
  COLUMN_CPU,
  COLUMN_STACK,
  COLUMN_OBJECT,
  COLUMN_FIRST_VALUE,
};

typedef struct {
  const CalorEventKind *kind;
  guint n_events;
  guint64 last_start_ns;
  guint32 last_stack;
  GPtrArray *columns; /* GByteArray */
} EventBatch;

struct CalorStreamWriter {
  CalorChunkQueue *chunks;
  guint64 start_ns;
  GByteArray *records, *fields;
  guint32 n_modules, n_processes, n_threads, n_objects;
  /* A native frame's key is its address, and its module over the return flag. A named frame only
   * takes an id there, and is found by its record in `named_frames`. */
  CalorInternTable frames, stacks;
  GHashTable *named_frames;
  guint32 n_frames_written, n_stacks_written;
  guint table_cap;
  GPtrArray *batches; /* EventBatch, in the order in which their kinds were declared */
};

static void event_batch_free(gpointer data)
{
  EventBatch *batch = data;
  g_ptr_array_unref(batch->columns);
  g_free(batch);
}

static void end_record(CalorStreamWriter *writer, guint tag)
{
  calor_put_record(writer->records, tag, writer->fields);
}

static void put_time(CalorStreamWriter *writer, guint64 time_ns)
{
  calor_put_signed(writer->fields, (gint64)(time_ns - writer->start_ns));
}

static void put_header(CalorStreamWriter *writer, guint run)
{
  g_autofree char *boot_id = NULL;
  if (g_file_get_contents("/proc/sys/kernel/random/boot_id", &boot_id, NULL, NULL))
    g_strstrip(boot_id);
  calor_put_text(writer->fields, CALOR_STREAM_MAGIC);
  calor_put_number(writer->fields, CALOR_FORMAT_VERSION);
  calor_put_number(writer->fields, run);
  calor_put_number(writer->fields, writer->start_ns);
  calor_put_number(writer->fields,
                   (guint64)g_get_real_time() * 1000 - (calor_monotonic_ns() - writer->start_ns));
  calor_put_text(writer->fields, boot_id);
  end_record(writer, CALOR_STREAM_HEADER);
}

CalorStreamWriter *calor_stream_writer_new_unwritten(const char *result_dir, guint run,
                                                     guint64 start_ns)
{
  CalorStreamWriter *writer = g_new0(CalorStreamWriter, 1);
  g_autofree char *path = g_strdup_printf("%s/run%u" CALOR_STREAM_SUFFIX, result_dir, run);
  writer->chunks = calor_chunk_queue_new(path, MAX_WAITING_SIZE);
  writer->start_ns = start_ns;
  writer->records = g_byte_array_new();
  writer->fields = g_byte_array_new();
  writer->named_frames =
      g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
  writer->table_cap = DEFAULT_TABLE_CAP;
  writer->batches = g_ptr_array_new_with_free_func(event_batch_free);
  put_header(writer, run);
  return writer;
}

CalorStreamWriter *calor_stream_writer_new(const char *result_dir, guint run, guint64 start_ns,
                                           GError **error)
{
  g_autoptr(CalorStreamWriter) writer =
      calor_stream_writer_new_unwritten(result_dir, run, start_ns);
  if (!calor_chunk_queue_write(writer->chunks, writer->records, error))
    return NULL;
  return g_steal_pointer(&writer);
}

void calor_stream_writer_free(CalorStreamWriter *writer)
{
  calor_chunk_queue_free(writer->chunks);
  g_byte_array_unref(writer->records);
  g_byte_array_unref(writer->fields);
  calor_intern_table_clear(&writer->frames);
  calor_intern_table_clear(&writer->stacks);
  g_hash_table_unref(writer->named_frames);
  g_ptr_array_unref(writer->batches);
  g_free(writer);
}

guint32 calor_stream_writer_add_module(CalorStreamWriter *writer, const CalorModuleInfo *module)
{
  calor_put_number(writer->fields, module->kind);
  calor_put_text(writer->fields, module->path);
  calor_put_text(writer->fields, module->key);
  calor_put_text(writer->fields, module->architecture);
  end_record(writer, CALOR_STREAM_MODULE);
  return ++writer->n_modules;
}

guint32 calor_stream_writer_add_process(CalorStreamWriter *writer, guint32 pid, guint32 parent,
                                        const char *name, guint64 time_ns)
{
  calor_put_number(writer->fields, pid);
  calor_put_number(writer->fields, parent);
  calor_put_text(writer->fields, name);
  put_time(writer, time_ns);
  end_record(writer, CALOR_STREAM_PROCESS);
  return ++writer->n_processes;
}

void calor_stream_writer_end_process(CalorStreamWriter *writer, guint32 process, guint64 time_ns)
{
  calor_put_number(writer->fields, process);
  put_time(writer, time_ns);
  end_record(writer, CALOR_STREAM_PROCESS_END);
}

void calor_stream_writer_set_rank(CalorStreamWriter *writer, guint32 process, CalorRank rank)
{
  calor_put_number(writer->fields, process);
  calor_put_number(writer->fields, rank.rank);
  calor_put_number(writer->fields, rank.world_size);
  end_record(writer, CALOR_STREAM_RANK);
}

guint32 calor_stream_writer_add_thread(CalorStreamWriter *writer, guint32 process, guint32 tid,
                                       guint32 continues, const char *name, guint64 time_ns)
{
  calor_put_number(writer->fields, process);
  calor_put_number(writer->fields, tid);
  calor_put_number(writer->fields, continues);
  calor_put_text(writer->fields, name);
  put_time(writer, time_ns);
  end_record(writer, CALOR_STREAM_THREAD);
  return ++writer->n_threads;
}

void calor_stream_writer_name_thread(CalorStreamWriter *writer, guint32 thread, const char *name)
{
  calor_put_number(writer->fields, thread);
  calor_put_text(writer->fields, name);
  end_record(writer, CALOR_STREAM_THREAD_NAME);
}

void calor_stream_writer_end_thread(CalorStreamWriter *writer, guint32 thread, guint64 time_ns)
{
  calor_put_number(writer->fields, thread);
  put_time(writer, time_ns);
  end_record(writer, CALOR_STREAM_THREAD_END);
}

static void put_new_frames(CalorStreamWriter *writer)
{
  const CalorInternTable *frames = &writer->frames;
  if (writer->n_frames_written == frames->n_keys)
    return;
  calor_put_number(writer->fields, frames->n_keys - writer->n_frames_written);
  for (guint32 id = writer->n_frames_written + 1; id <= frames->n_keys; id++)
    calor_put_number(writer->fields, frames->keys[id].second);
  for (guint32 id = writer->n_frames_written + 1; id <= frames->n_keys; id++)
    calor_put_number(writer->fields, frames->keys[id].first);
  writer->n_frames_written = frames->n_keys;
  end_record(writer, CALOR_STREAM_NATIVE_FRAMES);
}

static void put_new_stacks(CalorStreamWriter *writer)
{
  const CalorInternTable *stacks = &writer->stacks;
  put_new_frames(writer);
  if (writer->n_stacks_written == stacks->n_keys)
    return;
  calor_put_number(writer->fields, stacks->n_keys - writer->n_stacks_written);
  for (guint32 id = writer->n_stacks_written + 1; id <= stacks->n_keys; id++)
    calor_put_number(writer->fields, id - stacks->keys[id].first);
  for (guint32 id = writer->n_stacks_written + 1; id <= stacks->n_keys; id++)
    calor_put_number(writer->fields, stacks->keys[id].second);
  writer->n_stacks_written = stacks->n_keys;
  end_record(writer, CALOR_STREAM_STACKS);
}

guint32 calor_stream_writer_add_object(CalorStreamWriter *writer, const char *type,
                                       const char *name, guint32 stack, guint32 parent)
{
  put_new_stacks(writer);
  calor_put_text(writer->fields, type);
  calor_put_text(writer->fields, name);
  calor_put_number(writer->fields, stack);
  calor_put_number(writer->fields, parent);
  end_record(writer, CALOR_STREAM_OBJECT);
  return ++writer->n_objects;
}

static guint64 frame_key(guint32 module, gboolean is_return_address)
{
  return (guint64)module << 1 | (is_return_address != 0);
}

void calor_stream_writer_expect_frame(const CalorStreamWriter *writer, guint32 module,
                                      guint64 elf_address, gboolean is_return_address)
{
  calor_intern_prefetch(&writer->frames, elf_address, frame_key(module, is_return_address));
}

guint32 calor_stream_writer_native_frame(CalorStreamWriter *writer, guint32 module,
                                         guint64 elf_address, gboolean is_return_address,
                                         gboolean *is_new)
{
  guint32 n_before = writer->frames.n_keys;
  guint32 frame = calor_intern(&writer->frames, elf_address, frame_key(module, is_return_address));
  if (is_new != NULL)
    *is_new = frame > n_before;
  return frame;
}

guint32 calor_stream_writer_named_frame(CalorStreamWriter *writer, CalorFrameKind kind,
                                        const char *name, const char *file, guint32 line)
{
  return calor_stream_writer_script_frame(writer, kind, name, file, line, NULL);
}

guint32 calor_stream_writer_script_frame(CalorStreamWriter *writer, CalorFrameKind kind,
                                         const char *name, const char *file, guint32 line,
                                         const CalorScriptInfo *script)
{
  GByteArray *fields = g_byte_array_new();
  calor_put_number(fields, kind);
  calor_put_text(fields, name);
  calor_put_text(fields, file);
  calor_put_number(fields, line);
  if (script != NULL) {
    calor_put_number(fields, script->first_line);
    calor_put_text(fields, script->hash != NULL ? script->hash : "");
    calor_put_number(fields, script->is_edited != 0);
  }
  g_autoptr(GBytes) key = g_byte_array_free_to_bytes(fields);
  guint32 frame = GPOINTER_TO_UINT(g_hash_table_lookup(writer->named_frames, key));
  if (frame != 0)
    return frame;

  put_new_frames(writer);
  frame = calor_intern_append(&writer->frames, 0, 0);
  writer->n_frames_written = frame;
  g_byte_array_append(writer->fields, g_bytes_get_data(key, NULL), g_bytes_get_size(key));
  end_record(writer, CALOR_STREAM_NAMED_FRAME);
  g_hash_table_insert(writer->named_frames, g_steal_pointer(&key), GUINT_TO_POINTER(frame));
  return frame;
}

guint32 calor_stream_writer_stack(CalorStreamWriter *writer, guint32 parent, guint32 frame)
{
  CalorInternTable *stacks = &writer->stacks;

  /* The stacks along one path are mostly made together. One that follows its parent is always found
   * there, so only those at which paths part are entered for searching. */
  if (parent == stacks->n_keys)
    return calor_intern_append(stacks, parent, frame);
  if (parent < stacks->n_keys && stacks->keys[parent + 1].first == parent
      && stacks->keys[parent + 1].second == frame)
    return parent + 1;
  return calor_intern(stacks, parent, frame);
}

void calor_stream_writer_set_table_cap(CalorStreamWriter *writer, guint n_entries)
{
  writer->table_cap = n_entries;
}

static EventBatch *batch_for(CalorStreamWriter *writer, const CalorEventKind *kind)
{
  for (guint i = 0; i < writer->batches->len; i++) {
    EventBatch *batch = writer->batches->pdata[i];
    if (batch->kind == kind)
      return batch;
  }
  calor_put_text(writer->fields, kind->name);
  calor_put_number(writer->fields, (kind->has_duration ? CALOR_KIND_HAS_DURATION : 0)
                                       | (kind->has_object ? CALOR_KIND_HAS_OBJECT : 0));
  calor_put_number(writer->fields, kind->n_values);
  for (guint i = 0; i < kind->n_values; i++) {
    calor_put_text(writer->fields, kind->values[i].name);
    calor_put_number(writer->fields, kind->values[i].type);
  }
  end_record(writer, CALOR_STREAM_EVENT_KIND);

  EventBatch *batch = g_new(EventBatch, 1);
  *batch = (EventBatch){ kind, .last_start_ns = writer->start_ns };
  batch->columns = g_ptr_array_new_with_free_func((GDestroyNotify)g_byte_array_unref);
  for (guint i = 0; i < COLUMN_FIRST_VALUE + kind->n_values; i++)
    g_ptr_array_add(batch->columns, g_byte_array_new());
  g_ptr_array_add(writer->batches, batch);
  return batch;
}

void calor_stream_writer_add_event(CalorStreamWriter *writer, const CalorEventKind *kind,
                                   const CalorEvent *event)
{
  EventBatch *batch = batch_for(writer, kind);
  GByteArray **columns = (GByteArray **)batch->columns->pdata;
  calor_put_signed(columns[COLUMN_START], (gint64)(event->start_ns - batch->last_start_ns));
  if (kind->has_duration)
    calor_put_number(columns[COLUMN_DURATION], event->duration_ns);
  calor_put_number(columns[COLUMN_THREAD], event->thread);
  calor_put_number(columns[COLUMN_CPU], (guint32)(event->cpu + 1));
  calor_put_signed(columns[COLUMN_STACK], (gint64)event->stack - batch->last_stack);
  if (kind->has_object)
    calor_put_number(columns[COLUMN_OBJECT], event->object);
  for (guint i = 0; i < kind->n_values; i++)
    calor_put_signed(columns[COLUMN_FIRST_VALUE + i], event->values[i]);
  batch->last_start_ns = event->start_ns;
  batch->last_stack = event->stack;
  batch->n_events++;
}

static void put_events(CalorStreamWriter *writer)
{
  for (guint i = 0; i < writer->batches->len; i++) {
    EventBatch *batch = writer->batches->pdata[i];
    if (batch->n_events == 0)
      continue;
    calor_put_number(writer->fields, i + 1);
    calor_put_number(writer->fields, batch->n_events);
    for (guint c = 0; c < batch->columns->len; c++) {
      GByteArray *column = batch->columns->pdata[c];
      calor_put_bytes(writer->fields, column->data, column->len);
      g_byte_array_set_size(column, 0);
    }
    end_record(writer, CALOR_STREAM_EVENTS);
    *batch =
        (EventBatch){ batch->kind, .last_start_ns = writer->start_ns, .columns = batch->columns };
  }
}

void calor_stream_writer_log(CalorStreamWriter *writer, guint64 time_ns, CalorLogLevel level,
                             const char *text)
{
  put_time(writer, time_ns);
  calor_put_number(writer->fields, level);
  calor_put_text(writer->fields, text);
  end_record(writer, CALOR_STREAM_LOG);
}

static void put_pending(CalorStreamWriter *writer)
{
  put_new_stacks(writer);
  put_events(writer);
  if (writer->frames.n_keys + writer->stacks.n_keys <= writer->table_cap)
    return;
  end_record(writer, CALOR_STREAM_RESET);
  calor_intern_table_clear(&writer->frames);
  calor_intern_table_clear(&writer->stacks);
  g_hash_table_remove_all(writer->named_frames);
  writer->n_frames_written = writer->n_stacks_written = 0;
}

static void put_pending_and_clock(CalorStreamWriter *writer, guint64 time_ns)
{
  put_pending(writer);
  put_time(writer, time_ns);
  end_record(writer, CALOR_STREAM_CLOCK);
}

void calor_stream_writer_start_flush(CalorStreamWriter *writer, guint64 time_ns)
{
  put_pending_and_clock(writer, time_ns);
  calor_chunk_queue_send(writer->chunks, writer->records);
}

gboolean calor_stream_writer_check(CalorStreamWriter *writer, GError **error)
{
  return calor_chunk_queue_check(writer->chunks, error);
}

gboolean calor_stream_writer_flush(CalorStreamWriter *writer, guint64 time_ns, GError **error)
{
  put_pending_and_clock(writer, time_ns);
  return calor_chunk_queue_write(writer->chunks, writer->records, error);
}

gboolean calor_stream_writer_finish(CalorStreamWriter *writer, guint64 end_ns,
                                    CalorEndReason reason, int status, GError **error)
{
  put_pending(writer);
  put_time(writer, end_ns);
  calor_put_number(writer->fields, reason);
  calor_put_signed(writer->fields, status);
  end_record(writer, CALOR_STREAM_END);
  return calor_chunk_queue_write(writer->chunks, writer->records, error);
}

guint64 calor_stream_writer_size(const CalorStreamWriter *writer)
{
  return calor_chunk_queue_totals(writer->chunks).size;
}

guint64 calor_stream_writer_cpu_time_ns(const CalorStreamWriter *writer)
{
  return calor_chunk_queue_totals(writer->chunks).cpu_time_ns;
}
