/* What the tracer's parts need of the stacks that a process has announced. */
#pragma once

#include "recorder/recorder-private.h"

/* CalorUnwoundFrame, leaf first, without the fork stack; NULL for one that is not known. */
const GArray *calor_tracer_stack_frames(const CalorProcess *process, guint32 id);

/* Returns FALSE for a message that no agent can have written. */
gboolean calor_tracer_define_python_stack(CalorRecorder *recorder, CalorProcess *process,
                                          const CalorWirePythonStack *wire,
                                          const guint8 *wire_frames, gsize n_wire_frames);
