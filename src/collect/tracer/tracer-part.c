#include "tracer-part.h"

static const CalorTracerPart *const parts[] = {
  &calor_python_tracer, &calor_task_tracer,  &calor_io_tracer,
  &calor_memory_tracer, &calor_block_tracer,
};

typedef struct {
  const CalorTracerPart *part;
  gpointer state;
} Instance;

#define FOR_EACH(each, recorder)                                                                   \
  for (const Instance *(each) = (const Instance *)(recorder)->parts->data; (each)->part; (each)++)

gsize calor_tracer_parts_size(CalorTraceFeatures features)
{
  gsize size = 0;

  for (gsize i = 0; i < G_N_ELEMENTS(parts); i++)
    size = MAX(size, features & parts[i]->feature ? parts[i]->shared_size : 0);
  return size;
}

void calor_tracer_parts_start(CalorRecorder *recorder)
{
  const CalorAgentLink *link = recorder->options.agent;

  recorder->parts = g_array_sized_new(TRUE, TRUE, sizeof(Instance), G_N_ELEMENTS(parts));
  for (gsize i = 0; link && i < G_N_ELEMENTS(parts); i++) {
    Instance instance = { parts[i] };
    if (!(link->settings.features & parts[i]->feature))
      continue;
    if (parts[i]->create)
      instance.state =
          parts[i]->create(recorder, calor_channel_part(link->channel, &link->settings));
    g_array_append_val(recorder->parts, instance);
  }
}

void calor_tracer_parts_free(CalorRecorder *recorder)
{
  FOR_EACH(each, recorder)
  {
    if (each->part->free)
      each->part->free(each->state);
  }
  g_array_unref(recorder->parts);
}

gpointer calor_tracer_part_state(const CalorRecorder *recorder, const CalorTracerPart *part)
{
  FOR_EACH(each, recorder)
  {
    if (each->part == part)
      return each->state;
  }
  return NULL;
}

void calor_tracer_parts_start_process(CalorRecorder *recorder, CalorProcess *process,
                                      CalorProcess *origin, gboolean is_fork)
{
  FOR_EACH(each, recorder)
  {
    if (each->part->start_process)
      each->part->start_process(each->state, process, origin, is_fork);
  }
}

gboolean calor_tracer_parts_receive(CalorRecorder *recorder, CalorProcess *process,
                                    const CalorChannelMessage *message)
{
  CalorThread *thread =
      g_hash_table_lookup(process->threads_by_tid, GUINT_TO_POINTER(message->header.tid));

  FOR_EACH(each, recorder)
  {
    if (each->part->message_kind == message->header.kind && each->part->receive)
      return each->part->receive(each->state, process, thread, message);
  }
  return FALSE;
}

gboolean calor_tracer_parts_store(CalorRecorder *recorder, const CalorStoredEvent *event)
{
  FOR_EACH(each, recorder)
  {
    if (each->part->event_kinds & 1U << event->kind && each->part->store) {
      each->part->store(each->state, event);
      return TRUE;
    }
  }
  return FALSE;
}

void calor_tracer_parts_harvest(CalorRecorder *recorder, guint64 time_ns)
{
  FOR_EACH(each, recorder)
  {
    if (each->part->harvest)
      each->part->harvest(each->state, time_ns);
  }
}

void calor_tracer_parts_end_thread(CalorRecorder *recorder, const CalorTracedThread *traced,
                                   guint64 time_ns)
{
  FOR_EACH(each, recorder)
  {
    if (each->part->end_thread)
      each->part->end_thread(each->state, traced, time_ns);
  }
}

void calor_tracer_parts_end_process(CalorRecorder *recorder, CalorProcess *process, guint64 time_ns)
{
  FOR_EACH(each, recorder)
  {
    if (each->part->end_process)
      each->part->end_process(each->state, process, time_ns);
  }
}

void calor_tracer_parts_finish(CalorRecorder *recorder)
{
  FOR_EACH(each, recorder)
  {
    if (each->part->finish)
      each->part->finish(each->state);
  }
}
