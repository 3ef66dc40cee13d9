/* Feeds what the agents trace in among the kernel sampler's records, by time. Those records alone
 * say which processes, threads and mappings there are. */
#pragma once

#include "hw/perf-tasks.h"

typedef struct CalorAgentRelay CalorAgentRelay;

/* All are borrowed. */
CalorAgentRelay *calor_agent_relay_new(CalorChannel *channel, CalorRecorder *recorder,
                                       CalorPerfTasks *tasks);
void calor_agent_relay_free(CalorAgentRelay *relay);

/* Takes what has been sent; only then may the kernel's records be delivered, up to a moment before
 * this call. Returns the share of the channel that was in use, from 0 to 1. */
double calor_agent_relay_take(CalorAgentRelay *relay);
void calor_agent_relay_deliver(CalorAgentRelay *relay, guint64 until_ns);
/* Delivers the rest. */
void calor_agent_relay_finish(CalorAgentRelay *relay);
