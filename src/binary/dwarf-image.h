/* A libdw handle over just the sections that one job needs. libdw by itself would
 * inflate every section, slowly, and would open a supplementary file without checking its id. */
#pragma once

#include "elf-file.h"

#include <elfutils/libdw.h>

typedef struct {
  Dwarf *dwarf;
  GBytes *line_programs; /* .debug_line, or NULL */
  Elf *elf;
  GPtrArray *contents;
  void *headers;
} CalorDwarfImage;

/* Returns NULL when the file's DWARF is missing or damaged. */
CalorDwarfImage *calor_dwarf_image_new(CalorElfFile *file);
/* Has .debug_frame alone, for dwarf_getcfi(). Returns NULL when that is missing or damaged. */
CalorDwarfImage *calor_dwarf_image_new_for_frames(CalorElfFile *file);
void calor_dwarf_image_free(CalorDwarfImage *image);

/* An ordinary handle, which knows the file's folder and so finds the .dwo files that moved with it.
 * NULL when the file has left its path. */
Dwarf *calor_dwarf_open_in_place(CalorElfFile *file);

/* libdw maps the files that it opens, and a rebuild may overwrite them in place. This gives the
 * handle a copy of its own. */
void calor_dwarf_detach_from_file(Dwarf *dwarf);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CalorDwarfImage, calor_dwarf_image_free)
