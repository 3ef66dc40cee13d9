/* Puts Python's frames into the stack of a traced call. One native stack serves many lines of
 * Python, so those are read at every call, and the two together get an id of their own. */
#pragma once

#include "python-frames.h"
#include "trace.h"

typedef struct {
  uint32_t native_stack;
  bool is_wary;
  size_t n_frames;
  uint32_t id; /* the answer */
  uint64_t hash;
} CalorPythonCall;

/* Sets the call's id, and returns whether the collector has yet to be told of it. Frames that were
 * entered below `stack_pointer` came after the call, and leave it its native stack. */
bool calor_python_call_find(CalorPythonCall *call, uintptr_t stack_pointer);

/* `slots` are where the return addresses of the native stack lie, leaf first; there may be none. */
void calor_python_call_announce(CalorPythonCall *call, const uintptr_t *const *slots,
                                size_t n_slots);
