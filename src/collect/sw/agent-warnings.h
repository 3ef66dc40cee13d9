/* What the user is told when the agent could not do all its work. */
#pragma once

#include "recorder/recorder.h"

#define CALOR_AGENT_TRACED "library calls"

typedef enum {
  CALOR_AGENT_NEVER_LOADED,
  CALOR_AGENT_NO_TIMER,
  CALOR_AGENT_FELL_BEHIND,
  CALOR_AGENT_OVERWRITTEN,
  CALOR_AGENT_NOTHING_TRACED,
  CALOR_AGENT_OTHER_NAMESPACE,
  CALOR_AGENT_TRACE_LOST,
  CALOR_AGENT_TRACE_OVERWRITTEN,
  CALOR_AGENT_CONTEXT_LOST,
  CALOR_AGENT_REGION_CUT,
  CALOR_AGENT_NO_SCHEDULER_TIMES,
  CALOR_AGENT_NO_MPI,
} CalorAgentTrouble;

void calor_agent_warn(CalorRecorder *recorder, CalorAgentTrouble trouble);

/* For a CALOR_WIRE_OBSTACLE; returns FALSE when it is malformed. Only the first few programs are
 * named, and `n_named` counts them. */
gboolean calor_agent_warn_of_obstacle(CalorRecorder *recorder, const CalorChannelMessage *message,
                                      gboolean agent_samples, guint *n_named);
