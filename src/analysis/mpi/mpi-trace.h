/* A run's MPI events, matched across its ranks, and the steps that make that. */
#pragma once

#include "event-table.h"
#include "mpi-events.h"
#include "profile-private.h"

/* One collective, on all its ranks. */
typedef struct {
  guint32 first, n_events; /* in `by_meeting` */
  guint32 n_arrivals;
  guint32 size;
} CalorMpiMeeting;

typedef struct CalorMpiTrace {
  const CalorEventTable *sends, *receives, *collectives; /* any may be NULL */
  int *ranks;                                            /* by thread */
  CalorInternTable traced_ranks;                         /* those that have calls */
  guint32 *send_of;                                      /* by receive: 1 + its send, or 0 */
  guint32 *meeting_of;                                   /* by collective; 0 for none */
  GArray *meetings;                                      /* CalorMpiMeeting, by id */
  guint32 *by_meeting;                                   /* the collectives that have one */
  guint n_ambiguous;       /* identities that several have, which are left unmatched */
  guint64 clock_spread_ns; /* how far the clocks were moved against each other */
  guint32 *regions;        /* by stack */
} CalorMpiTrace;

/* The values of CALOR_SERIES_MPI_IMBALANCE. An event has the thread, stack and object of the call
 * that waited, and one that was measured has its start too. */
enum {
  CALOR_IMBALANCE_TIME,
  CALOR_IMBALANCE_SIZE, /* of the collective's communicator; 0 for a late sender */
  CALOR_IMBALANCE_IS_ESTIMATED,
  CALOR_N_IMBALANCE_VALUES,
};

/* NULL for a stream with no MPI calls. It borrows the stream. */
CalorMpiTrace *calor_mpi_match(const CalorStream *stream);
void calor_mpi_trace_free(CalorMpiTrace *trace);
/* Moves every time in a merged stream so that no message arrives before it is sent. */
void calor_mpi_align_clocks(CalorProfile *profile, guint result, CalorStream *stream,
                            CalorMpiTrace *trace);
/* These two need the run's stacks and objects. */
void calor_mpi_find_regions(CalorProfile *profile, const CalorRunData *run);
void calor_mpi_find_imbalance(CalorProfile *profile, CalorRunData *run);

/* A rank as it is stored in a column. */
static inline int calor_mpi_rank_at(const CalorEventTable *table, guint column, guint index)
{
  gint64 rank = calor_table_value(table, column, index);
  return rank >= 0 && rank <= G_MAXINT ? (int)rank : CALOR_MPI_NO_RANK;
}

static inline guint32 calor_mpi_size_at(const CalorEventTable *collectives, guint index)
{
  return MAX(calor_mpi_rank_at(collectives, CALOR_MPI_COLLECTIVE_SIZE, index), 1);
}

static inline gboolean calor_mpi_is_traced(const CalorMpiTrace *trace, int rank)
{
  return rank >= 0 && calor_intern_lookup(&trace->traced_ranks, rank, 0) != 0;
}

/* Whether it is a message or an arrival, and not a probe or the end of a nonblocking collective. */
static inline gboolean calor_mpi_is_counted(const CalorEventTable *table, guint index)
{
  return calor_table_value(table, CALOR_MPI_COUNT, index) > 0;
}

static inline const CalorMpiMeeting *calor_mpi_meeting(const CalorMpiTrace *trace, guint32 id)
{
  return &g_array_index(trace->meetings, CalorMpiMeeting, id);
}
