/* The loops of one routine's machine code, and how they nest. */
#pragma once

#include "disassembler.h"

typedef struct {
  guint32 header; /* the index of the instruction where it is entered */
  guint32 parent; /* a higher id, or 0 */
} CalorMachineLoop;

typedef struct {
  GArray *loops;           /* CalorMachineLoop, by id from 1 */
  guint32 *of_instruction; /* the innermost loop, or 0 */
  guint8 *is_control;      /* by instruction: a jump that repeats or leaves its innermost loop */
} CalorLoopNest;

/* The index of the instruction that holds an address of that code. */
guint calor_instruction_at(GArray *instructions, guint64 elf_address);
/* Whether a jump or branch goes to an address of that code. */
gboolean calor_instruction_jumps_within(GArray *instructions, const CalorInstruction *jump);
/* The basic block of each instruction, counting from 1. There is at least one instruction. */
guint32 *calor_blocks_find(GArray *instructions);

/* Calls that never come back should have CALOR_FLOW_RETURN. Takes nearly linear time. */
CalorLoopNest calor_loop_nest_find(GArray *instructions);
void calor_loop_nest_clear(CalorLoopNest *nest);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CalorLoopNest, calor_loop_nest_clear)
