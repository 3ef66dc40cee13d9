/* How a module calls into others: the slots of its global offset table, and the stubs that jump
 * through them. Names point into the file. */
#pragma once

#include "elf-sections.h"

typedef struct {
  guint64 elf_address;
  const char *symbol;     /* NULL when the slot leads to a function of the module itself */
  guint64 target_address; /* that function, or its ifunc resolver */
} CalorSlot;

/* Returns an array of CalorSlot, sorted by address. */
GArray *calor_linkage_read_slots(const CalorSections *sections);
const CalorSlot *calor_linkage_find_slot(const GArray *slots, guint64 elf_address);

gboolean calor_linkage_has_stubs(const CalorSection *section);
/* Returns a flat range map. The value of a stub is the address of its slot. */
GArray *calor_linkage_read_stubs(const CalorSections *sections);

typedef struct {
  guint64 from_address, to_address;
} CalorReference;

/* Returns CalorReference: where the code calls, jumps to or takes an address of the set. */
GArray *calor_linkage_find_references(const CalorSections *sections, GHashTable *addresses);
