/* The sw sampler: preloads the agent into the target and drains its rings. */
#pragma once

#include "event-source.h"

/* Fails when the agent is not installed or its shared memory cannot be made. */
CalorEventSource *calor_agent_source_new(const CalorSamplerSettings *settings, GError **error);
