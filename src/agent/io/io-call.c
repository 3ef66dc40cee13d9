#include "io-call.h"

#include "io-account.h"
#include "trace-private.h"

bool calor_io_is_traced(void)
{
  return calor_trace_wants(CALOR_TRACE_IO) && calor_trace_self();
}

static const CalorWireOpenEvent *call_on_board(void)
{
  const CalorThreadTrace *trace = calor_trace_self();
  return trace && trace->board->call.from_ns != 0 ? &trace->board->call : NULL;
}

void calor_io_begin(CalorIoCall *call, CalorWireIoOperation operation, uint32_t object,
                    uint64_t n_asked)
{
  uint32_t size_class = n_asked == 0 ? 0 : 64 - __builtin_clzll(n_asked);

  call->key = (CalorTraceKey){
    .kind = CALOR_TRACE_IO_CALL,
    .stack = calor_trace_stack(call->function, call->site),
    .object = object,
    .function = operation | size_class << CALOR_WIRE_IO_CLASS_SHIFT,
  };
  /* The board stays with a call of MPI, or with the one that a signal handler has interrupted. */
  call->is_on_board = !call_on_board();
  call->start_ns = calor_trace_now();
  if (call->is_on_board)
    calor_trace_begin_call(call->key, call->start_ns);
}

static void emit(CalorTraceEvent *event, int direction, int64_t n_moved, CalorIoCounting counting)
{
  event->amounts[CALOR_TRACE_BYTES] = n_moved > 0 ? n_moved : 0;
  calor_trace_emit(event);
  if (n_moved > 0 && counting == CALOR_IO_COUNTED)
    calor_io_account_add(direction, n_moved);
}

void calor_io_tell(CalorIoCall *call, int64_t n_moved, CalorIoCounting counting)
{
  CalorTraceEvent event = { call->key, call->start_ns, call->end_ns,
                            .amounts = { call->end_ns - call->start_ns, 1 } };

  /* A call that was taken for abandoned has been told already, but for its bytes. */
  if (call->is_on_board && !calor_trace_end_call(call->end_ns, &event))
    event = (CalorTraceEvent){ .start_ns = call->end_ns, .end_ns = call->end_ns };
  event.key = call->key;
  emit(&event,
       calor_wire_io_operation(call->key.function) == CALOR_WIRE_IO_WRITE
           ? CALOR_WIRE_IO_BYTES_WRITTEN
           : CALOR_WIRE_IO_BYTES_READ,
       n_moved, counting);
}

void calor_io_tell_source(const CalorIoCall *call, uint32_t object, int64_t n_moved,
                          CalorIoCounting counting)
{
  CalorTraceEvent event = { call->key, call->start_ns, call->end_ns,
                            .amounts[CALOR_TRACE_COUNT] = 1 };

  event.key.object = object;
  event.key.function += CALOR_WIRE_IO_READ - calor_wire_io_operation(call->key.function);
  emit(&event, CALOR_WIRE_IO_BYTES_READ, n_moved, counting);
}

void calor_io_abandon(void)
{
  const CalorWireOpenEvent *open = call_on_board();
  CalorTraceEvent event;

  if (open && open->key.kind == CALOR_TRACE_IO_CALL
      && calor_trace_end_call(calor_trace_now(), &event))
    calor_trace_emit(&event);
}
