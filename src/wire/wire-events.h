/* What a traced call tells of itself. Stacks and objects are ids that hold within a process and in
 * those that it forks; 0 is none. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* What the agent is to trace. */
typedef enum {
  CALOR_TRACE_FORKS = 1 << 0,  /* the stacks that fork OpenMP regions; no objects and no events */
  CALOR_TRACE_OPENMP = 1 << 1, /* regions, segments and the runtime's waits; implies the former */
  CALOR_TRACE_WAITS = 1 << 2,
  CALOR_TRACE_MPI = 1 << 3,
  CALOR_TRACE_IO = 1 << 4,
  CALOR_TRACE_MEMORY = 1 << 5,
  CALOR_TRACE_TASKS = 1 << 6,  /* what a program reports through the ITT API or calor.h */
  CALOR_TRACE_BLOCKS = 1 << 7, /* where large blocks are, and nothing else of the heap */
  /* Those of an analysis that is about traced calls. */
  CALOR_TRACE_EVENTS = CALOR_TRACE_OPENMP | CALOR_TRACE_WAITS | CALOR_TRACE_MPI | CALOR_TRACE_IO
                       | CALOR_TRACE_MEMORY,
} CalorTraceFeatures;

/* Each is stored as the CALOR_OBJECT_ of the same name. */
/* clang-format off */
#define CALOR_TRACE_OBJECT_TYPES(X) \
  X(MUTEX) X(CONDITION) X(RW_LOCK) X(SPIN_LOCK) X(BARRIER) X(SEMAPHORE) X(ONCE) X(FUTEX) \
  X(GIL) X(JOIN) X(SLEEP) \
  X(OMP_CRITICAL) X(OMP_ATOMIC) X(OMP_ORDERED) X(OMP_LOCK) X(OMP_TASKWAIT) \
  X(OMP_REGION) X(OMP_NESTED_REGION) X(OMP_BARRIER) X(OMP_JOIN) \
  X(DOMAIN) X(TASK) X(COUNTER) X(FILE) X(SOCKET) X(PIPE) X(DEVICE)
/* clang-format on */

typedef enum {
#define CALOR_TRACE_ENUMERATOR(name) CALOR_TRACE_##name,
  CALOR_TRACE_OBJECT_TYPES(CALOR_TRACE_ENUMERATOR)
#undef CALOR_TRACE_ENUMERATOR
  CALOR_TRACE_N_OBJECT_TYPES,
} CalorTraceObjectType;

/* In place of a region: a worker between two of them. */
#define CALOR_TRACE_IDLE UINT32_MAX

typedef struct {
  uint32_t region;     /* the innermost one's object, CALOR_TRACE_IDLE, or 0 */
  uint32_t fork_stack; /* what the thread's own frames hang under, or 0 */
  uint32_t task;       /* the innermost one's object, or 0 */
} CalorTraceContext;

typedef enum {
  CALOR_TRACE_WAIT,
  CALOR_TRACE_BLAME,
  CALOR_TRACE_SEGMENT,
  CALOR_TRACE_IN_TASK, /* its function is its depth */
  CALOR_TRACE_FRAME,   /* its function is a class of its duration */
  /* From here on, the amounts after the count are no times. */
  CALOR_TRACE_IO_CALL,
  /* The rest have a function, and neither object nor region. */
  CALOR_TRACE_MPI_CALL,
  CALOR_TRACE_MPI_SEND,
  CALOR_TRACE_MPI_RECEIVE,
  CALOR_TRACE_MPI_COLLECTIVE,
  CALOR_TRACE_N_KINDS,
} CalorTraceKind;

/* Events that agree in all of this can be summed. */
typedef struct {
  uint32_t kind, stack, object, region;
  uint32_t tid;      /* 0 for the thread that tells of it; else another of its process */
  uint32_t function; /* CalorMpiFunction, or what else a kind tells its calls apart by */
  int32_t ranks;     /* a message's peer, or the size of a collective's communicator */
  uint32_t task;     /* left 0, it becomes the context's, unless the event is another thread's */
} CalorTraceKey;

/* The amounts of an event, which add up in a sum. */
enum {
  CALOR_TRACE_TIME, /* waited, blamed or elapsed */
  CALOR_TRACE_COUNT,
  /* A segment's, as the CALOR_SEGMENT_ values of the same names. */
  CALOR_TRACE_IMBALANCE,
  CALOR_TRACE_LOCK,
  CALOR_TRACE_SCHEDULING,
  CALOR_TRACE_FORK,
  CALOR_TRACE_SINGLE,
  CALOR_TRACE_N_AMOUNTS,
  /* In their place, a message's; or what a collective sent and received. */
  CALOR_TRACE_BYTES = CALOR_TRACE_IMBALANCE,
  CALOR_TRACE_RECEIVED_BYTES,
};

static inline bool calor_trace_is_time(uint32_t kind, int amount)
{
  return amount == CALOR_TRACE_TIME || (amount != CALOR_TRACE_COUNT && kind < CALOR_TRACE_IO_CALL);
}

typedef struct {
  CalorTraceKey key;
  uint64_t start_ns, end_ns;
  uint32_t peer;      /* a wait's: a tid, or 0. A sum has none. */
  uint32_t team_size; /* a segment's. A sum has the largest. */
  uint64_t amounts[CALOR_TRACE_N_AMOUNTS];
  uint32_t lacks_pauses; /* a sum's: what fell into them has been left out of the amounts */
} CalorTraceEvent;

/* The lowest bit of a time serves as a flag. */
#define CALOR_TIME_FLAG UINT64_C(1)

/* An event in progress. Whoever changes `from_ns` has the time since then to report, so that none
 * is reported twice. */
typedef struct {
  _Atomic uint64_t from_ns; /* 0 when there is none; flagged while it is still to be counted */
  CalorTraceKey key;
  uint32_t detail; /* a wait's peer, or a segment's team size */
} CalorWireOpenEvent;

enum {
  CALOR_WIRE_NO_RANK = -1,
};

/* Each is stored as the CALOR_MPI_FLOW_ of the same name. */
typedef enum {
  CALOR_WIRE_FLOW_SOME,
  CALOR_WIRE_FLOW_ALL,
  CALOR_WIRE_FLOW_FROM_ROOT,
  CALOR_WIRE_FLOW_TO_ROOT,
  CALOR_WIRE_FLOW_STARTED,
  CALOR_WIRE_N_FLOWS,
} CalorWireMpiFlow;

/* What a logged message or collective has, and a sum has not. */
typedef struct {
  uint64_t communicator, sequence;
  int32_t tag, root;
  uint32_t flow, is_drawn;
} CalorWireMpiIdentity;
