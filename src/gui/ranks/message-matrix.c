#include "message-matrix.h"

#include "bisect.h"

#include <stdlib.h>

static int compare_ranks(gconstpointer a, gconstpointer b)
{
  return (*(const int *)a > *(const int *)b) - (*(const int *)a < *(const int *)b);
}

static void add_rank(GArray *ranks, GHashTable *seen, int rank)
{
  if (g_hash_table_add(seen, GINT_TO_POINTER(rank)))
    g_array_append_val(ranks, rank);
}

static guint place_of(const GArray *ranks, int rank)
{
  return (const int *)bsearch(&rank, ranks->data, ranks->len, sizeof rank, compare_ranks)
         - (const int *)ranks->data;
}

CalorMessageMatrix *calor_message_matrix_new(const GArray *pairs, const GArray *loads)
{
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  CalorMessageMatrix *matrix = g_new(CalorMessageMatrix, 1);

  matrix->ranks = g_array_new(FALSE, FALSE, sizeof(int));
  matrix->cells = g_array_sized_new(FALSE, FALSE, sizeof(CalorMatrixCell), pairs->len);
  for (guint i = 0; i < loads->len; i++)
    add_rank(matrix->ranks, seen, g_array_index(loads, CalorRankLoad, i).rank);
  for (guint i = 0; i < pairs->len; i++) {
    add_rank(matrix->ranks, seen, g_array_index(pairs, CalorMpiPair, i).sender);
    add_rank(matrix->ranks, seen, g_array_index(pairs, CalorMpiPair, i).receiver);
  }
  g_array_sort(matrix->ranks, compare_ranks);
  for (guint i = 0; i < pairs->len; i++) {
    const CalorMpiPair *pair = &g_array_index(pairs, CalorMpiPair, i);
    CalorMatrixCell cell = { place_of(matrix->ranks, pair->sender),
                             place_of(matrix->ranks, pair->receiver), pair->n_messages,
                             pair->n_bytes };

    g_array_append_val(matrix->cells, cell);
  }
  return matrix;
}

void calor_message_matrix_free(CalorMessageMatrix *matrix)
{
  g_array_unref(matrix->cells);
  g_array_unref(matrix->ranks);
  g_free(matrix);
}

guint calor_message_matrix_seek(const CalorMessageMatrix *matrix, guint row, guint column)
{
  const CalorMatrixCell *cells = (const CalorMatrixCell *)matrix->cells->data;

  return CALOR_BISECT(i, matrix->cells->len,
                      cells[i].row < row || (cells[i].row == row && cells[i].column < column));
}

CalorMatrixCell calor_message_matrix_sum(const CalorMessageMatrix *matrix, guint row, guint column,
                                         guint n_rows, guint n_columns)
{
  CalorMatrixCell sum = { row, column };

  for (guint at = row; at < row + n_rows; at++) {
    guint end = calor_message_matrix_seek(matrix, at, column + n_columns);

    for (guint i = calor_message_matrix_seek(matrix, at, column); i < end; i++) {
      sum.n_messages += g_array_index(matrix->cells, CalorMatrixCell, i).n_messages;
      sum.n_bytes += g_array_index(matrix->cells, CalorMatrixCell, i).n_bytes;
    }
  }
  return sum;
}
