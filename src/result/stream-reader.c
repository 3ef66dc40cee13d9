#include "stream-reader.h"

#include "event-columns.h"
#include "manifest.h"
#include "stored-names.h"

#define ANY_ID G_MAXUINT64
#define MAX_EVENT_KINDS 4096

typedef struct {
  CalorStream *stream;
  /* The writer's ids start again after each reset; these turn them into ids of the whole stream. */
  guint32 frame_base, stack_base;
} Reader;

static GArray *table_new(guint entry_size)
{
  return g_array_set_size(g_array_new(FALSE, TRUE, entry_size), 1);
}

/* Returns the first of the new entries. */
static gpointer extend(GArray *array, guint n_entries)
{
  gsize offset = (gsize)array->len * g_array_get_element_size(array);
  return g_array_set_size(array, array->len + n_entries)->data + offset;
}

/* What happened while the target was being started counts as its first moment. */
static guint64 get_time(CalorCursor *fields)
{
  gint64 time_ns = calor_get_signed(fields);
  fields->failed |= time_ns > (gint64)CALOR_MAX_TIME_NS;
  return fields->failed ? 0 : MAX(time_ns, 0);
}

static guint32 checked_stack(const Reader *reader, CalorCursor *fields, guint64 stack)
{
  fields->failed |= stack >= reader->stream->stacks->len - reader->stack_base;
  return stack == 0 || fields->failed ? 0 : (guint32)stack + reader->stack_base;
}

static void read_header(gpointer data, CalorCursor *fields)
{
  CalorStream *stream = ((Reader *)data)->stream;
  fields->failed |= !g_str_equal(calor_get_text(fields, stream->texts), CALOR_STREAM_MAGIC);
  calor_get_below(fields, CALOR_FORMAT_VERSION + 1);
  stream->run = calor_get_below(fields, ANY_ID);
  stream->start_ns = calor_get_number(fields);
  stream->wall_start_ns = calor_get_number(fields);
  stream->boot_id = calor_get_text(fields, stream->texts);
}

static void read_module(gpointer data, CalorCursor *fields)
{
  CalorStream *stream = ((Reader *)data)->stream;
  CalorModuleInfo *module = extend(stream->modules, 1);
  module->kind = calor_get_below(fields, G_MAXUINT8);
  module->path = calor_get_text(fields, stream->texts);
  module->key = calor_get_text(fields, stream->texts);
  module->architecture = calor_get_text(fields, stream->texts);
}

static void read_native_frames(gpointer data, CalorCursor *fields)
{
  CalorStream *stream = ((Reader *)data)->stream;
  guint32 count = calor_get_count(fields, 2);
  CalorFrame *frames = extend(stream->frames, count);
  for (guint32 i = 0; i < count; i++) {
    guint32 module_and_flag = calor_get_below(fields, (guint64)stream->modules->len * 2);
    frames[i].module = module_and_flag >> 1;
    frames[i].is_return_address = (module_and_flag & 1) != 0;
  }
  for (guint32 i = 0; i < count; i++)
    frames[i].elf_address = calor_get_number(fields);
}

static void read_named_frame(gpointer data, CalorCursor *fields)
{
  CalorStream *stream = ((Reader *)data)->stream;
  CalorFrame *frame = extend(stream->frames, 1);
  frame->kind = calor_get_below(fields, G_MAXUINT8);
  frame->name = calor_get_text(fields, stream->texts);
  frame->file = calor_get_text(fields, stream->texts);
  frame->line = calor_get_below(fields, ANY_ID);
  frame->script.hash = "";
  if (fields->next == fields->end)
    return;
  frame->script.first_line = calor_get_below(fields, ANY_ID);
  frame->script.hash = calor_get_text(fields, stream->texts);
  frame->script.is_edited = calor_get_number(fields) != 0;
}

static void read_stacks(gpointer data, CalorCursor *fields)
{
  Reader *reader = data;
  CalorStream *stream = reader->stream;
  guint32 first_id = stream->stacks->len - reader->stack_base;
  guint32 count = calor_get_count(fields, 2);
  CalorStack *stacks = extend(stream->stacks, count);
  for (guint32 i = 0; i < count; i++) {
    guint32 distance = calor_get_below(fields, (guint64)first_id + i + 1);
    fields->failed |= distance == 0;
    stacks[i].parent = checked_stack(reader, fields, first_id + i - distance);
  }
  for (guint32 i = 0; i < count; i++) {
    guint32 frame = calor_get_below(fields, stream->frames->len - reader->frame_base);
    fields->failed |= frame == 0;
    stacks[i].frame = frame + reader->frame_base;
  }
  if (fields->failed)
    g_array_set_size(stream->stacks, stream->stacks->len - count);
}

static void read_reset(gpointer data, CalorCursor *fields)
{
  Reader *reader = data;
  reader->frame_base = reader->stream->frames->len - 1;
  reader->stack_base = reader->stream->stacks->len - 1;
}

static void read_process(gpointer data, CalorCursor *fields)
{
  CalorStream *stream = ((Reader *)data)->stream;
  CalorProcessInfo process = { .end_ns = CALOR_NOT_ENDED };
  process.pid = calor_get_below(fields, ANY_ID);
  process.parent = calor_get_below(fields, stream->processes->len);
  process.name = calor_get_text(fields, stream->texts);
  process.start_ns = get_time(fields);
  process.rank = g_array_index(stream->processes, CalorProcessInfo, process.parent).rank;
  g_array_append_val(stream->processes, process);
}

static void read_process_end(gpointer data, CalorCursor *fields)
{
  GArray *processes = ((Reader *)data)->stream->processes;
  guint32 process = calor_get_below(fields, processes->len);
  g_array_index(processes, CalorProcessInfo, process).end_ns = get_time(fields);
}

static void read_rank(gpointer data, CalorCursor *fields)
{
  CalorStream *stream = ((Reader *)data)->stream;
  guint32 process = calor_get_below(fields, stream->processes->len);
  int rank = (int)calor_get_below(fields, CALOR_MAX_RANKS + 1);
  int world_size = (int)calor_get_below(fields, CALOR_MAX_RANKS + 1);
  fields->failed |= process == 0;
  if (fields->failed)
    return;
  g_array_index(stream->processes, CalorProcessInfo, process).rank = rank;
  stream->world_size = MAX(stream->world_size, world_size);
}

static void read_thread(gpointer data, CalorCursor *fields)
{
  CalorStream *stream = ((Reader *)data)->stream;
  CalorThreadInfo thread = { .end_ns = CALOR_NOT_ENDED };
  thread.process = calor_get_below(fields, stream->processes->len);
  thread.tid = calor_get_below(fields, ANY_ID);
  thread.continues = calor_get_below(fields, stream->threads->len);
  thread.name = calor_get_text(fields, stream->texts);
  thread.start_ns = get_time(fields);
  fields->failed |= thread.process == 0;
  if (!fields->failed)
    g_array_append_val(stream->threads, thread);
}

static CalorThreadInfo *get_thread(CalorStream *stream, CalorCursor *fields)
{
  guint32 thread = calor_get_below(fields, stream->threads->len);
  return &g_array_index(stream->threads, CalorThreadInfo, thread);
}

static void read_thread_name(gpointer data, CalorCursor *fields)
{
  CalorStream *stream = ((Reader *)data)->stream;
  CalorThreadInfo *thread = get_thread(stream, fields);
  thread->name = calor_get_text(fields, stream->texts);
}

static void read_thread_end(gpointer data, CalorCursor *fields)
{
  CalorThreadInfo *thread = get_thread(((Reader *)data)->stream, fields);
  thread->end_ns = get_time(fields);
}

static void read_object(gpointer data, CalorCursor *fields)
{
  CalorStream *stream = ((Reader *)data)->stream;
  CalorObjectInfo *object = extend(stream->objects, 1);
  object->type = calor_get_text(fields, stream->texts);
  object->name = calor_get_text(fields, stream->texts);
  object->stack = checked_stack(data, fields, calor_get_number(fields));
  object->parent = calor_get_below(fields, stream->objects->len - 1);
}

static void event_table_free(gpointer data)
{
  CalorEventTable *table = data;
  GArray *columns[] = { table->start_ns, table->duration_ns, table->thread,
                        table->cpu,      table->stack,       table->object };
  for (guint i = 0; i < G_N_ELEMENTS(columns); i++)
    g_array_unref(columns[i]);
  g_ptr_array_unref(table->values);
  g_free((gpointer)table->kind.values);
  g_free(table);
}

CalorEventTable *calor_stream_add_table(CalorStream *stream, const CalorEventKind *kind)
{
  CalorEventTable *table = g_new0(CalorEventTable, 1);
  table->kind = *kind;
  table->kind.values = g_memdup2(kind->values, kind->n_values * sizeof *kind->values);
  table->values = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
  for (guint i = 0; i < kind->n_values; i++)
    g_ptr_array_add(table->values, g_array_new(FALSE, FALSE, sizeof(gint64)));
  table->start_ns = g_array_new(FALSE, FALSE, sizeof(guint64));
  table->duration_ns = g_array_new(FALSE, FALSE, sizeof(guint64));
  table->thread = g_array_new(FALSE, TRUE, sizeof(guint32));
  table->cpu = g_array_new(FALSE, TRUE, sizeof(guint32));
  table->stack = g_array_new(FALSE, TRUE, sizeof(guint32));
  table->object = g_array_new(FALSE, TRUE, sizeof(guint32));
  g_ptr_array_add(stream->event_tables, table);
  return table;
}

static void read_event_kind(gpointer data, CalorCursor *fields)
{
  CalorStream *stream = ((Reader *)data)->stream;
  CalorValueColumn columns[CALOR_MAX_EVENT_VALUES];
  CalorEventKind kind = { calor_get_text(fields, stream->texts), .values = columns };
  guint64 flags = calor_get_number(fields);
  kind.has_duration = (flags & CALOR_KIND_HAS_DURATION) != 0;
  kind.has_object = (flags & CALOR_KIND_HAS_OBJECT) != 0;
  kind.n_values = calor_get_below(fields, CALOR_MAX_EVENT_VALUES + 1);
  for (guint i = 0; i < kind.n_values; i++) {
    columns[i].name = calor_get_text(fields, stream->texts);
    columns[i].type = calor_get_below(fields, G_MAXUINT8);
  }
  calor_stream_add_table(stream, &kind);
  fields->failed |= stream->event_tables->len > MAX_EVENT_KINDS;
}

static void read_events(gpointer data, CalorCursor *fields)
{
  CalorStream *stream = ((Reader *)data)->stream;
  guint32 kind = calor_get_below(fields, stream->event_tables->len + 1);
  guint32 count = calor_get_count(fields, 1);
  CalorEventTable *table = kind > 0 ? stream->event_tables->pdata[kind - 1] : NULL;
  /* An event takes a byte in each of four columns and of its values. */
  if (table == NULL || count > G_MAXINT32 - table->n_events
      || (guint64)count * (4 + table->kind.n_values) > (gsize)(fields->end - fields->next)) {
    fields->failed = TRUE;
    return;
  }
  calor_event_columns_read(stream, ((Reader *)data)->stack_base, table, count, fields);
}

static void read_log(gpointer data, CalorCursor *fields)
{
  CalorStream *stream = ((Reader *)data)->stream;
  CalorStreamLogEntry *entry = extend(stream->log, 1);
  entry->time_ns = get_time(fields);
  entry->level = calor_get_number(fields) == CALOR_LOG_INFO ? CALOR_LOG_INFO : CALOR_LOG_WARNING;
  entry->text = calor_get_text(fields, stream->texts);
}

static void read_clock(gpointer data, CalorCursor *fields)
{
  CalorStream *stream = ((Reader *)data)->stream;
  guint64 time_ns = get_time(fields);
  stream->elapsed_ns = MAX(stream->elapsed_ns, time_ns);
}

static void read_end(gpointer data, CalorCursor *fields)
{
  CalorStream *stream = ((Reader *)data)->stream;
  guint64 time_ns = get_time(fields);
  stream->end_reason = calor_get_below(fields, G_MAXUINT8);
  stream->end_status = (int)calor_get_signed(fields);
  stream->has_ended = !fields->failed;
  if (stream->has_ended)
    stream->elapsed_ns = time_ns;
}

/* A byte of text that is not UTF-8 becomes three. */
static const CalorRecordReader readers[] = {
  { CALOR_STREAM_HEADER, read_header, 0, 3 },
  { CALOR_STREAM_MODULE, read_module, 1024, 3 },
  { CALOR_STREAM_NATIVE_FRAMES, read_native_frames, 0, 64 },
  { CALOR_STREAM_NAMED_FRAME, read_named_frame, 512, 3 },
  { CALOR_STREAM_STACKS, read_stacks, 0, 20 },
  { CALOR_STREAM_RESET, read_reset },
  { CALOR_STREAM_PROCESS, read_process, 512, 3 },
  { CALOR_STREAM_PROCESS_END, read_process_end },
  { CALOR_STREAM_THREAD, read_thread, 1024, 3 },
  { CALOR_STREAM_THREAD_NAME, read_thread_name, 0, 3 },
  { CALOR_STREAM_THREAD_END, read_thread_end },
  { CALOR_STREAM_OBJECT, read_object, 512, 3 },
  { CALOR_STREAM_EVENT_KIND, read_event_kind, 512, 32 },
  { CALOR_STREAM_EVENTS, read_events, 0, 8 },
  { CALOR_STREAM_LOG, read_log, 64, 3 },
  { CALOR_STREAM_CLOCK, read_clock },
  { CALOR_STREAM_END, read_end },
  { CALOR_STREAM_RANK, read_rank },
  { 0 },
};

CalorStream *calor_stream_new(void)
{
  CalorStream *stream = g_new0(CalorStream, 1);
  stream->modules = table_new(sizeof(CalorModuleInfo));
  stream->frames = table_new(sizeof(CalorFrame));
  stream->stacks = table_new(sizeof(CalorStack));
  stream->processes = table_new(sizeof(CalorProcessInfo));
  stream->threads = table_new(sizeof(CalorThreadInfo));
  stream->objects = table_new(sizeof(CalorObjectInfo));
  stream->log = g_array_new(FALSE, TRUE, sizeof(CalorStreamLogEntry));
  stream->clocks = g_array_new(FALSE, TRUE, sizeof(CalorClockInfo));
  stream->event_tables = g_ptr_array_new_with_free_func(event_table_free);
  stream->texts = g_string_chunk_new(4096);
  g_array_index(stream->processes, CalorProcessInfo, 0).rank = CALOR_NO_RANK;
  return stream;
}

CalorStream *calor_stream_read(const char *path, GError **error)
{
  return calor_stream_read_within(path, &(CalorReadBudget){ 0 }, error);
}

CalorStream *calor_stream_read_within(const char *path, CalorReadBudget *budget, GError **error)
{
  g_autoptr(CalorStream) stream = calor_stream_new();
  Reader reader = { stream };
  if (!calor_chunk_file_read_in_pieces(path, readers, &reader, budget, &stream->faults, error))
    return NULL;
  return g_steal_pointer(&stream);
}

void calor_stream_free(CalorStream *stream)
{
  GArray *tables[] = { stream->modules, stream->frames,  stream->stacks, stream->processes,
                       stream->threads, stream->objects, stream->log,    stream->clocks };
  for (guint i = 0; i < G_N_ELEMENTS(tables); i++)
    g_array_unref(tables[i]);
  g_ptr_array_unref(stream->event_tables);
  g_string_chunk_free(stream->texts);
  g_free(stream);
}

static gboolean has_columns(const CalorEventKind *stored, const CalorEventKind *wanted)
{
  if (stored->n_values < wanted->n_values || stored->has_duration < wanted->has_duration
      || stored->has_object < wanted->has_object)
    return FALSE;
  for (guint i = 0; i < wanted->n_values; i++) {
    if (stored->values[i].type != wanted->values[i].type
        || !g_str_equal(stored->values[i].name, wanted->values[i].name))
      return FALSE;
  }
  return TRUE;
}

const CalorEventTable *calor_stream_events(const CalorStream *stream, const CalorEventKind *kind)
{
  for (guint i = 0; i < stream->event_tables->len; i++) {
    const CalorEventTable *table = stream->event_tables->pdata[i];
    if (g_str_equal(table->kind.name, kind->name) && has_columns(&table->kind, kind))
      return table;
  }
  return NULL;
}

/* Streams under other names are for later releases, where several may add up to one run. */
static gboolean parse_run(const char *name, guint64 *run)
{
  *run = g_ascii_strtoull(name + strcspn(name, "0123456789"), NULL, 10);
  g_autofree char *plain = g_strdup_printf("run%lu" CALOR_STREAM_SUFFIX, *run);
  return *run < CALOR_MAX_RUNS && g_str_equal(name, plain);
}

GPtrArray *calor_stream_list(const char *result_dir, GError **error)
{
  g_autoptr(GDir) dir = g_dir_open(result_dir, 0, error);
  if (dir == NULL)
    return NULL;
  g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
  for (const char *name; (name = g_dir_read_name(dir)) != NULL;) {
    /* Archivers of other systems leave hidden companions, such as ._run0.events. */
    if (name[0] == '.' || !g_str_has_suffix(name, CALOR_STREAM_SUFFIX))
      continue;
    guint64 run = 0;
    if (!parse_run(name, &run)) {
      g_set_error(error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
                  "cannot open %s: %s is not one of up to %d runs; remove it if it is a stray "
                  "copy, or else update Calor",
                  result_dir, name, CALOR_MAX_RUNS);
      return NULL;
    }
    g_ptr_array_set_size(paths, (int)MAX(paths->len, run + 1));
    paths->pdata[run] = g_build_filename(result_dir, name, NULL);
  }
  return g_steal_pointer(&paths);
}
