/* The agent's life in one process, and its end of the channel. */
#pragma once

#include "machine.h"
#include "wire-boards.h"

#include <time.h>

typedef struct {
  CalorChannel *channel; /* NULL while this process is not profiled */
  CalorChannelSettings settings;
  int segment;
  CalorWireProcess process;
} CalorAgent;

extern CalorAgent calor_agent;

/* Does its work once. A wrapper may be reached before any constructor, and then calls it. */
void calor_agent_start(void);

/* False in a child of vfork or of a raw clone too, which has its parent's calor_agent. */
bool calor_agent_is_active(void);

/* For the child, right after a fork. */
void calor_agent_restart(void);

/* The rest may be used in the handler. */

/* False when the kernel samples: the agent then has no timers, no handler and no signal stacks. */
static inline bool calor_agent_samples(void)
{
  return calor_agent.settings.interval_ns != 0;
}

/* 0 when the clock cannot be read. */
uint64_t calor_agent_read_clock(clockid_t clock);

/* A message to fill and to push, or NULL when the channel is full. */
CalorWireHeader *calor_agent_claim(CalorWireKind kind, uint32_t tid, size_t body_size);

/* Sends a body and then `text`, which may be NULL. What finds no room is counted. */
void calor_agent_send(CalorWireKind kind, uint32_t tid, const void *body, size_t body_size,
                      const char *text);

/* Finishes the run if the collector is gone. */
void calor_agent_check_collector(void);
/* Counts a message that found no room, and checks on the collector. */
void calor_agent_count_lost(CalorWireKind kind);
