/* What a program asks of the collection, and what all of this folder shares in a process. */
#include "parts.h"
#include "tasks.h"

#include <string.h>

enum {
  /* A clock domain runs a little apart from the system's clock. */
  HARMLESS_SKEW_NS = 1000000,
  MAX_THREAD_NAME = 256,
};

static _Atomic uint32_t owner;
static uint64_t start_ns;

void calor_tasks_count_fault(CalorWireTaskFault fault)
{
  atomic_fetch_add_explicit(&calor_tasks_shared()->n_faults[fault], 1, memory_order_relaxed);
}

static bool send_news(CalorWireTaskNews news, const char *text, size_t size)
{
  if (calor_trace_send(CALOR_WIRE_TASKS, &news, sizeof news, text, size))
    return true;
  calor_agent_count_lost(CALOR_WIRE_TASKS);
  return false;
}

uint32_t calor_tasks_owner(void)
{
  uint32_t none = 0;

  if (owner == 0 && atomic_compare_exchange_strong(&owner, &none, ++calor_tasks_shared()->n_owners))
    send_news((CalorWireTaskNews){ CALOR_TASKS_OWNER, owner }, NULL, 0);
  return owner;
}

void calor_tasks_set_paused(bool paused)
{
  CalorChannel *channel = calor_agent.channel;
  uint64_t n_read = channel->n_edges_read, n_edges = channel->n_edges;

  if (channel->is_detached || n_edges % 2 == paused)
    return;
  if (paused && n_edges - n_read >= CALOR_MAX_UNREAD_EDGES)
    calor_tasks_count_fault(CALOR_TASK_FAULT_HASTY_PAUSE);
  else
    calor_channel_set_paused(channel, paused, calor_trace_now(), true);
}

void calor_tasks_detach(void)
{
  calor_agent.channel->is_detached = true;
  calor_channel_set_paused(calor_agent.channel, true, calor_trace_now(), true);
}

void calor_tasks_name_thread(const char *name, size_t size)
{
  size = name ? strnlen(name, size < MAX_THREAD_NAME ? size : MAX_THREAD_NAME) : 0;
  if (size > 0)
    send_news((CalorWireTaskNews){ CALOR_TASKS_THREAD_NAME }, name, size);
}

void calor_tasks_ignore_thread(void)
{
  send_news((CalorWireTaskNews){ CALOR_TASKS_IGNORE_THREAD }, NULL, 0);
}

uint64_t calor_tasks_check_time(uint64_t time_ns, uint64_t now_ns)
{
  if (time_ns >= start_ns && time_ns <= now_ns)
    return time_ns;
  if (time_ns < start_ns || time_ns > now_ns + HARMLESS_SKEW_NS)
    calor_tasks_count_fault(CALOR_TASK_FAULT_BAD_TIME);
  return now_ns;
}

bool calor_tasks_spend(_Atomic uint64_t *spent_ns, uint64_t gap_ns, uint64_t n_burst,
                       uint64_t now_ns)
{
  uint64_t until_ns = atomic_load_explicit(spent_ns, memory_order_relaxed);

  if (until_ns > now_ns + n_burst * gap_ns)
    return false;
  atomic_store_explicit(spent_ns, calor_later(until_ns, now_ns) + gap_ns, memory_order_relaxed);
  return true;
}

void calor_tasks_notify(CalorPartMoment moment)
{
  if (moment == CALOR_PART_START) {
    start_ns = calor_trace_now();
  } else if (moment == CALOR_PART_FORKED) {
    owner = 0;
    calor_tasks_forget_spans();
    calor_tasks_restart_counters();
    calor_tasks_restart_stack();
  } else if (moment == CALOR_PART_THREAD_END) {
    calor_tasks_leave_stack();
  }
}
