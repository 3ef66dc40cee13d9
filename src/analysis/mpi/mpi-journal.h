/* The logged MPI calls of a run as a tool for traces wants them: each thread's in order of time, on
 * the aligned clocks. Such a tool pairs messages and collectives by counting them, so the journal
 * has only those that were logged by all their traced ranks. */
#pragma once

#include "profile.h"

/* In the order that they have within a call. */
typedef enum {
  CALOR_MPI_ENTRY_ENTER,
  CALOR_MPI_ENTRY_SEND,
  CALOR_MPI_ENTRY_ARRIVE,  /* at a blocking collective */
  CALOR_MPI_ENTRY_REQUEST, /* a nonblocking one */
  CALOR_MPI_ENTRY_RECEIVE,
  CALOR_MPI_ENTRY_DEPART,
  CALOR_MPI_ENTRY_COMPLETE,
  CALOR_MPI_ENTRY_LEAVE,
} CalorMpiEntryKind;

typedef struct {
  CalorMpiEntryKind kind;
  guint32 call; /* they count through the threads */
  guint64 time_ns;
  const char *function; /* for a collective, the one that began it */
  guint32 line;         /* the profile's id for the user's call, or 0 */
  guint32 communicator; /* an index */
  int peer;             /* in the world: the other rank, or the root; negative for none */
  guint32 tag;
  guint64 number; /* a message's rises in its channel; a collective's is its own */
  guint64 bytes;  /* sent, or a message's */
  guint64 received_bytes;
} CalorMpiEntry;

typedef struct {
  int rank;                   /* negative for none */
  guint32 tid, process, host; /* the last indexes the result's hosts */
  const char *process_name;
  guint first_entry, n_entries;
} CalorMpiThread;

typedef struct {
  gboolean is_world;
  GArray *ranks; /* int, rising: those that were seen to use it */
} CalorMpiGroup;

typedef struct {
  GArray *threads;       /* CalorMpiThread, by rank and then by process */
  GArray *entries;       /* CalorMpiEntry */
  GArray *communicators; /* CalorMpiGroup */
  guint64 wall_start_ns;
  /* All that the run had, logged or not. A collective counts once for each rank. */
  double n_calls, n_messages, n_collectives, mpi_s;
  double n_summed_calls, summed_s;
} CalorMpiJournal;

/* NULL for a run with no MPI calls. Its texts are the profile's. */
CalorMpiJournal *calor_mpi_journal_new(const CalorProfile *profile, guint result, guint run);
void calor_mpi_journal_free(CalorMpiJournal *journal);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CalorMpiJournal, calor_mpi_journal_free)
