/* The parts of the tracer that have a folder of their own, each with its counterpart in the agent.
 * A part has one state for a run. Any of its functions may be NULL. */
#pragma once

#include "tracer-private.h"

typedef struct {
  CalorTraceFeatures feature; /* a run without it has no such part */
  CalorWireKind message_kind;
  guint event_kinds; /* a bit for each CalorTraceKind that it stores */
  gsize shared_size; /* at calor_channel_part(); a run has one part at most that asks for any */

  /* `shared` is that memory. */
  gpointer (*create)(CalorRecorder *recorder, void *shared);
  /* `origin` is the process that forked it, or the image that it replaces, or NULL. */
  void (*start_process)(gpointer self, CalorProcess *process, CalorProcess *origin,
                        gboolean is_fork);
  /* Returns FALSE for a message that no agent can have written. `thread` is NULL when the news of
   * its start was lost. */
  gboolean (*receive)(gpointer self, CalorProcess *process, CalorThread *thread,
                      const CalorChannelMessage *message);
  /* What calor_tracer_store() has left of an event. */
  void (*store)(gpointer self, const CalorStoredEvent *event);
  /* After each harvest of the boards. */
  void (*harvest)(gpointer self, guint64 time_ns);
  /* While it still has its board. */
  void (*end_thread)(gpointer self, const CalorTracedThread *traced, guint64 time_ns);
  /* After the last of its threads. */
  void (*end_process)(gpointer self, CalorProcess *process, guint64 time_ns);
  /* After the last of the processes. */
  void (*finish)(gpointer self);
  GDestroyNotify free;
} CalorTracerPart;

extern const CalorTracerPart calor_python_tracer, calor_task_tracer, calor_io_tracer,
    calor_memory_tracer, calor_block_tracer;

/* NULL when the run has no such part. */
gpointer calor_tracer_part_state(const CalorRecorder *recorder, const CalorTracerPart *part);

/* For the rest of the tracer. These two return FALSE when no part takes it. */
gboolean calor_tracer_parts_receive(CalorRecorder *recorder, CalorProcess *process,
                                    const CalorChannelMessage *message);
gboolean calor_tracer_parts_store(CalorRecorder *recorder, const CalorStoredEvent *event);
void calor_tracer_parts_harvest(CalorRecorder *recorder, guint64 time_ns);
void calor_tracer_parts_end_thread(CalorRecorder *recorder, const CalorTracedThread *traced,
                                   guint64 time_ns);
void calor_tracer_parts_finish(CalorRecorder *recorder);
