/* Writes waits, blame and segments into the stream. */
#include "clocks.h"
#include "stream-reader.h"
#include "sw/agent-warnings.h"
#include "task-events.h"
#include "tracer-part.h"

#define MAX_BYTES (G_GUINT64_CONSTANT(1) << 52)

typedef CalorStoredEvent Event;

static const struct {
  CalorObjectType type;
  const char *frame_name;
} causes[CALOR_N_OFF_CPU_CAUSES] = {
  [CALOR_OFF_CPU_IDLE] = { CALOR_OBJECT_OMP_IDLE, CALOR_FRAME_OMP_IDLE },
  [CALOR_OFF_CPU_PREEMPTED] = { CALOR_OBJECT_PREEMPTION, CALOR_FRAME_PREEMPTED },
  [CALOR_OFF_CPU_UNTRACED] = { CALOR_OBJECT_UNTRACED, CALOR_FRAME_UNTRACED },
};

void calor_tracer_add_event(CalorRecorder *recorder, const CalorEventKind *kind, CalorEvent event,
                            guint32 task)
{
  gint64 values[kind->n_values + 1];

  memcpy(values, event.values, kind->n_values * sizeof *values);
  values[kind->n_values] = task;
  event.values = values;
  calor_stream_writer_add_event(recorder->options.writer, calor_event_kind_with_task(kind), &event);
}

static void store_thread_event(CalorRecorder *recorder, const Event *event)
{
  const gint64 *amounts = (const gint64 *)event->amounts;
  const gint64 wait[CALOR_N_WAIT_VALUES] = {
    [CALOR_WAIT_TIME] = amounts[CALOR_TRACE_TIME],
    [CALOR_WAIT_COUNT] = amounts[CALOR_TRACE_COUNT],
    [CALOR_WAIT_REGION] = event->region,
    [CALOR_WAIT_PEER] = event->peer,
    [CALOR_WAIT_STATE] = event->state,
  };
  const gint64 blame[CALOR_N_BLAME_VALUES] = {
    [CALOR_BLAME_TIME] = amounts[CALOR_TRACE_TIME],
    [CALOR_BLAME_REGION] = event->region,
  };
  const gint64 segment[CALOR_N_SEGMENT_VALUES] = {
    [CALOR_SEGMENT_ELAPSED] = amounts[CALOR_TRACE_TIME],
    [CALOR_SEGMENT_COUNT] = amounts[CALOR_TRACE_COUNT],
    [CALOR_SEGMENT_IMBALANCE] = amounts[CALOR_TRACE_IMBALANCE],
    [CALOR_SEGMENT_LOCK] = amounts[CALOR_TRACE_LOCK],
    [CALOR_SEGMENT_SCHEDULING] = amounts[CALOR_TRACE_SCHEDULING],
    [CALOR_SEGMENT_FORK] = amounts[CALOR_TRACE_FORK],
    [CALOR_SEGMENT_SINGLE] = amounts[CALOR_TRACE_SINGLE],
    [CALOR_SEGMENT_TEAM_SIZE] = event->team_size,
  };
  const struct {
    const CalorEventKind *kind;
    const gint64 *values;
  } forms[CALOR_TRACE_N_KINDS] = {
    [CALOR_TRACE_WAIT] = { &calor_event_wait, wait },
    [CALOR_TRACE_BLAME] = { &calor_event_blame, blame },
    [CALOR_TRACE_SEGMENT] = { &calor_event_segment, segment },
  };

  calor_tracer_add_event(recorder, forms[event->kind].kind,
                         (CalorEvent){ event->start_ns, event->end_ns - event->start_ns,
                                       event->thread, CALOR_NO_CPU, event->stack, event->object,
                                       forms[event->kind].values },
                         event->task);
}

static void store(CalorRecorder *recorder, const Event *event)
{
  /* A frame is the whole process's. */
  if (event->kind != CALOR_TRACE_FRAME && calor_recorder_ignores(recorder, event->thread))
    return;
  if (event->kind >= CALOR_TRACE_MPI_CALL)
    calor_tracer_store_mpi(recorder, event);
  else if (event->kind <= CALOR_TRACE_SEGMENT)
    store_thread_event(recorder, event);
  else if (!calor_tracer_parts_store(recorder, event))
    calor_agent_warn(recorder, CALOR_AGENT_TRACE_OVERWRITTEN);
}

static gboolean is_bytes(guint32 kind, int amount)
{
  return kind >= CALOR_TRACE_IO_CALL && amount >= CALOR_TRACE_BYTES;
}

/* Cuts off what lies before a moment within the event. A single call is counted with the first
 * part that is kept. */
static Event split(Event *rest, guint64 time_ns, gboolean is_kept)
{
  double share = (double)(time_ns - rest->start_ns) / (double)(rest->end_ns - rest->start_ns);
  gboolean is_sum = rest->state == CALOR_WAIT_SUMMED;
  Event first = *rest;

  first.end_ns = rest->start_ns = time_ns;
  first.state = is_sum ? CALOR_WAIT_SUMMED : CALOR_WAIT_CONTINUED;
  first.peer = 0;
  for (int i = 0; i < CALOR_TRACE_N_AMOUNTS; i++) {
    double part = is_sum || calor_trace_is_time(rest->kind, i) ? share : is_kept;
    first.amounts[i] = MIN((guint64)(part * (double)rest->amounts[i] + 0.5), rest->amounts[i]);
    rest->amounts[i] -= first.amounts[i];
  }
  return first;
}

void calor_tracer_store(CalorRecorder *recorder, Event event)
{
  const GArray *pauses = calor_recorder_pauses(recorder);
  guint first_pause = event.lacks_pauses ? pauses->len : calor_pauses_after(pauses, event.start_ns);

  for (guint i = first_pause; i < pauses->len; i++) {
    const CalorPause *pause = &g_array_index(pauses, CalorPause, i);
    if (pause->start_ns >= event.end_ns)
      break;
    if (pause->start_ns > event.start_ns) {
      Event first = split(&event, pause->start_ns, TRUE);
      store(recorder, &first);
    }
    if (pause->end_ns >= event.end_ns)
      return;
    split(&event, MAX(pause->end_ns, event.start_ns), FALSE);
  }
  store(recorder, &event);
}

static guint32 cause_object(CalorRecorder *recorder, CalorOffCpuCause cause)
{
  guint32 *object = &recorder->tracer->cause_objects[cause];

  if (*object == 0)
    *object = calor_stream_writer_add_object(recorder->options.writer,
                                             calor_object_type_name(causes[cause].type), "", 0, 0);
  return *object;
}

guint32 calor_tracer_region(CalorRecorder *recorder, CalorProcess *process, guint32 region)
{
  return region == CALOR_TRACE_IDLE ? cause_object(recorder, CALOR_OFF_CPU_IDLE)
                                    : calor_tracer_object(recorder, process, region);
}

/* A peer may have ended, or share the lock from another process. */
guint32 calor_tracer_thread(const CalorRecorder *recorder, const CalorProcess *process, guint32 tid)
{
  const CalorThread *thread = g_hash_table_lookup(process->threads_by_tid, GUINT_TO_POINTER(tid));

  if (thread || tid == 0)
    return thread ? thread->id : 0;
  return GPOINTER_TO_UINT(g_hash_table_lookup(recorder->tracer->thread_ids, GUINT_TO_POINTER(tid)));
}

static gboolean is_credible(const CalorRecorder *recorder, const CalorTraceEvent *event)
{
  guint64 start_ns = recorder->options.start_ns, now_ns = calor_monotonic_ns();
  guint64 most = now_ns - start_ns;

  /* Blame is summed over the waiters, and segments, tasks and frames may lie in one another.
   * But a reader takes a time beyond its limit for damage, and stops there. */
  if (event->key.kind >= CALOR_TRACE_BLAME && event->key.kind <= CALOR_TRACE_FRAME)
    most = MIN(most, CALOR_MAX_TIME_NS / CALOR_MAX_BOARDS) * CALOR_MAX_BOARDS;
  for (int i = 0; i < CALOR_TRACE_N_AMOUNTS; i++) {
    if (event->amounts[i] > (is_bytes(event->key.kind, i) ? MAX_BYTES : most))
      return FALSE;
  }
  return event->key.kind < CALOR_TRACE_N_KINDS && start_ns <= event->start_ns
         && event->start_ns <= event->end_ns && event->end_ns <= now_ns;
}

gboolean calor_tracer_translate(CalorRecorder *recorder, CalorThread *thread,
                                const CalorTraceEvent *event, CalorWaitState state,
                                CalorStoredEvent *stored)
{
  const CalorTraceKey *key = &event->key;
  CalorProcess *process = thread->process;

  if (!is_credible(recorder, event)) {
    calor_agent_warn(recorder, CALOR_AGENT_TRACE_OVERWRITTEN);
    return FALSE;
  }

  guint32 other = calor_tracer_thread(recorder, process, key->tid);
  *stored = (Event){
    .kind = key->kind,
    .thread = other != 0 ? other : thread->id,
    .stack = calor_tracer_stack(recorder, process, key->stack),
    .object = calor_tracer_object(recorder, process, key->object),
    .region = calor_tracer_region(recorder, process, key->region),
    .peer = calor_tracer_thread(recorder, process, event->peer),
    .team_size = event->team_size,
    .task = calor_tracer_object(recorder, process, key->task),
    .function = key->function,
    .state = state,
    .lacks_pauses = event->lacks_pauses != 0,
    .start_ns = event->start_ns,
    .end_ns = event->end_ns,
  };
  if (stored->stack == 0)
    stored->stack = calor_recorder_named_stack(recorder, CALOR_FRAME_CUT, CALOR_CUT_CALLER_ONLY);
  memcpy(stored->amounts, event->amounts, sizeof stored->amounts);
  return TRUE;
}

void calor_tracer_write(CalorRecorder *recorder, CalorThread *thread, const CalorTraceEvent *event,
                        CalorWaitState state)
{
  Event stored;

  if (event->key.kind >= CALOR_TRACE_MPI_CALL)
    calor_tracer_write_mpi(recorder, thread, event, state, NULL);
  else if (calor_tracer_translate(recorder, thread, event, state, &stored))
    calor_tracer_store(recorder, stored);
}

void calor_tracer_write_spell(CalorRecorder *recorder, CalorThread *thread, CalorOffCpuCause cause,
                              const CalorOffCpuSpell *spell)
{
  guint64 start_ns = MIN(MAX(spell->start_ns, thread->start_ns), spell->end_ns);
  guint32 object = cause_object(recorder, cause);
  const Event event = {
    .kind = CALOR_TRACE_WAIT,
    .thread = thread->id,
    .stack = calor_recorder_named_stack(recorder, CALOR_FRAME_SYNTHETIC, causes[cause].frame_name),
    .object = object,
    .region = cause == CALOR_OFF_CPU_IDLE ? object : 0,
    .state = CALOR_WAIT_SUMMED,
    .start_ns = start_ns,
    .end_ns = spell->end_ns,
    .amounts[CALOR_TRACE_TIME] = MIN(spell->time_ns, spell->end_ns - start_ns),
  };

  calor_tracer_store(recorder, event);
}

void calor_tracer_write_empty_wait(CalorRecorder *recorder, CalorThread *thread)
{
  store(recorder, &(Event){ CALOR_TRACE_WAIT, thread->id, .start_ns = thread->start_ns,
                            .end_ns = thread->start_ns });
}
