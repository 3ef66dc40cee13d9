/* Frames, and the tasks that do not nest. Any thread may end one, and finds it by its id. */
#include "system-calls.h"
#include "tasks.h"

enum {
  N_SETS = 4096,
  N_WAYS = 32,
  /* What a key is while it belongs to no span. The others are odd. */
  FREE = 0,
  BUSY = 2,
  FRAME_GAP_NS = 20000,
  BURST_FRAMES = 2048,
  SLOW_FRAME_NS = 1000000,
  CLASS_BITS = 3, /* the frames of a sum are within an eighth of one another */
};

typedef struct {
  CalorWireOpenEvent hidden; /* serves unless it is shown */
  CalorWireSpan *shown;
} Span;

typedef struct {
  _Atomic uint64_t keys[N_SETS][N_WAYS];
  Span spans[N_SETS][N_WAYS];
} Table;

static _Atomic(Table *) own_table;
static _Atomic uint64_t frames_spent_ns;

static Table *get_table(void)
{
  Table *none = NULL, *made = own_table ? NULL : calor_map_zeros(sizeof *made);

  if (made && !atomic_compare_exchange_strong(&own_table, &none, made))
    calor_syscall(SYS_munmap, made, sizeof *made);
  return own_table;
}

void calor_tasks_forget_spans(void)
{
  Table *table = atomic_exchange(&own_table, NULL);

  if (table)
    calor_syscall(SYS_munmap, table, sizeof *table);
}

static uint32_t class_of(uint64_t duration_ns)
{
  int n_lost_bits = 63 - __builtin_clzll(duration_ns | 1 << CLASS_BITS) - CLASS_BITS;

  return (n_lost_bits << CLASS_BITS) + (duration_ns >> n_lost_bits);
}

static void emit(CalorTraceEvent *event)
{
  uint64_t duration_ns = event->end_ns - event->start_ns;

  if (event->key.kind != CALOR_TRACE_FRAME) {
    calor_tasks_emit(event);
    return;
  }
  event->key.function = class_of(duration_ns);
  if (duration_ns >= SLOW_FRAME_NS
      || calor_tasks_spend(&frames_spent_ns, FRAME_GAP_NS, BURST_FRAMES, event->end_ns))
    calor_trace_log(event, NULL, 0);
  else
    calor_trace_sum(event);
}

static CalorTraceKey describe(CalorSpanKind kind, uint32_t object, CalorCallSite site)
{
  return (CalorTraceKey){ kind == CALOR_SPAN_FRAME ? CALOR_TRACE_FRAME : CALOR_TRACE_IN_TASK,
                          calor_trace_stack(NULL, site), object, .tid = calor_trace_tid() };
}

void calor_tasks_add_span(CalorSpanKind kind, uint32_t object, CalorCallSite site,
                          uint64_t start_ns, uint64_t end_ns)
{
  CalorTraceEvent event = { describe(kind, object, site), start_ns, end_ns,
                            .amounts = { end_ns - start_ns, 1 } };

  emit(&event);
}

static uint64_t key_of(const CalorSpanId *id)
{
  uint64_t hash = calor_hash_step(CALOR_HASH_SEED, (uint64_t)id->kind << 32 | id->scope);

  for (int i = 0; i < 3; i++)
    hash = calor_hash_step(hash, id->id[i]);
  return hash | 1;
}

static size_t set_of(uint64_t key)
{
  return (key >> 32) % N_SETS;
}

/* Makes the first way that holds `wanted` busy, and returns it; or -1. */
static int take_way(_Atomic uint64_t *keys, uint64_t wanted)
{
  for (int way = 0; way < N_WAYS; way++) {
    uint64_t found = atomic_load_explicit(&keys[way], memory_order_relaxed);
    if (found == wanted && atomic_compare_exchange_strong(&keys[way], &found, BUSY))
      return way;
  }
  return -1;
}

static void open_span(Span *span, CalorTraceKey key, bool is_moment, uint64_t time_ns)
{
  CalorWireTasks *shared = calor_tasks_shared();
  uint32_t owner = calor_tasks_owner();
  int index = calor_bitmap_claim(shared->claimed_spans, CALOR_MAX_SHOWN_SPANS);

  span->shown = index < 0 ? NULL : &shared->spans[index];
  calor_trace_open_event(span->shown ? &span->shown->event : &span->hidden, key, is_moment,
                         time_ns != 0 ? time_ns : calor_trace_now(), true);
  if (span->shown)
    atomic_store_explicit(&span->shown->owner, owner, memory_order_release);
  else
    calor_trace_warn("more than 16,384 frames and overlapped tasks were open at once; of the "
                     "further ones, those that never ended are missing");
}

static void close_span(Span *span, uint64_t end_ns)
{
  CalorWireTasks *shared = calor_tasks_shared();
  uint32_t owner = calor_tasks_owner();
  CalorTraceEvent event;

  /* The collector takes it when it believes that the process is gone. */
  if (span->shown && !atomic_compare_exchange_strong(&span->shown->owner, &owner, 0))
    return;

  bool is_left =
      calor_trace_close_event(span->shown ? &span->shown->event : &span->hidden, end_ns, &event);
  if (span->shown)
    calor_bitmap_release(shared->claimed_spans, span->shown - shared->spans);
  if (is_left)
    emit(&event);
}

void calor_tasks_begin_span(const CalorSpanId *id, uint32_t object, CalorCallSite site,
                            uint64_t time_ns)
{
  Table *table = get_table();
  uint64_t key = key_of(id);
  size_t set = set_of(key);
  int way = table ? take_way(table->keys[set], key) : -1;
  bool is_repeated = way >= 0, is_moment = id->kind == CALOR_SPAN_EVENT;

  if (table && !is_repeated)
    way = take_way(table->keys[set], FREE);
  if (way < 0) {
    calor_tasks_count_fault(CALOR_TASK_FAULT_TOO_MANY);
    return;
  }

  Span *span = &table->spans[set][way];
  if (is_repeated && is_moment)
    close_span(span, 0);
  if (is_repeated && !is_moment)
    calor_tasks_count_fault(CALOR_TASK_FAULT_REPEATED_BEGIN);
  else
    open_span(span, describe(id->kind, object, site), is_moment, time_ns);
  atomic_store_explicit(&table->keys[set][way], key, memory_order_release);
}

void calor_tasks_end_span(const CalorSpanId *id, uint64_t time_ns)
{
  uint64_t end_ns = time_ns != 0 ? time_ns : calor_trace_now(), key = key_of(id);
  Table *table = own_table;
  size_t set = set_of(key);
  int way = table ? take_way(table->keys[set], key) : -1;

  if (way < 0) {
    calor_tasks_count_fault(CALOR_TASK_FAULT_UNMATCHED_END);
    return;
  }
  if (!calor_trace_self())
    calor_tasks_count_fault(CALOR_TASK_FAULT_UNKNOWN_THREAD);
  close_span(&table->spans[set][way], end_ns);
  atomic_store_explicit(&table->keys[set][way], FREE, memory_order_release);
}
