/* The work that a grid gives to its worker: a query, a move of the selection, and the rows. */
#pragma once

#include "grid.h"
#include "row-list.h"

/* Where the selection goes. */
typedef enum {
  CALOR_MOVE_NONE,
  CALOR_MOVE_KEEP,     /* it stays; if its row has gone, to its group, or else to the first row */
  CALOR_MOVE_FOLLOW,   /* to the group; nowhere if that has no row */
  CALOR_MOVE_HOT_PATH, /* down the hot path from the selected row, or from the root */
} CalorGridMove;

/* It owns every field. */
typedef struct {
  CalorProfile *profile;
  CalorFilter *filter;
  CalorGridKind kind;
  CalorGridLevels levels;
  CalorGroup group; /* the session's selection */
  CalorTree *tree;  /* the last answer while that holds, else NULL */
  CalorRowState *state;
  CalorGridMove move;
} CalorGridRequest;

typedef struct {
  CalorRowList *list;
  CalorRowState *state; /* after the move */
} CalorGridAnswer;

CalorGridAnswer *calor_grid_request_run(CalorGridRequest *request, GCancellable *cancellable);
void calor_grid_request_free(CalorGridRequest *request);
void calor_grid_answer_free(CalorGridAnswer *answer);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CalorGridRequest, calor_grid_request_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CalorGridAnswer, calor_grid_answer_free)
