/* Writes MPI's calls, messages and collectives into the stream. */
#include "mpi-events.h"
#include "sw/agent-warnings.h"
#include "tracer-private.h"

#define NAME(name, role, arguments, form) "MPI_" #name,
static const char *const function_names[] = { CALOR_MPI_FUNCTIONS(NAME) };

static const CalorMpiState states[] = {
  [CALOR_WAIT_ENDED] = CALOR_MPI_LOGGED,
  [CALOR_WAIT_SUMMED] = CALOR_MPI_SUMMED,
  [CALOR_WAIT_CONTINUED] = CALOR_MPI_CONTINUED,
  [CALOR_WAIT_OPEN] = CALOR_MPI_OPEN,
};

static const CalorMpiFlow flows[CALOR_WIRE_N_FLOWS] = {
  [CALOR_WIRE_FLOW_SOME] = CALOR_MPI_FLOW_SOME,
  [CALOR_WIRE_FLOW_ALL] = CALOR_MPI_FLOW_ALL,
  [CALOR_WIRE_FLOW_FROM_ROOT] = CALOR_MPI_FLOW_FROM_ROOT,
  [CALOR_WIRE_FLOW_TO_ROOT] = CALOR_MPI_FLOW_TO_ROOT,
  [CALOR_WIRE_FLOW_STARTED] = CALOR_MPI_FLOW_STARTED,
};

void calor_tracer_store_mpi(CalorRecorder *recorder, const CalorStoredEvent *event)
{
  const gint64 *amounts = (const gint64 *)event->amounts;
  const CalorWireMpiIdentity *identity = &event->identity;
  const CalorEventKind *kind = &calor_event_mpi_call;
  gint64 values[MAX((int)CALOR_N_MPI_MESSAGE_VALUES, (int)CALOR_N_MPI_COLLECTIVE_VALUES)] = {
    [CALOR_MPI_TIME] = amounts[CALOR_TRACE_TIME],
    [CALOR_MPI_COUNT] = amounts[CALOR_TRACE_COUNT],
    [CALOR_MPI_STATE] = identity->is_drawn ? CALOR_MPI_DRAWN : states[event->state],
  };

  if (event->kind == CALOR_TRACE_MPI_COLLECTIVE) {
    kind = &calor_event_mpi_collective;
    values[CALOR_MPI_COLLECTIVE_SENT] = amounts[CALOR_TRACE_BYTES];
    values[CALOR_MPI_COLLECTIVE_RECEIVED] = amounts[CALOR_TRACE_RECEIVED_BYTES];
    values[CALOR_MPI_COLLECTIVE_SIZE] = event->ranks;
    values[CALOR_MPI_COLLECTIVE_COMMUNICATOR] = (gint64)identity->communicator;
    values[CALOR_MPI_COLLECTIVE_SEQUENCE] = (gint64)identity->sequence;
    values[CALOR_MPI_COLLECTIVE_ROOT] = identity->root;
    values[CALOR_MPI_COLLECTIVE_FLOW] = flows[identity->flow];
  } else if (event->kind != CALOR_TRACE_MPI_CALL) {
    kind = event->kind == CALOR_TRACE_MPI_SEND ? &calor_event_mpi_send : &calor_event_mpi_receive;
    values[CALOR_MPI_MESSAGE_BYTES] = amounts[CALOR_TRACE_BYTES];
    values[CALOR_MPI_MESSAGE_PEER] = event->ranks;
    values[CALOR_MPI_MESSAGE_COMMUNICATOR] = (gint64)identity->communicator;
    values[CALOR_MPI_MESSAGE_SEQUENCE] = (gint64)identity->sequence;
    values[CALOR_MPI_MESSAGE_TAG] = identity->tag;
  }
  calor_tracer_add_event(recorder, kind,
                         (CalorEvent){ event->start_ns, event->end_ns - event->start_ns,
                                       event->thread, CALOR_NO_CPU, event->stack, event->object,
                                       values },
                         event->task);
}

static guint32 function_object(CalorRecorder *recorder, CalorMpiFunction function)
{
  guint32 *object = &recorder->tracer->mpi_functions[function];

  if (*object == 0)
    *object = calor_stream_writer_add_object(recorder->options.writer, CALOR_OBJECT_MPI_FUNCTION,
                                             function_names[function], 0, 0);
  return *object;
}

void calor_tracer_write_mpi(CalorRecorder *recorder, CalorThread *thread,
                            const CalorTraceEvent *event, CalorWaitState state,
                            const CalorWireMpiIdentity *identity)
{
  const CalorTraceKey *key = &event->key;
  CalorStoredEvent stored;

  if (key->kind < CALOR_TRACE_MPI_CALL || key->function >= CALOR_N_MPI_FUNCTIONS
      || key->ranks < CALOR_WIRE_NO_RANK || (identity && identity->flow >= CALOR_WIRE_N_FLOWS)) {
    calor_agent_warn(recorder, CALOR_AGENT_TRACE_OVERWRITTEN);
    return;
  }
  /* One that found no room among the sums comes as a message. */
  if (!identity && key->kind != CALOR_TRACE_MPI_CALL)
    state = CALOR_WAIT_SUMMED;
  if (!calor_tracer_translate(recorder, thread, event, state, &stored))
    return;

  stored.object = function_object(recorder, key->function);
  stored.ranks = key->ranks;
  stored.identity = identity ? *identity : (CalorWireMpiIdentity){ .root = CALOR_MPI_NO_RANK };
  recorder->tracer->has_met_mpi = TRUE;
  calor_tracer_store(recorder, stored);
}
