/* Shared by the files behind trace.h. */
#pragma once

#include "agent.h"
#include "thread-table.h"
#include "trace.h"

#define CALOR_HASH_SEED UINT64_C(0x243f6a8885a308d3)

static inline uint64_t calor_hash_step(uint64_t hash, uint64_t value)
{
  hash = (hash ^ value) * UINT64_C(0x9e3779b97f4a7c15);
  return hash ^ hash >> 29;
}

static inline uint64_t calor_hash_bytes(uint64_t hash, const char *bytes, size_t size)
{
  uint64_t word;

  for (; size >= sizeof word; size -= sizeof word, bytes += sizeof word) {
    __builtin_memcpy(&word, bytes, sizeof word);
    hash = calor_hash_step(hash, word);
  }
  /* The 1 tells how many bytes follow it. */
  for (word = 1; size > 0; size--)
    word = word << 8 | (uint8_t)*bytes++;
  return calor_hash_step(hash, word);
}

enum {
  CALOR_N_UNLOAD_COUNTS = 1 << 16
};

/* How often code has gone from each page, or from another with the same low bits. */
extern uint16_t calor_unload_counts[CALOR_N_UNLOAD_COUNTS] __attribute__((visibility("hidden")));

/* Tells an address of code from the same one in a library that has been unloaded. */
static inline uint64_t calor_hash_code(uint64_t hash, uint64_t address)
{
  uint64_t n_unloads = calor_unload_counts[address / CALOR_PAGE_SIZE % CALOR_N_UNLOAD_COUNTS];
  return calor_hash_step(hash, address ^ n_unloads << 47);
}

static inline uint64_t calor_later(uint64_t a_ns, uint64_t b_ns)
{
  return a_ns > b_ns ? a_ns : b_ns;
}

static inline bool calor_trace_is_running(void)
{
  return calor_agent.channel
         && atomic_load_explicit(&calor_agent.channel->state, memory_order_relaxed)
                != CALOR_CHANNEL_FINISHED;
}

/* The calling thread's, with a board. NULL when it has none, and once the run is over. */
CalorThreadTrace *calor_trace_self(void);

/* Shows an event in progress to the collector. */
static inline void calor_trace_open_event(CalorWireOpenEvent *open, CalorTraceKey key,
                                          uint32_t detail, uint64_t start_ns, bool counts)
{
  open->key = key;
  open->detail = detail;
  atomic_store_explicit(&open->from_ns, (start_ns & ~CALOR_TIME_FLAG) | counts,
                        memory_order_release);
}

/* The collector may have reported some or all of it. Returns whether anything is left. */
bool calor_trace_close_event(CalorWireOpenEvent *open, uint64_t end_ns, CalorTraceEvent *event);

/* Like calor_agent_send(), from the calling thread and with no system call. Returns whether there
 * was room, and counts nothing. */
bool calor_trace_send(CalorWireKind kind, const void *body, size_t body_size, const void *rest,
                      size_t rest_size);

/* For when a call's stack is given up to save time or room. It is cheap after the first time. */
void calor_trace_warn_of_cut_stacks(void);

/* The id of a stack, whose own id and hash are filled in here; 0 when there is no room.
 * `is_announced`, which may be NULL, is set to whether the collector will know it. */
uint32_t calor_trace_intern_stack(CalorWireStack stack, const uint64_t *addresses,
                                  size_t n_addresses, bool *is_announced);

/* Runs the unwinder once, since its first run is not safe everywhere. */
void calor_call_stack_prepare(void);
