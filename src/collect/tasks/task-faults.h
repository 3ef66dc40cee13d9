/* What the user is told of calls that could not be recorded as they were made. */
#pragma once

#include "recorder/recorder.h"

void calor_task_faults_warn(CalorRecorder *recorder, const CalorWireTasks *shared);
