#include "perf-tasks-private.h"

#include "clocks.h"

enum {
  MAX_UNPAID_INTERVALS = 4
};

static void free_process(gpointer data)
{
  CalorPerfProcess *process = data;

  g_clear_pointer(&process->census, calor_census_entry_free);
  g_free(process);
}

CalorPerfTasks *calor_perf_tasks_new(CalorRecorder *recorder, const CalorPerfTaskOptions *options)
{
  CalorPerfTasks *tasks = g_new0(CalorPerfTasks, 1);

  tasks->recorder = recorder;
  tasks->options = *options;
  tasks->processes = g_hash_table_new_full(NULL, NULL, NULL, free_process);
  tasks->threads = g_hash_table_new_full(NULL, NULL, NULL, g_free);
  tasks->occupants = g_hash_table_new(NULL, NULL);
  tasks->left_out = g_hash_table_new(NULL, NULL);
  tasks->tick_ns = calor_tick_ns();
  tasks->is_paused = options->start_paused;
  if (options->sees_kernel)
    calor_recorder_expect_kernel(recorder);
  if (options->census)
    calor_perf_adopt_census(tasks);
  return tasks;
}

void calor_perf_tasks_free(CalorPerfTasks *tasks)
{
  g_hash_table_unref(tasks->threads);
  g_hash_table_unref(tasks->processes);
  g_hash_table_unref(tasks->occupants);
  g_hash_table_unref(tasks->left_out);
  g_free(tasks);
}

CalorProcess *calor_perf_tasks_find_process(CalorPerfTasks *tasks, guint32 pid)
{
  const CalorPerfProcess *process = calor_perf_find_process(tasks, pid);

  return process ? process->image : NULL;
}

CalorPerfProcess *calor_perf_add_process(CalorPerfTasks *tasks, guint32 pid, CalorProcess *image,
                                         guint64 maps_complete_ns)
{
  CalorPerfProcess *process = g_new0(CalorPerfProcess, 1);

  *process = (CalorPerfProcess){ .pid = pid, .image = image, .maps_complete_ns = maps_complete_ns };
  g_hash_table_insert(tasks->processes, GUINT_TO_POINTER(pid), process);
  return process;
}

CalorPerfThread *calor_perf_add_thread(CalorPerfTasks *tasks, CalorPerfProcess *process,
                                       guint32 tid, const char *name, guint64 time_ns)
{
  CalorPerfThread *thread = g_new0(CalorPerfThread, 1);

  thread->tid = tid;
  thread->process = process;
  thread->recorded = calor_recorder_add_thread(tasks->recorder, process->image, tid, name, time_ns);
  thread->ledger = (CalorCpuLedger){
    .interval_ns = tasks->options.interval_ns,
    .tick_ns = tasks->tick_ns,
    .time_ns = time_ns,
  };
  thread->settled_ns = time_ns;
  thread->link.data = thread;
  g_strlcpy(thread->name, name, sizeof thread->name);
  g_queue_push_tail_link(&process->threads, &thread->link);
  g_hash_table_insert(tasks->threads, GUINT_TO_POINTER(tid), thread);
  return thread;
}

static void forget_thread(CalorPerfTasks *tasks, CalorPerfThread *thread)
{
  g_queue_unlink(&thread->process->threads, &thread->link);
  g_hash_table_remove(tasks->threads, GUINT_TO_POINTER(thread->tid));
}

void calor_perf_end_thread(CalorPerfTasks *tasks, CalorPerfThread *thread, guint64 time_ns)
{
  CalorPerfProcess *process = thread->process;

  calor_perf_settle_thread(tasks, thread, TRUE);
  tasks->unpaid_ns += thread->ledger.loan_ns;
  calor_recorder_end_thread(tasks->recorder, thread->recorded, time_ns);
  forget_thread(tasks, thread);
  if (process->threads.length == 0) {
    calor_recorder_end_process(tasks->recorder, process->image, time_ns);
    g_hash_table_remove(tasks->processes, GUINT_TO_POINTER(process->pid));
  }
}

/* An id that comes again shows that the record of its former holder's exit was lost. */
static void end_former_holders(CalorPerfTasks *tasks, guint32 id, guint64 time_ns)
{
  for (CalorPerfProcess *process; (process = calor_perf_find_process(tasks, id));)
    calor_perf_end_thread(tasks, g_queue_peek_head(&process->threads), time_ns);

  CalorPerfThread *thread = calor_perf_find_thread(tasks, id);
  if (thread)
    calor_perf_end_thread(tasks, thread, time_ns);
}

void calor_perf_tasks_fork(CalorPerfTasks *tasks, const CalorPerfOrigin *parent, guint32 pid,
                           guint32 tid)
{
  const CalorPerfThread *known = calor_perf_find_thread(tasks, tid);

  /* The census has found it first, or its creator has two sets of events. */
  if (known && !known->has_run && known->process->pid == pid)
    return;
  end_former_holders(tasks, tid, parent->time_ns);
  if (!calor_perf_follow_child(tasks, parent, pid, tid))
    return;

  const CalorPerfThread *creator = calor_perf_ensure_thread(tasks, parent);
  if (!creator)
    return;

  CalorPerfProcess *process = creator->process;
  if (pid == tid) {
    calor_perf_ensure_maps(tasks, process);
    CalorProcess *image =
        calor_recorder_fork(tasks->recorder, process->image, pid, parent->time_ns);
    process = calor_perf_add_process(tasks, pid, image, process->maps_complete_ns);
  }
  if (process->pid == pid)
    calor_perf_add_thread(tasks, process, tid, creator->name, parent->time_ns)->ledger.knows_clock =
        TRUE;
}

/* No record tells of a thread that is on a CPU as the collection starts, until it leaves. */
static void note_running(CalorPerfTasks *tasks, CalorPerfThread *thread, guint32 cpu)
{
  if (thread->was_there && !thread->has_run && !tasks->missed_records_ns)
    calor_cpu_ledger_switch_in(&thread->ledger, thread->ledger.time_ns, cpu);
  thread->has_run = TRUE;
  thread->cpu = cpu;
}

/* Exec ends every other thread first, and the one that is left keeps its clock. */
static gboolean leave_image(CalorPerfTasks *tasks, CalorPerfProcess *process,
                            const CalorPerfOrigin *origin, CalorCpuLedger *survivor)
{
  gboolean has_one_thread = process->threads.length == 1;

  for (CalorPerfThread *thread; (thread = g_queue_peek_head(&process->threads));) {
    if (thread->cpu == origin->cpu)
      calor_cpu_ledger_advance(&thread->ledger, origin->time_ns);
    calor_perf_settle_thread(tasks, thread, TRUE);
    *survivor = thread->ledger;
    forget_thread(tasks, thread);
  }
  return has_one_thread;
}

void calor_perf_tasks_exec(CalorPerfTasks *tasks, const CalorPerfOrigin *origin, const char *name)
{
  CalorPerfProcess *process = calor_perf_find_process(tasks, origin->pid);
  const CalorPerfThread *known = calor_perf_find_thread(tasks, origin->tid);
  gboolean is_repeated = known && known->process->is_bare && g_str_equal(known->name, name);

  if (is_repeated || !calor_perf_is_followed(tasks, origin))
    return;

  CalorCpuLedger survivor;
  gboolean has_survivor = process && leave_image(tasks, process, origin, &survivor);
  CalorProcess *image = calor_recorder_exec(tasks->recorder, process ? process->image : NULL,
                                            origin->pid, name, origin->time_ns);

  g_hash_table_remove(tasks->processes, GUINT_TO_POINTER(origin->pid));
  end_former_holders(tasks, origin->tid, origin->time_ns);
  process = calor_perf_add_process(tasks, origin->pid, image, origin->time_ns);
  process->is_bare = TRUE;

  CalorPerfThread *thread =
      calor_perf_add_thread(tasks, process, origin->tid, name, origin->time_ns);
  if (has_survivor) {
    thread->ledger = survivor;
  } else if (!tasks->has_started && origin->pid == tasks->options.root_pid) {
    thread->ledger.clock_ns = thread->ledger.checked_ns = tasks->options.root_clock_ns;
    thread->ledger.knows_clock = TRUE;
  }
  tasks->has_started = TRUE;
  note_running(tasks, thread, origin->cpu);
  calor_cpu_ledger_switch_in(&thread->ledger, origin->time_ns, origin->cpu);
}

void calor_perf_tasks_rename(CalorPerfTasks *tasks, guint32 tid, const char *name)
{
  CalorPerfThread *thread = calor_perf_find_thread(tasks, tid);

  if (!thread)
    return;
  g_strlcpy(thread->name, name, sizeof thread->name);
  calor_recorder_name_thread(tasks->recorder, thread->recorded, name);
}

/* Events on a task end with this record. Those on a CPU go on to show it freeing what it had. */
void calor_perf_tasks_exit(CalorPerfTasks *tasks, const CalorPerfOrigin *origin)
{
  CalorPerfThread *thread = calor_perf_find_thread(tasks, origin->tid);

  if (!thread)
    return;
  note_running(tasks, thread, origin->cpu);
  if (tasks->options.is_cpu_wide) {
    thread->is_exiting = TRUE;
    g_hash_table_insert(tasks->occupants, GUINT_TO_POINTER(origin->cpu),
                        GUINT_TO_POINTER(origin->tid));
    return;
  }
  calor_cpu_ledger_switch_out(&thread->ledger, origin->time_ns);
  calor_perf_check_last_clock(thread, origin->time_ns);
  calor_perf_end_thread(tasks, thread, origin->time_ns);
}

void calor_perf_tasks_map(CalorPerfTasks *tasks, const CalorPerfOrigin *origin,
                          const CalorMapping *mapping)
{
  const CalorPerfThread *thread = calor_perf_ensure_thread(tasks, origin);

  if (!thread)
    return;
  thread->process->is_bare = FALSE;
  calor_perf_ensure_maps(tasks, thread->process);
  calor_recorder_map(tasks->recorder, thread->process->image, mapping);
}

void calor_perf_tasks_switch(CalorPerfTasks *tasks, const CalorPerfOrigin *origin, gboolean is_out)
{
  CalorPerfThread *thread = tasks->options.is_cpu_wide ? calor_perf_ensure_thread(tasks, origin)
                                                       : calor_perf_find_thread(tasks, origin->tid);

  if (tasks->options.is_cpu_wide)
    g_hash_table_insert(tasks->occupants, GUINT_TO_POINTER(origin->cpu),
                        GUINT_TO_POINTER(is_out ? 0 : origin->tid));
  if (!thread)
    return;
  thread->has_run |= !is_out;
  note_running(tasks, thread, origin->cpu);
  if (!is_out) {
    calor_cpu_ledger_switch_in(&thread->ledger, origin->time_ns, origin->cpu);
    return;
  }
  calor_cpu_ledger_switch_out(&thread->ledger, origin->time_ns);
  if (thread->is_exiting)
    calor_perf_check_last_clock(thread, origin->time_ns);
}

void calor_perf_tasks_correct(CalorPerfTasks *tasks, CalorPerfOrigin *origin)
{
  origin->time_ns = MAX(origin->time_ns, tasks->options.start_ns);
  if ((gint32)origin->tid != -1)
    return;

  gpointer occupant = g_hash_table_lookup(tasks->occupants, GUINT_TO_POINTER(origin->cpu));
  const CalorPerfThread *thread = calor_perf_find_thread(tasks, GPOINTER_TO_UINT(occupant));
  if (thread) {
    origin->pid = thread->process->pid;
    origin->tid = thread->tid;
  }
}

void calor_perf_tasks_sample(CalorPerfTasks *tasks, const CalorPerfOrigin *origin,
                             CalorRawSample *sample)
{
  gboolean counts = !tasks->is_paused && origin->time_ns > tasks->options.start_ns;
  CalorPerfThread *thread = !counts ? NULL : calor_perf_ensure_thread(tasks, origin);

  if (!thread)
    return;

  CalorPerfProcess *process = thread->process;
  calor_perf_ensure_maps(tasks, process);
  if (process->maps_complete_ns <= tasks->missed_records_ns) {
    process->maps_complete_ns = calor_monotonic_ns();
    calor_recorder_read_maps(tasks->recorder, process->image);
  }
  /* Within exec and exit, the registers are still those of the image that has gone. */
  if (sample->n_kernel_addresses > 0 && sample->registers
      && (thread->is_exiting
          || !calor_recorder_is_mapped(process->image,
                                       sample->registers->values[CALOR_REGISTER_IP])))
    sample->registers = NULL;

  note_running(tasks, thread, origin->cpu);
  gboolean may_borrow = tasks->unpaid_ns < MAX_UNPAID_INTERVALS * tasks->options.interval_ns;
  sample->cpu_time_ns =
      calor_cpu_ledger_sample(&thread->ledger, origin->time_ns, origin->cpu, may_borrow);
  sample->buffers = tasks->options.buffers;
  if (sample->cpu_time_ns > 0)
    calor_recorder_sample(tasks->recorder, thread->recorded, sample);
}

void calor_perf_tasks_miss_samples(CalorPerfTasks *tasks, guint64 time_ns)
{
  tasks->missed_samples_ns = MAX(tasks->missed_samples_ns, time_ns);
}

void calor_perf_tasks_miss_records(CalorPerfTasks *tasks, guint32 cpu, guint64 time_ns)
{
  GHashTableIter iter;
  gpointer value = NULL;

  calor_perf_tasks_miss_samples(tasks, time_ns);
  tasks->missed_records_ns = MAX(tasks->missed_records_ns, time_ns);
  /* A thread may have left that CPU unseen. Its clock will tell how long it really ran. */
  for (g_hash_table_iter_init(&iter, tasks->threads);
       g_hash_table_iter_next(&iter, NULL, &value);) {
    CalorPerfThread *thread = value;
    if (thread->cpu == cpu)
      thread->ledger.is_running = FALSE;
  }
}

void calor_perf_tasks_set_paused(CalorPerfTasks *tasks, gboolean paused)
{
  tasks->is_paused = paused;
}
