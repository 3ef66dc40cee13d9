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

static const CalorVariableList *list_of(CalorVariableNames *names, CalorModule *module)
{
  CalorVariableList *list = g_hash_table_lookup(names->lists, module->file);
  if (!list) {
    list = calor_variable_list_new(module->file, names->search_dirs);
    g_hash_table_insert(names->lists, calor_elf_file_ref(module->file), list);
  }
  return list;
}

char *calor_variable_name(CalorVariableNames *names, CalorModule *module, guint64 elf_address)
{
  return module->file ? calor_variable_list_name(list_of(names, module), elf_address) : NULL;
}

char *calor_variable_whole_name(CalorVariableNames *names, CalorModule *module, guint64 elf_address)
{
  return module->file ? calor_variable_list_whole_name(list_of(names, module), elf_address) : NULL;
}
