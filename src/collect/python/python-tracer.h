/* Takes in what the agents tell of CPython, and names its frames. */
#pragma once

#include "recorder/recorder-private.h"

/* Puts up to CALOR_WIRE_MAX_PYTHON_FRAMES of CalorWirePythonFrame among `frames`. They get the
 * module of calor_module_cache_python(). Returns whether the agent has left off outer ones. */
gboolean calor_python_add_frames(CalorRecorder *recorder, GArray *frames, const guint8 *wire_frames,
                                 gsize n_wire_frames);

/* The stream's id for the frame with this address in that module. */
guint32 calor_python_store_frame(CalorRecorder *recorder, guint64 address);
