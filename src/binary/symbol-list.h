/* The code symbols of one module, from any number of tables, with one name for each address. Add
 * the tables, index the list once, and then look up. */
#pragma once

#include "elf-sections.h"
#include "range-map.h"

typedef struct {
  const char *name;
  guint64 elf_address, size;
  guint32 scope;  /* 0 when the whole module sees it, else a number for its source file */
  guint8 binding; /* STB_* */
  guint8 type;    /* STT_* */
  gboolean is_from_full_table; /* one that also lists local functions */
} CalorSymbol;

typedef struct CalorSymbolList CalorSymbolList;

CalorSymbolList *calor_symbol_list_new(void);
void calor_symbol_list_free(CalorSymbolList *list);

/* Adds .symtab and .dynsym. */
void calor_symbol_list_add_file(CalorSymbolList *list, CalorElfFile *file);
/* Adds text in the format of /proc/kallsyms, and takes it over. Returns FALSE when it has no
 * address, which is how the kernel hides them. */
gboolean calor_symbol_list_add_kernel(CalorSymbolList *list, char *text);
void calor_symbol_list_index(CalorSymbolList *list);
/* All those steps, for the tables of one file. */
CalorSymbolList *calor_symbol_list_new_indexed(CalorElfFile *file);

/* Both shrink `bounds` as calor_range_map_narrow() does. A symbol with no size, which is usual in
 * assembly, reaches up to the next symbol. */
const CalorSymbol *calor_symbol_list_find(const CalorSymbolList *list, guint64 elf_address,
                                          CalorRange *bounds);
const CalorSymbol *calor_symbol_list_find_unsized(const CalorSymbolList *list, guint64 elf_address,
                                                  CalorRange *bounds);

/* As the linker has it; empty where there is none. */
const char *calor_symbol_list_name_at(const CalorSymbolList *list, guint64 elf_address);

/* Returns the set of the addresses of outlined OpenMP bodies. */
GHashTable *calor_symbol_list_find_outlined(const CalorSymbolList *list);

gboolean calor_symbol_list_is_fortran(const CalorSymbolList *list);
/* The exported alias of an internal name, such as malloc for __libc_malloc, or NULL. */
const char *calor_symbol_list_find_public_alias(const CalorSymbolList *list, const char *name);
/* Differs between local functions of one name, and is 0 for a name that only one function has. */
guint64 calor_symbol_list_discriminate(CalorSymbolList *list, const CalorSymbol *symbol);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CalorSymbolList, calor_symbol_list_free)
