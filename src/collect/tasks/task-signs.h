/* Tells from a file whether it reports tasks, for a run that loads no agent unless it has to. */
#pragma once

#include "recorder/recorder-private.h"

gboolean calor_program_reports_tasks(const char *path);
/* Warns of a module whose tasks nobody records. `obstacle` says why, and what to do. */
void calor_task_signs_check(CalorRecorder *recorder, const CalorModule *module,
                            const char *obstacle);
