/* Instructions and basic blocks, decoded from the code that a result stores. */
#pragma once

#include "disassembler.h"
#include "profile-private.h"

/* Returns CalorInstruction, and for each its block, counting from 1. NULL when the code is not
 * stored. */
GArray *calor_routine_decode(const CalorImage *image, const CalorRoutine *routine,
                             gboolean with_text, guint32 **blocks);
/* The index of the instruction that holds an address of that routine. */
guint calor_instruction_at(GArray *instructions, guint64 elf_address);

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

typedef struct CalorCodeMap {
  CalorCodeGroups instructions, blocks;
} CalorCodeMap;

/* The groups of CALOR_BY_ADDRESS or CALOR_BY_BASIC_BLOCK. The first call decodes all stored code.
 */
const CalorCodeGroups *calor_code_groups(const CalorProfile *profile, CalorGrouping grouping);
void calor_code_map_free(CalorCodeMap *map);
