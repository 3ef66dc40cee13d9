/* Tells which source function a DWARF entry stands for. The answer comes from the declaration
 * alone, so it is the same for inlined copies, clones and every level of optimization. */
#pragma once

#include "dwarf-units.h"
#include "symbol-name.h"

typedef struct {
  CalorName names; /* both NULL when the entry has no name */
  const char *file;
  guint32 line;
  gboolean is_outlined; /* an OpenMP body, which is described as its parent if that is known */
  gboolean is_orphan;   /* it is not known */
} CalorSourceFunction;

/* `die` is a subprogram or an inlined call. The file is owned by `units`. */
CalorSourceFunction calor_dwarf_function_describe(CalorDwarfUnits *units, Dwarf_Die *die);
