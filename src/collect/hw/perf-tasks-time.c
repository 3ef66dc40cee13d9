/* Holds each thread's ledger against its clock, and reports what its samples have missed. */
#include "perf-tasks-private.h"

#include "clocks.h"
#include "proc-fs.h"

/* A reading costs some 10 µs, so a thread has to run this long to be worth one. */
#define CHECK_AFTER_NS (20 * CALOR_NS_PER_MS)
/* With many threads running, each is read less often: one reading in this time, of them all. */
#define READING_PERIOD_NS CALOR_NS_PER_MS
#define LAST_CHECK_AFTER_NS (2 * CALOR_NS_PER_MS)
/* A reading that took longer was interrupted, and its moment is not known. */
#define MAX_READING_NS (500 * CALOR_NS_PER_US)
/* A thread can sleep while it exits, and come back. */
#define EXIT_SILENCE_NS (200 * CALOR_NS_PER_MS)

static void report(CalorPerfTasks *tasks, CalorPerfThread *thread, const char *frame_name,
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
void calor_perf_settle_thread(CalorPerfTasks *tasks, CalorPerfThread *thread, gboolean all)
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

void calor_perf_check_last_clock(CalorPerfThread *thread, guint64 time_ns)
{
  CalorCpuLedger *ledger = &thread->ledger;
  guint32 pid = thread->process->pid;
  guint64 clock_ns = 0;

  thread->is_checked = FALSE;
  /* Only a process's first thread lingers until it is waited for. Its id may also have gone to a
   * thread that called exec, so the reading is trusted to take time away and not to add any. */
  if (thread->tid == pid && ledger->knows_clock
      && calor_cpu_ledger_unchecked_ns(ledger, time_ns) >= LAST_CHECK_AFTER_NS
      && calor_proc_thread_clock(pid, thread->tid, &clock_ns)) {
    calor_cpu_ledger_note_clock(ledger, time_ns,
                                CLAMP(clock_ns, ledger->checked_ns, ledger->clock_ns));
    calor_cpu_ledger_advance(ledger, time_ns);
    thread->is_checked = TRUE;
  }
}

static void read_clock(CalorPerfThread *thread)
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
  guint64 after_ns = MAX(CHECK_AFTER_NS, tasks->n_running * READING_PERIOD_NS);
  GHashTableIter iter;
  gpointer value = NULL;

  tasks->n_running = 0;
  for (g_hash_table_iter_init(&iter, tasks->threads);
       g_hash_table_iter_next(&iter, NULL, &value);) {
    CalorPerfThread *thread = value;
    tasks->n_running += thread->ledger.is_running;
    if (!thread->is_exiting
        && (all || calor_cpu_ledger_unchecked_ns(&thread->ledger, now_ns) >= after_ns))
      read_clock(thread);
  }
}

/* Where clocks cannot be read, the intervals have to do. */
static gboolean is_overdue(const CalorPerfThread *thread, guint64 time_ns)
{
  return thread->ledger.balance_ns > CHECK_AFTER_NS
         && calor_excess(time_ns, thread->settled_ns) > CALOR_NS_PER_S / 2;
}

void calor_perf_tasks_settle(CalorPerfTasks *tasks, guint64 time_ns, gboolean all)
{
  g_autoptr(GPtrArray) gone = g_ptr_array_new();
  GHashTableIter iter;
  gpointer value = NULL;

  for (g_hash_table_iter_init(&iter, tasks->threads);
       g_hash_table_iter_next(&iter, NULL, &value);) {
    CalorPerfThread *thread = value;
    if (thread->is_exiting && !thread->ledger.is_running) {
      if (all || calor_excess(time_ns, thread->ledger.time_ns) > EXIT_SILENCE_NS)
        g_ptr_array_add(gone, thread);
    } else if (all || thread->is_checked || is_overdue(thread, time_ns)) {
      calor_cpu_ledger_advance(&thread->ledger, time_ns);
      calor_perf_settle_thread(tasks, thread, all);
    }
  }
  for (guint i = 0; i < gone->len; i++) {
    CalorPerfThread *thread = gone->pdata[i];
    calor_perf_end_thread(tasks, thread, thread->ledger.time_ns);
  }
}
