/* Writes the events of input and output into the stream. */
#pragma once

#include "resource-events.h"
#include "tracer/tracer-private.h"
#include "wire-io.h"

/* For what calor_tracer_store() has left of an agent's event, or of one of those below. */
void calor_io_events_store(CalorRecorder *recorder, const CalorStoredEvent *event);

/* A thread of the stream, and a stretch of its time. */
typedef struct {
  guint32 thread;
  guint64 start_ns, end_ns;
} CalorIoSpan;

/* These leave out what fell into pauses. */
void calor_io_events_add_account(CalorRecorder *recorder, CalorIoSpan span,
                                 const CalorWireIoCounters *gain);
/* `amount` is of bytes, or of faults. */
void calor_io_events_add_sum(CalorRecorder *recorder, CalorIoSpan span, guint32 stack,
                             guint32 object, CalorIoOperation operation, guint64 amount);
