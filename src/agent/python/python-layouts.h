/* Where the versions of CPython keep what the agent reads. The releases of one version agree in
 * all of it. tests/workloads/python_layout.c holds this file against an interpreter's headers. */
#pragma once

#include <stdint.h>

/* What no version has moved. */
enum {
  CALOR_PY_OBJECT_TYPE = 8,
  CALOR_PY_OBJECT_LENGTH = 16, /* of a text, of bytes, and of code in instructions */
  CALOR_PY_TYPE_BASIC_SIZE = 32,
  CALOR_PY_TYPE_FLAGS = 168,
  CALOR_PY_IS_BYTES = 1 << 27,
  CALOR_PY_IS_TEXT = 1 << 28,
  CALOR_PY_BYTES_DATA = 32,
  CALOR_PY_TEXT_STATE = 32,
  CALOR_PY_TEXT_WIDTH_SHIFT = 2,
  CALOR_PY_TEXT_IS_COMPACT = 1 << 5,
  CALOR_PY_TEXT_IS_ASCII = 1 << 6,
  CALOR_PY_CODE_FILE = 112,
  CALOR_PY_CODE_NAME = 128, /* the qualified one */
  CALOR_PY_CODE_LINES = 136,
  CALOR_PY_INSTRUCTION_SIZE = 2,
  CALOR_PY_FRAME_INSTRUCTION = 56,
  CALOR_PY_OWNED_BY_GENERATOR = 1,
  CALOR_PY_OWNED_BY_CALL = 3, /* or more: the frame lies on the native stack, and only marks it */
  /* In _Py_DebugOffsets, with which _PyRuntime starts from 3.13 on. */
  CALOR_PY_IS_FREE_THREADED = 16,
  /* From the GIL's condition variable on. */
  CALOR_PY_GIL_SWITCH_CONDITION = 88,
  CALOR_PY_GIL_SIZE = 176,
};

#define CALOR_PY_DEBUG_COOKIE "xdebugpy"

typedef struct {
  uint8_t minor_version;
  uint8_t thread_frame; /* or, where calls have one, its _PyCFrame */
  uint8_t has_calls, call_frame, call_previous;
  uint8_t frame_code, frame_previous, frame_owner;
  uint8_t frame_is_entry; /* 0 where a frame of its own marks the call */
  uint8_t code_first_line, code_first_traceable, code_instructions;
  uint8_t ascii_data, text_data;
} CalorPythonLayout;

static const CalorPythonLayout calor_python_layouts[] = {
  { 11, 56, 1, 8, 16, 32, 48, 69, 68, 72, 168, 184, 48, 72 },
  { 12, 56, 1, 0, 8, 0, 8, 70, 0, 68, 176, 192, 40, 56 },
  { 13, 72, 0, 0, 0, 0, 8, 70, 0, 68, 184, 200, 40, 56 },
  { 14, 72, 0, 0, 0, 0, 8, 74, 0, 68, 192, 208, 40, 56 },
};
