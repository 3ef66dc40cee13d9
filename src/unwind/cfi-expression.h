/* Evaluates the DWARF expressions of call frame information, as libdw hands them out. */
#pragma once

#include "frame-state.h"

#include <elfutils/libdw.h>

typedef struct {
  guint64 value;
  gboolean is_address; /* of the wanted value, in the target's memory */
} CalorCfiValue;

CalorStep calor_cfi_evaluate(const Dwarf_Op *ops, gsize n_ops, const CalorFrameState *state,
                             guint64 cfa, CalorCfiValue *result);
