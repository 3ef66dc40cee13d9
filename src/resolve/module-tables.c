#include "module-tables.h"

#include "debug-file.h"

static CalorElfFile *ref_or_null(CalorElfFile *file)
{
  return file ? calor_elf_file_ref(file) : NULL;
}

static CalorDebugFiles find_debug_files(CalorElfFile *module, const char *const *search_dirs,
                                        char **refused_path)
{
  CalorDebugFiles files = { 0 };

  files.debug_file = calor_debug_file_has_dwarf(module)
                         ? calor_elf_file_ref(module)
                         : calor_debug_file_search(module, search_dirs, refused_path);
  if (files.debug_file)
    files.supplement = calor_debug_file_find_supplement(files.debug_file, search_dirs);
  return files;
}

static gboolean has_dwarf(const CalorDebugFiles *files)
{
  return files->debug_file && calor_debug_file_has_dwarf(files->debug_file);
}

/* The build id of the supplement that is needed and not there, or NULL. */
static char *find_missing_supplement(const CalorDebugFiles *files)
{
  return has_dwarf(files) && !files->supplement ? calor_debug_file_supplement_id(files->debug_file)
                                                : NULL;
}

gboolean calor_debug_files_download(CalorDebugFiles *files, CalorElfFile *module,
                                    const char *const *search_dirs, GCancellable *cancellable)
{
  gboolean has_fetched = FALSE;

  *files = find_debug_files(module, search_dirs, NULL);
  if (!has_dwarf(files)) {
    calor_debug_files_clear(files);
    files->debug_file = calor_debug_file_download(calor_elf_file_build_id(module), cancellable);
    if (!files->debug_file)
      return FALSE;
    files->supplement = calor_debug_file_find_supplement(files->debug_file, search_dirs);
    has_fetched = TRUE;
  }

  g_autofree char *supplement_id = find_missing_supplement(files);
  if (supplement_id)
    files->supplement = calor_debug_file_download(supplement_id, cancellable);
  return has_fetched || files->supplement;
}

void calor_debug_files_clear(CalorDebugFiles *files)
{
  g_clear_pointer(&files->debug_file, calor_elf_file_unref);
  g_clear_pointer(&files->supplement, calor_elf_file_unref);
}

static void load_kernel_symbols(CalorModuleTables *tables, const char *kallsyms)
{
  char *text = g_strdup(kallsyms);

  if ((!text && !g_file_get_contents("/proc/kallsyms", &text, NULL, NULL))
      || !calor_symbol_list_add_kernel(tables->symbols, text))
    tables->problem = g_strdup("kernel functions have no names, since /proc/kallsyms hides their "
                               "addresses; collect as root, or set kernel.kptr_restrict to 0 and "
                               "kernel.perf_event_paranoid to 1");
}

static void load_symbols(CalorModuleTables *tables)
{
  CalorElfFile *debug_file = tables->files.debug_file;
  g_autoptr(CalorElfFile) mini = debug_file ? NULL : calor_debug_file_unpack_mini(tables->file);

  calor_symbol_list_add_file(tables->symbols, tables->file);
  if (mini)
    calor_symbol_list_add_file(tables->symbols, mini);
  else if (debug_file && debug_file != tables->file)
    calor_symbol_list_add_file(tables->symbols, debug_file);
}

static void load_dwarf(CalorModuleTables *tables)
{
  const char *path = calor_elf_file_path(tables->files.debug_file);
  g_autofree char *supplement_id = find_missing_supplement(&tables->files);

  tables->debug_info = calor_debug_info_new(tables->files.debug_file, tables->files.supplement);
  tables->is_incomplete = supplement_id != NULL;
  if (!tables->debug_info)
    tables->problem = g_strdup_printf(
        "the debug information in %s is damaged, so it gives no lines; rebuild or reinstall it",
        path);
  else if (supplement_id)
    tables->problem = g_strdup_printf("inlined functions may be missing, since %s needs a dwz file "
                                      "with build id %s; name its folder with -search-dir",
                                      path, supplement_id);
}

static void load_file(CalorModuleTables *tables, const char *const *search_dirs,
                      const CalorDebugFiles *downloaded)
{
  g_autofree char *refused_path = NULL;

  tables->files = downloaded->debug_file
                      ? (CalorDebugFiles){ ref_or_null(downloaded->debug_file),
                                           ref_or_null(downloaded->supplement) }
                      : find_debug_files(tables->file, search_dirs, &refused_path);
  load_symbols(tables);
  tables->is_incomplete = calor_elf_file_build_id(tables->file) != NULL;
  if (has_dwarf(&tables->files))
    load_dwarf(tables);
  else if (refused_path)
    tables->problem = g_strdup_printf("%s was not used, since it is of another build than %s; name "
                                      "the folder of the right debug file with -search-dir",
                                      refused_path, calor_elf_file_path(tables->file));
}

static CalorModuleTables *new_tables(CalorElfFile *file)
{
  CalorModuleTables *tables = g_new0(CalorModuleTables, 1);

  tables->file = ref_or_null(file);
  tables->symbols = calor_symbol_list_new();
  return tables;
}

static CalorModuleTables *index_tables(CalorModuleTables *tables)
{
  calor_symbol_list_index(tables->symbols);
  tables->routines = calor_routine_map_new(tables->file, tables->symbols);
  return tables;
}

CalorModuleTables *calor_module_tables_load(CalorElfFile *file, const char *const *search_dirs,
                                            const CalorDebugFiles *downloaded)
{
  CalorModuleTables *tables = new_tables(file);

  load_file(tables, search_dirs, downloaded);
  return index_tables(tables);
}

CalorModuleTables *calor_module_tables_load_kernel(const char *kallsyms)
{
  CalorModuleTables *tables = new_tables(NULL);

  load_kernel_symbols(tables, kallsyms);
  return index_tables(tables);
}

void calor_module_tables_free(CalorModuleTables *tables)
{
  g_clear_pointer(&tables->debug_info, calor_debug_info_free);
  calor_routine_map_free(tables->routines);
  calor_symbol_list_free(tables->symbols);
  calor_debug_files_clear(&tables->files);
  g_clear_pointer(&tables->file, calor_elf_file_unref);
  g_free(tables->problem);
  g_free(tables);
}

gboolean calor_module_tables_are_stale(const CalorModuleTables *tables)
{
  const CalorElfFile *files[] = { tables->file, tables->files.debug_file,
                                  tables->files.supplement };

  for (gsize i = 0; i < G_N_ELEMENTS(files); i++)
    if (files[i] && calor_elf_file_has_changed(files[i]))
      return TRUE;
  return FALSE;
}
