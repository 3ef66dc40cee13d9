/* The rows of a tree that a grid shows, in order, as a flat array. Making one may expand the tree,
 * so it belongs in a worker; after that it is immutable. */
#pragma once

#include "row-state.h"

typedef struct {
  CalorRow *row;
  CalorRowKey key;
  gboolean is_open;
  gboolean is_match; /* of the search */
} CalorListedRow;

typedef struct {
  CalorTree *tree;
  GArray *rows;                   /* CalorListedRow */
  const CalorColumn *sort_column; /* NULL for the label */
  CalorMetric bar_metric;         /* that of the sort column, or else the tree's */
  /* What a full bar stands for. */
  double largest_value, largest_difference;
} CalorRowList;

/* The search looks no deeper than `search_depth`. */
CalorRowList *calor_row_list_new(CalorTree *tree, const CalorRowState *state, gboolean shows_root,
                                 guint search_depth, GCancellable *cancellable);
void calor_row_list_free(CalorRowList *list);

static inline const CalorListedRow *calor_row_list_get(const CalorRowList *list, guint index)
{
  return &g_array_index(list->rows, CalorListedRow, index);
}

/* Its index, or G_MAXUINT. */
guint calor_row_list_find(const CalorRowList *list, CalorRowKey key);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CalorRowList, calor_row_list_free)
