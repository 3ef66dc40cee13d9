/* What the Ranks view shows of one result, made by a worker. */
#pragma once

#include "figure-table.h"
#include "message-matrix.h"

enum {
  CALOR_LOAD_RANK,
  CALOR_LOAD_HOST,
  CALOR_LOAD_WORK,
  CALOR_LOAD_MPI,
  CALOR_LOAD_IMBALANCE,
  CALOR_N_LOAD_COLUMNS,
};

enum {
  CALOR_COLLECTIVE_NAME,
  CALOR_COLLECTIVE_LOCATION,
  CALOR_COLLECTIVE_TIME,
  CALOR_COLLECTIVE_IMBALANCE,
  CALOR_COLLECTIVE_CALLS,
  CALOR_COLLECTIVE_SIZE,
  CALOR_COLLECTIVE_SENT,
  CALOR_COLLECTIVE_RECEIVED,
  CALOR_N_COLLECTIVE_COLUMNS,
};

extern const CalorFigureColumn calor_load_columns[CALOR_N_LOAD_COLUMNS];
extern const CalorFigureColumn calor_collective_columns[CALOR_N_COLLECTIVE_COLUMNS];

/* A request has the first three fields, and its answer all of them. */
typedef struct {
  CalorProfile *profile;
  CalorFilter *filter;
  guint result;
  GArray *loads, *collectives; /* CalorFigureRow; the loads are by rank */
  CalorMessageMatrix *matrix;
  char *balance;           /* a line on the least, the mean and the most work */
  int busiest, idlest;     /* ranks, when there are loads */
  gboolean has_rank_paths; /* each rank opens by itself, as PATH.RANK */
} CalorRanksData;

CalorRanksData *calor_ranks_data_new(CalorProfile *profile, const CalorFilter *filter,
                                     guint result);
/* The `work` of a worker. */
gpointer calor_ranks_data_load(gpointer request, GCancellable *cancellable, GError **error);
void calor_ranks_data_free(gpointer data);

char *calor_ranks_data_path(const CalorRanksData *data, int rank);
/* Its id is 0 for a rank that has no load. */
CalorGroup calor_ranks_data_group(const CalorRanksData *data, int rank);
