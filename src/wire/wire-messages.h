/* What agents tell the collector: a header, then the body that its kind names. Nothing here is
 * stored, and both ends come from one build, so kinds can be added freely. */
#pragma once

#include "wire-events.h"
#include "wire-python.h"

typedef enum {
  CALOR_WIRE_START = 1,    /* Clock. A new image; it stands for its first thread's start, too. */
  CALOR_WIRE_FORKED,       /* Relative: the child. From the parent, timed before the fork. */
  CALOR_WIRE_FORK_START,   /* Relative: the parent. From the child; either may come first. */
  CALOR_WIRE_EXEC,         /* No body. The thread is about to call exec, which may fail. */
  CALOR_WIRE_EXIT,         /* No body. Samples of the last destructors may follow. */
  CALOR_WIRE_THREAD_START, /* Clock */
  CALOR_WIRE_THREAD_CLOCK, /* Clock, read with no sample */
  CALOR_WIRE_THREAD_END,   /* Clock */
  CALOR_WIRE_MAP,          /* Mapping, then its path */
  CALOR_WIRE_UNMAP,        /* Mapping, of which the addresses count */
  CALOR_WIRE_SAMPLE,       /* Sample, its Python frames, then the bytes of its pieces */
  CALOR_WIRE_OBSTACLE,     /* Obstacle, then the path of the program that is about to run */
  CALOR_WIRE_NO_TIMER,     /* No body. The kernel refused this thread a timer. */
  /* The rest are of tracing, and are all that is needed beside the kernel's sampler. */
  CALOR_WIRE_TRACED_THREAD, /* TracedThread */
  CALOR_WIRE_TRACED_CLOCK,  /* TracedClock */
  CALOR_WIRE_STACK,         /* Stack, then its addresses, leaf first */
  CALOR_WIRE_OBJECT,        /* Object, then its name if it has one of its own */
  CALOR_WIRE_EVENT,         /* CalorTraceEvent, then its CalorWireMpiIdentity if it has one */
  CALOR_WIRE_WARNING,       /* Its text */
  CALOR_WIRE_RANK,          /* Rank */
  /* Each of these has its bodies in the wire header of its name. */
  CALOR_WIRE_PYTHON,
  CALOR_WIRE_TASKS,
  CALOR_WIRE_IO,
  CALOR_WIRE_MEMORY,
  CALOR_WIRE_BLOCK, /* in wire-memory.h */
  CALOR_WIRE_N_KINDS,
  CALOR_WIRE_FIRST_TRACED = CALOR_WIRE_TRACED_THREAD,
} CalorWireKind;

/* A process, whose number means nothing outside its namespace. */
typedef struct {
  uint32_t pid;
  uint32_t pid_namespace; /* its inode; 0 for the collector's own */
} CalorWireProcess;

typedef struct {
  uint32_t link; /* the channel's */
  uint32_t kind;
  uint32_t body_size;
  uint32_t tid;
  CalorWireProcess process;
  uint64_t time_ns;
} CalorWireHeader;

enum {
  CALOR_WIRE_NAME_SIZE = 16,
  CALOR_WIRE_MAX_BUILD_ID = 64,
  CALOR_WIRE_N_REGISTERS = 17,
  CALOR_WIRE_MAX_PIECES = 2,
  CALOR_WIRE_MAX_FRAMES = 4096,
  CALOR_WIRE_MAX_IDS = 1 << 17,
  CALOR_WIRE_MAX_OBJECT_NAME = 4096,
};

typedef struct {
  uint64_t cpu_ns;                 /* the thread's CPU clock, which runs on across exec */
  uint64_t ticked_ns;              /* the kernel's ticks that found it running */
  uint64_t user_ns;                /* those of them that found it in user code */
  char name[CALOR_WIRE_NAME_SIZE]; /* empty when it could not be read */
} CalorWireClock;

typedef struct {
  uint64_t runtime_start, runtime_end, file_offset;
  uint32_t build_id_size;
  uint8_t build_id[CALOR_WIRE_MAX_BUILD_ID];
} CalorWireMapping;

typedef struct {
  uint64_t runtime_address, size;
} CalorWirePiece;

/* What a sample says of the time since the thread's last message. */
typedef enum {
  CALOR_WIRE_ON_TIME,
  CALOR_WIRE_AFTER_SLEEP, /* the thread has given up its processor in between */
  CALOR_WIRE_AFTER_BLOCK, /* it waited for the thread to unblock the signal */
  CALOR_WIRE_AFTER_DROP,  /* samples before it were dropped */
} CalorWireArrival;

/* Copying megabytes at every tick would slow the very code that is measured. So only every few of
 * the samples with a large stack have it copied, and those stand for the ones in between. */
typedef enum {
  CALOR_WIRE_ORDINARY,
  CALOR_WIRE_LARGE,
  CALOR_WIRE_LARGE_SKIPPED,
} CalorWireBulk;

typedef struct {
  CalorTraceContext context;
  uint32_t is_waiting; /* in a traced call */
} CalorWireState;

typedef struct {
  CalorWireClock clock;
  CalorWireState state;
  uint32_t cpu;
  uint16_t arrival, bulk;
  uint64_t registers[CALOR_WIRE_N_REGISTERS]; /* by DWARF number */
  CalorWirePiece pieces[CALOR_WIRE_MAX_PIECES];
  uint64_t n_python_frames;
} CalorWireSample;

typedef struct {
  uint64_t cpu_ns;
  uint32_t board; /* the index of the one that it has claimed */
} CalorWireTracedThread;

typedef struct {
  uint64_t cpu_ns;
  uint32_t may_have_slept; /* outside its traced calls */
} CalorWireTracedClock;

/* As MPI itself reports it. */
typedef struct {
  int32_t rank, world_size;
} CalorWireRank;

typedef enum {
  CALOR_WIRE_WHOLE,
  CALOR_WIRE_NO_RULE,
  CALOR_WIRE_TOO_DEEP,
  CALOR_WIRE_CALLER_ONLY,
  CALOR_WIRE_N_STACK_ENDS,
} CalorWireStackEnd;

/* Marks an address that is no return address. */
#define CALOR_WIRE_EXACT_ADDRESS (UINT64_C(1) << 63)

/* An id may be announced again, with the same hash. With another, a forked child has given it to
 * something else than its parent did meanwhile. */
typedef struct {
  uint64_t hash;
  uint32_t id, fork_stack, end;
} CalorWireStack;

typedef struct {
  uint64_t hash;
  uint32_t id, type, stack, parent;
  uint64_t runtime_address;
} CalorWireObject;

/* Why the agent cannot enter a program. */
typedef enum {
  CALOR_OBSTACLE_NONE,
  CALOR_OBSTACLE_STATIC,
  CALOR_OBSTACLE_FOREIGN,
  CALOR_OBSTACLE_PRIVILEGED,
  CALOR_OBSTACLE_ISOLATED,
  CALOR_OBSTACLE_CRAMPED,
  CALOR_N_OBSTACLES,
} CalorWireObstacle;
