/* The writable variables of one module, from its symbol tables. It is quick enough to be made while
 * samples arrive. */
#pragma once

#include "elf-file.h"

typedef struct CalorVariableList CalorVariableList;

/* A stripped module gets its symbols from its debug file. */
CalorVariableList *calor_variable_list_new(CalorElfFile *module, const char *const *search_dirs);
void calor_variable_list_free(CalorVariableList *list);

/* "shop::till", "pool.locks[3]", "pool+0x40" where the type is not known, or NULL. */
char *calor_variable_list_name(const CalorVariableList *list, guint64 elf_address);
/* "pool" for each of those. */
char *calor_variable_list_whole_name(const CalorVariableList *list, guint64 elf_address);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CalorVariableList, calor_variable_list_free)
