/* How to get from the frame at one address to its caller's, small enough to cache by the
 * hundred thousand. The CFA is the caller's stack pointer. */
#pragma once

#include "cfi-row.h"
#include "frame-state.h"

/* The registers that outlive a call: the callee-saved ones, and last the instruction pointer. */
enum {
  CALOR_N_SAVED_REGISTERS = 7,
  CALOR_SAVED_IP = CALOR_N_SAVED_REGISTERS - 1,
};
extern const guint8 calor_saved_registers[CALOR_N_SAVED_REGISTERS];

typedef enum {
  CALOR_RULE_NONE,
  CALOR_RULE_ROOT,
  CALOR_RULE_SLOTS,          /* the CFA is a register plus an offset, with registers around it */
  CALOR_RULE_ROW,            /* a CFI row that needs the expression evaluator */
  CALOR_RULE_SIGNAL_CONTEXT, /* the kernel's record of all registers is on top of the stack */
} CalorRuleKind;

enum {
  CALOR_SLOT_UNCHANGED = 0,
  CALOR_SLOT_LOST = G_MININT16,
};

typedef struct {
  union {
    gint64 cfa_offset;
    CalorCfiRow *row; /* owned by the cache that holds the rule */
  };
  gint16 slots[CALOR_N_SAVED_REGISTERS]; /* in words from the CFA */
  guint8 cfa_register;
  guint8 kind : 3;
  guint8 is_from_cfi : 1;
  guint8 follows_call : 1;
  guint8 is_trampoline : 1; /* returned to, though it made no call */
  guint8 is_doubtful : 1;   /* the code that it was read from may be another function's */
  guint8 is_after_clone : 1;
} CalorUnwindRule;

/* CALOR_SLOT_LOST for an offset that no slot can express. */
gint16 calor_unwind_rule_slot(gint64 offset_from_cfa);
/* Gives the caller's state, in which the stack and instruction pointers are known. */
CalorStep calor_unwind_rule_apply(const CalorUnwindRule *rule, const CalorFrameState *callee,
                                  CalorFrameState *caller);
