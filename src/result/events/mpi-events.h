/* The events and objects that tracing MPI stores. Their names are part of the format.
 *
 * Every event has a duration, and an object of the type CALOR_OBJECT_MPI_FUNCTION that is named
 * for the C function: "MPI_Send", from Fortran too. The leaf of its stack is the library's
 * function, under the frames of a Fortran binding if there is one. Ranks are the world's.
 *
 * Each call, message and collective is counted in exactly one event of its kind, so totals are
 * exact. That event is *logged*, and stands for it alone, or is a *sum* of those that fell
 * somewhere within its duration. A logged message or collective has the thread, start, duration,
 * stack and object of a call, and that call is logged too.
 *
 * Past a budget, ranks still log the same ones. They *draw* by a hash of the identity, so that what
 * a busier rank draws, a quieter one draws too. They also log whatever ends a quiet spell of its
 * channel or communicator, which includes both ends of a long wait.
 *
 * So waiting is *measured* where the partners are logged. Elsewhere it is at most the `time` of the
 * receives or collectives. The drawn ones are a fair sample of the sums, so it can be *estimated*
 * as that time by the share of waiting in the drawn and matched events of the same stack. */
#pragma once

#include "stream-types.h"

#define CALOR_OBJECT_MPI_FUNCTION "mpi-function"

enum {
  /* Outside the world, as a spawned process is; or for a root, none. */
  CALOR_MPI_NO_RANK = -1,
};

typedef enum {
  CALOR_MPI_LOGGED = 0,
  CALOR_MPI_SUMMED = 1,    /* it has no identity: communicator, tag and sequence are 0 */
  CALOR_MPI_CONTINUED = 2, /* a piece of a long call, with more to come; only the first counts */
  CALOR_MPI_OPEN = 3,      /* a call still going on when its process or the collection ended */
  CALOR_MPI_DRAWN = 4,     /* a logged message or collective that was chosen by its identity */
} CalorMpiState;

/* The values that all kinds begin with. */
enum {
  CALOR_MPI_TIME,
  CALOR_MPI_COUNT,
  CALOR_MPI_STATE, /* CalorMpiState */
  CALOR_N_MPI_CALL_VALUES,
};

/* A thread was in MPI, MPI_Init and MPI_Finalize included. Calls never nest, and only this kind
 * adds up to MPI Time. The time of the other kinds is a part of it: a call's time, divided evenly
 * among the receives and collectives that it ended, or else among what it started. */
extern const CalorEventKind calor_event_mpi_call;

/* A send is told by the call that starts it: the message leaves at the event's start. */
extern const CalorEventKind calor_event_mpi_send;
/* A receive is told by the call that completes it, such as MPI_Recv or MPI_Waitall: the message has
 * arrived at the event's end. Its sender was late by as much as the send starts after this event
 * does. Receives of one thread with one start are of one call, which waited for the latest.
 *
 * A probe that waited for a message is a further receive with its identity, and no count or bytes.
 * Nothing is told of MPI_PROC_NULL, nor of a receive that was cancelled or freed. */
extern const CalorEventKind calor_event_mpi_receive;

/* A message's identity is its sender, receiver, communicator, tag and sequence number. */
enum {
  CALOR_MPI_MESSAGE_BYTES = CALOR_N_MPI_CALL_VALUES,
  CALOR_MPI_MESSAGE_PEER,         /* the other rank; a sum has one too */
  CALOR_MPI_MESSAGE_COMMUNICATOR, /* any 63 bits, equal on all its ranks */
  CALOR_MPI_MESSAGE_SEQUENCE,     /* rises among those that agree in the rest, perhaps with gaps */
  CALOR_MPI_MESSAGE_TAG,
  CALOR_N_MPI_MESSAGE_VALUES,
};

enum {
  CALOR_MPI_WORLD = 1, /* the communicator */
};

/* A rank's part in a collective, at which it arrives at the event's start. Making a communicator
 * and MPI_Finalize are collectives too. A nonblocking one is told twice: by the call that starts
 * it, and with no count or bytes by the call that completes it. Only the second can have waited. */
extern const CalorEventKind calor_event_mpi_collective;

/* Its identity is its communicator and sequence number. */
enum {
  CALOR_MPI_COLLECTIVE_SENT = CALOR_N_MPI_CALL_VALUES, /* the bytes of this rank's send buffer */
  CALOR_MPI_COLLECTIVE_RECEIVED,                       /* and of its receive buffer */
  CALOR_MPI_COLLECTIVE_SIZE, /* of the communicator, both groups together; a sum has one too */
  CALOR_MPI_COLLECTIVE_COMMUNICATOR,
  CALOR_MPI_COLLECTIVE_SEQUENCE,
  CALOR_MPI_COLLECTIVE_ROOT, /* none in a sum */
  CALOR_MPI_COLLECTIVE_FLOW, /* CalorMpiFlow; CALOR_MPI_FLOW_SOME in a sum */
  CALOR_N_MPI_COLLECTIVE_VALUES,
};

/* Who has to wait for whom. The three in the middle also order the clocks. */
typedef enum {
  CALOR_MPI_FLOW_SOME = 0,      /* any rank may wait for any, and none has to */
  CALOR_MPI_FLOW_ALL = 1,       /* none leaves before all have arrived */
  CALOR_MPI_FLOW_FROM_ROOT = 2, /* none leaves before the root has arrived */
  CALOR_MPI_FLOW_TO_ROOT = 3,   /* the root does not leave before all have arrived */
  CALOR_MPI_FLOW_STARTED = 4,   /* only the arrival at a nonblocking one; its end has the flow */
} CalorMpiFlow;
