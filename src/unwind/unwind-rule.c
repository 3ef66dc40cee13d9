#include "unwind-rule.h"

#include "cfi-expression.h"
#include "processor.h"

enum {
  WORD = sizeof(guint64)
};

gint16 calor_unwind_rule_slot(gint64 offset_from_cfa)
{
  gint64 words = offset_from_cfa / WORD;

  if (offset_from_cfa % WORD != 0 || words == 0 || words < G_MININT16 || words > G_MAXINT16)
    return CALOR_SLOT_LOST;
  return (gint16)words;
}

static inline void keep_register(const CalorFrameState *callee, guint number,
                                 CalorFrameState *caller)
{
  caller->registers.values[number] = callee->registers.values[number];
  caller->known |= callee->known & (1U << number);
}

/* An epilogue pops a register and leaves its rule in place. The slot then lies below the stack
 * pointer, where the copy starts, and the register already holds the caller's value. */
static inline gboolean load_register(const CalorFrameState *callee, guint number,
                                     guint64 runtime_address, CalorFrameState *caller)
{
  guint64 value;

  if (calor_frame_state_read(callee, runtime_address, WORD, &value)) {
    calor_frame_state_set(caller, number, value);
    return TRUE;
  }
  if (number != CALOR_REGISTER_IP && runtime_address < callee->registers.values[CALOR_REGISTER_SP])
    keep_register(callee, number, caller);
  return FALSE;
}

static CalorStep apply_slots(const CalorUnwindRule *rule, const CalorFrameState *callee,
                             CalorFrameState *caller)
{
  guint64 cfa;

  if (!calor_frame_state_get(callee, rule->cfa_register, &cfa))
    return CALOR_STEP_INVALID;
  cfa += (guint64)rule->cfa_offset;
  if (cfa <= callee->registers.values[CALOR_REGISTER_SP])
    return CALOR_STEP_INVALID;
  /* Reading on past a call that never returns misplaces the CFA by one return address. */
  if (rule->is_doubtful && cfa % CALOR_STACK_ALIGNMENT != 0)
    return CALOR_STEP_INVALID;

  calor_frame_state_set(caller, CALOR_REGISTER_SP, cfa);
  for (guint i = 0; i < CALOR_N_SAVED_REGISTERS; i++) {
    if (rule->slots[i] == CALOR_SLOT_UNCHANGED)
      keep_register(callee, calor_saved_registers[i], caller);
    else if (rule->slots[i] != CALOR_SLOT_LOST)
      load_register(callee, calor_saved_registers[i], cfa + (guint64)(rule->slots[i] * WORD),
                    caller);
  }
  return caller->known & (1U << CALOR_REGISTER_IP) ? CALOR_STEP_DONE : CALOR_STEP_NOT_COPIED;
}

static CalorStep recover_register(const CalorCfiRow *row, guint number, guint64 cfa,
                                  const CalorFrameState *callee, CalorFrameState *caller)
{
  const CalorCfiExpression *rule = &row->registers[number];
  CalorCfiValue result;

  if (!rule->is_valid)
    return CALOR_STEP_INVALID;
  if (rule->n_ops == 0) {
    if (number == CALOR_REGISTER_IP)
      return CALOR_STEP_INVALID;
    if (memchr(calor_saved_registers, (int)number, CALOR_N_SAVED_REGISTERS))
      keep_register(callee, number, caller);
    return CALOR_STEP_DONE;
  }

  CalorStep step = calor_cfi_evaluate(rule->ops, rule->n_ops, callee, cfa, &result);
  if (step != CALOR_STEP_DONE)
    return step;
  if (result.is_address)
    return load_register(callee, number, result.value, caller) ? step : CALOR_STEP_NOT_COPIED;
  calor_frame_state_set(caller, number, result.value);
  return step;
}

static CalorStep apply_row(const CalorCfiRow *row, const CalorFrameState *callee,
                           CalorFrameState *caller)
{
  CalorCfiValue cfa;

  if (!row->cfa.is_valid)
    return CALOR_STEP_INVALID;
  CalorStep step = calor_cfi_evaluate(row->cfa.ops, row->cfa.n_ops, callee, 0, &cfa);
  if (step != CALOR_STEP_DONE)
    return step;

  calor_frame_state_set(caller, CALOR_REGISTER_SP, cfa.value);
  /* Any other register that cannot be had matters only if a later rule asks for it. */
  for (guint number = 0; number < CALOR_N_REGISTERS; number++)
    if (number != CALOR_REGISTER_IP)
      recover_register(row, number, cfa.value, callee, caller);
  return recover_register(row, CALOR_REGISTER_IP, cfa.value, callee, caller);
}

static CalorStep apply_signal_context(const CalorFrameState *callee, CalorFrameState *caller)
{
  guint64 context = callee->registers.values[CALOR_REGISTER_SP];

  for (guint number = 0; number < CALOR_N_REGISTERS; number++)
    if (!load_register(callee, number, context + calor_signal_context_offsets[number], caller))
      return CALOR_STEP_NOT_COPIED;
  return CALOR_STEP_DONE;
}

CalorStep calor_unwind_rule_apply(const CalorUnwindRule *rule, const CalorFrameState *callee,
                                  CalorFrameState *caller)
{
  caller->known = 0;
  switch (rule->kind) {
  case CALOR_RULE_SLOTS:
    return apply_slots(rule, callee, caller);
  case CALOR_RULE_ROW:
    return apply_row(rule->row, callee, caller);
  case CALOR_RULE_SIGNAL_CONTEXT:
    return apply_signal_context(callee, caller);
  default:
    return CALOR_STEP_INVALID;
  }
}
