/* What the agent tells of input and output beside its events, and how it shows the collector the
 * bytes that it can explain. */
#pragma once

#include "wire-bitmap.h"

#include <stdbool.h>
#include <stdint.h>

/* Each is stored as the CALOR_IO_ of the same name. */
typedef enum {
  CALOR_WIRE_IO_READ,
  CALOR_WIRE_IO_WRITE,
  CALOR_WIRE_IO_SYNC,
  CALOR_WIRE_IO_POLL,
  CALOR_WIRE_IO_OPEN,
  CALOR_WIRE_IO_N_OPERATIONS,
} CalorWireIoOperation;

enum {
  /* The function of an event's key is its operation, with its size class from this bit on. */
  CALOR_WIRE_IO_CLASS_SHIFT = 8,
  CALOR_WIRE_IO_MAX_TALLIES = 16384,
  CALOR_WIRE_IO_N_ENDED = 1 << 16,
  /* Of a file such as /proc/PID/io. */
  CALOR_WIRE_IO_MAX_TEXT = 256,
};

/* Follows the name of an asynchronous interface. Either end may be the one to notice it. */
#define CALOR_WIRE_IO_INTERFACE_WARNING                                                            \
  " is in use, whose transfers are not traced: they show as [Unattributed I/O] where the kernel "  \
  "counts them, and else not at all; have the program use ordinary calls to see them by file"

/* The kernel's counters. */
enum {
  CALOR_WIRE_IO_BYTES_READ,
  CALOR_WIRE_IO_BYTES_WRITTEN,
  CALOR_WIRE_IO_N_DIRECTIONS,
  CALOR_WIRE_IO_STORAGE_READ = CALOR_WIRE_IO_N_DIRECTIONS,
  CALOR_WIRE_IO_STORAGE_WRITTEN,
  CALOR_WIRE_IO_MAJOR_FAULTS,
  CALOR_WIRE_IO_N_COUNTERS,
};

typedef struct {
  uint64_t of[CALOR_WIRE_IO_N_COUNTERS];
} CalorWireIoCounters;

/* The bytes of one image that the kernel counts and the agent can explain. */
typedef struct {
  _Alignas(64) _Atomic uint64_t traced[CALOR_WIRE_IO_N_DIRECTIONS];
  _Atomic uint64_t read_by_agent;
  _Atomic uint64_t of_ended_threads[CALOR_WIRE_IO_N_DIRECTIONS]; /* a part of the former two */
} CalorWireIoTally;

/* At calor_channel_part(). An agent claims a tally, and the collector releases it. */
typedef struct {
  CalorBitmapWord claimed[CALOR_BITMAP_WORDS(CALOR_WIRE_IO_MAX_TALLIES)];
  CalorWireIoTally tallies[CALOR_WIRE_IO_MAX_TALLIES];
  /* By their low bits: threads that are among the ended ones, though /proc may still list them. */
  _Atomic uint32_t ended_tids[CALOR_WIRE_IO_N_ENDED];
} CalorWireIoShared;

/* The body of CALOR_WIRE_IO. An image sends one when it starts, and one before an exit or exec. */
typedef struct {
  uint32_t tally;
  uint32_t is_first, is_readable;
  /* The kernel adds the bytes of a child to the process that reaps it, though to none of its
   * threads. So for a process that has reaped one, `own` is the sum over its threads. */
  CalorWireIoCounters own, with_children;
  uint64_t explained[CALOR_WIRE_IO_N_DIRECTIONS]; /* by the tally, at that moment */
} CalorWireIoReading;

static inline uint32_t calor_wire_io_operation(uint32_t function)
{
  return function % (1 << CALOR_WIRE_IO_CLASS_SHIFT);
}

static inline uint64_t calor_wire_io_explained(const CalorWireIoTally *tally, int direction)
{
  return tally->traced[direction]
         + (direction == CALOR_WIRE_IO_BYTES_READ ? tally->read_by_agent : 0);
}

static inline bool calor_wire_io_has_ended(const CalorWireIoShared *shared, uint32_t tid)
{
  return shared->ended_tids[tid % CALOR_WIRE_IO_N_ENDED] == tid;
}

/* Adds the figures in the text of an `io` file of /proc. Returns whether it had them all. */
static inline bool calor_wire_io_add_text(CalorWireIoCounters *counters, const char *text)
{
  static const int8_t lines[] = {
    CALOR_WIRE_IO_BYTES_READ,   CALOR_WIRE_IO_BYTES_WRITTEN,   -1, -1,
    CALOR_WIRE_IO_STORAGE_READ, CALOR_WIRE_IO_STORAGE_WRITTEN,
  };
  uint64_t number = 0;
  unsigned line = 0;

  for (; text && *text && line < sizeof lines; text++) {
    if (*text >= '0' && *text <= '9')
      number = number * 10 + (uint64_t)(*text - '0');
    if (*text != '\n')
      continue;
    if (lines[line] >= 0)
      counters->of[lines[line]] += number;
    number = 0;
    line++;
  }
  return line == sizeof lines;
}
