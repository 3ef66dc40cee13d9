/* Keeps a ledger for each process that traces its memory, and paces their reading. */
#include "clocks.h"
#include "memory-ledger.h"
#include "sw/agent-warnings.h"
#include "tracer/tracer-part.h"

typedef struct {
  CalorMemoryRun run;
  GHashTable *ledgers; /* by CalorProcess */
  guint64 next_levels_ns, next_sites_ns;
} MemoryTracer;

static gpointer create(CalorRecorder *recorder, void *shared)
{
  MemoryTracer *self = g_new0(MemoryTracer, 1);

  self->run = (CalorMemoryRun){ recorder, shared, calor_runtime_blocks_new() };
  self->ledgers = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)calor_memory_ledger_free);
  return self;
}

static void free_tracer(gpointer data)
{
  MemoryTracer *self = data;

  g_hash_table_unref(self->ledgers);
  calor_runtime_blocks_free(self->run.runtime_blocks);
  g_free(self);
}

static void end_process(gpointer data, CalorProcess *process, guint64 time_ns)
{
  MemoryTracer *self = data;
  CalorMemoryLedger *ledger = g_hash_table_lookup(self->ledgers, process);

  if (ledger)
    calor_memory_ledger_close(ledger, time_ns);
  g_hash_table_remove(self->ledgers, process);
}

static gboolean receive(gpointer data, CalorProcess *process, CalorThread *thread,
                        const CalorChannelMessage *message)
{
  MemoryTracer *self = data;
  guint64 time_ns = MAX(MIN(message->header.time_ns, calor_monotonic_ns()), process->start_ns);
  CalorWireLedgerClaim claim;

  if (message->header.body_size != sizeof claim)
    return FALSE;
  memcpy(&claim, message->body, sizeof claim);
  if (claim.ledger >= CALOR_MAX_LEDGERS)
    return FALSE;

  /* Under the kernel's sampler, the record of an exec can be lost. */
  end_process(self, process, time_ns);
  if (thread)
    g_hash_table_insert(self->ledgers, process,
                        calor_memory_ledger_new(&self->run, thread, claim.ledger,
                                                message->header.process.pid_namespace == 0,
                                                time_ns));
  else
    calor_agent_warn(self->run.recorder, CALOR_AGENT_TRACE_LOST);
  return TRUE;
}

static void store_if_due(const MemoryTracer *self, guint64 (*store)(CalorMemoryLedger *, guint64),
                         guint64 *due_ns, guint64 time_ns)
{
  GHashTableIter iter;

  if (time_ns < *due_ns)
    return;
  *due_ns = time_ns;
  g_hash_table_iter_init(&iter, self->ledgers);
  for (gpointer process, ledger; g_hash_table_iter_next(&iter, &process, &ledger);) {
    /* The rest of one that is ending is stored when the time of its end is known. */
    if (!((const CalorProcess *)process)->is_ending)
      *due_ns += store(ledger, time_ns);
  }
}

static void harvest(gpointer data, guint64 time_ns)
{
  MemoryTracer *self = data;

  store_if_due(self, calor_memory_ledger_store_level, &self->next_levels_ns, time_ns);
  store_if_due(self, calor_memory_ledger_store_sites, &self->next_sites_ns, time_ns);
}

const CalorTracerPart calor_memory_tracer = {
  .feature = CALOR_TRACE_MEMORY,
  .message_kind = CALOR_WIRE_MEMORY,
  .shared_size = sizeof(CalorWireMemory),
  .create = create,
  .receive = receive,
  .harvest = harvest,
  .end_process = end_process,
  .free = free_tracer,
};
