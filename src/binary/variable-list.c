#include "variable-list.h"

#include "debug-file.h"
#include "elf-sections.h"
#include "range-map.h"
#include "symbol-name.h"
#include "variable-parts.h"

#define CRITICAL_PREFIX ".gomp_critical_user_"

typedef struct {
  const char *symbol;
  guint64 elf_address;
} Variable;

struct CalorVariableList {
  CalorElfFile *file; /* that the symbols point into, or NULL */
  GArray *variables;
  GArray *map;               /* of indexes into `variables` */
  CalorVariableParts *parts; /* or NULL */
};

static gboolean is_writable_variable(const CalorSections *sections, const GElf_Sym *entry)
{
  return GELF_ST_TYPE(entry->st_info) == STT_OBJECT && entry->st_shndx < sections->n_items
         && (sections->items[entry->st_shndx].header.sh_flags & SHF_WRITE);
}

static void add_table(CalorVariableList *list, const CalorSections *sections,
                      const CalorSection *table)
{
  CalorSymbolWalk walk = calor_symbol_walk_start(sections, table);

  while (calor_symbol_walk_next(&walk)) {
    const Variable variable = { walk.name, walk.entry.st_value };
    if (!*walk.name || !is_writable_variable(sections, &walk.entry))
      continue;
    calor_range_map_add(list->map, variable.elf_address, variable.elf_address + walk.entry.st_size,
                        list->variables->len);
    g_array_append_val(list->variables, variable);
  }
}

/* Returns whether the file has a table of that type. */
static gboolean add_file(CalorVariableList *list, CalorElfFile *file, guint32 table_type)
{
  g_autoptr(CalorSections) sections = calor_sections_new(file);

  for (gsize i = 0; i < sections->n_items; i++) {
    if (sections->items[i].header.sh_type == table_type && sections->items[i].data) {
      list->file = calor_elf_file_ref(file);
      add_table(list, sections, &sections->items[i]);
      return TRUE;
    }
  }
  return FALSE;
}

CalorVariableList *calor_variable_list_new(CalorElfFile *module, const char *const *search_dirs)
{
  CalorVariableList *list = g_new0(CalorVariableList, 1);

  list->variables = g_array_new(FALSE, FALSE, sizeof(Variable));
  list->map = calor_range_map_new();
  if (!add_file(list, module, SHT_SYMTAB)) {
    g_autoptr(CalorElfFile) debug_file = calor_debug_file_search(module, search_dirs, NULL);

    if (!debug_file || !add_file(list, debug_file, SHT_SYMTAB))
      add_file(list, module, SHT_DYNSYM);
  }
  calor_range_map_flatten(list->map);
  if (list->file)
    list->parts = calor_variable_parts_new(list->file);
  return list;
}

void calor_variable_list_free(CalorVariableList *list)
{
  g_clear_pointer(&list->parts, calor_variable_parts_free);
  g_array_unref(list->map);
  g_array_unref(list->variables);
  g_clear_pointer(&list->file, calor_elf_file_unref);
  g_free(list);
}

static char *name_at(const CalorVariableList *list, guint64 elf_address, gboolean with_part)
{
  const CalorRange *range = calor_range_map_find(list->map, elf_address);

  if (!range || calor_elf_file_has_changed(list->file))
    return NULL;

  const Variable *variable = &g_array_index(list->variables, Variable, range->value);
  guint64 offset = elf_address - variable->elf_address;
  g_auto(CalorName) name = { 0 };

  /* The lock of a named OpenMP critical section goes by that name. */
  if (g_str_has_prefix(variable->symbol, CRITICAL_PREFIX))
    return g_strdup(variable->symbol + strlen(CRITICAL_PREFIX));
  calor_name_from_symbol(&name, variable->symbol, FALSE);
  if (!with_part)
    return g_strdup(name.name);

  GString *text = g_string_new(name.name);
  if (list->parts)
    offset = calor_variable_parts_append(list->parts, variable->elf_address, offset, text);
  if (offset > 0)
    g_string_append_printf(text, "+0x%" G_GINT64_MODIFIER "x", offset);
  return g_string_free(text, FALSE);
}

char *calor_variable_list_name(const CalorVariableList *list, guint64 elf_address)
{
  return name_at(list, elf_address, TRUE);
}

char *calor_variable_list_whole_name(const CalorVariableList *list, guint64 elf_address)
{
  return name_at(list, elf_address, FALSE);
}
