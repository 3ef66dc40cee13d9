/* Divides a module's addresses into routines, by its symbols, linker stubs and FDEs. Every address
 * is in exactly one. For one thread at a time. */
#pragma once

#include "symbol-list.h"
#include "symbol-name.h"

typedef enum {
  CALOR_EXTENT_SYMBOL,
  CALOR_EXTENT_STUB,
  CALOR_EXTENT_UNNAMED,
} CalorExtentKind;

typedef struct {
  guint64 start, end;
  CalorExtentKind kind;
  const CalorSymbol *symbol; /* of CALOR_EXTENT_SYMBOL */
  guint64 origin; /* a stub's slot, or the start of the unnamed function that this is a piece of */
} CalorExtent;

typedef struct CalorRoutineMap CalorRoutineMap;

/* Borrows the indexed symbols. `file` is NULL for the kernel. */
CalorRoutineMap *calor_routine_map_new(CalorElfFile *file, CalorSymbolList *symbols);
void calor_routine_map_free(CalorRoutineMap *map);

CalorExtent calor_routine_map_find(CalorRoutineMap *map, guint64 elf_address);
CalorName calor_routine_map_name(CalorRoutineMap *map, const CalorExtent *extent);
/* An address in the code that starts this outlined OpenMP body, or 0. */
guint64 calor_routine_map_find_starter(CalorRoutineMap *map, const CalorSymbol *body);
/* The set of the names of functions with an OpenMP body, where its symbol tells. Borrowed. */
GHashTable *calor_routine_map_outline_parents(CalorRoutineMap *map);
/* Names the target of a call or jump, which may be a slot. NULL when it has no name. */
char *calor_routine_map_label(CalorRoutineMap *map, guint64 elf_address);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CalorRoutineMap, calor_routine_map_free)
