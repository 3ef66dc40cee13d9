#include "perf-tasks.h"

#include "clocks.h"
#include "cpu-ledger.h"
#include "proc-fs.h"

/* A reading costs some 10 µs, so a thread has to run this long to be worth one. */
#define CHECK_AFTER_NS (20 * CALOR_NS_PER_MS)
#define LAST_CHECK_AFTER_NS (2 * CALOR_NS_PER_MS)
/* A reading that took longer was interrupted, and its moment is not known. */
#define MAX_READING_NS (500 * CALOR_NS_PER_US)

enum {
  MAX_UNPAID_INTERVALS = 4
};

typedef struct {
  guint32 pid;
  CalorProcess *image;
  GQueue threads;
  guint64 maps_complete_ns; /* up to when no mapping is known to be missing */
} Process;

typedef struct {
  guint32 tid, cpu;
  char name[16];
  Process *process;
  CalorThread *recorded;
  CalorCpuLedger ledger;
  guint64 settled_ns;
  gboolean is_checked; /* against its clock, since it was last settled */
  GList link;
} Thread;

struct CalorPerfTasks {
  CalorRecorder *recorder;
  CalorPerfTaskOptions options;
  GHashTable *processes, *threads; /* by pid and by tid */
  guint64 tick_ns;
  guint64 missed_samples_ns, missed_records_ns; /* the latest such moments */
  /* The loans of threads that have ended. Other threads ran that time on the same timer, and it is
   * taken off what they report as missed. */
  guint64 unpaid_ns;
  gboolean is_paused, has_started;
};

CalorPerfTasks *calor_perf_tasks_new(CalorRecorder *recorder, const CalorPerfTaskOptions *options)
{
  CalorPerfTasks *tasks = g_new0(CalorPerfTasks, 1);

  tasks->recorder = recorder;
  tasks->options = *options;
  tasks->processes = g_hash_table_new_full(NULL, NULL, NULL, g_free);
  tasks->threads = g_hash_table_new_full(NULL, NULL, NULL, g_free);
  tasks->tick_ns = calor_tick_ns();
  tasks->is_paused = options->start_paused;
  if (options->sees_kernel)
    calor_recorder_expect_kernel(recorder);
  return tasks;
}

void calor_perf_tasks_free(CalorPerfTasks *tasks)
{
  g_hash_table_unref(tasks->threads);
  g_hash_table_unref(tasks->processes);
  g_free(tasks);
}

static Process *find_process(CalorPerfTasks *tasks, guint32 pid)
{
  return g_hash_table_lookup(tasks->processes, GUINT_TO_POINTER(pid));
}

CalorProcess *calor_perf_tasks_find_process(CalorPerfTasks *tasks, guint32 pid)
{
  const Process *process = find_process(tasks, pid);

  return process ? process->image : NULL;
}

static Thread *find_thread(CalorPerfTasks *tasks, guint32 tid)
{
  return g_hash_table_lookup(tasks->threads, GUINT_TO_POINTER(tid));
}

/* A task that has been reaped reports -1, and one in another pid namespace 0. */
static gboolean is_followed(const CalorPerfTasks *tasks, guint32 pid, guint32 tid)
{
  if ((gint32)pid <= 0 || (gint32)tid <= 0)
    return FALSE;
  return tasks->options.follow_child || pid == tasks->options.root_pid;
}

static void report(CalorPerfTasks *tasks, Thread *thread, const char *frame_name,
                   guint64 cpu_time_ns)
{
  guint64 paid_ns = MIN(tasks->unpaid_ns, cpu_time_ns);

  tasks->unpaid_ns -= paid_ns;
  if (!tasks->is_paused)
    calor_recorder_unsampled(tasks->recorder, thread->recorded, frame_name, thread->settled_ns,
                             thread->ledger.time_ns, cpu_time_ns - paid_ns);
}

/* A timer that fires in the kernel gives an ordinary user no sample. Where it would have given one
 * and none was lost, the gap is stolen time unless the thread's clock has confirmed it. */
static void settle_thread(CalorPerfTasks *tasks, Thread *thread, gboolean all)
{
  guint64 missed_ns = calor_cpu_ledger_take_missed(&thread->ledger);
  gboolean has_gap = tasks->missed_samples_ns >= thread->settled_ns;

  if (!has_gap && !tasks->options.sees_kernel) {
    report(tasks, thread, CALOR_FRAME_KERNEL, missed_ns);
    missed_ns = 0;
  } else if (!has_gap && !thread->is_checked) {
    missed_ns = 0;
  }
  if (all)
    missed_ns += calor_cpu_ledger_take_all(&thread->ledger);
  report(tasks, thread, CALOR_FRAME_UNSAMPLED, missed_ns);
  thread->settled_ns = thread->ledger.time_ns;
  thread->is_checked = FALSE;
}

static Process *add_process(CalorPerfTasks *tasks, guint32 pid, CalorProcess *image,
                            guint64 maps_complete_ns)
{
  Process *process = g_new0(Process, 1);

  *process = (Process){ .pid = pid, .image = image, .maps_complete_ns = maps_complete_ns };
  g_hash_table_insert(tasks->processes, GUINT_TO_POINTER(pid), process);
  return process;
}

static Thread *add_thread(CalorPerfTasks *tasks, Process *process, guint32 tid, const char *name,
                          guint64 time_ns)
{
  Thread *thread = g_new0(Thread, 1);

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

static void forget_thread(CalorPerfTasks *tasks, Thread *thread)
{
  g_queue_unlink(&thread->process->threads, &thread->link);
  g_hash_table_remove(tasks->threads, GUINT_TO_POINTER(thread->tid));
}

static void end_thread(CalorPerfTasks *tasks, Thread *thread, guint64 time_ns)
{
  Process *process = thread->process;

  settle_thread(tasks, thread, TRUE);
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
  for (Process *process; (process = find_process(tasks, id));)
    end_thread(tasks, g_queue_peek_head(&process->threads), time_ns);

  Thread *thread = find_thread(tasks, id);
  if (thread)
    end_thread(tasks, thread, time_ns);
}

static char *read_name(guint32 id)
{
  char *name = calor_proc_read(id, "comm");

  return name ? g_strchomp(name) : g_strdup("[unknown]");
}

/* Adopts a thread whose first record was lost, or one that has taken its leader's id to exec. */
static Thread *ensure_thread(CalorPerfTasks *tasks, const CalorPerfOrigin *origin)
{
  Thread *thread = find_thread(tasks, origin->tid);

  if (thread && thread->process->pid == origin->pid)
    return thread;
  /* The timer starts a moment before the first exec is reported. */
  if (!tasks->has_started || !is_followed(tasks, origin->pid, origin->tid))
    return NULL;
  if (thread)
    end_thread(tasks, thread, origin->time_ns);

  Process *process = find_process(tasks, origin->pid);
  if (!process) {
    g_autofree char *name = read_name(origin->pid);
    CalorProcess *image =
        calor_recorder_exec(tasks->recorder, NULL, origin->pid, name, origin->time_ns);
    process = add_process(tasks, origin->pid, image, 0);
  }
  g_autofree char *name = read_name(origin->tid);
  return add_thread(tasks, process, origin->tid, name, origin->time_ns);
}

void calor_perf_tasks_fork(CalorPerfTasks *tasks, const CalorPerfOrigin *parent, guint32 pid,
                           guint32 tid)
{
  if (!is_followed(tasks, pid, tid))
    return;
  end_former_holders(tasks, tid, parent->time_ns);

  const Thread *creator = ensure_thread(tasks, parent);
  if (!creator)
    return;

  Process *process = creator->process;
  if (pid == tid) {
    CalorProcess *image =
        calor_recorder_fork(tasks->recorder, process->image, pid, parent->time_ns);
    process = add_process(tasks, pid, image, process->maps_complete_ns);
  }
  if (process->pid == pid)
    add_thread(tasks, process, tid, creator->name, parent->time_ns)->ledger.knows_clock = TRUE;
}

/* Exec ends every other thread first, and the one that is left keeps its clock. */
static gboolean leave_image(CalorPerfTasks *tasks, Process *process, const CalorPerfOrigin *origin,
                            CalorCpuLedger *survivor)
{
  gboolean has_one_thread = process->threads.length == 1;

  for (Thread *thread; (thread = g_queue_peek_head(&process->threads));) {
    if (thread->cpu == origin->cpu)
      calor_cpu_ledger_advance(&thread->ledger, origin->time_ns);
    settle_thread(tasks, thread, TRUE);
    *survivor = thread->ledger;
    forget_thread(tasks, thread);
  }
  return has_one_thread;
}

void calor_perf_tasks_exec(CalorPerfTasks *tasks, const CalorPerfOrigin *origin, const char *name)
{
  if (!is_followed(tasks, origin->pid, origin->tid))
    return;

  Process *process = find_process(tasks, origin->pid);
  CalorCpuLedger survivor;
  gboolean has_survivor = process && leave_image(tasks, process, origin, &survivor);
  CalorProcess *image = calor_recorder_exec(tasks->recorder, process ? process->image : NULL,
                                            origin->pid, name, origin->time_ns);

  g_hash_table_remove(tasks->processes, GUINT_TO_POINTER(origin->pid));
  end_former_holders(tasks, origin->tid, origin->time_ns);
  process = add_process(tasks, origin->pid, image, origin->time_ns);

  Thread *thread = add_thread(tasks, process, origin->tid, name, origin->time_ns);
  if (has_survivor) {
    thread->ledger = survivor;
  } else if (!tasks->has_started && origin->pid == tasks->options.root_pid) {
    thread->ledger.clock_ns = thread->ledger.checked_ns = tasks->options.root_clock_ns;
    thread->ledger.knows_clock = TRUE;
  }
  tasks->has_started = TRUE;
  thread->cpu = origin->cpu;
  calor_cpu_ledger_switch_in(&thread->ledger, origin->time_ns, origin->cpu);
}

void calor_perf_tasks_rename(CalorPerfTasks *tasks, guint32 tid, const char *name)
{
  Thread *thread = find_thread(tasks, tid);

  if (!thread)
    return;
  g_strlcpy(thread->name, name, sizeof thread->name);
  calor_recorder_name_thread(tasks->recorder, thread->recorded, name);
}

void calor_perf_tasks_exit(CalorPerfTasks *tasks, const CalorPerfOrigin *origin)
{
  Thread *thread = find_thread(tasks, origin->tid);
  guint64 clock_ns = 0;

  if (!thread)
    return;

  CalorCpuLedger *ledger = &thread->ledger;
  calor_cpu_ledger_switch_out(ledger, origin->time_ns);
  thread->is_checked = FALSE;
  /* Only a process's first thread lingers until it is waited for. Its id may also have gone to a
   * thread that called exec, so the reading is trusted to take time away and not to add any. */
  if (origin->tid == origin->pid && ledger->knows_clock
      && calor_cpu_ledger_unchecked_ns(ledger, origin->time_ns) >= LAST_CHECK_AFTER_NS
      && calor_proc_thread_clock(origin->pid, origin->tid, &clock_ns)) {
    calor_cpu_ledger_note_clock(ledger, origin->time_ns,
                                CLAMP(clock_ns, ledger->checked_ns, ledger->clock_ns));
    calor_cpu_ledger_advance(ledger, origin->time_ns);
    thread->is_checked = TRUE;
  }
  end_thread(tasks, thread, origin->time_ns);
}

void calor_perf_tasks_map(CalorPerfTasks *tasks, const CalorPerfOrigin *origin,
                          const CalorMapping *mapping)
{
  const Thread *thread = ensure_thread(tasks, origin);

  if (thread)
    calor_recorder_map(tasks->recorder, thread->process->image, mapping);
}

void calor_perf_tasks_switch(CalorPerfTasks *tasks, const CalorPerfOrigin *origin, gboolean is_out)
{
  Thread *thread = find_thread(tasks, origin->tid);

  if (!thread)
    return;
  thread->cpu = origin->cpu;
  if (is_out)
    calor_cpu_ledger_switch_out(&thread->ledger, origin->time_ns);
  else
    calor_cpu_ledger_switch_in(&thread->ledger, origin->time_ns, origin->cpu);
}

void calor_perf_tasks_sample(CalorPerfTasks *tasks, const CalorPerfOrigin *origin,
                             CalorRawSample *sample)
{
  Thread *thread = tasks->is_paused ? NULL : ensure_thread(tasks, origin);

  if (!thread)
    return;

  Process *process = thread->process;
  if (process->maps_complete_ns <= tasks->missed_records_ns) {
    process->maps_complete_ns = calor_monotonic_ns();
    calor_recorder_read_maps(tasks->recorder, process->image);
  }
  /* Within exec, the registers are still those of the image that has gone. */
  if (sample->n_kernel_addresses > 0 && sample->registers
      && !calor_recorder_is_mapped(process->image, sample->registers->values[CALOR_REGISTER_IP]))
    sample->registers = NULL;

  thread->cpu = origin->cpu;
  gboolean may_borrow = tasks->unpaid_ns < MAX_UNPAID_INTERVALS * tasks->options.interval_ns;
  sample->cpu_time_ns =
      calor_cpu_ledger_sample(&thread->ledger, origin->time_ns, origin->cpu, may_borrow);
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
    Thread *thread = value;
    if (thread->cpu == cpu)
      thread->ledger.is_running = FALSE;
  }
}

static void read_clock(Thread *thread)
{
  guint64 before_ns = calor_monotonic_ns(), clock_ns = 0;
  gboolean is_read = calor_proc_thread_clock(thread->process->pid, thread->tid, &clock_ns);
  guint64 after_ns = calor_monotonic_ns();

  if (is_read && after_ns - before_ns <= MAX_READING_NS) {
    calor_cpu_ledger_note_clock(&thread->ledger, after_ns, clock_ns);
    thread->is_checked = TRUE;
  }
}

void calor_perf_tasks_read_clocks(CalorPerfTasks *tasks, gboolean all)
{
  guint64 now_ns = calor_monotonic_ns();
  GHashTableIter iter;
  gpointer value = NULL;

  for (g_hash_table_iter_init(&iter, tasks->threads);
       g_hash_table_iter_next(&iter, NULL, &value);) {
    Thread *thread = value;
    if (all || calor_cpu_ledger_unchecked_ns(&thread->ledger, now_ns) >= CHECK_AFTER_NS)
      read_clock(thread);
  }
}

/* Where clocks cannot be read, the intervals have to do. */
static gboolean is_overdue(const Thread *thread, guint64 time_ns)
{
  return thread->ledger.balance_ns > CHECK_AFTER_NS
         && calor_excess(time_ns, thread->settled_ns) > CALOR_NS_PER_S / 2;
}

void calor_perf_tasks_settle(CalorPerfTasks *tasks, guint64 time_ns, gboolean all)
{
  GHashTableIter iter;
  gpointer value = NULL;

  for (g_hash_table_iter_init(&iter, tasks->threads);
       g_hash_table_iter_next(&iter, NULL, &value);) {
    Thread *thread = value;
    if (all || thread->is_checked || is_overdue(thread, time_ns)) {
      calor_cpu_ledger_advance(&thread->ledger, time_ns);
      settle_thread(tasks, thread, all);
    }
  }
}

void calor_perf_tasks_set_paused(CalorPerfTasks *tasks, gboolean paused)
{
  tasks->is_paused = paused;
}
