/* Which tasks are followed, and those whose start no record has told of. */
#include "perf-tasks-private.h"

#include "proc-fs.h"

/* A task that has been reaped reports -1, and one in another pid namespace 0, as does an idle CPU.
 */
static gboolean is_task(guint32 pid, guint32 tid)
{
  return (gint32)pid > 0 && (gint32)tid > 0;
}

static gboolean is_left_out(const CalorPerfTasks *tasks, guint32 pid)
{
  return g_hash_table_contains(tasks->left_out, GUINT_TO_POINTER(pid));
}

gboolean calor_perf_is_followed(const CalorPerfTasks *tasks, const CalorPerfOrigin *origin)
{
  const CalorPerfTaskOptions *options = &tasks->options;

  if (!is_task(origin->pid, origin->tid))
    return FALSE;
  if (options->scope == CALOR_SCOPE_SYSTEM)
    return !is_left_out(tasks, origin->pid);
  if (origin->pid == options->root_pid)
    return TRUE;
  return options->is_cpu_wide ? calor_perf_find_process(tasks, origin->pid) != NULL
                              : options->follow_child;
}

static gboolean is_peer(const CalorPerfTasks *tasks, guint32 pid)
{
  return tasks->options.is_peer && tasks->options.is_peer(pid);
}

static CalorCensusEntry *take_from_census(CalorPerfTasks *tasks, guint32 pid)
{
  gpointer entry = NULL;

  if (tasks->options.census)
    g_hash_table_steal_extended(tasks->options.census, GUINT_TO_POINTER(pid), NULL, &entry);
  return entry;
}

gboolean calor_perf_follow_child(CalorPerfTasks *tasks, const CalorPerfOrigin *parent, guint32 pid,
                                 guint32 tid)
{
  if (!is_task(pid, tid))
    return FALSE;
  if (pid != tid)
    return calor_perf_is_followed(tasks, parent);

  g_autoptr(CalorCensusEntry) outdated = take_from_census(tasks, pid);
  if (is_left_out(tasks, parent->pid) || is_peer(tasks, parent->pid)) {
    g_hash_table_add(tasks->left_out, GUINT_TO_POINTER(pid));
    return FALSE;
  }
  g_hash_table_remove(tasks->left_out, GUINT_TO_POINTER(pid));
  return tasks->options.follow_child && calor_perf_is_followed(tasks, parent);
}

static CalorPerfProcess *adopt_process(CalorPerfTasks *tasks, guint32 pid, guint64 time_ns)
{
  CalorCensusEntry *entry = take_from_census(tasks, pid);
  guint64 start_ns = entry ? tasks->options.start_ns : time_ns;

  if (!entry)
    entry = calor_census_entry_read(pid);

  CalorProcess *image =
      calor_recorder_exec(tasks->recorder, NULL, pid, entry ? entry->name : "[unknown]", start_ns);
  CalorPerfProcess *process = calor_perf_add_process(tasks, pid, image, start_ns);
  process->start_ns = start_ns;
  process->census = entry;
  if (entry)
    calor_recorder_set_birth(image, entry->birth_ns);
  return process;
}

/* Also adopts a thread whose first record was lost, or one that has taken its leader's id to exec.
 */
CalorPerfThread *calor_perf_ensure_thread(CalorPerfTasks *tasks, const CalorPerfOrigin *origin)
{
  CalorPerfThread *thread = calor_perf_find_thread(tasks, origin->tid);

  if (thread && thread->process->pid == origin->pid)
    return thread;
  /* The timer starts a moment before the first exec is reported. */
  if (!tasks->has_started || !calor_perf_is_followed(tasks, origin))
    return NULL;
  if (thread)
    calor_perf_end_thread(tasks, thread, origin->time_ns);

  CalorPerfProcess *process = calor_perf_find_process(tasks, origin->pid);
  if (!process)
    process = adopt_process(tasks, origin->pid, origin->time_ns);

  g_autofree char *name = calor_proc_read(origin->tid, "comm");
  const char *fallback = process->census ? process->census->name : "[unknown]";
  gboolean was_there = tasks->options.census && process->start_ns == tasks->options.start_ns
                       && !tasks->missed_records_ns;
  thread = calor_perf_add_thread(tasks, process, origin->tid, name ? g_strchomp(name) : fallback,
                                 was_there ? process->start_ns : origin->time_ns);
  thread->was_there = was_there;
  return thread;
}

void calor_perf_ensure_maps(CalorPerfTasks *tasks, CalorPerfProcess *process)
{
  g_autoptr(CalorCensusEntry) entry = g_steal_pointer(&process->census);

  if (entry && entry->maps)
    calor_recorder_map_listed(tasks->recorder, process->image, entry->maps);
  else if (entry)
    calor_recorder_log(tasks->recorder, CALOR_LOG_WARNING,
                       "processes whose mappings this user may not read have no symbols and cut "
                       "stacks; collect as root, or give calor CAP_SYS_PTRACE");
}

static void leave_out_targets_of_peers(CalorPerfTasks *tasks)
{
  GHashTableIter iter;
  gpointer pid = NULL, value = NULL;

  for (gboolean has_grown = TRUE; has_grown;) {
    has_grown = FALSE;
    g_hash_table_iter_init(&iter, tasks->options.census);
    while (g_hash_table_iter_next(&iter, &pid, &value)) {
      const CalorCensusEntry *entry = value;
      if (is_left_out(tasks, entry->parent_pid) || is_peer(tasks, entry->parent_pid))
        has_grown |= g_hash_table_add(tasks->left_out, pid);
    }
  }
}

/* Of the whole system, only the threads that come to run are worth a place in the result. */
void calor_perf_adopt_census(CalorPerfTasks *tasks)
{
  const CalorPerfTaskOptions *options = &tasks->options;

  tasks->has_started = TRUE;
  if (options->scope == CALOR_SCOPE_SYSTEM) {
    leave_out_targets_of_peers(tasks);
    return;
  }

  g_autoptr(GArray) tids = calor_proc_list_threads(options->root_pid);
  for (guint i = 0; i < tids->len; i++)
    calor_perf_ensure_thread(tasks,
                             &(CalorPerfOrigin){ options->root_pid, g_array_index(tids, guint32, i),
                                                 CALOR_NO_CPU, options->start_ns });
  calor_perf_tasks_read_clocks(tasks, TRUE);
}
