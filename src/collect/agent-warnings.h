/* What the sw sampler tells the user when it has seen less than it should. */
#pragma once

#include "recorder.h"
#include "wire-messages.h"

typedef enum {
  CALOR_AGENT_NEVER_LOADED,
  CALOR_AGENT_NO_TIMER,
  CALOR_AGENT_FELL_BEHIND,
  CALOR_AGENT_OVERWRITTEN,
} CalorAgentTrouble;

void calor_agent_warn(CalorRecorder *recorder, CalorAgentTrouble trouble);
void calor_agent_warn_of_obstacle(CalorRecorder *recorder, const char *program,
                                  CalorWireObstacle obstacle);
