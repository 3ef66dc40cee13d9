/* The sw sampler: preloads libcalor-agent.so into the target and drains its rings. */
#pragma once

#include "event-source.h"

/* Fails when the agent is not installed or its shared memory cannot be made. */
CalorEventSource *calor_agent_source_new(const CalorSamplerSettings *settings, GError **error);

/* The path of the agent, found relative to this program; NULL when it is missing. */
char *calor_agent_find(void);
