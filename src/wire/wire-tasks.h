/* What the agents share of the tasks, frames and counters that programs report. Those that are over
 * travel as events; here is what the collector must find with no help from a program. */
#pragma once

#include "wire-bitmap.h"
#include "wire-events.h"

#include <string.h>

/* Together, the name that calor.h and calor.f90 pass to getenv(). */
#define CALOR_HEADER_REQUEST "calor.h"
#define CALOR_HEADER_VERSION "=1"

enum {
  CALOR_MAX_TASK_STACKS = 2048,
  CALOR_TASK_STACK_SIZE = 128,
  CALOR_MAX_SHOWN_SPANS = 16384,
  CALOR_MAX_COUNTERS = 16384,
};

/* The body of a CALOR_WIRE_TASKS starts with this. */
typedef struct {
  enum {
    CALOR_TASKS_OWNER,       /* The id stands for this process in its spans and counters. */
    CALOR_TASKS_COUNTER,     /* The id is the object that has taken this value. */
    CALOR_TASKS_THREAD_NAME, /* Then the name */
    CALOR_TASKS_IGNORE_THREAD,
  } news;
  uint32_t id;
  uint64_t time_ns;
  double value;
} CalorWireTaskNews;

/* What the agents count for the collector to warn of. */
typedef enum {
  CALOR_TASK_FAULT_UNBEGUN,
  CALOR_TASK_FAULT_UNENDED,
  CALOR_TASK_FAULT_TOO_DEEP,
  CALOR_TASK_FAULT_UNMATCHED_END,
  CALOR_TASK_FAULT_REPEATED_BEGIN,
  CALOR_TASK_FAULT_TOO_MANY,
  CALOR_TASK_FAULT_NO_HANDLE,
  CALOR_TASK_FAULT_BAD_TIME,
  CALOR_TASK_FAULT_UNKNOWN_THREAD,
  CALOR_TASK_FAULT_HASTY_PAUSE,
  CALOR_N_TASK_FAULTS,
} CalorWireTaskFault;

/* A frame, or a task that does not nest. It may outlive the thread that began it. The detail of its
 * event is 1 if it is a mere moment unless it is ended. */
typedef struct {
  _Atomic uint32_t owner; /* 0 while it is free, or being filled */
  CalorWireOpenEvent event;
} CalorWireSpan;

/* The forms in which the bits of a counter are read. */
typedef enum {
  CALOR_COUNTER_UNSIGNED,
  CALOR_COUNTER_SIGNED,
  CALOR_COUNTER_REAL,
} CalorWireCounterForm;

/* The least or the greatest value of a counter so far. */
typedef struct {
  _Atomic double value;
  _Atomic uint64_t untold_ns; /* as below */
} CalorWireExtreme;

typedef struct {
  _Alignas(64) _Atomic uint32_t owner;
  uint32_t object, form;
  _Atomic uint32_t tid;
  _Atomic uint64_t bits;
  _Atomic uint64_t untold_ns; /* when it took a value that no message told of; else 0 */
  CalorWireExtreme least, most;
} CalorWireCounter;

typedef struct {
  _Atomic uint64_t n_faults[CALOR_N_TASK_FAULTS];
  _Atomic uint32_t n_owners;
  _Alignas(64) CalorBitmapWord claimed_stacks[CALOR_BITMAP_WORDS(CALOR_MAX_TASK_STACKS)];
  CalorBitmapWord claimed_spans[CALOR_BITMAP_WORDS(CALOR_MAX_SHOWN_SPANS)];
  CalorBitmapWord claimed_counters[CALOR_BITMAP_WORDS(CALOR_MAX_COUNTERS)];
  CalorWireSpan spans[CALOR_MAX_SHOWN_SPANS];
  CalorWireCounter counters[CALOR_MAX_COUNTERS];
  CalorWireOpenEvent stacks[CALOR_MAX_TASK_STACKS][CALOR_TASK_STACK_SIZE]; /* outermost first */
} CalorWireTasks;

static inline double calor_counter_value(uint32_t form, uint64_t bits)
{
  const union {
    uint64_t bits;
    double real;
  } value = { bits };

  return form == CALOR_COUNTER_REAL     ? value.real
         : form == CALOR_COUNTER_SIGNED ? (double)(int64_t)bits
                                        : (double)bits;
}

/* These have copies of the ITT API's library, and would take other paths with a collector. */
static inline bool calor_is_threading_runtime(const char *path)
{
  static const char *const stems[] = { "libtbb", "libiomp", "libomp.", "libomp-", "libomp5" };
  const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;

  for (size_t i = 0; i < sizeof stems / sizeof *stems; i++) {
    if (strncmp(name, stems[i], strlen(stems[i])) == 0)
      return true;
  }
  return false;
}
