/* The events and objects that tracing threads and OpenMP stores. Their names are part of the
 * format.
 *
 * An event is *logged*, and stands for one call or one segment, or it is a *sum* of short ones that
 * fell somewhere within its duration. A wait that outlasts a flush comes in pieces, of which only
 * the first counts a call. */
#pragma once

#include "stream-types.h"

/* An object's name is its variable's, or empty. Its stack is where it was set up, or else where it
 * was first waited for; for an OpenMP construct, the leaf is in the line of its directive. */
typedef enum {
  CALOR_OBJECT_UNKNOWN,
  CALOR_OBJECT_MUTEX,
  CALOR_OBJECT_CONDITION,
  CALOR_OBJECT_RW_LOCK,
  CALOR_OBJECT_SPIN_LOCK,
  CALOR_OBJECT_BARRIER,
  CALOR_OBJECT_SEMAPHORE,
  CALOR_OBJECT_ONCE,
  CALOR_OBJECT_FUTEX,
  CALOR_OBJECT_GIL,
  CALOR_OBJECT_JOIN,  /* one for each call site */
  CALOR_OBJECT_SLEEP, /* likewise */
  CALOR_OBJECT_OMP_CRITICAL,
  CALOR_OBJECT_OMP_ATOMIC,
  CALOR_OBJECT_OMP_ORDERED,
  CALOR_OBJECT_OMP_LOCK,
  CALOR_OBJECT_OMP_TASKWAIT,
  CALOR_OBJECT_OMP_REGION,
  CALOR_OBJECT_OMP_NESTED_REGION, /* one that was forked within another */
  CALOR_OBJECT_OMP_BARRIER,       /* its parent is its region */
  CALOR_OBJECT_OMP_JOIN,          /* the barrier that ends its parent, and has the same stack */
  /* These have no name and no stack. */
  CALOR_OBJECT_OMP_IDLE,   /* a worker between two regions */
  CALOR_OBJECT_PREEMPTION, /* ready to run, with no CPU */
  CALOR_OBJECT_UNTRACED,   /* off the CPU in no traced call */
  /* No thread waits for these. Their names are their own, and they need no stack. */
  CALOR_OBJECT_DOMAIN,
  CALOR_OBJECT_TASK,    /* its parent is its domain, if it has one */
  CALOR_OBJECT_COUNTER, /* likewise */
  CALOR_OBJECT_FILE,
  CALOR_OBJECT_SOCKET,
  CALOR_OBJECT_PIPE,
  CALOR_OBJECT_DEVICE, /* a terminal, an eventfd, or any other descriptor */
  CALOR_OBJECT_UNATTRIBUTED,
  CALOR_N_OBJECT_TYPES,
} CalorObjectType;

/* As stored: "mutex", "omp-region". */
const char *calor_object_type_name(CalorObjectType type);
CalorObjectType calor_object_type_parse(const char *name);

/* A sample, in a stream that traces OpenMP. Its object is the innermost region that its thread was
 * in, or CALOR_OBJECT_OMP_IDLE, or 0 in serial code. */
extern const CalorEventKind calor_event_region_sample;

/* A thread waited for the object, asleep or spinning. The leaf of the stack is the library's
 * function, such as pthread_mutex_lock. Time that no call explains counts no call, and has the
 * stack of one synthetic frame. */
extern const CalorEventKind calor_event_wait;
enum {
  CALOR_WAIT_TIME,
  CALOR_WAIT_COUNT,
  CALOR_WAIT_REGION, /* as a sample's object */
  CALOR_WAIT_PEER,   /* the thread that ended it, or that an open one still waits for; or 0 */
  CALOR_WAIT_STATE,  /* CalorWaitState */
  CALOR_N_WAIT_VALUES,
};

typedef enum {
  CALOR_WAIT_ENDED = 0,
  CALOR_WAIT_SUMMED = 1,
  CALOR_WAIT_CONTINUED = 2, /* a piece, with more to come */
  CALOR_WAIT_OPEN = 3,      /* still going on when its process or the collection ended */
} CalorWaitState;

#define CALOR_FRAME_PREEMPTED "[Preempted]"
#define CALOR_FRAME_UNTRACED "[Untraced wait]"
#define CALOR_FRAME_OMP_IDLE "[OpenMP idle]"

/* The thread held the object while others waited. The leaf of the stack is the library's function
 * that took the lock. */
extern const CalorEventKind calor_event_blame;
enum {
  CALOR_BLAME_TIME,   /* summed over the waiters */
  CALOR_BLAME_REGION, /* as a sample's object */
  CALOR_N_BLAME_VALUES,
};

/* The part of a parallel region from its fork or a barrier to the end of the next barrier, which is
 * the object. The thread and the stack are those that forked. Losses are divided by the team's
 * size, so that they are elapsed time; together they are at most the segment's. */
extern const CalorEventKind calor_event_segment;
enum {
  CALOR_SEGMENT_ELAPSED,
  CALOR_SEGMENT_COUNT,
  CALOR_SEGMENT_IMBALANCE,  /* at the barrier, with no task to run */
  CALOR_SEGMENT_LOCK,       /* waiting for critical sections, locks and ordered turns */
  CALOR_SEGMENT_SCHEDULING, /* in the runtime, handing out iterations, sections and tasks */
  CALOR_SEGMENT_FORK,       /* from the fork until each thread starts */
  CALOR_SEGMENT_SINGLE,     /* elapsed in single constructs; this is no loss, and not divided */
  CALOR_SEGMENT_TEAM_SIZE,  /* the largest, in a sum */
  CALOR_N_SEGMENT_VALUES,
};
