/* The tracer's life, and the messages of the agents. */
#include "clocks.h"
#include "sw/agent-warnings.h"
#include "tracer-part.h"

enum {
  MAX_WARNING_SIZE = 1024,
  /* A few samples that came too late for their context change no figure. */
  SAMPLES_PER_HARMLESS_STRAY = 100,
};

CalorTracer *calor_tracer_new(const CalorAgentLink *link)
{
  CalorTracer *tracer = g_new0(CalorTracer, 1);

  tracer->boards = calor_channel_boards(link->channel);
  tracer->settings = link->settings;
  tracer->thread_ids = g_hash_table_new(NULL, NULL);
  return tracer;
}

void calor_tracer_free(CalorTracer *tracer)
{
  while (tracer->threads.head)
    g_free(g_queue_pop_head_link(&tracer->threads)->data);
  g_hash_table_unref(tracer->thread_ids);
  g_free(tracer);
}

void calor_tracer_add_thread(CalorTracer *tracer, const CalorThread *thread)
{
  g_hash_table_insert(tracer->thread_ids, GUINT_TO_POINTER(thread->tid),
                      GUINT_TO_POINTER(thread->id));
}

const CalorEventKind *calor_tracer_sample_kind(const CalorTracer *tracer)
{
  return tracer->settings.features & CALOR_TRACE_OPENMP ? &calor_event_region_sample
                                                        : &calor_event_sample;
}

void calor_tracer_finish(CalorRecorder *recorder)
{
  const CalorTracer *tracer = recorder->tracer;

  calor_tracer_parts_finish(recorder);
  if (tracer->n_samples_astray * SAMPLES_PER_HARMLESS_STRAY > tracer->n_samples)
    calor_agent_warn(recorder, CALOR_AGENT_CONTEXT_LOST);
  if (tracer->settings.features & CALOR_TRACE_MPI && recorder->has_rank && !tracer->has_met_mpi)
    calor_agent_warn(recorder, CALOR_AGENT_NO_MPI);
}

typedef struct {
  CalorProcess *process;
  CalorThread *thread; /* NULL when the news of its start was lost */
  const CalorWireHeader *header;
  union {
    CalorWireTracedThread traced;
    CalorWireTracedClock clock;
    CalorWireStack stack;
    CalorWireObject object;
    CalorWireRank rank;
    CalorTraceEvent event;
  };
  const guint8 *rest;
  gsize rest_size;
} Message;

static gboolean on_thread(CalorRecorder *recorder, const Message *message)
{
  if (message->thread)
    return calor_tracer_add_board(recorder, message->thread, message->header, &message->traced);
  calor_agent_warn(recorder, CALOR_AGENT_TRACE_LOST);
  return TRUE;
}

static gboolean on_clock(CalorRecorder *recorder, const Message *message)
{
  if (message->thread && message->thread->traced)
    calor_tracer_close_ledger(recorder, message->thread->traced,
                              MIN(message->header->time_ns, calor_monotonic_ns()), &message->clock);
  return TRUE;
}

static gboolean on_stack(CalorRecorder *recorder, const Message *message)
{
  return calor_tracer_define_stack(recorder, message->process, &message->stack, message->rest,
                                   message->rest_size);
}

static gboolean on_object(CalorRecorder *recorder, const Message *message)
{
  return calor_tracer_define_object(recorder, message->process, &message->object, message->rest,
                                    message->rest_size);
}

static gboolean on_event(CalorRecorder *recorder, const Message *message)
{
  CalorWireMpiIdentity identity;

  if (!message->thread)
    return TRUE;
  if (message->thread->traced)
    message->thread->traced->has_events = TRUE;
  if (message->rest_size == sizeof identity) {
    memcpy(&identity, message->rest, sizeof identity);
    calor_tracer_write_mpi(recorder, message->thread, &message->event, CALOR_WAIT_ENDED, &identity);
  } else {
    calor_tracer_write(recorder, message->thread, &message->event, CALOR_WAIT_ENDED);
  }
  return TRUE;
}

static gboolean on_rank(CalorRecorder *recorder, const Message *message)
{
  const CalorWireRank *wire = &message->rank;

  if (wire->rank < 0 || wire->rank >= wire->world_size)
    return FALSE;
  calor_recorder_set_rank(recorder, message->process, (CalorRank){ wire->rank, wire->world_size });
  return TRUE;
}

static gboolean on_warning(CalorRecorder *recorder, const Message *message)
{
  g_autofree char *bytes =
      g_strndup((const char *)message->rest, MIN(message->rest_size, MAX_WARNING_SIZE));
  g_autofree char *text = g_utf8_make_valid(bytes, -1);

  calor_recorder_log(recorder, CALOR_LOG_WARNING, "%s", text);
  return TRUE;
}

static const struct {
  gboolean (*handle)(CalorRecorder *recorder, const Message *message);
  gsize fixed_size;
} kinds[CALOR_WIRE_N_KINDS] = {
  [CALOR_WIRE_TRACED_THREAD] = { on_thread, sizeof(CalorWireTracedThread) },
  [CALOR_WIRE_TRACED_CLOCK] = { on_clock, sizeof(CalorWireTracedClock) },
  [CALOR_WIRE_STACK] = { on_stack, sizeof(CalorWireStack) },
  [CALOR_WIRE_OBJECT] = { on_object, sizeof(CalorWireObject) },
  [CALOR_WIRE_EVENT] = { on_event, sizeof(CalorTraceEvent) },
  [CALOR_WIRE_WARNING] = { on_warning },
  [CALOR_WIRE_RANK] = { on_rank, sizeof(CalorWireRank) },
};

gboolean calor_recorder_trace(CalorRecorder *recorder, CalorProcess *process,
                              const CalorChannelMessage *raw)
{
  const CalorWireHeader *header = &raw->header;

  if (!recorder->tracer || header->kind >= CALOR_WIRE_N_KINDS
      || header->body_size < kinds[header->kind].fixed_size)
    return FALSE;
  if (!kinds[header->kind].handle)
    return calor_tracer_parts_receive(recorder, process, raw);

  gsize fixed_size = kinds[header->kind].fixed_size;
  Message message = {
    .process = process,
    .thread = g_hash_table_lookup(process->threads_by_tid, GUINT_TO_POINTER(header->tid)),
    .header = header,
    .rest = raw->body + fixed_size,
    .rest_size = header->body_size - fixed_size,
  };
  memcpy(&message.event, raw->body, fixed_size);
  return kinds[header->kind].handle(recorder, &message);
}
