#include "perf-records.h"

#include "hex-text.h"
#include "host-processor.h"

#include <sys/sysmacros.h>

enum {
  MAX_BUILD_ID_SIZE = 20
};

/* Follows the address in a sample, and ends every other record. */
typedef struct {
  guint32 pid, tid;
  guint64 time_ns;
} Stamp;

typedef struct {
  struct perf_event_header header;
  guint64 address;
  Stamp stamp;
  guint64 words[];
} SampleRecord;

typedef struct {
  struct perf_event_header header;
  guint32 pid, tid;
  char name[];
} NameRecord;

typedef struct {
  struct perf_event_header header;
  guint32 pid, tid;
  guint64 runtime_start, length, file_offset;
  union {
    struct {
      guint32 major, minor;
      guint64 inode, generation;
    };
    struct {
      guint8 build_id_size, reserved[3], build_id[MAX_BUILD_ID_SIZE];
    };
  };
  guint32 protection, flags;
  char path[];
} MapRecord;

static CalorPerfOrigin origin_of(const Stamp *stamp, guint32 cpu, CalorPerfTasks *tasks)
{
  CalorPerfOrigin origin = { stamp->pid, stamp->tid, cpu, stamp->time_ns };

  calor_perf_tasks_correct(tasks, &origin);
  return origin;
}

static const guint64 *read_kernel_chain(const guint64 *words, CalorRawSample *sample)
{
  const guint64 *first = words + 1, *end = first + words[0];

  while (first < end && *first >= (guint64)PERF_CONTEXT_MAX)
    first++;
  if (first < end) {
    sample->kernel_addresses = first;
    sample->n_kernel_addresses = (guint)(end - first);
  }
  return end;
}

static const guint64 *read_registers(const guint64 *words, CalorRegisters *registers,
                                     CalorRawSample *sample)
{
  if (*words++ == PERF_SAMPLE_REGS_ABI_NONE)
    return words;
  for (guint i = 0; i < CALOR_N_REGISTERS; i++)
    registers->values[calor_host_processor.perf_register_order[i]] = *words++;
  sample->registers = registers;
  return words;
}

/* The kernel reserves the whole copy, and says after it how much of the stack was there. */
static const guint64 *read_stack(const guint64 *words, CalorStackCopy *copy, CalorRawSample *sample)
{
  guint64 reserved = *words++;

  if (reserved == 0)
    return words;
  if (sample->registers) {
    copy->runtime_address = sample->registers->values[CALOR_REGISTER_SP];
    copy->bytes = (const guint8 *)words;
    copy->size = MIN(words[reserved / sizeof *words], reserved);
    sample->copies = copy;
    sample->n_copies = 1;
  }
  return words + reserved / sizeof *words + 1;
}

const guint64 *calor_perf_record_read_place(const struct perf_event_header *header,
                                            const guint64 *code_address, const guint64 *words,
                                            guint64 sample_type, CalorRegisters *registers,
                                            CalorStackCopy *copy, CalorRawSample *sample)
{
  if ((header->misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_KERNEL) {
    sample->kernel_addresses = code_address;
    sample->n_kernel_addresses = 1;
  }
  if (sample_type & PERF_SAMPLE_CALLCHAIN)
    words = read_kernel_chain(words, sample);
  words = read_registers(words, registers, sample);
  return sample_type & PERF_SAMPLE_STACK_USER ? read_stack(words, copy, sample) : words;
}

void calor_perf_record_read_user(const guint64 *words, CalorRegisters *registers,
                                 CalorStackCopy *copy, CalorRawSample *sample)
{
  read_stack(read_registers(words, registers, sample), copy, sample);
}

static void deliver_sample(const SampleRecord *record, guint32 cpu, guint64 sample_type,
                           CalorPerfTasks *tasks)
{
  const CalorPerfOrigin origin = origin_of(&record->stamp, cpu, tasks);
  CalorRawSample sample = { .time_ns = origin.time_ns, .cpu = cpu };
  CalorRegisters registers;
  CalorStackCopy copy;

  calor_perf_record_read_place(&record->header, &record->address, record->words, sample_type,
                               &registers, &copy, &sample);
  calor_perf_tasks_sample(tasks, &origin, &sample);
}

static void deliver_mapping(const MapRecord *record, const CalorPerfOrigin *origin,
                            CalorPerfTasks *tasks)
{
  g_autofree char *build_id = NULL;
  CalorMapping mapping = {
    .runtime_start = record->runtime_start,
    .runtime_end = record->runtime_start + record->length,
    .file_offset = record->file_offset,
    .path = record->path,
  };

  if (record->header.misc & PERF_RECORD_MISC_MMAP_BUILD_ID) {
    build_id = calor_hex_text(record->build_id, MIN(record->build_id_size, MAX_BUILD_ID_SIZE));
    mapping.build_id = record->build_id_size > 0 ? build_id : NULL;
  } else {
    mapping.device = makedev(record->major, record->minor);
    mapping.inode = record->inode;
  }
  calor_perf_tasks_map(tasks, origin, &mapping);
}

void calor_perf_record_deliver(const struct perf_event_header *record, guint32 cpu,
                               guint64 sample_type, CalorPerfTasks *tasks)
{
  if (record->type == PERF_RECORD_SAMPLE) {
    deliver_sample((const SampleRecord *)record, cpu, sample_type, tasks);
    return;
  }

  const Stamp *stamp = (const Stamp *)((const guint8 *)record + record->size) - 1;
  const CalorPerfOrigin origin = origin_of(stamp, cpu, tasks);
  const CalorPerfTaskRecord *task = (const CalorPerfTaskRecord *)record;
  const NameRecord *name = (const NameRecord *)record;

  switch (record->type) {
  case PERF_RECORD_SWITCH:
  case PERF_RECORD_SWITCH_CPU_WIDE:
    calor_perf_tasks_switch(tasks, &origin, (record->misc & PERF_RECORD_MISC_SWITCH_OUT) != 0);
    break;
  case PERF_RECORD_MMAP2:
    deliver_mapping((const MapRecord *)record, &origin, tasks);
    break;
  case PERF_RECORD_FORK:
    calor_perf_tasks_fork(tasks, &origin, task->pid, task->tid);
    break;
  case PERF_RECORD_EXIT:
    calor_perf_tasks_exit(tasks, &origin);
    break;
  case PERF_RECORD_COMM:
    if (record->misc & PERF_RECORD_MISC_COMM_EXEC)
      calor_perf_tasks_exec(tasks, &origin, name->name);
    else
      calor_perf_tasks_rename(tasks, name->tid, name->name);
    break;
  default:
    break;
  }
}
