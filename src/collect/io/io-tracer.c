/* The tracer's part for input and output. */
#include "io-faults.h"
#include "tracer/tracer-part.h"

typedef struct {
  CalorRecorder *recorder;
  CalorIoAccounts *accounts;
  CalorIoFaults *faults;
} IoTracer;

static gpointer create(CalorRecorder *recorder, void *shared)
{
  IoTracer *self = g_new(IoTracer, 1);
  CalorFaultRings *rings = recorder->options.agent->fault_rings;

  *self = (IoTracer){ recorder, calor_io_accounts_new(recorder, shared, rings->counters_fd) };
  self->faults = calor_io_faults_new(recorder, rings, self->accounts);
  return self;
}

static void free_tracer(gpointer data)
{
  IoTracer *self = data;

  calor_io_faults_free(self->faults);
  calor_io_accounts_free(self->accounts);
  g_free(self);
}

static void start_process(gpointer data, CalorProcess *process, CalorProcess *origin,
                          gboolean is_fork)
{
  const IoTracer *self = data;

  calor_io_faults_start_process(self->faults, process);
  calor_io_accounts_open(self->accounts, process, is_fork ? NULL : origin);
}

static gboolean receive(gpointer data, CalorProcess *process, CalorThread *thread,
                        const CalorChannelMessage *message)
{
  const IoTracer *self = data;
  CalorWireIoReading reading;

  if (message->header.body_size != sizeof reading)
    return FALSE;
  memcpy(&reading, message->body, sizeof reading);
  return calor_io_accounts_take(self->accounts, process, &message->header, &reading);
}

static void store(gpointer data, const CalorStoredEvent *event)
{
  const IoTracer *self = data;

  calor_io_events_store(self->recorder, event);
}

static void harvest(gpointer data, guint64 time_ns)
{
  const IoTracer *self = data;

  calor_io_faults_drain(self->faults, time_ns);
  calor_io_accounts_watch(self->accounts, time_ns);
}

static void end_process(gpointer data, CalorProcess *process, guint64 time_ns)
{
  const IoTracer *self = data;

  calor_io_faults_end_process(self->faults, process, time_ns);
  calor_io_accounts_close(self->accounts, process, time_ns);
}

static void finish(gpointer data)
{
  const IoTracer *self = data;
  int refusal = self->recorder->options.agent->fault_rings->refusal;

  calor_io_accounts_finish(self->accounts);
  if (refusal != 0 && calor_io_accounts_has_unplaced_faults(self->accounts))
    calor_recorder_log(self->recorder, CALOR_LOG_WARNING,
                       "major faults are counted under %s, with no file and no stack, since the "
                       "kernel would not report them (%s); that takes perf_event_open, with "
                       "kernel.perf_event_paranoid at 2 or less, and some locked memory",
                       CALOR_FRAME_UNATTRIBUTED, g_strerror(refusal));
}

const CalorTracerPart calor_io_tracer = {
  .feature = CALOR_TRACE_IO,
  .message_kind = CALOR_WIRE_IO,
  .event_kinds = 1 << CALOR_TRACE_IO_CALL,
  .shared_size = sizeof(CalorWireIoShared),
  .create = create,
  .start_process = start_process,
  .receive = receive,
  .store = store,
  .harvest = harvest,
  .end_process = end_process,
  .finish = finish,
  .free = free_tracer,
};
