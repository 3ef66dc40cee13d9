/* The tracer's part for input and output. */
#include "io-accounts.h"
#include "tracer-part.h"

typedef struct {
  CalorRecorder *recorder;
  CalorIoAccounts *accounts;
} IoTracer;

static gpointer create(CalorRecorder *recorder, void *shared)
{
  IoTracer *self = g_new(IoTracer, 1);

  *self = (IoTracer){ recorder, calor_io_accounts_new(recorder, shared) };
  return self;
}

static void free_tracer(gpointer data)
{
  IoTracer *self = data;

  calor_io_accounts_free(self->accounts);
  g_free(self);
}

static void start_process(gpointer data, CalorProcess *process, CalorProcess *origin,
                          gboolean is_fork)
{
  const IoTracer *self = data;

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

  calor_io_accounts_watch(self->accounts, time_ns);
}

static void end_process(gpointer data, CalorProcess *process, guint64 time_ns)
{
  const IoTracer *self = data;

  calor_io_accounts_close(self->accounts, process, time_ns);
}

static void finish(gpointer data)
{
  const IoTracer *self = data;

  calor_io_accounts_finish(self->accounts);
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
