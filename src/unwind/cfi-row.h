/* A CFI row with its expressions copied out of libdw, which decodes them on demand and so lets only
 * one thread at a time look at them. */
#pragma once

#include "unwinder.h"

#include <elfutils/libdw.h>

typedef struct {
  gboolean is_valid;
  gsize n_ops; /* 0 for a register with no rule */
  Dwarf_Op *ops;
} CalorCfiExpression;

typedef struct {
  CalorCfiExpression cfa, registers[CALOR_N_REGISTERS];
} CalorCfiRow;

CalorCfiRow *calor_cfi_row_new(Dwarf_Frame *frame);
void calor_cfi_row_free(CalorCfiRow *row);
