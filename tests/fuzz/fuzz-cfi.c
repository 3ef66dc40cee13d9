/* Registers, a stack, and the operations of an expression as libdw would hand them out. */
#include "cfi-expression.h"
#include "fuzz.h"

enum {
  STACK_ADDRESS = 0x1000,
  STACK_SIZE = 32,
};

/* Mostly small, so that operands meet the stack and one another. */
static guint64 take_operand(FuzzInput *input)
{
  gint8 small = (gint8)fuzz_take_number(input, 1);

  return small == G_MININT8 ? fuzz_take_number(input, 8) : (guint64)(gint64)small;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
  FuzzInput input = { data, data + size };
  guint8 stack[STACK_SIZE];
  CalorStackCopy copy = { STACK_ADDRESS, stack, sizeof stack };
  CalorFrameState state = { .known = fuzz_take_number(&input, 3), .copies = &copy, .n_copies = 1 };
  g_autoptr(GArray) ops = g_array_new(FALSE, FALSE, sizeof(Dwarf_Op));
  CalorCfiValue value;

  fuzz_take(&input, stack, sizeof stack);
  for (int i = 0; i < CALOR_N_REGISTERS; i++)
    state.registers.values[i] = STACK_ADDRESS + take_operand(&input);
  while (input.next < input.end) {
    Dwarf_Op op = { .atom = fuzz_take_number(&input, 1), .offset = ops->len };
    op.number = take_operand(&input);
    op.number2 = take_operand(&input);
    g_array_append_val(ops, op);
  }

  g_autofree Dwarf_Op *exact = g_memdup2(ops->data, ops->len * sizeof(Dwarf_Op));
  g_assert_cmpint(calor_cfi_evaluate(exact, ops->len, &state, STACK_ADDRESS, &value), <=,
                  CALOR_STEP_INVALID);
  return 0;
}
