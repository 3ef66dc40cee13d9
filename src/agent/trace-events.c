/* Logs an event as a message, or adds it to one of its thread's sums. */
#include "trace-private.h"

enum {
  /* So many may come at once after a quiet spell. */
  BURST_EVENTS = 64,
  ALWAYS_LOGGED_NS = 50000000,
  FEW_PROBES = 16,
};

uint64_t calor_trace_log_gap_ns(void)
{
  const CalorWireBoards *boards = calor_channel_boards(calor_agent.channel);
  return atomic_load_explicit(&boards->log_gap_ns, memory_order_relaxed);
}

static bool is_worth_logging(CalorThreadTrace *trace, const CalorTraceEvent *event)
{
  uint64_t gap_ns = calor_trace_log_gap_ns();
  uint64_t duration_ns = event->end_ns - event->start_ns;

  if (trace->next_log_ns > event->end_ns + BURST_EVENTS * gap_ns)
    return duration_ns >= gap_ns || duration_ns >= ALWAYS_LOGGED_NS;
  trace->next_log_ns = calor_later(trace->next_log_ns, event->end_ns) + gap_ns;
  return true;
}

static CalorWireSumTable *own_sum_table(CalorThreadTrace *trace)
{
  CalorWireBoards *boards = calor_channel_boards(calor_agent.channel);
  int index =
      trace->sum_table ? -1 : calor_bitmap_claim(boards->claimed_sum_tables, CALOR_MAX_SUM_TABLES);

  if (index >= 0) {
    trace->sum_table = &boards->sum_tables[index];
    trace->board->sum_table = index + 1;
  }
  return trace->sum_table;
}

static bool is_same_key(const CalorTraceKey *a, const CalorTraceKey *b)
{
  return a->stack == b->stack && a->object == b->object && a->kind == b->kind
         && a->region == b->region && a->tid == b->tid && a->function == b->function
         && a->ranks == b->ranks;
}

static void add(CalorTraceEvent *sum, const CalorTraceEvent *event)
{
  if (event->start_ns < sum->start_ns)
    sum->start_ns = event->start_ns;
  sum->end_ns = calor_later(sum->end_ns, event->end_ns);
  if (event->team_size > sum->team_size)
    sum->team_size = event->team_size;
  for (int i = 0; i < CALOR_TRACE_N_AMOUNTS; i++)
    sum->amounts[i] += event->amounts[i];
}

static bool add_to_sum(CalorWireSumTable *table, const CalorTraceEvent *event,
                       const CalorTraceKey *key, int n_probes)
{
  uint64_t hash = calor_hash_step(
      calor_hash_step(CALOR_HASH_SEED + key->kind, (uint64_t)key->stack << 32 | key->object),
      (uint64_t)key->region << 32 | key->tid);

  hash = calor_hash_step(hash, (uint64_t)key->function << 32 | (uint32_t)key->ranks);
  for (int i = 0; table && i < n_probes; i++) {
    uint32_t place = ((hash >> 32) + i) % CALOR_SUMS_PER_TABLE;
    CalorTraceEvent *sum = &table->sums[place];
    uint8_t state = atomic_load_explicit(&table->states[place], memory_order_relaxed);
    if (state == CALOR_SUM_BUSY || (state == CALOR_SUM_FILLED && !is_same_key(&sum->key, key))
        || !atomic_compare_exchange_strong(&table->states[place], &state, CALOR_SUM_BUSY))
      continue;
    if (state == CALOR_SUM_FREE)
      *sum = (CalorTraceEvent){ *key, event->start_ns };
    add(sum, event);
    atomic_store_explicit(&table->states[place], CALOR_SUM_FILLED, memory_order_release);
    return true;
  }
  return false;
}

static bool log_event(const CalorTraceEvent *event)
{
  if (calor_trace_send(CALOR_WIRE_EVENT, event, sizeof *event, NULL, 0))
    return true;
  calor_agent_check_collector();
  return false;
}

static void emit(const CalorTraceEvent *event, bool may_log)
{
  CalorThreadTrace *trace = calor_trace_self();

  if (!trace || !calor_trace_wants(CALOR_TRACE_EVENTS)
      || (may_log && is_worth_logging(trace, event) && log_event(event))
      || add_to_sum(own_sum_table(trace), event, &event->key, FEW_PROBES))
    return;

  /* With more stacks than sums, the stack is given up before the time is. */
  CalorTraceKey key = event->key;
  key.stack = 0;
  if (add_to_sum(trace->sum_table, event, &key, 4 * FEW_PROBES))
    calor_trace_warn_of_cut_stacks();
  else if (!log_event(event))
    atomic_fetch_add(&calor_channel_boards(calor_agent.channel)->n_lost_events, 1);
}

void calor_trace_emit(const CalorTraceEvent *event)
{
  emit(event, true);
}

void calor_trace_sum(const CalorTraceEvent *event)
{
  emit(event, false);
}

void calor_trace_log(const CalorTraceEvent *event, const void *detail, size_t detail_size)
{
  if (!calor_trace_send(CALOR_WIRE_EVENT, event, sizeof *event, detail, detail_size))
    calor_trace_sum(event);
}
