/* Finds the loops of a stored routine, and the loop statement that each was compiled from. */
#pragma once

#include "loop-nest.h"
#include "source-blocks.h"

/* In the ids of the image's symbol table. */
typedef struct {
  guint32 function;   /* the innermost that holds the loop, which may be inlined */
  guint32 file, line; /* 0 where the code has no lines */
} CalorLoopPlace;

/* Marks the calls in `decoded` that never come back, which must not fall into the next block. */
CalorLoopNest calor_routine_loops(const CalorImage *image, GArray *decoded);
/* Returns a place for each loop id. */
CalorLoopPlace *calor_loop_places(const CalorImage *image, const CalorRoutine *routine,
                                  GArray *decoded, const CalorLoopNest *nest,
                                  CalorBlockCache *source_loops);
