#include "io-events.h"

#include "sw/agent-warnings.h"

enum {
  MAX_SIZE_CLASS = 64,
  /* In place of an operation: the amounts from CALOR_TRACE_BYTES on are the kernel's counters. */
  ACCOUNT = (1 << CALOR_WIRE_IO_CLASS_SHIFT) - 1,
};

#define SAME(a, b) G_STATIC_ASSERT((int)(a) == (int)(b))
SAME(CALOR_WIRE_IO_READ, CALOR_IO_READ);
SAME(CALOR_WIRE_IO_WRITE, CALOR_IO_WRITE);
SAME(CALOR_WIRE_IO_SYNC, CALOR_IO_SYNC);
SAME(CALOR_WIRE_IO_POLL, CALOR_IO_POLL);
SAME(CALOR_WIRE_IO_OPEN, CALOR_IO_OPEN);
SAME(CALOR_WIRE_IO_BYTES_READ, CALOR_ACCOUNT_READ);
SAME(CALOR_WIRE_IO_BYTES_WRITTEN, CALOR_ACCOUNT_WRITTEN);
SAME(CALOR_WIRE_IO_STORAGE_READ, CALOR_ACCOUNT_STORAGE_READ);
SAME(CALOR_WIRE_IO_STORAGE_WRITTEN, CALOR_ACCOUNT_STORAGE_WRITTEN);
SAME(CALOR_WIRE_IO_MAJOR_FAULTS, CALOR_ACCOUNT_MAJOR_FAULTS);
SAME(CALOR_WIRE_IO_N_COUNTERS, CALOR_N_ACCOUNT_VALUES);
G_STATIC_ASSERT(CALOR_TRACE_BYTES + CALOR_WIRE_IO_N_COUNTERS <= CALOR_TRACE_N_AMOUNTS);

void calor_io_events_store(CalorRecorder *recorder, const CalorStoredEvent *event)
{
  const gint64 *amounts = (const gint64 *)event->amounts;
  const gint64 values[CALOR_N_IO_VALUES] = {
    [CALOR_IO_TIME] = amounts[CALOR_TRACE_TIME],
    [CALOR_IO_COUNT] = amounts[CALOR_TRACE_COUNT],
    [CALOR_IO_STATE] = event->state,
    [CALOR_IO_BYTES] = amounts[CALOR_TRACE_BYTES],
    [CALOR_IO_OPERATION] = calor_wire_io_operation(event->function),
    [CALOR_IO_SIZE_CLASS] = event->function >> CALOR_WIRE_IO_CLASS_SHIFT,
    [CALOR_IO_TASK] = event->task,
  };
  gboolean is_account = event->function == ACCOUNT;

  if (!is_account
      && (values[CALOR_IO_OPERATION] >= CALOR_N_IO_OPERATIONS
          || values[CALOR_IO_SIZE_CLASS] > MAX_SIZE_CLASS)) {
    calor_agent_warn(recorder, CALOR_AGENT_TRACE_OVERWRITTEN);
    return;
  }
  calor_stream_writer_add_event(
      recorder->options.writer, is_account ? &calor_event_io_account : &calor_event_io,
      &(CalorEvent){ event->start_ns, event->end_ns - event->start_ns, event->thread, CALOR_NO_CPU,
                     event->stack, event->object,
                     is_account ? amounts + CALOR_TRACE_BYTES : values });
}

static CalorStoredEvent sum_over(CalorIoSpan span, guint32 function)
{
  return (CalorStoredEvent){
    .kind = CALOR_TRACE_IO_CALL,
    .thread = span.thread,
    .function = function,
    .state = CALOR_WAIT_SUMMED,
    .start_ns = MIN(span.start_ns, span.end_ns),
    .end_ns = span.end_ns,
  };
}

void calor_io_events_add_account(CalorRecorder *recorder, CalorIoSpan span,
                                 const CalorWireIoCounters *gain)
{
  CalorStoredEvent event = sum_over(span, ACCOUNT);

  memcpy(event.amounts + CALOR_TRACE_BYTES, gain->of, sizeof gain->of);
  calor_tracer_store(recorder, event);
}

void calor_io_events_add_sum(CalorRecorder *recorder, CalorIoSpan span, guint32 stack,
                             guint32 object, CalorIoOperation operation, guint64 amount)
{
  CalorStoredEvent event = sum_over(span, operation);

  event.stack = stack;
  event.object = object;
  event.amounts[operation == CALOR_IO_FAULT ? CALOR_TRACE_COUNT : CALOR_TRACE_BYTES] = amount;
  calor_tracer_store(recorder, event);
}
