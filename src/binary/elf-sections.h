/* The section table of an ELF file, checked against the file's size. It keeps the file alive. */
#pragma once

#include "elf-file.h"

#include <gelf.h>

typedef struct {
  const char *name;
  GElf_Shdr header;
  const guint8 *data; /* NULL when the file does not hold the section's bytes */
} CalorSection;

typedef struct {
  CalorElfFile *file;
  Elf *elf;            /* for one thread at a time */
  CalorSection *items; /* by section index */
  gsize n_items;
} CalorSections;

/* A file with no readable table has no items. */
CalorSections *calor_sections_new(CalorElfFile *file);
void calor_sections_free(CalorSections *sections);

/* Finds only a section that has bytes. A name such as ".debug_info" also finds ".zdebug_info". */
const CalorSection *calor_sections_find(const CalorSections *sections, const char *name);
/* The entries of a table, in the form that the gelf functions take, or NULL. */
Elf_Data *calor_sections_table(const CalorSections *sections, const CalorSection *section);
/* A name from the strings that a symbol table links to, or NULL. It lives as long as the file. */
const char *calor_sections_string(const CalorSections *sections, const CalorSection *table,
                                  gsize offset);
/* A way through the entries of a symbol table that have a name, be it empty. */
typedef struct {
  GElf_Sym entry;
  const char *name;

  const CalorSections *sections;
  const CalorSection *table;
  Elf_Data *entries; /* NULL where there is no table to read */
  int next;
} CalorSymbolWalk;

/* `table` may be NULL. */
CalorSymbolWalk calor_symbol_walk_start(const CalorSections *sections, const CalorSection *table);
gboolean calor_symbol_walk_next(CalorSymbolWalk *walk);

gboolean calor_section_is_code(const CalorSection *section);
gboolean calor_section_is_compressed(const CalorSection *section);
/* The section's content, inflated if need be, or NULL when it is damaged. */
GBytes *calor_sections_load(const CalorSections *sections, const CalorSection *section);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CalorSections, calor_sections_free)
