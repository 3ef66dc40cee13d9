/* Reads the Python frames of the calling thread, and tells the collector of their code. All of it
 * may be used in the handler, and finds no frames in a process with no interpreter. */
#pragma once

#include "python-interpreter.h"
#include "wire-python.h"

typedef struct {
  size_t n_frames;      /* with the marks; 0 when there are none, or when they are not in order */
  uint64_t hash;        /* of all but the addresses of the marks */
  uintptr_t first_mark; /* or 0 */
} CalorPythonStack;

/* At least as many as calor_python_read() will find, at a fraction of its cost. */
size_t calor_python_count(void);

/* Writes the innermost frames, unless `frames` is NULL. `is_wary` is as in python-memory.h. */
CalorPythonStack calor_python_read(CalorWirePythonFrame *frames, size_t capacity, bool is_wary,
                                   uint32_t tid);
