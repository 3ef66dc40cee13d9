/* What the ranks of one result did in MPI, under a filter. Each table is a new array and costs a
 * pass over the events. Figures are means over the runs, and NAN where they were not measured. */
#pragma once

#include "tree.h"

/* Why a result has no MPI Time, or no MPI Imbalance, as a clause with the remedy; NULL when it has
 * the metric. */
const char *calor_mpi_why_missing(const CalorProfile *profile, guint result, CalorMetric metric);

/* Ranks are the world's, and negative for a process outside it. */
typedef struct {
  int sender, receiver;
  double n_messages, n_bytes;
} CalorMpiPair;

/* The pairs that have messages, by sender and then receiver. The filter judges a message by its
 * send, or by its receive when the sender was not traced. */
GArray *calor_mpi_pairs(CalorProfile *profile, const CalorFilter *filter, guint result);

/* One MPI function at one line, on communicators of one size. Figures are sums over the ranks. */
typedef struct {
  CalorGroup function; /* by CALOR_BY_MPI_FUNCTION */
  const char *name;    /* "MPI_Allreduce"; it lasts as long as the profile */
  CalorPlace place;    /* of the user's call */
  guint size;
  double n_calls, n_sent_bytes, n_received_bytes;
  double time_s, imbalance_s; /* the second is a part of the first */
} CalorMpiCollective;

/* By falling time. */
GArray *calor_mpi_collectives(CalorProfile *profile, const CalorFilter *filter, guint result);

typedef struct {
  CalorGroup group; /* by CALOR_BY_RANK */
  int rank;
  const char *host;
  double work_s, spin_s;     /* Effective Time and Spin Time; these need no tracing */
  double mpi_s, imbalance_s; /* the second is a part of the first */
} CalorRankLoad;

/* By rank. A rank of which nothing passes the filter is left out. */
GArray *calor_rank_loads(CalorProfile *profile, const CalorFilter *filter, guint result);
