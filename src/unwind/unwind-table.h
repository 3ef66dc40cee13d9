/* The unwinder's side of a CalorUnwindTable. A rule is good for as long as its table. */
#pragma once

#include "unwind-rule.h"

typedef enum {
  CALOR_LOOKUP_RETURN_ADDRESS = 1 << 0,
  CALOR_LOOKUP_IGNORE_CFI = 1 << 1,
} CalorLookupFlags;

CalorUnwindRule calor_unwind_table_lookup(CalorUnwindTable *table, guint64 elf_address,
                                          CalorLookupFlags flags);
