/* A job whose MPI calls are made up. They are told in true time, and stored as the clock of each
 * rank's host reads that. */
#pragma once

#include "made-result.h"

#define MS ((guint64)1000000)
#define US ((guint64)1000)

#define AT_SEND "main:1;post:10;libmpi.so.40!MPI_Send"
#define AT_RECV "main:2;fetch:20;libmpi.so.40!MPI_Recv"
#define AT_WAITALL "main:3;gather:30;libmpi.so.40!MPI_Waitall"
#define AT_ALLREDUCE "main:4;total:40;libmpi.so.40!MPI_Allreduce"
#define AT_IBARRIER "main:5;libmpi.so.40!MPI_Ibarrier"
#define AT_BCAST "main:6;libmpi.so.40!MPI_Bcast"
#define AT_PROBE "main:7;libmpi.so.40!MPI_Probe"

enum {
  MADE_MAX_RANKS = 1024
};

typedef struct {
  gint64 offset_ns;
  double drift;     /* for each unit of time */
  double wander_ns; /* it swings by this, once in a second */
} MadeClock;

typedef struct {
  int n_ranks;
  int n_hosts;    /* ranks go round them; 0 for one */
  guint absent;   /* a bit for each of the first ranks that has no result */
  guint64 end_ns; /* that of the last event, unless it is set to more */
  MadeClock clocks[MADE_MAX_RANKS];
  const char *samples[MADE_MAX_RANKS]; /* as MadeResult's stacks, of those above */
  GArray *events[MADE_MAX_RANKS];
} MadeJob;

/* A rank's call, as one of several events that it is told by. */
typedef struct {
  int rank;
  const char *stack;
  CalorTimeSpan span;
  CalorMpiState state;
  guint64 time_ns; /* 0 for its span */
  gint64 count;    /* 0 for 1, and negative for 0 */
} MadeCall;

typedef struct {
  int peer;
  gint64 sequence, tag, communicator, n_bytes;
} MadeMessage;

void made_call(MadeJob *job, MadeCall call);
/* These add no call. */
void made_message(MadeJob *job, const CalorEventKind *kind, MadeCall call, MadeMessage message);
/* Of all ranks, with 8 bytes each way. */
void made_collective(MadeJob *job, MadeCall call, gint64 sequence, CalorMpiFlow flow);

/* A call, with a message or a collective that is all of it. */
void made_send(MadeJob *job, MadeCall call, MadeMessage message);
void made_receive(MadeJob *job, MadeCall call, MadeMessage message);
void made_meet(MadeJob *job, MadeCall call, gint64 sequence, CalorMpiFlow flow);

/* Returns its name. Both take the events. */
char *made_job_write(MadeJob *job);
CalorProfile *made_job_open(MadeJob *job);

/* The profile's warnings, as one text. */
char *made_warnings(const CalorProfile *profile);
