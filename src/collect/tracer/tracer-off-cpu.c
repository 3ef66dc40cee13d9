/* Keeps each traced thread's off-CPU ledger, from its board and from /proc. That serves both
 * samplers and needs no rights. A reading costs some 10 µs, so a sleeper is read ever more rarely.
 */
#include "clocks.h"
#include "proc-fs.h"
#include "tracer-private.h"

enum {
  MAX_BOARD_READS = 4
};

typedef struct {
  guint32 version;
  CalorWireActivity activity;
  guint64 dismissed_ns;
} Snapshot;

/* Returns FALSE while the thread is in the middle of a change. */
static gboolean take_snapshot(const CalorWireBoard *board, Snapshot *snapshot)
{
  for (int i = 0; i < MAX_BOARD_READS; i++) {
    snapshot->version = board->version;
    snapshot->dismissed_ns = board->dismissed_ns;
    snapshot->activity = board->activity;
    atomic_thread_fence(memory_order_acquire);
    if (snapshot->version % 2 == 0 && snapshot->version == board->version)
      return TRUE;
  }
  return FALSE;
}

/* No total can be more than the time since boot, which keeps the ledger's sums in range. */
static CalorOffCpuReading reading_of(const CalorTracedThread *traced, const Snapshot *snapshot,
                                     guint64 time_ns, guint64 cpu_ns)
{
  const CalorWireActivity *activity = &snapshot->activity;
  guint64 busy_until_ns =
      snapshot->dismissed_ns != 0 ? MIN(snapshot->dismissed_ns, time_ns) : time_ns;
  guint64 idle_from_ns =
      activity->context.region == CALOR_TRACE_IDLE ? activity->context_ns : busy_until_ns;
  guint64 open_ns =
      activity->wait_start_ns != 0 ? calor_excess(busy_until_ns, activity->wait_start_ns) : 0;

  return (CalorOffCpuReading){
    .time_ns = time_ns,
    .cpu_ns = MIN(cpu_ns, time_ns),
    .waited_ns = MIN(activity->waited_ns + open_ns, time_ns),
    .idle_ns = MIN(activity->idle_ns + calor_excess(time_ns, idle_from_ns), time_ns),
    .busy_wait_ns = traced->busy_wait_ns,
    .busy_idle_ns = traced->busy_idle_ns,
  };
}

static void write_spells(CalorRecorder *recorder, CalorTracedThread *traced)
{
  for (CalorOffCpuCause cause = 0; cause < CALOR_N_OFF_CPU_CAUSES; cause++) {
    CalorOffCpuSpell *spell = &traced->ledger.spells[cause];
    if (spell->time_ns > 0)
      calor_tracer_write_spell(recorder, traced->thread, cause, spell);
    spell->time_ns = 0;
  }
}

static void judge(CalorTracedThread *traced)
{
  const CalorThread *thread = traced->thread;

  if (traced->is_asleep
      || calor_proc_thread_sleeps(thread->process->pid, thread->tid, &traced->is_asleep,
                                  &traced->n_sleeps))
    calor_off_cpu_ledger_judge(&traced->ledger, traced->is_asleep, traced->n_sleeps);
}

/* Returns whether it has run since the last reading. */
static gboolean read_thread(CalorRecorder *recorder, CalorTracedThread *traced)
{
  const CalorThread *thread = traced->thread;
  CalorThreadTimes times;
  Snapshot snapshot;

  if (!calor_proc_thread_times(thread->process->pid, thread->tid, &times))
    return FALSE;
  if (!take_snapshot(traced->board, &snapshot))
    return TRUE;

  CalorOffCpuReading reading = reading_of(traced, &snapshot, calor_monotonic_ns(), times.cpu_ns);
  gboolean has_run = reading.cpu_ns != traced->ledger.last.cpu_ns;
  reading.delay_ns = times.delay_ns;
  traced->has_run = FALSE;
  traced->is_asleep &= !has_run;
  traced->read_version = snapshot.version;
  if (calor_off_cpu_ledger_advance(&traced->ledger, reading))
    judge(traced);
  /* Once for a long sleep. */
  if (traced->is_asleep && !has_run && traced->read_period_ns == 0)
    calor_tracer_read_name(recorder, traced);
  write_spells(recorder, traced);
  return has_run;
}

gboolean calor_tracer_watch(CalorRecorder *recorder, CalorTracedThread *traced,
                            guint64 shortest_period_ns, guint64 longest_period_ns)
{
  const CalorWireBoard *board = traced->board;
  guint64 now_ns = calor_monotonic_ns();
  gboolean is_waiting = calor_board_state(board).is_waiting;
  gboolean has_changed = board->version != traced->read_version;

  if (is_waiting && !has_changed) {
    calor_off_cpu_ledger_skip(&traced->ledger, now_ns);
    return FALSE;
  }
  if (!traced->is_in_proc
      || (!has_changed && !traced->has_run
          && now_ns < traced->ledger.last.time_ns + MIN(traced->read_period_ns, longest_period_ns)))
    return FALSE;

  gboolean has_run = read_thread(recorder, traced);
  traced->read_period_ns =
      has_run ? 0 : CLAMP(2 * traced->read_period_ns, shortest_period_ns, longest_period_ns);
  return has_run;
}

void calor_tracer_close_ledger(CalorRecorder *recorder, CalorTracedThread *traced, guint64 time_ns,
                               const CalorWireTracedClock *clock)
{
  Snapshot snapshot;

  /* A thread that has died within a change will never complete it. */
  take_snapshot(traced->board, &snapshot);
  calor_off_cpu_ledger_close(&traced->ledger, reading_of(traced, &snapshot, time_ns, clock->cpu_ns),
                             clock->may_have_slept);
  traced->is_asleep = FALSE;
  write_spells(recorder, traced);
}
