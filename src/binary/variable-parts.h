/* Names the members and elements of a module's C and C++ variables, from DWARF. */
#pragma once

#include "elf-file.h"

typedef struct CalorVariableParts CalorVariableParts;

/* NULL when the file has no DWARF, or more than can be searched in a few milliseconds. */
CalorVariableParts *calor_variable_parts_new(CalorElfFile *file);
void calor_variable_parts_free(CalorVariableParts *parts);

/* Appends the way from the variable at that address to the offset, such as ".locks[3]", as far as
 * it is known. Returns what is left of the offset. */
guint64 calor_variable_parts_append(const CalorVariableParts *parts, guint64 elf_address,
                                    guint64 offset, GString *name);
