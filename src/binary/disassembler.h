/* Decodes machine code into instructions with their text and their effect on control flow. */
#pragma once

#include <glib.h>

typedef enum {
  CALOR_FLOW_NEXT,
  CALOR_FLOW_CALL,
  CALOR_FLOW_JUMP,
  CALOR_FLOW_BRANCH, /* conditional */
  CALOR_FLOW_RETURN, /* or anything else after which execution does not go on */
} CalorFlow;

/* Floating-point arithmetic, by how much it does at once. */
typedef enum {
  CALOR_ARITHMETIC_NONE,
  CALOR_ARITHMETIC_SCALAR,
  CALOR_ARITHMETIC_PACKED_128,
  CALOR_ARITHMETIC_PACKED_256,
  CALOR_ARITHMETIC_PACKED_512,
  CALOR_N_ARITHMETICS,
} CalorArithmetic;

typedef struct {
  guint64 elf_address;
  /* Where a direct call or jump goes, or the slot that an indirect one reads; 0 when unknown. */
  guint64 target_address;
  CalorFlow flow;
  guint8 size;
  guint8 arithmetic; /* CalorArithmetic */
  guint8 is_spin_hint : 1;
  guint8 is_padding : 1;
  guint8 uses_memory : 1; /* through an operand */
  char text[96];          /* Intel syntax, lower case */
} CalorInstruction;

/* Returns an array of CalorInstruction that covers every byte; bytes that do not decode are
 * "(bad)". The texts stay empty unless `with_text`. NULL for an unknown architecture. */
GArray *calor_disassemble(const char *architecture, const guint8 *code, gsize size,
                          guint64 elf_address, gboolean with_text);
/* FALSE when the code cannot hold a spin hint, which is much quicker to tell than to decode it. */
gboolean calor_code_may_spin(const guint8 *code, gsize size);
/* Returns an array of guint64: the known targets of the calls, and unless `calls_only` of the jumps
 * that leave this code. It is empty for an unknown architecture. */
GArray *calor_disassemble_targets(const char *architecture, const guint8 *code, gsize size,
                                  guint64 elf_address, gboolean calls_only);
