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

static CalorWireSumTable *own_sum_table(CalorThreadTrace *trace, int number)
{
  if (trace->sum_tables[number])
    return trace->sum_tables[number];

  CalorWireBoards *boards = calor_channel_boards(calor_agent.channel);
  int index = calor_bitmap_claim(boards->claimed_sum_tables, CALOR_MAX_SUM_TABLES);
  if (index >= 0) {
    trace->sum_tables[number] = &boards->sum_tables[index];
    trace->board->sum_tables[number] = index + 1;
  }
  return trace->sum_tables[number];
}

static bool is_same_key(const CalorTraceKey *a, const CalorTraceKey *b)
{
  return a->stack == b->stack && a->object == b->object && a->kind == b->kind
         && a->region == b->region && a->tid == b->tid && a->function == b->function
         && a->ranks == b->ranks && a->task == b->task;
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

static bool add_to_sum(CalorWireSumTable *table, const CalorTraceEvent *event)
{
  const CalorTraceKey *key = &event->key;
  uint64_t hash =
      calor_hash_step(calor_hash_step(CALOR_HASH_SEED + ((uint64_t)key->task << 8 | key->kind),
                                      (uint64_t)key->stack << 32 | key->object),
                      (uint64_t)key->region << 32 | key->tid);

  hash = calor_hash_step(hash, (uint64_t)key->function << 32 | (uint32_t)key->ranks);
  for (int i = 0; table && i < FEW_PROBES; i++) {
    uint32_t place = ((hash >> 32) + i) % CALOR_SUMS_PER_TABLE;
    CalorTraceEvent *sum = &table->sums[place];
    uint8_t state = atomic_load_explicit(&table->states[place], memory_order_relaxed);
    if (state == CALOR_SUM_BUSY || (state == CALOR_SUM_FILLED && !is_same_key(&sum->key, key))
        || !atomic_compare_exchange_strong(&table->states[place], &state, CALOR_SUM_BUSY))
      continue;
    if (state == CALOR_SUM_FREE)
      *sum = (CalorTraceEvent){ *key, event->start_ns, .lacks_pauses = true };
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

/* A sum cannot be cut at the edges of a pause later, so its parts are cut now. Returns whether
 * anything is left. */
static bool leave_out_pauses(CalorTraceEvent *event)
{
  uint64_t whole_ns = calor_later(event->end_ns - event->start_ns, 1);
  uint64_t unpaused_ns =
      calor_channel_unpaused_ns(calor_agent.channel, event->start_ns, event->start_ns + whole_ns);
  double share = (double)unpaused_ns / (double)whole_ns;

  for (int i = 0; unpaused_ns < whole_ns && i < CALOR_TRACE_N_AMOUNTS; i++) {
    if (calor_trace_is_time(event->key.kind, i))
      event->amounts[i] = (uint64_t)(share * (double)event->amounts[i] + 0.5);
  }
  return unpaused_ns > 0;
}

static bool sum_event(CalorThreadTrace *trace, const CalorTraceEvent *given)
{
  bool has_pauses = atomic_load_explicit(&calor_agent.channel->n_edges, memory_order_relaxed) != 0;

  /* Copying an event that was written just now stalls the processor. */
  if (!has_pauses && add_to_sum(own_sum_table(trace, 0), given))
    return true;

  CalorTraceEvent event = *given;
  if (has_pauses && (!leave_out_pauses(&event) || add_to_sum(own_sum_table(trace, 0), &event)))
    return true;

  /* A program may go through thousands of files between two harvests, each with few calls. */
  if (event.key.kind == CALOR_TRACE_IO_CALL && log_event(given))
    return true;

  /* With more stacks than sums, the stack is given up before the time is. */
  event.key.stack = 0;
  for (int i = 1; i < CALOR_TABLES_PER_THREAD; i++) {
    if (add_to_sum(own_sum_table(trace, i), &event)) {
      calor_trace_warn_of_cut_stacks();
      return true;
    }
  }
  return false;
}

/* Returns the event, or `copy` if it had to be changed. */
static const CalorTraceEvent *in_task(const CalorTraceEvent *event, uint32_t task,
                                      CalorTraceEvent *copy)
{
  if (task == 0 || event->key.task != 0 || event->key.tid != 0)
    return event;
  *copy = *event;
  copy->key.task = task;
  return copy;
}

static void emit(const CalorTraceEvent *given, bool may_log)
{
  CalorThreadTrace *trace = calor_trace_self();
  if (!trace)
    return;

  CalorTraceEvent copy;
  const CalorTraceEvent *event = in_task(given, trace->context.task, &copy);
  if (!(may_log && is_worth_logging(trace, event) && log_event(event)) && !sum_event(trace, event)
      && !log_event(event))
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
  CalorTraceEvent copy;
  const CalorTraceEvent *placed = in_task(event, calor_trace_task(), &copy);

  if (!calor_trace_send(CALOR_WIRE_EVENT, placed, sizeof *placed, detail, detail_size))
    calor_trace_sum(event);
}
