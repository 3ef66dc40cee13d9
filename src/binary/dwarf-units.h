/* What libdw cannot answer quickly about a unit: the scope around an entry, the function at an
 * address, and the paths of its files. Each unit's tree is walked once, when it is first needed. */
#pragma once

#include "dwarf-entry.h"

/* A namespace, module, type or function. */
typedef struct CalorScope {
  Dwarf_Die die;
  int tag;
  struct CalorScope *parent;
  struct CalorScope *first_child, *next_sibling;
} CalorScope;

typedef struct CalorDwarfUnits CalorDwarfUnits;

CalorDwarfUnits *calor_dwarf_units_new(void);
void calor_dwarf_units_free(CalorDwarfUnits *units);

/* A split unit numbers its files as its skeleton does. */
void calor_dwarf_units_set_skeleton(CalorDwarfUnits *units, Dwarf_CU *split, Dwarf_Die *skeleton);

/* Returns NULL for an entry that is no scope. The outermost scope is the unit. */
CalorScope *calor_dwarf_units_find_scope(CalorDwarfUnits *units, Dwarf_Die *die);
CalorScope *calor_dwarf_units_find_function(CalorDwarfUnits *units, Dwarf_CU *unit,
                                            guint64 elf_address);

/* Equal paths are one pointer. Both return NULL for no file. */
const char *calor_dwarf_units_file(CalorDwarfUnits *units, Dwarf_CU *unit, guint64 number);
const char *calor_dwarf_units_file_of(CalorDwarfUnits *units, Dwarf_Die *die, guint attribute);
