/* Stores what the counters' rings hold. A sample that cannot be placed is left to the totals. */
#include "counter-record.h"
#include "counters-private.h"
#include "proc-fs.h"

#include "clocks.h"

void calor_gauge_store_sample(CalorCounters *counters, CalorGauge *gauge, CalorEvent event,
                              guint64 count)
{
  const gint64 value = (gint64)count;

  event.object = calor_gauge_object(counters, gauge);
  event.values = &value;
  calor_stream_writer_add_event(counters->recorder->options.writer, &calor_event_event_sample,
                                &event);
  gauge->n_sampled += count;
}

/* An agent announces a library after its constructors have run, and generated code never. The
 * kernel's sampler reads the mappings of a running process at its own first sample there. */
static gboolean find_code(CalorCounters *counters, CalorProcess *process, guint64 runtime_address,
                          gboolean is_in_kernel)
{
  gboolean is_unread = process->space->len == 0 && counters->plan->scope != CALOR_SCOPE_LAUNCHED;

  if (calor_recorder_is_mapped(process, runtime_address))
    return TRUE;
  if ((is_in_kernel && !is_unread) || process->is_ending
      || calor_monotonic_ns() < process->next_maps_ns)
    return FALSE;
  calor_recorder_read_maps(counters->recorder, process);
  if (calor_recorder_is_mapped(process, runtime_address))
    return TRUE;
  process->next_maps_ns = calor_monotonic_ns() + CALOR_MAPS_QUICK_RETRY_NS;
  return FALSE;
}

static guint32 intern_leaf(CalorCounters *counters, CalorProcess *process, guint64 runtime_address,
                           gboolean is_in_kernel)
{
  CalorRecorder *recorder = counters->recorder;
  CalorUnwoundFrame leaf = { NULL, runtime_address };

  if (!is_in_kernel && !find_code(counters, process, runtime_address, FALSE))
    return 0;

  const CalorCodeRange *range = calor_address_space_find(process->space, runtime_address);
  leaf.module = range ? range->module : calor_module_cache_kernel(recorder->options.modules);
  leaf.elf_address -= range ? range->bias : 0;
  g_array_append_val(g_array_set_size(recorder->frames, 0), leaf);
  return calor_recorder_intern_frames(recorder, process, recorder->frames,
                                      recorder->options.with_stacks ? CALOR_CUT_PRECISE : NULL, 0);
}

static guint32 intern_stack(CalorCounters *counters, CalorThread *thread, CalorRawSample *raw)
{
  CalorRecorder *recorder = counters->recorder;
  gboolean is_in_kernel = raw->n_kernel_addresses > 0;

  /* Within exec and exit, the registers are still those of the image that has gone. */
  if (raw->registers
      && !find_code(counters, thread->process, raw->registers->values[CALOR_REGISTER_IP],
                    is_in_kernel))
    raw->registers = NULL;
  if (!raw->registers && !is_in_kernel)
    return 0;
  return calor_recorder_intern_stack(recorder, thread, raw,
                                     calor_tracer_place_sample(recorder, thread, raw).fork_stack);
}

static void store_access(CalorCounters *counters, CalorThread *thread, CalorEvent event,
                         const CalorCounterRecord *record, const CalorCounterSample *sample)
{
  const CalorRegisters *registers = sample->raw.registers;

  event.object = calor_memory_objects_find(counters->objects, thread->process, record->data_address,
                                           registers ? registers->values[CALOR_REGISTER_SP] : 0);
  calor_stream_writer_add_event(counters->recorder->options.writer, &calor_event_memory_sample,
                                &event);
}

static void handle_sample(CalorCounters *counters, guint32 cpu, const CalorCounterRecord *record)
{
  CalorRecorder *recorder = counters->recorder;
  CalorGauge *gauge = g_hash_table_lookup(counters->by_id, GSIZE_TO_POINTER(record->id));
  CalorThread *thread = g_hash_table_lookup(counters->threads, GUINT_TO_POINTER(record->tid));
  CalorCounterSample sample;

  if (!gauge)
    return;
  calor_counter_record_decode(record, &gauge->counter.attr, &sample);
  counters->has_samples = TRUE;
  if (calor_pauses_at(calor_recorder_pauses(recorder), record->time_ns)
      || (thread && calor_recorder_ignores(recorder, thread->id))) {
    gauge->n_paused += sample.count;
    return;
  }

  gint64 values[CALOR_N_MEMORY_SAMPLE_VALUES] = { CALOR_ACCESS_FAULT, (gint64)sample.count };
  gboolean is_access = gauge->counter.role == CALOR_COUNTER_ACCESSES;
  if (!thread || thread->process->pid != record->pid || sample.count == 0
      || (is_access && !calor_counter_sample_describe_access(&sample, values)))
    return;

  const CalorEvent event = {
    .start_ns = MAX(record->time_ns, recorder->options.start_ns),
    .thread = thread->id,
    .cpu = cpu,
    .stack = calor_counter_is_skewed(&gauge->counter) ? intern_leaf(
                 counters, thread->process, record->code_address, sample.raw.n_kernel_addresses > 0)
                                                      : intern_stack(counters, thread, &sample.raw),
    .values = values,
  };
  if (event.stack == 0)
    return;
  if (gauge->counter.has_addresses)
    store_access(counters, thread, event, record, &sample);
  if (is_access)
    gauge->n_sampled += sample.count;
  else
    calor_gauge_store_sample(counters, gauge, event, sample.count);
}

/* A record that is no sample and comes from a counter that samples ends in its id, which the merge
 * takes for a time long past. None of them depends on its place among the others. */
void calor_counters_handle_record(CalorPerfRing *ring, const struct perf_event_header *record,
                                  guint64 time_ns, gpointer user_data)
{
  CalorCounters *counters = user_data;
  /* The tracker's records end in the process, the thread and the time. */
  const guint32 *end = (const guint32 *)((const guint8 *)record + record->size);

  calor_memory_objects_follow(counters->objects, record);
  switch (record->type) {
  case PERF_RECORD_SAMPLE:
    handle_sample(counters, ring->cpu, (const CalorCounterRecord *)record);
    break;
  case PERF_RECORD_SWITCH:
  case PERF_RECORD_SWITCH_CPU_WIDE:
    calor_counters_note_switch(counters, end[-3], ring->cpu, time_ns,
                               (record->misc & PERF_RECORD_MISC_SWITCH_OUT) != 0);
    break;
  case PERF_RECORD_LOST:
    calor_recorder_log(counters->recorder, CALOR_LOG_WARNING,
                       "events came faster than their samples could be read, so some show as %s; "
                       "use a larger :sa=N or a smaller -knob stack-size, or raise ulimit -l",
                       CALOR_FRAME_UNSAMPLED);
    break;
  case PERF_RECORD_THROTTLE:
    calor_recorder_log(counters->recorder, CALOR_LOG_WARNING,
                       "the kernel throttled an event, so its count is too low; use a larger :sa=N "
                       "or -knob sampling-interval, or raise kernel.perf_event_max_sample_rate");
    break;
  default:
    break;
  }
}
