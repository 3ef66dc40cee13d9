/* Usage: resolve-addresses RESULT_DIR FILE [SEARCH_DIR...] < HEXADECIMAL_ADDRESSES
 * Resolves the addresses as samples, and prints what the result then holds for each, so that a test
 * can check every instruction of a program and not only those that a timer happens to hit. */
#include "resolver.h"
#include "symbol-table.h"

#include <stdio.h>

static const char *path_of(const CalorSymbolTable *table, guint32 file)
{
  return file ? g_array_index(table->files, CalorSourceFileInfo, file).path : "";
}

static void print_frame(const CalorSymbolTable *table, guint32 id, guint32 file, guint32 line)
{
  const CalorFunctionInfo *function = &g_array_index(table->functions, CalorFunctionInfo, id);

  printf("frame\t%u\t%s\t%s\t%s\t%s\t%u\n", id, function->name, function->full_name,
         path_of(table, function->file), path_of(table, file), line);
}

/* The innermost frame comes first. */
static void print_address(const CalorSymbolTable *table, guint64 address)
{
  const CalorRoutine *routine = calor_symbol_table_routine(table, address);
  const CalorLineRow *found = routine ? calor_routine_row(routine, address) : NULL;
  CalorLineRow row = found ? *found : (CalorLineRow){ 0 };

  printf("address\t%" G_GINT64_MODIFIER "x\n", address);
  while (row.inline_call) {
    const CalorInlineCall *call = &routine->calls[row.inline_call - 1];
    print_frame(table, call->function, row.file, row.line);
    row = (CalorLineRow){ 0, call->call_file, call->call_line, call->parent };
  }
  if (routine)
    print_frame(table, routine->function, row.file, row.line);
}

static gboolean run(const char *result_dir, const char *path, const char *const *search_dirs,
                    GError **error)
{
  g_autoptr(CalorElfFile) file = calor_elf_file_open(path, path, error);
  if (!file)
    return FALSE;

  CalorResolverOptions options = { search_dirs, search_dirs, .embed_sources = TRUE };
  g_autoptr(CalorResolver) resolver = calor_resolver_new(result_dir, &options);
  CalorResolverModule *module = calor_resolver_add_file(resolver, file);
  g_autoptr(GArray) addresses = g_array_new(FALSE, FALSE, sizeof(guint64));
  for (char line[32]; fgets(line, sizeof line, stdin);) {
    guint64 address = g_ascii_strtoull(line, NULL, 16);
    g_array_append_val(addresses, address);
    calor_resolver_request(resolver, module, address, FALSE);
  }
  if (!calor_resolver_finish(resolver, NULL, error))
    return FALSE;

  g_autoptr(CalorSymbolTable) table =
      calor_symbol_table_read(result_dir, calor_resolver_module_key(module), error);
  if (!table)
    return FALSE;
  for (guint i = 0; i < table->warnings->len; i++)
    printf("warning\t%s\n", (const char *)table->warnings->pdata[i]);
  for (guint i = 0; i < addresses->len; i++)
    print_address(table, g_array_index(addresses, guint64, i));
  return TRUE;
}

int main(int argc, char **argv)
{
  g_autoptr(GError) error = NULL;

  if (argc >= 3 && run(argv[1], argv[2], (const char *const *)argv + 3, &error))
    return 0;
  g_printerr("%s\n", error ? error->message : "too few arguments");
  return 1;
}
