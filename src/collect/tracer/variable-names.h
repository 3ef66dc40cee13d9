/* Names the variables that a process's locks and other objects lie in. */
#pragma once

#include "recorder/module-cache.h"

typedef struct CalorVariableNames CalorVariableNames;

/* The list must outlive it. */
CalorVariableNames *calor_variable_names_new(const char *const *search_dirs);
void calor_variable_names_free(CalorVariableNames *names);

/* As calor_variable_list_name(), so NULL for any address that is not in the module's data.
 * The first call for a module reads its symbol table. */
char *calor_variable_name(CalorVariableNames *names, CalorModule *module, guint64 elf_address);
/* As calor_variable_list_whole_name(). */
char *calor_variable_whole_name(CalorVariableNames *names, CalorModule *module,
                                guint64 elf_address);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CalorVariableNames, calor_variable_names_free)
