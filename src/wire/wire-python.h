/* What the agent tells of CPython: the frames of samples, and the bodies of CALOR_WIRE_PYTHON. */
#pragma once

#include <stdint.h>

enum {
  CALOR_WIRE_MAX_PYTHON_FRAMES = 1 << 14,
  CALOR_WIRE_MAX_PYTHON_NAME = 4096,   /* characters; the rest is left off */
  CALOR_WIRE_MAX_LINE_TABLE = 1 << 20, /* bytes; the code after them has no line */
};

/* Frames come leaf first. A mark follows those that one native call of the interpreter runs, and
 * names an address within that call's native frame. So no symbol is needed to find that frame. */
typedef struct {
  uint64_t code;  /* the key of its code, or 0 for a mark */
  uint64_t place; /* the index of its instruction, or a mark's address */
} CalorWirePythonFrame;

/* The stack of a traced call has no addresses but those of code. Its native frames count as one
 * byte each, with the outermost at the end of memory. */
static inline uint64_t calor_wire_frame_place(uint64_t n_callers)
{
  return UINT64_MAX - n_callers;
}

/* Each body starts with one of these. */
typedef enum {
  CALOR_WIRE_PYTHON_CODE = 1, /* then its name, its file and its table of lines */
  CALOR_WIRE_PYTHON_STACK,    /* then its frames */
} CalorWirePythonKind;

typedef struct {
  uint32_t length;
  uint32_t width; /* of each element: Latin-1, UCS-2 or UCS-4 for a text */
} CalorWirePythonArray;

enum {
  CALOR_PYTHON_NAME,
  CALOR_PYTHON_FILE,
  CALOR_PYTHON_LINES,
  CALOR_PYTHON_N_ARRAYS,
};

/* The key is a hash of all the rest. It thus holds in every process, and says nothing of where the
 * code object is, whose memory may soon be another's. */
typedef struct {
  uint32_t kind;
  int32_t first_line;
  uint64_t key;
  CalorWirePythonArray arrays[CALOR_PYTHON_N_ARRAYS];
} CalorWirePythonCode;

/* A stack that was announced before, with Python's frames in it. It has an id like any other. */
typedef struct {
  uint32_t kind;
  uint32_t id, native_stack;
  uint32_t is_placed; /* else the native frames were not found, and the marks say nothing */
  uint64_t hash;
} CalorWirePythonStack;
