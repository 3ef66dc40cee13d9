/* A counter lives in shared memory. Its changes are sent as far as a budget allows, and the
 * collector fetches the last of the others and the extremes, so that neither is lost. */
#include "tasks.h"

#include <math.h>

enum {
  GAP_NS = 100000,
  BURST_CHANGES = 1024,
};

/* By object: the place in shared memory, counted from 1. */
static _Atomic uint16_t places[CALOR_WIRE_MAX_IDS + 1];
static _Atomic bool has_counters;
static _Atomic uint64_t spent_ns;

static uint16_t claim(uint32_t object, CalorCounterValue value)
{
  CalorWireTasks *shared = calor_tasks_shared();
  int index = calor_bitmap_claim(shared->claimed_counters, CALOR_MAX_COUNTERS);

  if (index < 0) {
    calor_trace_warn("there were more than 16,384 counters at once; further ones are missing");
    return 0;
  }

  CalorWireCounter *counter = &shared->counters[index];
  counter->object = object;
  counter->form = value.form;
  counter->bits = value.bits;
  counter->untold_ns = 0;
  counter->least = (CalorWireExtreme){ INFINITY };
  counter->most = (CalorWireExtreme){ -INFINITY };
  counter->owner = calor_tasks_owner();
  has_counters = true;
  return index + 1;
}

/* Its first change decides its form. The collector frees one that has lost a race. */
static CalorWireCounter *find(uint32_t object, CalorWireCounterForm form)
{
  uint16_t none = 0;

  if (object != 0 && places[object] == 0)
    atomic_compare_exchange_strong(&places[object], &none,
                                   claim(object, (CalorCounterValue){ form }));
  return places[object] != 0 ? &calor_tasks_shared()->counters[places[object] - 1] : NULL;
}

static uint64_t bits_of(double real)
{
  const union {
    double real;
    uint64_t bits;
  } value = { real };

  return value.bits;
}

static uint64_t convert(CalorCounterValue value, uint32_t form)
{
  double real = calor_counter_value(value.form, value.bits);

  if ((value.form == CALOR_COUNTER_REAL) == (form == CALOR_COUNTER_REAL))
    return value.bits;
  if (form == CALOR_COUNTER_REAL)
    return bits_of(real);
  return real > (double)INT64_MIN && real < (double)INT64_MAX ? (uint64_t)(int64_t)real : 0;
}

static void push_extreme(CalorWireExtreme *extreme, double sign, double value, uint64_t untold_ns)
{
  double old = atomic_load_explicit(&extreme->value, memory_order_relaxed);

  while (sign * value > sign * old && isfinite(value)) {
    if (atomic_compare_exchange_weak(&extreme->value, &old, value)) {
      atomic_store_explicit(&extreme->untold_ns, untold_ns, memory_order_release);
      return;
    }
  }
}

static void tell(CalorWireCounter *counter, uint64_t bits, uint64_t time_ns)
{
  uint64_t now_ns = calor_trace_now();
  const CalorWireTaskNews news = { CALOR_TASKS_COUNTER, counter->object,
                                   time_ns != 0 ? time_ns : now_ns,
                                   calor_counter_value(counter->form, bits) };
  bool is_running = calor_agent.channel->state == CALOR_CHANNEL_RUNNING;
  /* Another thread's change may have come between this one and its time. */
  bool is_told = is_running && calor_tasks_spend(&spent_ns, GAP_NS, BURST_CHANGES, now_ns)
                 && calor_trace_send(CALOR_WIRE_TASKS, &news, sizeof news, NULL, 0)
                 && counter->bits == bits;

  if (is_running) {
    push_extreme(&counter->least, -1, news.value, is_told ? 0 : news.time_ns);
    push_extreme(&counter->most, 1, news.value, is_told ? 0 : news.time_ns);
  }
  if (!is_told) {
    atomic_store_explicit(&counter->tid, calor_trace_tid(), memory_order_relaxed);
    atomic_store_explicit(&counter->untold_ns, time_ns != 0 ? time_ns : now_ns,
                          memory_order_release);
  } else if (counter->untold_ns != 0) {
    /* Clearing it could hide a change that is being made just now. */
    atomic_store_explicit(&counter->untold_ns, news.time_ns, memory_order_release);
  }
}

void calor_tasks_set_counter(uint32_t object, CalorCounterValue value, uint64_t time_ns)
{
  CalorWireCounter *counter = find(object, value.form);
  if (!counter)
    return;

  uint64_t bits = convert(value, counter->form);
  counter->bits = bits;
  tell(counter, bits, time_ns);
}

void calor_tasks_add_to_counter(uint32_t object, int64_t step)
{
  CalorWireCounter *counter = find(object, CALOR_COUNTER_SIGNED);
  if (!counter)
    return;

  uint64_t old = counter->bits, bits;
  do
    bits = counter->form == CALOR_COUNTER_REAL
               ? bits_of(calor_counter_value(CALOR_COUNTER_REAL, old) + (double)step)
               : old + step;
  while (!atomic_compare_exchange_weak(&counter->bits, &old, bits));
  tell(counter, bits, 0);
}

/* A forked child goes on from its parent's values, in counters of its own. */
void calor_tasks_restart_counters(void)
{
  for (uint32_t object = 1; has_counters && object <= CALOR_WIRE_MAX_IDS; object++) {
    if (places[object] == 0)
      continue;
    const CalorWireCounter *parents = &calor_tasks_shared()->counters[places[object] - 1];
    places[object] = claim(object, (CalorCounterValue){ parents->form, parents->bits });
  }
}
