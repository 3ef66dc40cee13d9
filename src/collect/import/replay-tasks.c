/* The processes and threads of a recording. */
#include "replay.h"

#include "clocks.h"

/* Events on a CPU go on to show a thread that has exited, while it frees what it had. */
#define EXIT_DELAY_NS CALOR_NS_PER_S

typedef struct {
  guint32 pid, tid;
  guint64 time_ns;
} Exit;

static CalorProcess *find_process(const CalorReplay *replay, guint32 pid)
{
  return g_hash_table_lookup(replay->processes, GUINT_TO_POINTER(pid));
}

static CalorThread *find_thread(const CalorProcess *process, guint32 tid)
{
  return process ? g_hash_table_lookup(process->threads_by_tid, GUINT_TO_POINTER(tid)) : NULL;
}

static const char *name_of(const CalorReplay *replay, guint32 tid, const char *otherwise)
{
  const char *name = g_hash_table_lookup(replay->names, GUINT_TO_POINTER(tid));

  return name ? name : otherwise;
}

static void set_name(CalorReplay *replay, guint32 tid, const char *name)
{
  g_hash_table_insert(replay->names, GUINT_TO_POINTER(tid), g_strdup(name));
}

static CalorProcess *enter_process(CalorReplay *replay, CalorProcess *process)
{
  process->jit_map = calor_replay_find_jit_map(replay, process->pid);
  g_hash_table_insert(replay->processes, GUINT_TO_POINTER(process->pid), process);
  return process;
}

static void end_process(CalorReplay *replay, CalorProcess *process, guint64 time_ns)
{
  g_hash_table_remove(replay->processes, GUINT_TO_POINTER(process->pid));
  calor_recorder_end_process(replay->recorder, process, time_ns);
}

CalorProcess *calor_replay_process(CalorReplay *replay, guint32 pid)
{
  CalorProcess *process = find_process(replay, pid);

  if (process)
    return process;
  return enter_process(replay,
                       calor_recorder_exec(replay->recorder, NULL, pid,
                                           name_of(replay, pid, pid == 0 ? "[Idle]" : "[Unknown]"),
                                           replay->import->start_ns));
}

CalorReplayThread *calor_replay_thread_state(CalorReplay *replay, const CalorThread *thread)
{
  if (thread->id >= replay->threads->len)
    g_array_set_size(replay->threads, thread->id + 1);
  return &g_array_index(replay->threads, CalorReplayThread, thread->id);
}

static CalorThread *add_thread(CalorReplay *replay, CalorProcess *process, guint32 tid,
                               guint64 time_ns)
{
  CalorThread *thread = calor_recorder_add_thread(replay->recorder, process, tid,
                                                  name_of(replay, tid, process->name), time_ns);

  *calor_replay_thread_state(replay, thread) = (CalorReplayThread){ time_ns, time_ns };
  return thread;
}

CalorThread *calor_replay_thread(CalorReplay *replay, guint32 pid, guint32 tid)
{
  CalorProcess *process = calor_replay_process(replay, pid);
  CalorThread *thread = find_thread(process, tid);

  return thread ? thread : add_thread(replay, process, tid, replay->import->start_ns);
}

void calor_replay_fork(CalorReplay *replay, const CalorPerfRecord *record, guint64 time_ns)
{
  CalorProcess *process = find_process(replay, record->pid);
  CalorThread *former = find_thread(process, record->tid);

  /* perf makes up a fork for each task that is there already, and its name and mappings follow. */
  if (record->misc & PERF_RECORD_MISC_FORK_EXEC || record->time_ns == 0
      || (former && former->start_ns == time_ns))
    return;
  replay->has_forks = TRUE;
  set_name(replay, record->tid, name_of(replay, record->parent_tid, NULL));
  if (record->pid == record->tid && record->pid != record->parent_pid) {
    if (process)
      end_process(replay, process, time_ns);
    CalorProcess *parent = calor_replay_process(replay, record->parent_pid);
    enter_process(replay, calor_recorder_fork(replay->recorder, parent, record->pid, time_ns));
  } else if (former) {
    calor_recorder_end_thread(replay->recorder, former, time_ns);
  }
  add_thread(replay, calor_replay_process(replay, record->pid), record->tid, time_ns);
}

void calor_replay_name(CalorReplay *replay, const CalorPerfRecord *record, guint64 time_ns)
{
  CalorProcess *process = find_process(replay, record->pid);
  CalorThread *thread = find_thread(process, record->tid);

  set_name(replay, record->tid, record->name);
  if (record->misc & PERF_RECORD_MISC_COMM_EXEC) {
    process = calor_recorder_exec(replay->recorder, process, record->pid, record->name, time_ns);
    add_thread(replay, enter_process(replay, process), record->tid, time_ns);
    if (!replay->first_program)
      replay->first_program = g_strdup(record->name);
  } else if (thread) {
    calor_recorder_name_thread(replay->recorder, thread, record->name);
  }
}

void calor_replay_exit(CalorReplay *replay, const CalorPerfRecord *record, guint64 time_ns)
{
  const Exit exit = { record->pid, record->tid, time_ns };

  g_queue_push_tail(&replay->exits, g_memdup2(&exit, sizeof exit));
}

static void reap(CalorReplay *replay, const Exit *exit)
{
  CalorProcess *process = find_process(replay, exit->pid);
  CalorThread *thread = find_thread(process, exit->tid);
  guint64 end_ns = exit->time_ns;

  /* Its id may have gone to another by now. */
  if (!process || process->start_ns > end_ns || (thread && thread->start_ns > end_ns))
    return;
  g_hash_table_remove(replay->names, GUINT_TO_POINTER(exit->tid));
  if (thread) {
    end_ns = MAX(end_ns, calor_replay_thread_state(replay, thread)->seen_ns);
    calor_recorder_end_thread(replay->recorder, thread, end_ns);
  }
  if (exit->tid == exit->pid)
    calor_recorder_expect_end(process);
  if (process->is_ending && process->threads.length == 0)
    end_process(replay, process, end_ns);
}

void calor_replay_reap(CalorReplay *replay, guint64 time_ns)
{
  for (Exit *exit; (exit = g_queue_peek_head(&replay->exits))
                   && calor_excess(time_ns, exit->time_ns) > EXIT_DELAY_NS;) {
    reap(replay, exit);
    g_free(g_queue_pop_head(&replay->exits));
  }
}
