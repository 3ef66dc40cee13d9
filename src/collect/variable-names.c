#include "variable-names.h"

#include "variable-list.h"

struct CalorVariableNames {
  const char *const *search_dirs;
  GHashTable *lists; /* by CalorElfFile */
};

CalorVariableNames *calor_variable_names_new(const char *const *search_dirs)
{
  CalorVariableNames *names = g_new0(CalorVariableNames, 1);

  names->search_dirs = search_dirs;
  names->lists = g_hash_table_new_full(NULL, NULL, (GDestroyNotify)calor_elf_file_unref,
                                       (GDestroyNotify)calor_variable_list_free);
  return names;
}

void calor_variable_names_free(CalorVariableNames *names)
{
  g_hash_table_unref(names->lists);
  g_free(names);
}

char *calor_variable_name(CalorVariableNames *names, CalorModule *module, guint64 elf_address)
{
  if (!module->file)
    return NULL;

  CalorVariableList *list = g_hash_table_lookup(names->lists, module->file);
  if (!list) {
    list = calor_variable_list_new(module->file, names->search_dirs);
    g_hash_table_insert(names->lists, calor_elf_file_ref(module->file), list);
  }
  return calor_variable_list_name(list, elf_address);
}
