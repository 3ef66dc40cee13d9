/* Chooses which calls, messages and collectives are logged, so that ranks choose alike without a
 * word. A budget that is overspent does not close: it raises a level, and each level lets through a
 * half of what the one below it does. */
#include "mpi-call.h"
#include "trace-private.h"

enum {
  /* Each of a thread's budgets grows by an event in this time, or longer among many threads. */
  LEAST_GAP_NS = 2000000,
  BURST_EVENTS = 256,
  EVENTS_PER_LEVEL = 8,
  MAX_LEVEL = 30,
};

typedef struct {
  uint64_t now_ns, gap_ns;
} Pace;

/* The moments up to which each budget is spent. */
static __thread uint64_t calls_ns, draws_ns, quiet_spells_ns;

static unsigned level_of(uint64_t spent_ns, Pace pace)
{
  uint64_t free_ns = pace.now_ns + BURST_EVENTS * pace.gap_ns;
  if (spent_ns <= free_ns)
    return 0;

  uint64_t level = 1 + (spent_ns - free_ns) / (EVENTS_PER_LEVEL * pace.gap_ns);
  return level < MAX_LEVEL ? level : MAX_LEVEL;
}

static bool spend_if(bool is_chosen, uint64_t *spent_ns, Pace pace)
{
  if (is_chosen)
    *spent_ns = calor_later(*spent_ns, pace.now_ns) + pace.gap_ns;
  return is_chosen;
}

static bool is_drawn(const CalorMpiPart *part, Pace pace)
{
  uint64_t hash = calor_hash_step(CALOR_MPI_HASH_SEED, part->identity.communicator);

  /* Peers stay out of it, so that a call that waits for several is drawn as a whole. */
  hash = calor_hash_step(calor_hash_step(hash, part->identity.sequence), 0);
  return spend_if((hash >> 32) % (UINT64_C(1) << level_of(draws_ns, pace)) == 0, &draws_ns, pace);
}

static bool ends_quiet_spell(const CalorMpiPart *part, Pace pace)
{
  return part->quiet_ns >= LEAST_GAP_NS
         && spend_if(part->quiet_ns >> level_of(quiet_spells_ns, pace) >= LEAST_GAP_NS,
                     &quiet_spells_ns, pace);
}

void calor_mpi_add_part(CalorMpiCall *call, const CalorMpiPart *part, CalorMpiSeries *series)
{
  if (!series)
    return;

  CalorMpiPart *added = &call->parts[call->n_parts++];
  *added = *part;
  added->quiet_ns = calor_later(call->end_ns, series->last_ns) - series->last_ns;
  if (part->is_counted)
    series->last_ns += added->quiet_ns;
}

static bool is_ending(const CalorMpiPart *part)
{
  return part->kind != CALOR_TRACE_MPI_SEND && part->identity.flow != CALOR_WIRE_FLOW_STARTED;
}

/* Returns whether it was logged. */
static bool tell_part(const CalorMpiCall *call, const CalorMpiPart *part, uint64_t time_ns,
                      Pace pace)
{
  const CalorTraceEvent event = {
    { part->kind, call->stack, .function = call->function, .ranks = part->ranks },
    call->start_ns,
    call->end_ns,
    .amounts = { [CALOR_TRACE_TIME] = time_ns,
                 [CALOR_TRACE_COUNT] = part->is_counted,
                 [CALOR_TRACE_BYTES] = part->bytes,
                 [CALOR_TRACE_RECEIVED_BYTES] = part->received_bytes },
  };
  CalorWireMpiIdentity identity = part->identity;

  identity.is_drawn = !ends_quiet_spell(part, pace);
  if (identity.is_drawn && !is_drawn(part, pace)) {
    calor_trace_sum(&event);
    return false;
  }
  calor_trace_log(&event, &identity, sizeof identity);
  return true;
}

void calor_mpi_tell(const CalorMpiCall *call)
{
  const Pace pace = { call->end_ns, calor_later(LEAST_GAP_NS, calor_trace_log_gap_ns()) };
  uint64_t duration_ns = call->end_ns - call->start_ns, left_ns = duration_ns;
  int n_ending = 0;
  bool is_logged = false;
  CalorTraceEvent event;

  for (int i = 0; i < call->n_parts; i++)
    n_ending += is_ending(&call->parts[i]);
  for (int i = 0, n_left = n_ending > 0 ? n_ending : call->n_parts; i < call->n_parts; i++) {
    bool has_share = n_left > 0 && (n_ending == 0 || is_ending(&call->parts[i]));
    uint64_t share_ns = has_share ? left_ns / n_left-- : 0;
    left_ns -= share_ns;
    is_logged |= tell_part(call, &call->parts[i], share_ns, pace);
  }

  if (!calor_trace_end_call(call->end_ns, &event))
    return;
  if (is_logged || duration_ns >= pace.gap_ns
      || spend_if(call->n_parts == 0 && level_of(calls_ns, pace) == 0, &calls_ns, pace))
    calor_trace_log(&event, NULL, 0);
  else
    calor_trace_sum(&event);
}
