#include "stream-merger.h"

#include "intern-table.h"

/* Until the earliest start is known, the first stream starts here. A clock that is further off than
 * this, 13 days, is taken to be off by no more. */
#define ORIGIN_NS ((gint64)1 << 50)
/* The streams of one host whose two clocks differ by the same, to within this, share their
 * monotonic one. A time namespace has its own. */
#define SAME_EPOCH_NS 100000000

struct CalorStreamMerger {
  CalorStream *merged;
  guint n_streams;
  guint64 earliest_ns;
  GHashTable *modules, *tables; /* by a text that identifies them */
  GHashTable *log_texts;        /* LogText, by text */
  CalorInternTable frames, stacks;
  GArray *epochs_ns; /* guint64, by clock: the wall time at which it read 0 */
};

typedef struct {
  guint index; /* in the log */
  int rank;
  guint n_ranks;
} LogText;

/* How one stream's ids and times become the merged one's. */
typedef struct {
  const CalorStream *stream;
  guint32 clock;
  guint64 shift_ns;
  guint32 *stacks;
  guint32 process_base, thread_base, object_base;
  guint32 unknown_thread; /* stands for thread 0 */
} Source;

static const char *keep(CalorStreamMerger *merger, const char *text)
{
  return g_string_chunk_insert_const(merger->merged->texts, text);
}

static guint32 rebase(guint32 id, guint32 base)
{
  return id != 0 ? id + base : 0;
}

static guint32 merge_module(CalorStreamMerger *merger, CalorModuleInfo module)
{
  g_autofree char *identity = g_strconcat(module.key, " ", module.path, NULL);
  guint32 id = GPOINTER_TO_UINT(g_hash_table_lookup(merger->modules, identity));
  if (id != 0)
    return id;
  module = (CalorModuleInfo){ module.kind, keep(merger, module.path), keep(merger, module.key),
                              keep(merger, module.architecture) };
  id = g_array_append_val(merger->merged->modules, module)->len - 1;
  g_hash_table_insert(merger->modules, g_steal_pointer(&identity), GUINT_TO_POINTER(id));
  return id;
}

static guint32 merge_frame(CalorStreamMerger *merger, CalorFrame frame, const guint32 *modules)
{
  guint32 id = 0;
  if (frame.name == NULL) {
    frame.module = modules[frame.module];
    id = calor_intern(&merger->frames, (guint64)frame.module << 1 | frame.is_return_address,
                      frame.elf_address);
  } else {
    /* Equal texts are kept once, so an address stands for the text. */
    g_autofree char *identity = g_strdup_printf("%u %s %s\n%s", frame.script.first_line,
                                                frame.script.hash, frame.name, frame.file);
    frame.name = keep(merger, frame.name);
    frame.file = keep(merger, frame.file);
    frame.script.hash = keep(merger, frame.script.hash);
    id = calor_intern(&merger->frames, (guintptr)keep(merger, identity) | (guint64)1 << 63,
                      calor_pack_ids(frame.kind, frame.line));
  }
  if (id == merger->merged->frames->len)
    g_array_append_val(merger->merged->frames, frame);
  return id;
}

static guint32 *merge_stacks(CalorStreamMerger *merger, const CalorStream *stream)
{
  g_autofree guint32 *modules = g_new0(guint32, stream->modules->len);
  g_autofree guint32 *frames = g_new0(guint32, stream->frames->len);
  guint32 *stacks = g_new0(guint32, stream->stacks->len);
  for (guint32 i = 1; i < stream->modules->len; i++)
    modules[i] = merge_module(merger, g_array_index(stream->modules, CalorModuleInfo, i));
  for (guint32 i = 1; i < stream->frames->len; i++)
    frames[i] = merge_frame(merger, g_array_index(stream->frames, CalorFrame, i), modules);
  for (guint32 i = 1; i < stream->stacks->len; i++) {
    CalorStack stack = g_array_index(stream->stacks, CalorStack, i);
    stack = (CalorStack){ stacks[stack.parent], frames[stack.frame] };
    stacks[i] = calor_intern(&merger->stacks, stack.parent, stack.frame);
    if (stacks[i] == merger->merged->stacks->len)
      g_array_append_val(merger->merged->stacks, stack);
  }
  return stacks;
}

/* What had not ended lasted as long as its own stream, and no longer. */
static void shift_life(const Source *source, guint64 *start_ns, guint64 *end_ns)
{
  *start_ns += source->shift_ns;
  *end_ns = MIN(*end_ns, source->stream->elapsed_ns) + source->shift_ns;
}

static void merge_owners(CalorStreamMerger *merger, const Source *source, guint32 host)
{
  const CalorStream *stream = source->stream;
  for (guint32 i = 1; i < stream->processes->len; i++) {
    CalorProcessInfo process = g_array_index(stream->processes, CalorProcessInfo, i);
    process.parent = rebase(process.parent, source->process_base);
    process.name = keep(merger, process.name);
    process.host = host;
    process.clock = source->clock;
    shift_life(source, &process.start_ns, &process.end_ns);
    g_array_append_val(merger->merged->processes, process);
  }
  for (guint32 i = 1; i < stream->threads->len; i++) {
    CalorThreadInfo thread = g_array_index(stream->threads, CalorThreadInfo, i);
    thread.process += source->process_base;
    thread.continues = rebase(thread.continues, source->thread_base);
    thread.name = keep(merger, thread.name);
    shift_life(source, &thread.start_ns, &thread.end_ns);
    g_array_append_val(merger->merged->threads, thread);
  }
  for (guint32 i = 1; i < stream->objects->len; i++) {
    const CalorObjectInfo *info = &g_array_index(stream->objects, CalorObjectInfo, i);
    CalorObjectInfo object = { keep(merger, info->type), keep(merger, info->name),
                               source->stacks[info->stack],
                               rebase(info->parent, source->object_base) };
    g_array_append_val(merger->merged->objects, object);
  }
}

/* Time of no known thread is still its rank's. */
static guint32 unknown_thread(CalorStreamMerger *merger, Source *source)
{
  if (source->unknown_thread == 0 && source->stream->processes->len > 1) {
    CalorThreadInfo thread = { source->process_base + 1, .name = "", .end_ns = CALOR_NOT_ENDED };
    shift_life(source, &thread.start_ns, &thread.end_ns);
    source->unknown_thread = g_array_append_val(merger->merged->threads, thread)->len - 1;
  }
  return source->unknown_thread;
}

/* Kinds that differ only in values at their end are one: some ranks may have tasks, others none. */
static gboolean can_share(const CalorEventKind *a, const CalorEventKind *b)
{
  for (guint i = 0; i < MIN(a->n_values, b->n_values); i++) {
    if (a->values[i].type != b->values[i].type
        || !g_str_equal(a->values[i].name, b->values[i].name))
      return FALSE;
  }
  return a->has_duration == b->has_duration;
}

static void add_values(CalorStreamMerger *merger, CalorEventTable *table,
                       const CalorEventKind *kind)
{
  guint n_values = MAX(table->kind.n_values, kind->n_values);
  CalorValueColumn *columns = g_renew(CalorValueColumn, (gpointer)table->kind.values, n_values);

  for (guint i = table->kind.n_values; i < n_values; i++) {
    columns[i] = (CalorValueColumn){ keep(merger, kind->values[i].name), kind->values[i].type };
    g_ptr_array_add(table->values,
                    g_array_set_size(g_array_new(FALSE, TRUE, sizeof(gint64)), table->n_events));
  }
  table->kind.values = columns;
  table->kind.n_values = n_values;
}

static CalorEventTable *find_table(CalorStreamMerger *merger, const CalorEventKind *kind)
{
  g_autoptr(GString) identity = g_string_new(kind->name);
  CalorEventTable *table = g_hash_table_lookup(merger->tables, identity->str);

  if (table != NULL && !can_share(&table->kind, kind)) {
    for (guint i = 0; i < kind->n_values; i++)
      g_string_append_printf(identity, "\n%u %s", kind->values[i].type, kind->values[i].name);
    g_string_append_printf(identity, "\n%d %u", kind->has_duration, kind->n_values);
    table = g_hash_table_lookup(merger->tables, identity->str);
  }
  if (table == NULL || !can_share(&table->kind, kind)) {
    CalorEventKind bare = { .name = keep(merger, kind->name), .has_duration = kind->has_duration };
    table = calor_stream_add_table(merger->merged, &bare);
    g_hash_table_insert(merger->tables, g_strdup(identity->str), table);
  }
  add_values(merger, table, kind);
  /* The samples of some ranks may have regions, and those of others none. */
  table->kind.has_object |= kind->has_object;
  return table;
}

/* Returns the first of the copies. A column may be longer than its table, after damage. */
static gpointer append(GArray *to, guint n_before, const GArray *from, guint count)
{
  g_array_append_vals(g_array_set_size(to, n_before), from->data, MIN(count, from->len));
  return g_array_set_size(to, n_before + count)->data
         + (gsize)n_before * g_array_get_element_size(to);
}

static void merge_values(const Source *source, gint64 *values, guint count, CalorValueType type)
{
  for (guint i = 0; type == CALOR_VALUE_STACK && i < count; i++)
    values[i] = source->stacks[values[i]];
  for (guint i = 0; (type == CALOR_VALUE_THREAD || type == CALOR_VALUE_OBJECT) && i < count; i++)
    values[i] = rebase((guint32)values[i],
                       type == CALOR_VALUE_THREAD ? source->thread_base : source->object_base);
}

static void merge_events(CalorStreamMerger *merger, Source *source, const CalorEventTable *from)
{
  CalorEventTable *to = find_table(merger, &from->kind);
  guint n_before = to->n_events, count = MIN(from->n_events, G_MAXINT32 - n_before);
  merger->merged->faults.is_cut |= count < from->n_events;
  if (count == 0)
    return;
  guint64 *starts_ns = append(to->start_ns, n_before, from->start_ns, count);
  guint32 *threads = append(to->thread, n_before, from->thread, count);
  guint32 *stacks = append(to->stack, n_before, from->stack, count);
  append(to->cpu, n_before, from->cpu, count);
  if (to->kind.has_duration)
    append(to->duration_ns, n_before, from->duration_ns, count);
  guint32 *objects = to->kind.has_object ? append(to->object, n_before, from->object, count) : NULL;
  for (guint i = 0; i < count; i++) {
    starts_ns[i] += source->shift_ns;
    stacks[i] = source->stacks[stacks[i]];
    threads[i] = threads[i] != 0  ? threads[i] + source->thread_base
                 : stacks[i] != 0 ? unknown_thread(merger, source)
                                  : 0;
    if (objects != NULL)
      objects[i] = rebase(objects[i], source->object_base);
  }
  for (guint v = 0; v < from->kind.n_values; v++)
    merge_values(source, append(to->values->pdata[v], n_before, from->values->pdata[v], count),
                 count, to->kind.values[v].type);
  for (guint v = from->kind.n_values; v < to->kind.n_values; v++)
    g_array_set_size(to->values->pdata[v], n_before + count);
  to->n_events += count;
}

static void merge_log(CalorStreamMerger *merger, const Source *source, int rank)
{
  GArray *log = merger->merged->log;
  for (guint i = 0; i < source->stream->log->len; i++) {
    CalorStreamLogEntry entry = g_array_index(source->stream->log, CalorStreamLogEntry, i);
    LogText *known = g_hash_table_lookup(merger->log_texts, entry.text);
    if (known != NULL) {
      known->n_ranks++;
      continue;
    }
    g_hash_table_insert(merger->log_texts, g_strdup(entry.text),
                        g_memdup2(&(LogText){ log->len, rank, 1 }, sizeof(LogText)));
    entry.time_ns += source->shift_ns;
    entry.clock = source->clock;
    g_array_append_val(log, entry);
  }
}

static void merge_end(CalorStream *merged, const Source *source)
{
  const CalorStream *stream = source->stream;
  CalorClockInfo *clock = &g_array_index(merged->clocks, CalorClockInfo, source->clock);
  clock->start_ns = MIN(clock->start_ns, source->shift_ns);
  clock->end_ns = MAX(clock->end_ns, stream->elapsed_ns + source->shift_ns);
  merged->elapsed_ns = MAX(merged->elapsed_ns, clock->end_ns);
  merged->has_ended &= stream->has_ended;
  merged->faults.has_unknown |= stream->faults.has_unknown;
  merged->world_size = MAX(merged->world_size, stream->world_size);
  if (stream->has_ended && merged->end_reason == CALOR_END_EXITED && merged->end_status == 0) {
    merged->end_reason = stream->end_reason;
    merged->end_status = stream->end_status;
  }
}

static guint32 find_clock(CalorStreamMerger *merger, const CalorStream *stream, guint32 host)
{
  GArray *clocks = merger->merged->clocks;
  guint64 epoch_ns = stream->wall_start_ns - stream->start_ns;
  for (guint32 i = clocks->len; i-- > 0;) {
    guint64 lag_ns = epoch_ns - g_array_index(merger->epochs_ns, guint64, i);
    if (g_array_index(clocks, CalorClockInfo, i).host == host
        && MIN(lag_ns, -lag_ns) < SAME_EPOCH_NS)
      return i;
  }
  g_array_append_val(merger->epochs_ns, epoch_ns);
  return g_array_append_vals(clocks, &(CalorClockInfo){ host, G_MAXUINT64 }, 1)->len - 1;
}

CalorStreamMerger *calor_stream_merger_new(void)
{
  CalorStreamMerger *merger = g_new(CalorStreamMerger, 1);
  *merger = (CalorStreamMerger){
    calor_stream_new(),
    .earliest_ns = ORIGIN_NS,
    .modules = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
    .tables = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
    .log_texts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
    .epochs_ns = g_array_new(FALSE, FALSE, sizeof(guint64)),
  };
  merger->merged->has_ended = TRUE;
  return merger;
}

const CalorStream *calor_stream_merger_add(CalorStreamMerger *merger, const CalorStream *stream,
                                           int rank, guint32 host)
{
  CalorStream *merged = merger->merged;
  if (merger->n_streams++ == 0) {
    merged->run = stream->run;
    merged->wall_start_ns = stream->wall_start_ns;
    merged->boot_id = keep(merger, stream->boot_id);
  }
  guint32 clock = find_clock(merger, stream, host);
  gint64 lag_ns = (gint64)(g_array_index(merger->epochs_ns, guint64, clock) + stream->start_ns
                           - merged->wall_start_ns);
  g_autofree guint32 *stacks = merge_stacks(merger, stream);
  Source source = { stream,
                    clock,
                    ORIGIN_NS + CLAMP(lag_ns, -ORIGIN_NS, ORIGIN_NS),
                    stacks,
                    merged->processes->len - 1,
                    merged->threads->len - 1,
                    merged->objects->len - 1 };
  merger->earliest_ns = MIN(merger->earliest_ns, source.shift_ns);
  merge_owners(merger, &source, host);
  /* Pauses and marks are asked of all ranks alike. */
  for (guint i = 0; i < stream->event_tables->len; i++) {
    const CalorEventTable *table = stream->event_tables->pdata[i];
    if (merger->n_streams == 1
        || (table != calor_stream_events(stream, &calor_event_pause)
            && table != calor_stream_events(stream, &calor_event_mark)))
      merge_events(merger, &source, table);
  }
  merge_log(merger, &source, rank);
  merge_end(merged, &source);
  return merged;
}

static void start_at(CalorStream *merged, guint64 origin_ns)
{
  for (guint i = 1; i < merged->processes->len; i++) {
    g_array_index(merged->processes, CalorProcessInfo, i).start_ns -= origin_ns;
    g_array_index(merged->processes, CalorProcessInfo, i).end_ns -= origin_ns;
  }
  for (guint i = 1; i < merged->threads->len; i++) {
    g_array_index(merged->threads, CalorThreadInfo, i).start_ns -= origin_ns;
    g_array_index(merged->threads, CalorThreadInfo, i).end_ns -= origin_ns;
  }
  for (guint i = 0; i < merged->clocks->len; i++) {
    g_array_index(merged->clocks, CalorClockInfo, i).start_ns -= origin_ns;
    g_array_index(merged->clocks, CalorClockInfo, i).end_ns -= origin_ns;
  }
  for (guint i = 0; i < merged->log->len; i++)
    g_array_index(merged->log, CalorStreamLogEntry, i).time_ns -= origin_ns;
  for (guint t = 0; t < merged->event_tables->len; t++) {
    CalorEventTable *table = merged->event_tables->pdata[t];
    for (guint i = 0; i < table->n_events; i++)
      g_array_index(table->start_ns, guint64, i) -= origin_ns;
    g_array_set_size(table->object, table->kind.has_object ? table->n_events : 0);
  }
  merged->elapsed_ns -= MIN(origin_ns, merged->elapsed_ns);
  merged->wall_start_ns += origin_ns - ORIGIN_NS;
}

static void name_ranks(gpointer text, gpointer value, gpointer data)
{
  CalorStreamMerger *merger = data;
  const LogText *said = value;
  g_autofree char *line =
      said->n_ranks > 1
          ? g_strdup_printf("rank %d and %u more: %s", said->rank, said->n_ranks - 1, (char *)text)
          : g_strdup_printf("rank %d: %s", said->rank, (char *)text);
  g_array_index(merger->merged->log, CalorStreamLogEntry, said->index).text = keep(merger, line);
}

CalorStream *calor_stream_merger_finish(CalorStreamMerger *merger)
{
  CalorStream *merged = merger->merged;
  start_at(merged, merger->earliest_ns);
  g_hash_table_foreach(merger->log_texts, name_ranks, merger);
  g_hash_table_unref(merger->modules);
  g_hash_table_unref(merger->tables);
  g_hash_table_unref(merger->log_texts);
  g_array_unref(merger->epochs_ns);
  calor_intern_table_clear(&merger->frames);
  calor_intern_table_clear(&merger->stacks);
  g_free(merger);
  return merged;
}
