/* How a grid shows a tree: its order, its search, and which rows are open and selected. It names
 * rows by their path of groups, so it holds for the tree of the next query too. */
#pragma once

#include "column.h"

/* A hash of the groups from the root down to a row; never 0. */
typedef gsize CalorRowKey;

#define CALOR_ROOT_KEY ((CalorRowKey)1)

CalorRowKey calor_row_key_of_child(CalorRowKey parent, const CalorRow *child);

typedef enum {
  CALOR_ROW_UNTOUCHED, /* closed, unless it leads to a match of the search */
  CALOR_ROW_OPEN,
  CALOR_ROW_CLOSED,
} CalorRowOpening;

typedef struct {
  /* A column's name, "" for the label, or NULL for the usual order. */
  char *sort_name;
  CalorMetric usual_metric; /* of the usual order; a tree that lacks it takes its own */
  gboolean is_descending;
  char *search; /* NULL or empty for none */
  GHashTable *openings;
  CalorRowKey selected; /* or 0 */
} CalorRowState;

CalorRowState *calor_row_state_new(void);
CalorRowState *calor_row_state_copy(const CalorRowState *state);
void calor_row_state_free(CalorRowState *state);

CalorRowOpening calor_row_state_opening(const CalorRowState *state, CalorRowKey key);
void calor_row_state_set_open(CalorRowState *state, CalorRowKey key, gboolean is_open);
void calor_row_state_close_all(CalorRowState *state);
/* Opens the rows above this one, and selects it. */
void calor_row_state_reveal(CalorRowState *state, const CalorRow *row);

void calor_row_state_set_search(CalorRowState *state, const char *search);
void calor_row_state_set_sort(CalorRowState *state, const char *name, gboolean is_descending);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CalorRowState, calor_row_state_free)
