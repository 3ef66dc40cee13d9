/* The events that sampling and counting the kernel's events stores: cycles, cache misses, page
 * faults. Their names are part of the format. A sample of cpu-clock or task-clock that stands for
 * CPU time is an ordinary `sample`. */
#pragma once

#include "stream-types.h"

/* The type of the object that stands for an event. It has no stack and no parent, and is named for
 * the event as the user or the imported file named it. Objects of one name are one event: a hybrid
 * processor has one for each kind of core, each with its own totals and so its own scale. */
#define CALOR_OBJECT_TYPE_EVENT "event"

/* The type of an object whose name says why something is missing, as a clause with its remedy. */
#define CALOR_OBJECT_TYPE_REASON "reason"

/* Events that memory-access and others collect beside those of the processor's family. The last
 * four are only ever named to say that they are missing. */
#define CALOR_EVENT_NAME_FAULTS "page-faults"
#define CALOR_EVENT_NAME_SWITCHES "context-switches"
#define CALOR_EVENT_NAME_MIGRATIONS "cpu-migrations"
#define CALOR_EVENT_NAME_LOADS "memory-loads"
#define CALOR_EVENT_NAME_STORES "memory-stores"
#define CALOR_EVENT_NAME_FAULT_ADDRESSES "fault-addresses"
#define CALOR_EVENT_NAME_BANDWIDTH "memory-bandwidth"

/* The root of a precise sample, whose instruction is known and whose callers are not. */
#define CALOR_CUT_PRECISE "precise"

/* The object's counter overflowed, or was read, at this moment, in this thread and stack. What a
 * sampled event counted beyond its samples is one more, with no thread, under
 * CALOR_FRAME_UNSAMPLED. An event that was only counted has totals and no samples. */
extern const CalorEventKind calor_event_event_sample;
enum {
  CALOR_EVENT_SAMPLE_COUNT, /* the events that the sample stands for, not scaled for multiplexing */
  CALOR_N_EVENT_SAMPLE_VALUES,
};

/* What the object's counter counted within the duration, sampled or not. Totals of one object add
 * up; the thread is 0 and the CPU unknown where one covers several. A counter that shared the
 * hardware ran for less time than it was enabled, and its counts are to be scaled by that ratio.
 * Both times are 0 when they are not known. An object need not have a total. */
extern const CalorEventKind calor_event_event_total;
enum {
  CALOR_EVENT_TOTAL_COUNT, /* not scaled */
  CALOR_EVENT_TOTAL_TIME_ENABLED,
  CALOR_EVENT_TOTAL_TIME_RUNNING,
  CALOR_N_EVENT_TOTAL_VALUES,
};

/* The object's event was asked for, and could not be counted in this run. Only for the events that
 * the user has named does the collector log a warning too. */
extern const CalorEventKind calor_event_event_missing;
enum {
  CALOR_EVENT_MISSING_REASON, /* a CALOR_OBJECT_TYPE_REASON */
  CALOR_N_EVENT_MISSING_VALUES,
};

/* The types of the objects that addresses fall into. Those of one type, name and stack are one. */
#define CALOR_OBJECT_TYPE_VARIABLE "memory-variable" /* named for the global variable */
/* The blocks and anonymous mappings from one stack, whose leaf is the library's function. It has no
 * name. */
#define CALOR_OBJECT_TYPE_ALLOCATION "memory-allocation"
#define CALOR_OBJECT_TYPE_MAPPED_FILE "memory-file" /* named by its full path */
/* All else, by a name in brackets: [Stack], [Heap], [Anonymous], [Kernel] or [Unknown]. */
#define CALOR_OBJECT_TYPE_MEMORY_AREA "memory-area"

/* A sampled access to the object, in this thread and stack. A sampled page fault is an
 * `event-sample` as well. */
extern const CalorEventKind calor_event_memory_sample;
enum {
  CALOR_MEMORY_SAMPLE_ACCESS,   /* CalorMemoryAccess */
  CALOR_MEMORY_SAMPLE_COUNT,    /* the accesses that it stands for */
  CALOR_MEMORY_SAMPLE_LATENCY,  /* of this one access, in cycles; 0 when not known */
  CALOR_MEMORY_SAMPLE_SOURCE,   /* CalorMemorySource */
  CALOR_MEMORY_SAMPLE_LOCALITY, /* CalorMemoryLocality */
  CALOR_N_MEMORY_SAMPLE_VALUES,
};

typedef enum {
  CALOR_ACCESS_FAULT = 0,
  CALOR_ACCESS_LOAD = 1,
  CALOR_ACCESS_STORE = 2,
  CALOR_N_ACCESSES,
} CalorMemoryAccess;

/* Where the data came from. */
typedef enum {
  CALOR_MEMORY_SOURCE_UNKNOWN = 0,
  CALOR_MEMORY_SOURCE_L1 = 1,
  CALOR_MEMORY_SOURCE_FILL_BUFFER = 2, /* a miss of L1 on a line that was on its way */
  CALOR_MEMORY_SOURCE_L2 = 3,
  CALOR_MEMORY_SOURCE_L3 = 4, /* or the cache of another core */
  CALOR_MEMORY_SOURCE_DRAM = 5,
  CALOR_MEMORY_SOURCE_OTHER = 6, /* a device, or memory that is not cached */
  CALOR_N_MEMORY_SOURCES,
} CalorMemorySource;

typedef enum {
  CALOR_LOCALITY_UNKNOWN = 0,
  CALOR_LOCALITY_LOCAL = 1,
  CALOR_LOCALITY_REMOTE = 2, /* another NUMA node */
} CalorMemoryLocality;

/* What the memory controllers of the CPU's package moved within the duration, for all programs on
 * the host, and scaled for multiplexing. Of the ranks on a node, one stores it. */
extern const CalorEventKind calor_event_memory_bandwidth;
enum {
  CALOR_BANDWIDTH_READ,
  CALOR_BANDWIDTH_WRITTEN,
  CALOR_N_BANDWIDTH_VALUES,
};
