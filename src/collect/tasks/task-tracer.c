/* Stores the tasks, frames and counters that programs report, and takes from shared memory those
 * that are long or never end. */
#include "clocks.h"
#include "task-events.h"
#include "task-faults.h"
#include "tracer/tracer-part.h"

#include <math.h>

enum {
  MAX_THREAD_NAME = 256,
};

typedef struct {
  CalorRecorder *recorder;
  CalorWireTasks *shared;
  GHashTable *processes, *owners; /* each by the other */
} TaskTracer;

static gpointer create(CalorRecorder *recorder, void *unused)
{
  TaskTracer *self = g_new(TaskTracer, 1);

  *self = (TaskTracer){ recorder, &recorder->tracer->boards->tasks, g_hash_table_new(NULL, NULL),
                        g_hash_table_new(NULL, NULL) };
  return self;
}

static void free_tracer(gpointer data)
{
  TaskTracer *self = data;

  g_hash_table_unref(self->processes);
  g_hash_table_unref(self->owners);
  g_free(self);
}

static void store(gpointer data, const CalorStoredEvent *event)
{
  const TaskTracer *self = data;
  const gint64 values[CALOR_N_TASK_VALUES] = {
    [CALOR_TASK_TIME] = (gint64)event->amounts[CALOR_TRACE_TIME],
    [CALOR_TASK_COUNT] = (gint64)event->amounts[CALOR_TRACE_COUNT],
    [CALOR_TASK_STATE] = event->state,
    [CALOR_TASK_DEPTH] = event->function,
  };

  G_STATIC_ASSERT((int)CALOR_TASK_STATE == (int)CALOR_FRAME_VALUE_STATE);
  calor_stream_writer_add_event(
      self->recorder->options.writer,
      event->kind == CALOR_TRACE_FRAME ? &calor_event_frame : &calor_event_task,
      &(CalorEvent){ event->start_ns, event->end_ns - event->start_ns, event->thread, CALOR_NO_CPU,
                     event->stack, event->object, values });
}

static void store_counter(const TaskTracer *self, CalorProcess *process, guint32 tid,
                          const CalorWireTaskNews *news)
{
  CalorRecorder *recorder = self->recorder;
  gint64 bits = 0;
  const CalorEvent event = {
    .start_ns = CLAMP(news->time_ns, recorder->options.start_ns, calor_monotonic_ns()),
    .thread = calor_tracer_thread(recorder, process, tid),
    .cpu = CALOR_NO_CPU,
    .object = calor_tracer_object(recorder, process, news->id),
    .values = &bits,
  };

  memcpy(&bits, &news->value, sizeof bits);
  if (event.object != 0 && isfinite(news->value))
    calor_stream_writer_add_event(recorder->options.writer, &calor_event_counter, &event);
}

static void name_thread(const TaskTracer *self, CalorThread *thread, const guint8 *text, gsize size)
{
  g_autofree char *name = g_strndup((const char *)text, MIN(size, MAX_THREAD_NAME));

  calor_stream_writer_name_thread(self->recorder->options.writer, thread->id, name);
  thread->has_given_name = TRUE;
}

static void ignore_thread(const TaskTracer *self, const CalorThread *thread)
{
  g_hash_table_add(self->recorder->ignored_threads, GUINT_TO_POINTER(thread->id));
  self->recorder->totals.has_ignored_threads = TRUE;
  calor_recorder_log(self->recorder, CALOR_LOG_INFO,
                     "Threads that called __itt_thread_ignore are left out from then on");
}

static gboolean receive(gpointer data, CalorProcess *process, CalorThread *thread,
                        const CalorChannelMessage *message)
{
  TaskTracer *self = data;
  CalorWireTaskNews news;

  if (message->header.body_size < sizeof news)
    return FALSE;
  memcpy(&news, message->body, sizeof news);

  gpointer owner = GUINT_TO_POINTER(news.id);
  switch (news.news) {
  case CALOR_TASKS_OWNER:
    if (!owner || g_hash_table_contains(self->processes, owner)
        || g_hash_table_contains(self->owners, process))
      return FALSE;
    g_hash_table_insert(self->processes, owner, process);
    g_hash_table_insert(self->owners, process, owner);
    return TRUE;
  case CALOR_TASKS_COUNTER:
    store_counter(self, process, message->header.tid, &news);
    return TRUE;
  case CALOR_TASKS_THREAD_NAME:
    if (thread)
      name_thread(self, thread, message->body + sizeof news,
                  message->header.body_size - sizeof news);
    return TRUE;
  case CALOR_TASKS_IGNORE_THREAD:
    if (thread)
      ignore_thread(self, thread);
    return TRUE;
  default:
    return FALSE;
  }
}

static void harvest_extreme(const TaskTracer *self, CalorProcess *process,
                            const CalorWireCounter *counter, CalorWireExtreme *extreme)
{
  guint64 untold_ns = atomic_exchange(&extreme->untold_ns, 0);

  if (untold_ns != 0)
    store_counter(
        self, process, counter->tid,
        &(CalorWireTaskNews){ CALOR_TASKS_COUNTER, counter->object, untold_ns, extreme->value });
}

/* A value that was set in a pause holds from the end of that. */
static void harvest_counter(const TaskTracer *self, CalorProcess *process,
                            CalorWireCounter *counter)
{
  guint64 untold_ns = counter->untold_ns;
  const CalorPause *pause = calor_pauses_at(calor_recorder_pauses(self->recorder), untold_ns);

  if (!calor_tracer_knows_key(process, &(CalorTraceKey){ .object = counter->object }))
    return;
  harvest_extreme(self, process, counter, &counter->least);
  harvest_extreme(self, process, counter, &counter->most);
  if (untold_ns == 0 || (pause && pause->end_ns == CALOR_NEVER))
    return;

  untold_ns = atomic_exchange(&counter->untold_ns, 0);
  const CalorWireTaskNews news = { CALOR_TASKS_COUNTER, counter->object,
                                   pause ? MAX(pause->end_ns, untold_ns) : untold_ns,
                                   calor_counter_value(counter->form, counter->bits) };
  store_counter(self, process, counter->tid, &news);
}

static int stack_of(const CalorTracedThread *traced)
{
  guint32 number = traced->board->task_stack;

  return number - 1 < CALOR_MAX_TASK_STACKS ? (int)number - 1 : -1;
}

static void harvest(gpointer data, guint64 time_ns)
{
  const TaskTracer *self = data;
  const CalorTracer *tracer = self->recorder->tracer;
  CalorTraceEvent event;

  CALOR_FOR_EACH_CLAIMED (i, self->shared->claimed_counters, CALOR_MAX_COUNTERS) {
    CalorWireCounter *counter = &self->shared->counters[i];
    CalorProcess *process = g_hash_table_lookup(self->processes, GUINT_TO_POINTER(counter->owner));
    if (process)
      harvest_counter(self, process, counter);
  }

  /* A first piece that lay wholly in a pause would take its task's count with it. */
  if (calor_pauses_at(calor_recorder_pauses(self->recorder), time_ns))
    return;
  for (const GList *link = tracer->threads.head; link; link = link->next) {
    const CalorTracedThread *traced = link->data;
    int stack = traced->thread->process->is_ending ? -1 : stack_of(traced);
    for (int i = 0; stack >= 0 && i < CALOR_TASK_STACK_SIZE; i++) {
      if (calor_tracer_take_open(&self->shared->stacks[stack][i], time_ns,
                                 calor_tracer_piece_ns(tracer), TRUE, &event))
        calor_tracer_write(self->recorder, traced->thread, &event, CALOR_WAIT_CONTINUED);
    }
  }
}

static void end_thread(gpointer data, const CalorTracedThread *traced, guint64 time_ns)
{
  const TaskTracer *self = data;
  int stack = stack_of(traced);
  CalorTraceEvent event;

  if (stack < 0)
    return;
  for (int i = 0; i < CALOR_TASK_STACK_SIZE; i++) {
    if (!calor_tracer_take_open(&self->shared->stacks[stack][i], time_ns, 0, FALSE, &event))
      continue;
    calor_tracer_write(self->recorder, traced->thread, &event, CALOR_WAIT_OPEN);
    if (i == CALOR_TASK_STACK_SIZE - 1)
      calor_recorder_log(self->recorder, CALOR_LOG_WARNING,
                         "a thread ended within %d tasks or more, and any further ones are "
                         "missing; look for one that is never ended",
                         CALOR_TASK_STACK_SIZE);
  }
  calor_bitmap_release(self->shared->claimed_stacks, stack);
}

static void end_span(const TaskTracer *self, CalorProcess *process, CalorWireOpenEvent *open,
                     guint64 time_ns)
{
  gboolean is_moment = open->detail != 0;
  CalorTraceEvent event;

  /* Its key names the thread, which is gone by now. */
  if (calor_tracer_take_open(open, is_moment ? 0 : time_ns, 0, FALSE, &event))
    calor_tracer_write(self->recorder, &(CalorThread){ .process = process }, &event,
                       is_moment ? CALOR_WAIT_ENDED : CALOR_WAIT_OPEN);
}

static gboolean disown(_Atomic guint32 *place, guint32 owner)
{
  return *place == owner && atomic_compare_exchange_strong(place, &owner, 0);
}

static void end_process(gpointer data, CalorProcess *process, guint64 time_ns)
{
  TaskTracer *self = data;
  CalorWireTasks *shared = self->shared;
  guint32 owner = GPOINTER_TO_UINT(g_hash_table_lookup(self->owners, process));

  if (owner == 0)
    return;
  CALOR_FOR_EACH_CLAIMED (i, shared->claimed_spans, CALOR_MAX_SHOWN_SPANS) {
    if (disown(&shared->spans[i].owner, owner)) {
      end_span(self, process, &shared->spans[i].event, time_ns);
      calor_bitmap_release(shared->claimed_spans, i);
    }
  }
  CALOR_FOR_EACH_CLAIMED (i, shared->claimed_counters, CALOR_MAX_COUNTERS) {
    if (disown(&shared->counters[i].owner, owner)) {
      harvest_counter(self, process, &shared->counters[i]);
      calor_bitmap_release(shared->claimed_counters, i);
    }
  }
  g_hash_table_remove(self->processes, GUINT_TO_POINTER(owner));
  g_hash_table_remove(self->owners, process);
}

static void finish(gpointer data)
{
  const TaskTracer *self = data;

  calor_task_faults_warn(self->recorder, self->shared);
  if (self->recorder->options.agent->channel->is_detached)
    calor_recorder_log(self->recorder, CALOR_LOG_INFO,
                       "The target called __itt_detach, so the rest of the run was paused");
}

const CalorTracerPart calor_task_tracer = {
  .feature = CALOR_TRACE_TASKS,
  .message_kind = CALOR_WIRE_TASKS,
  .event_kinds = 1U << CALOR_TRACE_IN_TASK | 1U << CALOR_TRACE_FRAME,
  .create = create,
  .receive = receive,
  .store = store,
  .harvest = harvest,
  .end_thread = end_thread,
  .end_process = end_process,
  .finish = finish,
  .free = free_tracer,
};
