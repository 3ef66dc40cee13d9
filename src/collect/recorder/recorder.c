#include "recorder-private.h"

#include "clocks.h"
#include "events/counters.h"
#include "launcher.h"
#include "proc-fs.h"
#include "system-claim.h"
#include "tasks/task-signs.h"
#include "thread-events.h"
#include "tracer/static-openmp.h"

enum {
  /* Every report repeats each warning, and a build can run thousands of programs. */
  MAX_LOG_ENTRIES = 100,
};

CalorRecorder *calor_recorder_new(const CalorRecorderOptions *options)
{
  CalorRecorder *recorder = g_new0(CalorRecorder, 1);

  recorder->options = *options;
  recorder->has_rank = options->is_rank;
  recorder->tracer = options->agent ? calor_tracer_new(options->agent) : NULL;
  recorder->module_ids = g_array_new(FALSE, TRUE, sizeof(guint32));
  recorder->frames = g_array_new(FALSE, FALSE, sizeof(CalorUnwoundFrame));
  recorder->logged = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  recorder->pauses = g_array_new(FALSE, FALSE, sizeof(CalorPause));
  recorder->ignored_threads = g_hash_table_new(NULL, NULL);
  recorder->checked_modules = g_hash_table_new(NULL, NULL);
  recorder->batch = calor_sample_batch_new(recorder);
  calor_tracer_parts_start(recorder);
  return recorder;
}

static void free_thread(CalorThread *thread)
{
  g_queue_unlink(&thread->process->threads, &thread->link);
  g_hash_table_remove(thread->process->threads_by_tid, GUINT_TO_POINTER(thread->tid));
  g_array_unref(thread->levels);
  g_free(thread);
}

static void free_process(CalorRecorder *recorder, CalorProcess *process)
{
  while (process->threads.head)
    free_thread(g_queue_peek_head(&process->threads));
  g_queue_unlink(&recorder->processes, &process->link);
  g_clear_pointer(&process->jit_map, calor_jit_map_free);
  g_clear_pointer(&process->definitions, calor_definitions_leave);
  g_hash_table_unref(process->threads_by_tid);
  g_array_unref(process->space);
  g_free(process->name);
  g_free(process);
}

void calor_recorder_free(CalorRecorder *recorder)
{
  calor_sample_batch_free(recorder->batch);
  calor_tracer_parts_free(recorder);
  while (recorder->processes.head)
    free_process(recorder, g_queue_peek_head(&recorder->processes));
  g_clear_pointer(&recorder->tracer, calor_tracer_free);
  g_array_unref(recorder->module_ids);
  g_array_unref(recorder->frames);
  g_hash_table_unref(recorder->logged);
  g_array_unref(recorder->pauses);
  g_hash_table_unref(recorder->ignored_threads);
  g_hash_table_unref(recorder->checked_modules);
  g_free(recorder);
}

static CalorProcess *add_process(CalorRecorder *recorder, const CalorProcess *origin, guint32 pid,
                                 const char *name, guint64 time_ns)
{
  CalorProcess *process = g_new0(CalorProcess, 1);

  process->id = calor_stream_writer_add_process(recorder->options.writer, pid,
                                                origin ? origin->id : 0, name, time_ns);
  process->pid = pid;
  process->start_ns = time_ns;
  process->name = g_strdup(name);
  process->space = calor_address_space_new();
  process->threads_by_tid = g_hash_table_new(NULL, NULL);
  process->link.data = process;
  g_queue_push_tail_link(&recorder->processes, &process->link);
  return process;
}

CalorProcess *calor_recorder_fork(CalorRecorder *recorder, CalorProcess *parent, guint32 pid,
                                  guint64 time_ns)
{
  CalorProcess *process = add_process(recorder, parent, pid, parent->name, time_ns);

  g_array_append_vals(process->space, parent->space->data, parent->space->len);
  process->definitions = calor_definitions_share(parent->definitions);
  calor_tracer_parts_start_process(recorder, process, parent, TRUE);
  return process;
}

CalorProcess *calor_recorder_exec(CalorRecorder *recorder, CalorProcess *previous, guint32 pid,
                                  const char *name, guint64 time_ns)
{
  gboolean is_live = !recorder->options.is_replay;
  g_autofree char *whole_name = is_live ? calor_proc_complete_name(pid, name) : g_strdup(name);
  CalorProcess *process = add_process(recorder, previous, pid, whole_name, time_ns);
  CalorRank rank = is_live ? calor_launcher_rank_of(pid) : (CalorRank){ CALOR_NO_RANK };

  /* A rank's collector has its variables, and does none of its work. */
  if (rank.rank != CALOR_NO_RANK && !calor_system_is_collector(pid))
    calor_recorder_set_rank(recorder, process, rank);
  calor_tracer_parts_start_process(recorder, process, previous, FALSE);
  if (previous) {
    const CalorThread *oldest = g_queue_peek_head(&previous->threads);
    process->exec_thread = oldest ? oldest->id : 0;
    calor_recorder_end_process(recorder, previous, time_ns);
  }
  return process;
}

void calor_recorder_set_rank(CalorRecorder *recorder, CalorProcess *process, CalorRank rank)
{
  if (rank.rank >= 0 && rank.rank <= CALOR_MAX_RANKS && rank.world_size >= 0
      && rank.world_size <= CALOR_MAX_RANKS) {
    calor_stream_writer_set_rank(recorder->options.writer, process->id, rank);
    recorder->has_rank = TRUE;
  }
}

void calor_recorder_set_birth(CalorProcess *process, guint64 time_ns)
{
  process->start_ns = time_ns;
}

void calor_recorder_expect_end(CalorProcess *process)
{
  process->is_ending = TRUE;
}

void calor_recorder_end_process(CalorRecorder *recorder, CalorProcess *process, guint64 time_ns)
{
  while (process->threads.head)
    calor_recorder_end_thread(recorder, g_queue_peek_head(&process->threads), time_ns);
  calor_tracer_parts_end_process(recorder, process, time_ns);
  calor_stream_writer_end_process(recorder->options.writer, process->id, time_ns);
  free_process(recorder, process);
}

void calor_recorder_end_all(CalorRecorder *recorder, guint64 time_ns)
{
  while (recorder->processes.head)
    calor_recorder_end_process(recorder, g_queue_peek_head(&recorder->processes), time_ns);
  if (recorder->tracer)
    calor_tracer_finish(recorder);
  calor_recorder_log_pace(recorder, time_ns);
}

CalorThread *calor_recorder_add_thread(CalorRecorder *recorder, CalorProcess *process, guint32 tid,
                                       const char *name, guint64 time_ns)
{
  CalorThread *thread = g_new0(CalorThread, 1);

  thread->id = calor_stream_writer_add_thread(recorder->options.writer, process->id, tid,
                                              process->exec_thread, name, time_ns);
  process->exec_thread = 0;
  thread->tid = tid;
  thread->start_ns = time_ns;
  thread->process = process;
  thread->thinning.random = thread->id * 2654435761U;
  thread->levels = g_array_new(FALSE, FALSE, sizeof(CalorStackLevel));
  thread->link.data = thread;
  g_queue_push_tail_link(&process->threads, &thread->link);
  g_hash_table_insert(process->threads_by_tid, GUINT_TO_POINTER(tid), thread);
  if (recorder->tracer)
    calor_tracer_add_thread(recorder->tracer, thread);
  calor_counters_add_thread(recorder->counters, thread);
  return thread;
}

void calor_recorder_name_thread(CalorRecorder *recorder, CalorThread *thread, const char *name)
{
  if (!thread->has_given_name)
    calor_stream_writer_name_thread(recorder->options.writer, thread->id, name);
}

gboolean calor_recorder_ignores(const CalorRecorder *recorder, guint32 thread)
{
  return g_hash_table_contains(recorder->ignored_threads, GUINT_TO_POINTER(thread));
}

void calor_recorder_end_thread(CalorRecorder *recorder, CalorThread *thread, guint64 time_ns)
{
  calor_recorder_end_samples(recorder, thread);
  calor_counters_end_thread(recorder->counters, thread, time_ns);
  calor_tracer_end_thread(recorder, thread, time_ns);
  calor_stream_writer_end_thread(recorder->options.writer, thread->id, time_ns);
  free_thread(thread);
}

/* A mapping is reported again after lost records, when its file may no longer be there. */
static gboolean has_read_before(CalorProcess *process, const CalorCodeRange *range)
{
  const CalorCodeRange *old = calor_address_space_find(process->space, range->runtime_start);
  const CalorModule *module = range->module, *old_module = old ? old->module : NULL;

  return old_module && old_module->file && old->runtime_start == range->runtime_start
         && old->runtime_end == range->runtime_end && g_str_equal(old_module->path, module->path);
}

static void add_mapping(CalorRecorder *recorder, CalorProcess *process, const CalorMapping *mapping,
                        gboolean may_be_known)
{
  CalorCodeRange range = { mapping->runtime_start, mapping->runtime_end };
  CalorModule *module =
      calor_module_cache_map(recorder->options.modules, process->pid, mapping, &range.bias);

  calor_recorder_prepare_change(recorder, process);
  range.module = module;
  range.table = calor_module_cache_table(recorder->options.modules, module);
  if (recorder->tracer && calor_tracer_sample_kind(recorder->tracer) == &calor_event_region_sample)
    calor_static_openmp_check(recorder, module);
  if (recorder->options.task_obstacle)
    calor_task_signs_check(recorder, module, recorder->options.task_obstacle);
  if (!(may_be_known && module->problem && has_read_before(process, &range)))
    calor_address_space_map(process->space, &range);
}

void calor_recorder_map(CalorRecorder *recorder, CalorProcess *process, const CalorMapping *mapping)
{
  add_mapping(recorder, process, mapping, FALSE);
}

void calor_recorder_catch_up(CalorRecorder *recorder, guint64 time_ns)
{
  calor_counters_catch_up(recorder->counters, time_ns);
}

void calor_recorder_unmap(CalorRecorder *recorder, CalorProcess *process, guint64 runtime_start,
                          guint64 runtime_end)
{
  calor_recorder_prepare_change(recorder, process);
  calor_address_space_unmap(process->space, runtime_start, runtime_end);
}

gboolean calor_recorder_is_mapped(CalorProcess *process, guint64 runtime_address)
{
  return calor_address_space_find(process->space, runtime_address) != NULL;
}

typedef struct {
  CalorRecorder *recorder;
  CalorProcess *process;
} MapsReader;

static void add_listed_mapping(const CalorMapping *mapping, gpointer user_data)
{
  const MapsReader *reader = user_data;

  add_mapping(reader->recorder, reader->process, mapping, TRUE);
}

void calor_recorder_map_listed(CalorRecorder *recorder, CalorProcess *process, char *maps)
{
  calor_proc_parse_maps(maps, add_listed_mapping, &(MapsReader){ recorder, process });
}

/* Mappings that have gone since stay, as samples from before may still be on their way. */
void calor_recorder_read_maps(CalorRecorder *recorder, CalorProcess *process)
{
  g_autofree char *text = calor_proc_read_maps(process->pid);

  calor_recorder_map_listed(recorder, process, text);
}

void calor_recorder_expect_kernel(CalorRecorder *recorder)
{
  CalorModuleCache *modules = recorder->options.modules;

  calor_module_cache_symbols(modules, calor_module_cache_kernel(modules));
}

const GArray *calor_recorder_pauses(CalorRecorder *recorder)
{
  if (recorder->options.agent)
    calor_pauses_follow(recorder->pauses, recorder->options.agent->channel);
  return recorder->pauses;
}

void calor_recorder_set_paused(CalorRecorder *recorder, gboolean paused, guint64 time_ns)
{
  if (recorder->options.agent)
    calor_channel_set_paused(recorder->options.agent->channel, paused, time_ns, FALSE);
  else
    calor_pauses_set(recorder->pauses, paused, time_ns);
  /* So that no sum lies across the edge. */
  calor_recorder_harvest(recorder, time_ns, TRUE);
}

gboolean calor_recorder_samples_in_pauses(const CalorRecorder *recorder)
{
  return recorder->options.agent && recorder->options.agent->settings.interval_ns == 0;
}

void calor_recorder_unsampled(CalorRecorder *recorder, CalorThread *thread, const char *frame_name,
                              guint64 start_ns, guint64 end_ns, guint64 cpu_time_ns)
{
  gint64 value = (gint64)cpu_time_ns;

  end_ns = MAX(start_ns, end_ns);
  if (thread && calor_recorder_samples_in_pauses(recorder))
    value = (gint64)((double)value
                     * calor_pauses_leave_out(calor_recorder_pauses(recorder), &start_ns, &end_ns));
  if (value == 0 || (thread && calor_recorder_ignores(recorder, thread->id)))
    return;

  const CalorEvent event = {
    .start_ns = start_ns,
    .duration_ns = end_ns - start_ns,
    .thread = thread ? thread->id : 0,
    .cpu = CALOR_NO_CPU,
    .stack = calor_recorder_named_stack(recorder, CALOR_FRAME_SYNTHETIC, frame_name),
    .values = &value,
  };
  calor_stream_writer_add_event(recorder->options.writer, &calor_event_unsampled, &event);
  recorder->totals.cpu_time_ns += value;
}

void calor_recorder_lost(CalorRecorder *recorder, guint64 time_ns, guint64 n_samples)
{
  const gint64 value = (gint64)n_samples;
  const CalorEvent event = { .start_ns = time_ns, .cpu = CALOR_NO_CPU, .values = &value };

  if (n_samples > 0)
    calor_stream_writer_add_event(recorder->options.writer, &calor_event_lost, &event);
}

gboolean calor_recorder_log(CalorRecorder *recorder, CalorLogLevel level, const char *format, ...)
{
  const CalorRecorderOptions *options = &recorder->options;
  va_list arguments;

  if (g_hash_table_size(recorder->logged) > MAX_LOG_ENTRIES)
    return FALSE;

  va_start(arguments, format);
  char *text = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  if (!g_hash_table_add(recorder->logged, text))
    return FALSE;

  const char *line = g_hash_table_size(recorder->logged) > MAX_LOG_ENTRIES
                         ? "further messages of this run are left out"
                         : text;
  calor_stream_writer_log(
      options->writer, options->is_replay ? options->start_ns : calor_monotonic_ns(), level, line);
  if (options->status)
    options->status(level, line, options->status_data);
  return TRUE;
}

gboolean calor_recorder_flush(CalorRecorder *recorder, guint64 time_ns, GError **error)
{
  recorder->n_flushes++;
  return calor_stream_writer_flush(recorder->options.writer, time_ns, error);
}

void calor_recorder_start_flush(CalorRecorder *recorder, guint64 time_ns)
{
  recorder->n_flushes++;
  calor_stream_writer_start_flush(recorder->options.writer, time_ns);
}
