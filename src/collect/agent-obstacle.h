/* Explains why the sw sampler cannot enter a program. */
#pragma once

#include "recorder.h"
#include "wire-messages.h"

CalorWireObstacle calor_agent_obstacle_in_file(const char *path);

/* CALOR_OBSTACLE_NONE stands for a cause that is not known. */
void calor_agent_obstacle_warn(CalorRecorder *recorder, const char *program,
                               CalorWireObstacle obstacle);
