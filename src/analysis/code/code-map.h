/* Instructions, basic blocks, loops and arithmetic, decoded from the code that a result stores. */
#pragma once

#include "loop-nest.h"
#include "profile-private.h"

/* Returns CalorInstruction, and for each its block, counting from 1. NULL when the code is not
 * stored. */
GArray *calor_routine_decode(const CalorImage *image, const CalorRoutine *routine,
                             gboolean with_text, guint32 **blocks);

/* A hash of the instructions' sizes and flow, which moving the code keeps. */
guint64 calor_code_shape(GArray *instructions);

/* An address of this code has the key (first, address - second). In a comparison, that is the same
 * for the same instruction of a function that a rebuild only moved. `decoded` may be NULL. */
CalorKey calor_code_origin(const CalorProfile *profile, const CalorImage *image,
                           const CalorRoutine *routine, GArray *decoded);

typedef struct {
  CalorInternTable keys; /* see calor_code_origin(); or 0 and a function that has no address */
  guint32 *of_address;   /* by the profile's address */
  GPtrArray *labels;     /* by id */
} CalorCodeGroups;

/* The groups of CALOR_BY_ADDRESS, CALOR_BY_BASIC_BLOCK or CALOR_BY_LOOP. The first call of this or
 * of what follows decodes all stored code. */
const CalorCodeGroups *calor_code_groups(const CalorProfile *profile, CalorGrouping grouping);

/* One group of CALOR_BY_LOOP: all copies of a source loop, without the loops in it; or else the
 * rest of a function. */
typedef struct {
  guint32 function;
  /* Of the loop statement, or 0. It may be a line that no frame has, and so no group. */
  guint32 line;
  gboolean is_loop;
} CalorLoop;

const CalorLoop *calor_loop(const CalorProfile *profile, guint32 group);

/* A sample lands after a slow instruction, and a load is slow for the arithmetic that needs it. So
 * the time of a basic block is divided as its floating-point instructions are. */
typedef struct {
  /* By CalorArithmetic. They add up to 1, or are all 0 when the code is not stored. */
  float shares[CALOR_N_ARITHMETICS];
  gboolean follows_access; /* the instruction before has an operand in memory */
} CalorArithmeticMix;

/* By the profile's address. A sample's mix is that of its innermost frame, even a hidden one. */
const CalorArithmeticMix *calor_address_arithmetics(const CalorProfile *profile);

typedef struct CalorCodeMap CalorCodeMap;
void calor_code_map_free(CalorCodeMap *map);
