/* The kernel's records, whose layout follows from the attributes of their event. */
#include "hw/perf-open.h"
#include "perf-data-private.h"

#include "host-processor.h"

/* Of Linux 6.8, which is later than the headers that this is built with. */
#define SAMPLE_BRANCH_COUNTERS (1 << 19)

#define BEFORE_ID (PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR)
#define AFTER_ID (PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU)
#define STAMP                                                                                      \
  (PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID | AFTER_ID | PERF_SAMPLE_IDENTIFIER)

static guint count_bits(guint64 bits)
{
  return (guint)__builtin_popcountll(bits);
}

static guint64 get_if(CalorCursor *body, guint64 is_there, guint64 otherwise)
{
  return is_there ? calor_perf_u64(body) : otherwise;
}

static CalorCursor take_words(CalorCursor *body, guint64 count)
{
  return calor_perf_take(body, count, sizeof(guint64));
}

/* perf sees to it that all events have their id in one place. What it makes up has none. */
static const CalorPerfEvent *find_event(const CalorPerfData *data, gboolean is_sample,
                                        CalorCursor body)
{
  const CalorPerfEvent *first = data->events->len > 0 ? data->events->pdata[0] : NULL;

  if (data->events->len < 2
      || !(first->attr.sample_type & (PERF_SAMPLE_ID | PERF_SAMPLE_IDENTIFIER)))
    return first;

  guint64 fields = first->attr.sample_type & PERF_SAMPLE_IDENTIFIER ? 0 : first->attr.sample_type;
  take_words(&body, is_sample ? count_bits(fields & BEFORE_ID)
                              : calor_perf_left(&body) / sizeof(guint64) - 1
                                    - count_bits(fields & AFTER_ID));
  guint64 id = calor_perf_u64(&body);
  const CalorPerfEvent *event = g_hash_table_lookup(data->events_by_id, GSIZE_TO_POINTER(id));
  return event || (is_sample && id != 0) ? event : first;
}

static CalorPerfRecord *new_record(const CalorPerfRecord *model, gsize storage_size)
{
  CalorPerfRecord *record = g_malloc(sizeof *record + storage_size);

  *record = *model;
  record->size = sizeof *record + storage_size;
  return record;
}

static void get_ids(CalorCursor *body, CalorPerfRecord *record)
{
  record->pid = calor_perf_u32(body);
  record->tid = calor_perf_u32(body);
}

/* The fields from the thread to the CPU, which samples and the ends of other records share. */
static void get_origin(CalorCursor *body, guint64 fields, CalorPerfRecord *record)
{
  if (fields & PERF_SAMPLE_TID)
    get_ids(body, record);
  record->time_ns = get_if(body, fields & PERF_SAMPLE_TIME, 0);
  take_words(body,
             count_bits(fields & (PERF_SAMPLE_ADDR | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID)));
  record->cpu = (guint32)get_if(body, fields & PERF_SAMPLE_CPU, CALOR_NO_CPU);
}

/* The counters of a sample: each is a value, `gap` words, an id, and the rest of `stride` words. */
typedef struct {
  CalorCursor words;
  guint count, gap, stride;
} Counters;

static Counters get_counters(CalorCursor *body, guint64 format)
{
  guint n_times =
      count_bits(format & (PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING));
  guint64 count = get_if(body, format & PERF_FORMAT_GROUP, 1);
  Counters counters = { .gap = format & PERF_FORMAT_GROUP ? 0 : n_times };

  take_words(body, n_times - counters.gap);
  counters.stride =
      1 + counters.gap + count_bits(format & (PERF_FORMAT_ID | CALOR_PERF_FORMAT_LOST));
  counters.words = calor_perf_take(body, count, counters.stride * sizeof(guint64));
  counters.count = format & PERF_FORMAT_ID && !body->failed ? (guint)count : 0;
  return counters;
}

static void copy_values(const CalorPerfData *data, Counters counters, CalorPerfValue *values)
{
  for (guint i = 0; i < counters.count; i++) {
    CalorCursor counter = take_words(&counters.words, counters.stride);
    values[i].value = calor_perf_u64(&counter);
    take_words(&counter, counters.gap);
    values[i].id = calor_perf_u64(&counter);
    values[i].event = g_hash_table_lookup(data->events_by_id, GSIZE_TO_POINTER(values[i].id));
  }
}

static void skip_branches(CalorCursor *body, guint64 branch_type)
{
  guint64 count = calor_perf_u64(body);

  get_if(body, branch_type & PERF_SAMPLE_BRANCH_HW_INDEX, 0);
  calor_perf_take(body, count, sizeof(struct perf_branch_entry));
  take_words(body, branch_type & SAMPLE_BRANCH_COUNTERS ? count : 0);
}

static void get_registers(CalorCursor *body, guint64 mask, CalorPerfSample *sample)
{
  guint64 abi = calor_perf_u64(body), wanted = calor_host_processor.perf_register_mask;

  for (guint64 left = abi != PERF_SAMPLE_REGS_ABI_NONE ? mask : 0; left != 0; left &= left - 1) {
    guint64 bit = left & -left, value = calor_perf_u64(body);
    guint index = count_bits(wanted & (bit - 1));
    if (wanted & bit)
      sample->registers.values[calor_host_processor.perf_register_order[index]] = value;
  }
  sample->has_registers = abi == PERF_SAMPLE_REGS_ABI_64 && (mask & wanted) == wanted;
}

/* The kernel reserves the whole copy, and says after it how much of the stack was there. */
static CalorCursor get_stack(CalorCursor *body)
{
  CalorCursor reserved = calor_perf_take(body, calor_perf_u64(body), 1);
  guint64 size = get_if(body, calor_perf_left(&reserved), 0);

  return calor_perf_take(&reserved, MIN(size, calor_perf_left(&reserved)), 1);
}

static CalorPerfRecord *decode_sample(const CalorPerfData *data, const CalorPerfEvent *event,
                                      CalorPerfRecord *model, CalorCursor *body)
{
  const struct perf_event_attr *attr = &event->attr;
  guint64 fields = attr->sample_type;
  CalorPerfSample *sample = &model->sample;
  Counters counters = { 0 };

  sample->event = event;
  get_if(body, fields & PERF_SAMPLE_IDENTIFIER, 0);
  sample->address = get_if(body, fields & PERF_SAMPLE_IP, 0);
  get_origin(body, fields, model);
  sample->period = get_if(body, fields & PERF_SAMPLE_PERIOD, attr->freq ? 0 : attr->sample_period);
  if (fields & PERF_SAMPLE_READ)
    counters = get_counters(body, attr->read_format);
  CalorCursor chain = take_words(body, get_if(body, fields & PERF_SAMPLE_CALLCHAIN, 0));
  if (fields & PERF_SAMPLE_RAW)
    calor_perf_take(body, calor_perf_u32(body), 1);
  if (fields & PERF_SAMPLE_BRANCH_STACK)
    skip_branches(body, attr->branch_sample_type);
  if (fields & PERF_SAMPLE_REGS_USER)
    get_registers(body, attr->sample_regs_user, sample);
  CalorCursor stack = fields & PERF_SAMPLE_STACK_USER ? get_stack(body) : take_words(body, 0);
  if (body->failed)
    return NULL;

  gsize values_size = counters.count * sizeof(CalorPerfValue);
  gsize chain_size = calor_perf_left(&chain), stack_size = calor_perf_left(&stack);
  CalorPerfRecord *record = new_record(model, values_size + chain_size + stack_size);
  guint8 *storage = (guint8 *)record->storage;

  sample = &record->sample;
  copy_values(data, counters, (CalorPerfValue *)record->storage);
  sample->values = (const CalorPerfValue *)record->storage;
  sample->n_values = counters.count;
  sample->chain = memcpy(storage + values_size, chain.next, chain_size);
  sample->n_chain = (guint)(chain_size / sizeof(guint64));
  sample->stack = (CalorStackCopy){
    sample->registers.values[CALOR_REGISTER_SP],
    memcpy(storage + values_size + chain_size, stack.next, stack_size),
    stack_size,
  };
  return record;
}

static CalorPerfRecord *decode_mapping(CalorPerfRecord *model, CalorCursor *body)
{
  CalorMapping *mapping = &model->mapping;
  g_autofree char *build_id = NULL;

  get_ids(body, model);
  mapping->runtime_start = calor_perf_u64(body);
  mapping->runtime_end = mapping->runtime_start + calor_perf_u64(body);
  mapping->file_offset = calor_perf_u64(body);
  if (model->type == PERF_RECORD_MMAP2 && model->misc & PERF_RECORD_MISC_MMAP_BUILD_ID) {
    guint8 size = (guint8)calor_perf_u32(body);
    build_id = calor_perf_build_id(calor_perf_take(body, CALOR_PERF_BUILD_ID_SIZE, 1), size);
  } else if (model->type == PERF_RECORD_MMAP2) {
    calor_perf_u64(body); /* the device, whose number says nothing on another day or machine */
    mapping->inode = calor_perf_u64(body);
    model->generation = calor_perf_u64(body);
  }
  get_if(body, model->type == PERF_RECORD_MMAP2, 0); /* the protection and the flags */
  model->type = PERF_RECORD_MMAP2;

  g_autofree char *path = calor_perf_text(*body);
  CalorPerfRecord *record = new_record(model, strlen(path) + 2 * CALOR_PERF_BUILD_ID_SIZE + 2);
  char *after_path = g_stpcpy((char *)record->storage, path) + 1;

  record->mapping.path = (const char *)record->storage;
  g_stpcpy(after_path, build_id ? build_id : "");
  record->mapping.build_id = build_id ? after_path : NULL;
  return record;
}

static CalorPerfRecord *decode_name(CalorPerfRecord *model, CalorCursor *body)
{
  get_ids(body, model);

  g_autofree char *name = calor_perf_text(*body);
  CalorPerfRecord *record = new_record(model, strlen(name) + 1);

  record->name = memcpy(record->storage, name, strlen(name) + 1);
  return record;
}

static CalorPerfRecord *decode_task(CalorPerfRecord *model, CalorCursor *body)
{
  model->pid = calor_perf_u32(body);
  model->parent_pid = calor_perf_u32(body);
  model->tid = calor_perf_u32(body);
  model->parent_tid = calor_perf_u32(body);
  return new_record(model, 0);
}

static CalorPerfRecord *decode_loss(CalorPerfRecord *model, CalorCursor *body)
{
  get_if(body, model->type == PERF_RECORD_LOST, 0); /* the event's id */
  model->n_lost = calor_perf_u64(body);
  return new_record(model, 0);
}

static CalorPerfRecord *decode_bare(CalorPerfRecord *model, CalorCursor *body)
{
  return new_record(model, 0);
}

static CalorPerfRecord *(*const decoders[])(CalorPerfRecord *model, CalorCursor *body) = {
  [PERF_RECORD_MMAP] = decode_mapping,      [PERF_RECORD_MMAP2] = decode_mapping,
  [PERF_RECORD_COMM] = decode_name,         [PERF_RECORD_FORK] = decode_task,
  [PERF_RECORD_EXIT] = decode_task,         [PERF_RECORD_LOST] = decode_loss,
  [PERF_RECORD_LOST_SAMPLES] = decode_loss, [PERF_RECORD_THROTTLE] = decode_bare,
};

static void take_stamp(const CalorPerfEvent *event, CalorPerfRecord *model, CalorCursor *body)
{
  guint64 fields = event->attr.sample_id_all ? event->attr.sample_type & STAMP : 0;
  CalorCursor stamp = *body;

  *body = calor_perf_take(&stamp, calor_perf_left(body) - count_bits(fields) * sizeof(guint64), 1);
  get_origin(&stamp, fields, model);
}

CalorPerfRecord *calor_perf_decode(CalorPerfData *data, const struct perf_event_header *header,
                                   CalorCursor body)
{
  gboolean is_sample = header->type == PERF_RECORD_SAMPLE;

  if (!is_sample && (header->type >= G_N_ELEMENTS(decoders) || !decoders[header->type]))
    return NULL;

  const CalorPerfEvent *event = find_event(data, is_sample, body);
  CalorPerfRecord model, *record = NULL;

  /* An initializer would leave most of the union to chance. */
  memset(&model, 0, sizeof model);
  model.type = header->type;
  model.misc = header->misc;
  model.pid = model.tid = G_MAXUINT32;
  if (event && is_sample) {
    record = decode_sample(data, event, &model, &body);
  } else if (event) {
    take_stamp(event, &model, &body);
    record = decoders[header->type](&model, &body);
  }
  if (body.failed)
    g_clear_pointer(&record, g_free);
  data->n_malformed += !record;
  return record;
}
