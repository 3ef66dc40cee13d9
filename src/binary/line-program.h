/* Runs one unit's line program. libdw sorts the rows of all sequences together, so those of a
 * function that the linker discarded, which count up from address 0, would be mixed into the
 * program's real code. Here each sequence is kept or dropped whole. */
#pragma once

#include <glib.h>

/* Linkers mark the addresses of discarded code with 0 or 1, or with -1 or -2. */
static inline gboolean calor_dwarf_address_is_live(guint64 elf_address)
{
  return elf_address > 1 && elf_address < G_MAXUINT64 - 1;
}

/* Returns a flat range map. A value has the file's number above the 32 bits of the line. */
GArray *calor_line_program_run(GBytes *line_programs, guint64 offset);

/* The value of the first of the statements that begin at an address, or 0. The map has the last. */
guint64 calor_line_program_first_statement(GBytes *line_programs, guint64 offset,
                                           guint64 elf_address);
