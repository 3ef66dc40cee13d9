/* The events that tracing input, output and memory stores. Their names are part of the format.
 * Logged events, sums and pieces are as in thread-events.h. */
#pragma once

#include "thread-events.h"

/* A call on the object: a file, socket, pipe or device, named by its full path or by its ends. A
 * call on several descriptors, such as poll, has the one that ended it, or else no object. The leaf
 * of the stack is the library's function. */
extern const CalorEventKind calor_event_io;
enum {
  CALOR_IO_TIME, /* elapsed in the calls */
  CALOR_IO_COUNT,
  CALOR_IO_STATE,      /* CalorWaitState */
  CALOR_IO_BYTES,      /* that were moved */
  CALOR_IO_OPERATION,  /* CalorIoOperation */
  CALOR_IO_SIZE_CLASS, /* of the bytes that each call asked for; all calls of a sum share it */
  CALOR_IO_TASK,       /* as CALOR_COLUMN_TASK */
  CALOR_N_IO_VALUES,
};

typedef enum {
  CALOR_IO_READ = 0,
  CALOR_IO_WRITE = 1,
  CALOR_IO_SYNC = 2,
  CALOR_IO_POLL = 3,  /* waits until a descriptor is ready; also accept and connect */
  CALOR_IO_OPEN = 4,  /* also closes, and other calls that move no bytes */
  CALOR_IO_FAULT = 5, /* major faults on a mapped file: a count, with no bytes and no time */
  CALOR_N_IO_OPERATIONS,
} CalorIoOperation;

/* 0 for no bytes; else N, for 2^(N-1) bytes up to one less than 2^N. */
static inline guint calor_size_class(guint64 n_bytes)
{
  return n_bytes == 0 ? 0 : g_bit_storage(n_bytes);
}

/* Bytes that the kernel counted and no traced call explains are stored as `io` events with no time
 * and no count, under this synthetic frame, on a CALOR_OBJECT_UNATTRIBUTED. */
#define CALOR_FRAME_UNATTRIBUTED "[Unattributed I/O]"

/* What the kernel counted for the process of the thread within the duration. */
extern const CalorEventKind calor_event_io_account;
enum {
  CALOR_ACCOUNT_READ, /* by calls, also from the page cache */
  CALOR_ACCOUNT_WRITTEN,
  CALOR_ACCOUNT_STORAGE_READ,
  CALOR_ACCOUNT_STORAGE_WRITTEN,
  CALOR_ACCOUNT_MAJOR_FAULTS,
  CALOR_N_ACCOUNT_VALUES,
};

/* A sum over its duration. The stack, thread and task are those that allocated, also for what was
 * freed in that time. The leaf of the stack is the library's function. */
extern const CalorEventKind calor_event_allocation;
enum {
  CALOR_ALLOCATION_BYTES, /* as asked for */
  CALOR_ALLOCATION_COUNT,
  CALOR_ALLOCATION_FREED_BYTES,
  CALOR_ALLOCATION_FREED_COUNT,
  CALOR_ALLOCATION_ESTIMATED_BYTES, /* the part of the first that is scaled up from a sample */
  CALOR_ALLOCATION_MAPPED_BYTES,    /* anonymous mappings, other than the allocator's own */
  CALOR_ALLOCATION_UNMAPPED_BYTES,
  CALOR_ALLOCATION_TASK, /* as CALOR_COLUMN_TASK */
  CALOR_N_ALLOCATION_VALUES,
};

/* What a stack had allocated and not freed when the heap of its process was largest. Its time is
 * that moment. Events of a process with a later time replace those with an earlier one. */
extern const CalorEventKind calor_event_heap_peak;
enum {
  CALOR_PEAK_BYTES,
  CALOR_PEAK_COUNT,
  CALOR_N_PEAK_VALUES,
};

/* The sizes of the thread's process at this moment, which hold until its next such event or its
 * end. -1 is a size that could not be read. */
extern const CalorEventKind calor_event_memory_level;
enum {
  CALOR_LEVEL_HEAP,
  CALOR_LEVEL_HIGHEST_HEAP, /* since the event before */
  CALOR_LEVEL_MAPPED,
  CALOR_LEVEL_RESIDENT,
  CALOR_N_LEVEL_VALUES,
};
