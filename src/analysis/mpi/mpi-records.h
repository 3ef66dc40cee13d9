/* The MPI events of a run one by one, on the aligned clocks, for exports. mpi-events.h says what
 * they mean. */
#pragma once

#include "mpi-events.h"
#include "profile.h"

typedef enum {
  CALOR_MPI_RECORD_CALL,
  CALOR_MPI_RECORD_SEND,
  CALOR_MPI_RECORD_RECEIVE,
  CALOR_MPI_RECORD_COLLECTIVE,
  CALOR_N_MPI_RECORD_KINDS,
} CalorMpiRecordKind;

/* What its kind lacks is 0. Texts last as long as the profile. */
typedef struct {
  CalorTimeSpan span;  /* may be empty */
  CalorMpiState state; /* as stored, so it may be none of the known ones */
  guint32 thread;      /* counts from 1 in the run; 0 when it is unknown */
  guint32 tid;
  int rank; /* negative for a process outside the world */
  const char *host;
  const char *name; /* "MPI_Send" */
  guint64 time_ns, count;
  guint64 n_sent_bytes, n_received_bytes;
  guint64 communicator, sequence;
  int peer, tag;
  int size, root;
  CalorMpiFlow flow;
  /* The other end of a message is logged too, or every rank's arrival at a collective. */
  gboolean is_matched;
} CalorMpiRecord;

guint calor_mpi_count_records(const CalorProfile *profile, guint result, guint run,
                              CalorMpiRecordKind kind);
/* They are in no order of time. */
CalorMpiRecord calor_mpi_record(const CalorProfile *profile, guint result, guint run,
                                CalorMpiRecordKind kind, guint index);
