#include "io-faults.h"

#include "hw/perf-records.h"
#include "io-counters.h"
#include "memory-objects.h"

typedef struct {
  struct perf_event_header header;
  guint64 code_address;
  guint32 pid, tid;
  guint64 time_ns, address;
  guint64 words[];
} FaultRecord;

/* The faults of one drain that agree in thread, stack and file. */
typedef struct {
  CalorIoSpan span;
  guint32 stack, object;
  guint64 n_faults;
} Sum;

struct CalorIoFaults {
  CalorRecorder *recorder;
  CalorFaultRings *rings;
  CalorIoAccounts *accounts;
  CalorMemoryObjects *objects;
  GHashTable *processes; /* by pid */
  GHashTable *sums;
};

static guint hash_sum(gconstpointer data)
{
  const Sum *sum = data;

  return (sum->span.thread * 31 + sum->stack) * 31 + sum->object;
}

static gboolean is_same_sum(gconstpointer first, gconstpointer second)
{
  const Sum *a = first, *b = second;

  return a->span.thread == b->span.thread && a->stack == b->stack && a->object == b->object;
}

CalorIoFaults *calor_io_faults_new(CalorRecorder *recorder, CalorFaultRings *rings,
                                   CalorIoAccounts *accounts)
{
  CalorIoFaults *faults = g_new(CalorIoFaults, 1);

  *faults = (CalorIoFaults){
    .recorder = recorder,
    .rings = rings,
    .accounts = accounts,
    .objects = calor_memory_objects_new(recorder),
    .processes = g_hash_table_new(NULL, NULL),
    .sums = g_hash_table_new_full(hash_sum, is_same_sum, g_free, NULL),
  };
  return faults;
}

void calor_io_faults_free(CalorIoFaults *faults)
{
  calor_memory_objects_free(faults->objects);
  g_hash_table_unref(faults->processes);
  g_hash_table_unref(faults->sums);
  g_free(faults);
}

static gboolean is_in_agent(const CalorProcess *process, const CalorRegisters *registers)
{
  const CalorCodeRange *range =
      calor_address_space_find(process->space, registers->values[CALOR_REGISTER_IP]);

  return range && ((const CalorModule *)range->module)->is_agent;
}

static guint32 intern_stack(CalorRecorder *recorder, CalorProcess *process,
                            const CalorRawSample *sample)
{
  /* The thread itself may have ended by now. */
  g_autoptr(GArray) levels = g_array_new(FALSE, FALSE, sizeof(CalorStackLevel));
  CalorThread thread = { .process = process, .levels = levels };

  return calor_recorder_intern_stack(recorder, &thread, sample, 0);
}

static void add_fault(CalorIoFaults *faults, const FaultRecord *record)
{
  CalorRecorder *recorder = faults->recorder;
  CalorProcess *process = g_hash_table_lookup(faults->processes, GUINT_TO_POINTER(record->pid));
  guint32 thread = GPOINTER_TO_UINT(
      g_hash_table_lookup(recorder->tracer->thread_ids, GUINT_TO_POINTER(record->tid)));
  Sum key = { { thread, MAX(record->time_ns, recorder->options.start_ns) } };
  CalorRawSample sample = { .time_ns = record->time_ns };
  CalorRegisters registers;
  CalorStackCopy copy;

  calor_perf_record_read_user(record->words, &registers, &copy, &sample);
  if (!process || !sample.registers)
    return;
  /* It reads unwind tables that the program never would. The kernel has counted that too. */
  if (is_in_agent(process, &registers)) {
    calor_io_accounts_count_fault(faults->accounts, process);
    return;
  }
  key.stack = thread != 0 ? intern_stack(recorder, process, &sample) : 0;
  if (key.stack == 0)
    return;
  key.object = calor_memory_objects_find_file(faults->objects, record->pid, record->address);

  Sum *sum = g_hash_table_lookup(faults->sums, &key);
  if (!sum) {
    sum = g_memdup2(&key, sizeof key);
    g_hash_table_add(faults->sums, sum);
  }
  sum->span.end_ns = MAX(record->time_ns, sum->span.start_ns);
  sum->n_faults++;
  calor_io_accounts_count_fault(faults->accounts, process);
}

static void handle_record(CalorPerfRing *ring, const struct perf_event_header *record,
                          guint64 time_ns, gpointer user_data)
{
  CalorIoFaults *faults = user_data;

  calor_memory_objects_follow(faults->objects, record);
  if (record->type == PERF_RECORD_SAMPLE)
    add_fault(faults, (const FaultRecord *)record);
  else if (record->type == PERF_RECORD_MMAP)
    calor_io_warn_of_queues(faults->recorder, ((const CalorPerfMmapRecord *)record)->path);
  else if (record->type == PERF_RECORD_LOST)
    calor_recorder_log(faults->recorder, CALOR_LOG_WARNING,
                       "major faults came faster than they could be read, so some are under "
                       "%s; raise ulimit -l for larger buffers",
                       CALOR_FRAME_UNATTRIBUTED);
}

void calor_io_faults_drain(CalorIoFaults *faults, guint64 until_ns)
{
  const CalorPerfRingSet *set = faults->rings->set;
  GHashTableIter iter;
  const Sum *sum;

  if (!set)
    return;
  calor_perf_rings_merge(set->rings, set->n_rings, until_ns, handle_record, faults);
  /* Now, as the next flush may void the stacks' ids. */
  g_hash_table_iter_init(&iter, faults->sums);
  while (g_hash_table_iter_next(&iter, (gpointer *)&sum, NULL)) {
    calor_io_events_add_sum(faults->recorder, sum->span, sum->stack, sum->object, CALOR_IO_FAULT,
                            sum->n_faults);
    g_hash_table_iter_remove(&iter);
  }
}

void calor_io_faults_start_process(CalorIoFaults *faults, CalorProcess *process)
{
  gpointer pid = GUINT_TO_POINTER(process->pid);

  if (g_hash_table_contains(faults->processes, pid))
    calor_io_faults_drain(faults, process->start_ns);
  g_hash_table_insert(faults->processes, pid, process);
}

void calor_io_faults_end_process(CalorIoFaults *faults, CalorProcess *process, guint64 time_ns)
{
  gpointer pid = GUINT_TO_POINTER(process->pid);

  if (g_hash_table_lookup(faults->processes, pid) != process)
    return;
  calor_io_faults_drain(faults, time_ns);
  g_hash_table_remove(faults->processes, pid);
}
