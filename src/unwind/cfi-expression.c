#include "cfi-expression.h"

#include <dwarf.h>

enum {
  MAX_DEPTH = 64,
  MAX_STEPS = 1024, /* branches can loop */
  BRANCH_SIZE = 3,
};

/* A fault sticks in `outcome`, so that operations need not check each other. */
typedef struct {
  guint64 stack[MAX_DEPTH];
  guint depth;
  const CalorFrameState *state;
  guint64 cfa;
  gboolean is_address;
  CalorStep outcome;
} Machine;

static guint64 fail(Machine *machine)
{
  machine->outcome = CALOR_STEP_INVALID;
  return 0;
}

static void push(Machine *machine, guint64 value)
{
  if (machine->depth < MAX_DEPTH)
    machine->stack[machine->depth++] = value;
  else
    fail(machine);
}

static guint64 pop(Machine *machine)
{
  return machine->depth > 0 ? machine->stack[--machine->depth] : fail(machine);
}

static guint64 peek(Machine *machine, guint64 index)
{
  return index < machine->depth ? machine->stack[machine->depth - 1 - index] : fail(machine);
}

/* Moves the top entry below the `count` - 1 entries under it. */
static void sink_top(Machine *machine, guint count)
{
  if (machine->depth < count) {
    fail(machine);
    return;
  }
  guint64 *entries = machine->stack + machine->depth - count;
  guint64 top = entries[count - 1];
  memmove(entries + 1, entries, (count - 1) * sizeof *entries);
  entries[0] = top;
}

static guint64 get_register(Machine *machine, guint64 number)
{
  guint64 value;

  return calor_frame_state_get(machine->state, number, &value) ? value : fail(machine);
}

static guint64 load(Machine *machine, guint64 runtime_address, guint64 size)
{
  guint64 value = 0;

  if (machine->outcome != CALOR_STEP_DONE || size > sizeof value)
    return fail(machine);
  if (calor_frame_state_read(machine->state, runtime_address, size, &value))
    return value;
  /* No longer copy would help with the red zone, which the kernel leaves out. */
  if (runtime_address < machine->state->registers.values[CALOR_REGISTER_SP])
    return fail(machine);
  machine->outcome = CALOR_STEP_NOT_COPIED;
  return 0;
}

static guint64 compute(Machine *machine, guint atom, guint64 left, guint64 right)
{
  gint64 signed_left = (gint64)left, signed_right = (gint64)right;

  switch (atom) {
  case DW_OP_plus:
    return left + right;
  case DW_OP_minus:
    return left - right;
  case DW_OP_mul:
    return left * right;
  case DW_OP_div:
    if (right == 0)
      return fail(machine);
    return signed_right == -1 ? -left : (guint64)(signed_left / signed_right);
  case DW_OP_mod:
    return right == 0 ? fail(machine) : left % right;
  case DW_OP_and:
    return left & right;
  case DW_OP_or:
    return left | right;
  case DW_OP_xor:
    return left ^ right;
  case DW_OP_shl:
    return right < 64 ? left << right : 0;
  case DW_OP_shr:
    return right < 64 ? left >> right : 0;
  case DW_OP_shra:
    return (guint64)(signed_left >> MIN(right, 63));
  case DW_OP_eq:
    return left == right;
  case DW_OP_ne:
    return left != right;
  case DW_OP_lt:
    return signed_left < signed_right;
  case DW_OP_le:
    return signed_left <= signed_right;
  case DW_OP_gt:
    return signed_left > signed_right;
  case DW_OP_ge:
    return signed_left >= signed_right;
  default:
    return fail(machine);
  }
}

/* Runs one of the operations that end by pushing a value, and returns that value. */
static guint64 produce(Machine *machine, const Dwarf_Op *op)
{
  guint64 top;

  switch (op->atom) {
  case DW_OP_lit0 ... DW_OP_lit31:
    return op->atom - DW_OP_lit0;
  case DW_OP_const1u ... DW_OP_consts:
    return op->number;
  case DW_OP_call_frame_cfa:
    return machine->cfa;
  case DW_OP_breg0 ... DW_OP_breg31:
    return get_register(machine, op->atom - DW_OP_breg0) + op->number;
  case DW_OP_bregx:
    return get_register(machine, op->number) + op->number2;
  case DW_OP_reg0 ... DW_OP_reg31:
  case DW_OP_regx:
    machine->is_address = FALSE;
    return get_register(machine,
                        op->atom == DW_OP_regx ? op->number : op->atom - (guint)DW_OP_reg0);
  case DW_OP_dup:
    return peek(machine, 0);
  case DW_OP_over:
    return peek(machine, 1);
  case DW_OP_pick:
    return peek(machine, op->number);
  case DW_OP_deref:
    return load(machine, pop(machine), sizeof(guint64));
  case DW_OP_deref_size:
    return load(machine, pop(machine), op->number);
  case DW_OP_plus_uconst:
    return pop(machine) + op->number;
  case DW_OP_neg:
    return -pop(machine);
  case DW_OP_not:
    return ~pop(machine);
  case DW_OP_abs:
    top = pop(machine);
    return (gint64)top < 0 ? -top : top;
  default:
    top = pop(machine);
    return compute(machine, op->atom, pop(machine), top);
  }
}

/* Returns whether the operation branches. */
static gboolean execute(Machine *machine, const Dwarf_Op *op)
{
  switch (op->atom) {
  case DW_OP_skip:
    return TRUE;
  case DW_OP_bra:
    return pop(machine) != 0;
  case DW_OP_nop:
    break;
  case DW_OP_drop:
    pop(machine);
    break;
  case DW_OP_swap:
    sink_top(machine, 2);
    break;
  case DW_OP_rot:
    sink_top(machine, 3);
    break;
  case DW_OP_stack_value:
    machine->is_address = FALSE;
    break;
  default:
    push(machine, produce(machine, op));
  }
  return FALSE;
}

/* A branch may lead just past the last operation. */
static gsize find_branch_target(Machine *machine, const Dwarf_Op *ops, gsize n_ops, gsize branch)
{
  guint64 target = ops[branch].offset + BRANCH_SIZE + (guint64)(gint16)ops[branch].number;

  for (gsize i = 0; i < n_ops; i++)
    if (ops[i].offset == target)
      return i;
  if ((gint64)target < (gint64)ops[n_ops - 1].offset)
    fail(machine);
  return n_ops;
}

CalorStep calor_cfi_evaluate(const Dwarf_Op *ops, gsize n_ops, const CalorFrameState *state,
                             guint64 cfa, CalorCfiValue *result)
{
  Machine machine = { .state = state, .cfa = cfa, .is_address = TRUE };
  gsize next = 0;

  for (guint n_steps = 0; next < n_ops; n_steps++) {
    next =
        execute(&machine, &ops[next]) ? find_branch_target(&machine, ops, n_ops, next) : next + 1;
    if (n_steps == MAX_STEPS)
      fail(&machine);
    if (machine.outcome != CALOR_STEP_DONE)
      return machine.outcome;
  }
  result->value = pop(&machine);
  result->is_address = machine.is_address;
  return machine.outcome;
}
