/* Who sent how much to whom, as a sparse square. Its rows and columns are places in `ranks`. */
#pragma once

#include "mpi/mpi-tables.h"

typedef struct {
  guint row, column; /* of the sender and the receiver */
  double n_messages, n_bytes;
} CalorMatrixCell;

typedef struct {
  GArray *ranks; /* int, rising */
  GArray *cells; /* CalorMatrixCell, by row and then column */
} CalorMessageMatrix;

/* `pairs` is of CalorMpiPair and `loads` of CalorRankLoad; a rank of either has a place. */
CalorMessageMatrix *calor_message_matrix_new(const GArray *pairs, const GArray *loads);
void calor_message_matrix_free(CalorMessageMatrix *matrix);

/* The index of the first cell that is not before this place. */
guint calor_message_matrix_seek(const CalorMessageMatrix *matrix, guint row, guint column);
/* The sum of the cells in `n_rows` rows and `n_columns` columns from a place on. */
CalorMatrixCell calor_message_matrix_sum(const CalorMessageMatrix *matrix, guint row, guint column,
                                         guint n_rows, guint n_columns);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CalorMessageMatrix, calor_message_matrix_free)
