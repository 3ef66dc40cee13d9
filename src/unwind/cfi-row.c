#include "cfi-row.h"

static CalorCfiExpression copy_expression(const Dwarf_Op *ops, gsize n_ops)
{
  return (CalorCfiExpression){ TRUE, n_ops, g_memdup2(ops, n_ops * sizeof *ops) };
}

CalorCfiRow *calor_cfi_row_new(Dwarf_Frame *frame)
{
  CalorCfiRow *row = g_new0(CalorCfiRow, 1);
  Dwarf_Op storage[3], *ops;
  size_t n_ops;

  if (dwarf_frame_cfa(frame, &ops, &n_ops) == 0)
    row->cfa = copy_expression(ops, n_ops);
  for (int number = 0; number < CALOR_N_REGISTERS; number++)
    if (dwarf_frame_register(frame, number, storage, &ops, &n_ops) == 0)
      row->registers[number] = copy_expression(ops, n_ops);
  return row;
}

void calor_cfi_row_free(CalorCfiRow *row)
{
  g_free(row->cfa.ops);
  for (guint number = 0; number < CALOR_N_REGISTERS; number++)
    g_free(row->registers[number].ops);
  g_free(row);
}
