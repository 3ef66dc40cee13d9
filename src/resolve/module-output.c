#include "module-output.h"

#include "disassembler.h"
#include "fork-calls.h"
#include "outline-parent.h"
#include "symbol-writer.h"

typedef struct {
  guint64 start, end;
  gboolean has_code;
} Routine;

typedef struct {
  guint32 id;
  gboolean is_found;
} SourceFile;

struct CalorModuleOutput {
  CalorSymbolWriter *writer;
  CalorSourceFinder *sources;
  gint64 modified_ns;
  GTree *routines;      /* by their ends */
  GHashTable *files;    /* from a recorded path to a SourceFile */
  GHashTable *labelled; /* addresses */
  GHashTable *warnings;
  gboolean is_flushed;
  GError *error;
};

static int compare_ends(gconstpointer first, gconstpointer second, gpointer unused)
{
  const Routine *a = first, *b = second;

  return (a->end > b->end) - (a->end < b->end);
}

CalorModuleOutput *calor_module_output_new(const char *result_dir, const char *key,
                                           CalorSourceFinder *sources, gint64 modified_ns)
{
  CalorModuleOutput *output = g_new0(CalorModuleOutput, 1);

  output->writer = calor_symbol_writer_new(result_dir, key);
  output->sources = sources;
  output->modified_ns = modified_ns;
  output->routines = g_tree_new_full(compare_ends, NULL, g_free, NULL);
  output->files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
  output->labelled = g_hash_table_new(NULL, NULL);
  output->warnings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  output->is_flushed = TRUE;
  return output;
}

void calor_module_output_free(CalorModuleOutput *output)
{
  g_clear_error(&output->error);
  g_hash_table_unref(output->warnings);
  g_hash_table_unref(output->labelled);
  g_hash_table_unref(output->files);
  g_tree_unref(output->routines);
  calor_symbol_writer_free(output->writer);
  g_free(output);
}

void calor_module_output_warn(CalorModuleOutput *output, const char *text)
{
  if (g_hash_table_add(output->warnings, g_strdup(text))) {
    calor_symbol_writer_warn(output->writer, text);
    output->is_flushed = FALSE;
  }
}

/* The first routine that ends above the address. */
static GTreeNode *find_next_node(const CalorModuleOutput *output, guint64 elf_address)
{
  return g_tree_upper_bound(output->routines, &(Routine){ .end = elf_address });
}

static Routine *find_routine(const CalorModuleOutput *output, guint64 elf_address)
{
  GTreeNode *node = find_next_node(output, elf_address);
  Routine *routine = node ? g_tree_node_key(node) : NULL;

  return routine && routine->start <= elf_address ? routine : NULL;
}

gboolean calor_module_output_covers(const CalorModuleOutput *output, CalorRequest request)
{
  const Routine *routine = find_routine(output, request.elf_address);

  return routine && (routine->has_code || !request.has_self_time);
}

/* Tables that were loaded again may divide the module otherwise, if its debug files changed. */
static Routine *claim(CalorModuleOutput *output, guint64 elf_address, guint64 start, guint64 end)
{
  GTreeNode *next = find_next_node(output, elf_address);
  GTreeNode *previous = next ? g_tree_node_previous(next) : g_tree_node_last(output->routines);
  Routine *routine = g_new0(Routine, 1);

  routine->start = previous ? MAX(start, ((Routine *)g_tree_node_key(previous))->end) : start;
  routine->end = next ? MIN(end, ((Routine *)g_tree_node_key(next))->start) : end;
  g_tree_insert(output->routines, routine, NULL);
  return routine;
}

static SourceFile get_file(CalorModuleOutput *output, const CalorModuleTables *tables,
                           const char *path)
{
  if (!path)
    return (SourceFile){ 0 };

  SourceFile *file = g_hash_table_lookup(output->files, path);
  if (file)
    return *file;

  g_auto(CalorFoundSource) found = { 0 };
  calor_source_finder_fetch(output->sources, path, tables->file, &found,
                            output->error ? NULL : &output->error);
  CalorSourceFileInfo info = {
    .path = found.path && !g_path_is_absolute(path) ? found.path : path,
    .hash = found.hash ? found.hash : "",
    .is_newer_than_module = found.path && found.modified_ns > output->modified_ns,
  };
  file = g_new(SourceFile, 1);
  *file = (SourceFile){ calor_symbol_writer_add_file(output->writer, &info), found.path != NULL };
  g_hash_table_insert(output->files, g_strdup(path), file);
  return *file;
}

static guint32 add_source_function(CalorModuleOutput *output, const CalorModuleTables *tables,
                                   const CalorSourceFunction *function)
{
  const char *alias = calor_symbol_list_find_public_alias(tables->symbols, function->names.name);
  g_auto(CalorName) public_names = { 0 };

  if (alias)
    calor_name_from_symbol(&public_names, alias, FALSE);

  const CalorName *names = alias ? &public_names : &function->names;
  CalorFunctionInfo info = {
    .name = names->name,
    .full_name = names->full_name,
    .file = get_file(output, tables, function->file).id,
    .line = function->line,
  };
  return calor_symbol_writer_add_function(output->writer, &info);
}

static guint32 add_own_function(CalorModuleOutput *output, const CalorModuleTables *tables,
                                const CalorExtent *extent, const CalorRoutineSource *source)
{
  const CalorSourceFunction *described = source->function;

  if (described && (described->file || extent->kind != CALOR_EXTENT_SYMBOL))
    return add_source_function(output, tables, described);

  /* Assembly has lines but no functions, and line tables alone name a function without its scope.
   */
  g_auto(CalorName) names = calor_routine_map_name(tables->routines, extent);
  CalorFunctionInfo info = { .name = names.name, .full_name = names.full_name };
  for (guint i = 0; i < source->rows->len && !info.file; i++) {
    const CalorSourceRow *row = &g_array_index(source->rows, CalorSourceRow, i);
    if (row->call == 0) {
      info.file = get_file(output, tables, row->file).id;
      info.line = row->line;
    }
  }
  if (!info.file && extent->symbol)
    info.discriminator = calor_symbol_list_discriminate(tables->symbols, extent->symbol);
  return calor_symbol_writer_add_function(output->writer, &info);
}

static guint32 add_parent_function(CalorModuleOutput *output, const CalorModuleTables *tables,
                                   CalorExtent extent)
{
  g_auto(CalorRoutineSource) source =
      calor_debug_info_describe(tables->debug_info, extent.start, extent.end);

  calor_outline_find_parent(tables, &extent, &source);
  return add_own_function(output, tables, &extent, &source);
}

static CalorInlineCall *convert_calls(CalorModuleOutput *output, const CalorModuleTables *tables,
                                      const GArray *calls)
{
  CalorInlineCall *converted = g_new(CalorInlineCall, calls->len);

  for (guint i = 0; i < calls->len; i++) {
    const CalorSourceCall *call = &g_array_index(calls, CalorSourceCall, i);

    converted[i].parent = call->parent;
    converted[i].function = add_source_function(output, tables, call->function);
    converted[i].call_file = get_file(output, tables, call->file).id;
    converted[i].call_line = call->line;
  }
  return converted;
}

/* Returns whether any of the routine's source was found. */
static gboolean write_routine(CalorModuleOutput *output, const CalorModuleTables *tables,
                              const Routine *routine, const CalorExtent *extent)
{
  CalorDebugInfo *debug_info = extent->kind == CALOR_EXTENT_STUB ? NULL : tables->debug_info;
  g_auto(CalorRoutineSource) source =
      calor_debug_info_describe(debug_info, routine->start, routine->end);
  calor_fork_calls_repair(tables, routine->start, routine->end, &source);
  guint32 function = calor_outline_needs_parent(extent, &source)
                         ? add_parent_function(output, tables, *extent)
                         : add_own_function(output, tables, extent, &source);
  g_autofree CalorInlineCall *calls = convert_calls(output, tables, source.calls);
  g_autofree CalorLineRow *rows = g_new(CalorLineRow, source.rows->len);
  gboolean has_source = FALSE;

  for (guint i = 0; i < source.rows->len; i++) {
    const CalorSourceRow *row = &g_array_index(source.rows, CalorSourceRow, i);
    SourceFile file = get_file(output, tables, row->file);

    rows[i] = (CalorLineRow){ row->offset, file.id, row->line, row->call };
    has_source |= file.is_found;
  }

  CalorRoutine record = {
    .elf_address = routine->start,
    .size = routine->end - routine->start,
    .function = function,
    .n_rows = source.rows->len,
    .n_calls = source.calls->len,
    .rows = rows,
    .calls = calls,
  };
  calor_symbol_writer_add_routine(output->writer, &record);
  return has_source;
}

static void write_code(CalorModuleOutput *output, const CalorModuleTables *tables, Routine *routine)
{
  gsize size = routine->end - routine->start;
  const guint8 *code =
      tables->file ? calor_elf_file_read(tables->file, routine->start, size) : NULL;

  routine->has_code = TRUE;
  if (!code)
    return;
  calor_symbol_writer_add_code(output->writer, routine->start, code, size);

  g_autoptr(GArray) targets = calor_disassemble_targets(calor_elf_file_architecture(tables->file),
                                                        code, size, routine->start, FALSE);
  for (guint i = 0; i < targets->len; i++) {
    guint64 target = g_array_index(targets, guint64, i);
    g_autofree char *label = g_hash_table_add(output->labelled, GSIZE_TO_POINTER(target))
                                 ? calor_routine_map_label(tables->routines, target)
                                 : NULL;
    if (label)
      calor_symbol_writer_add_label(output->writer, target, label);
  }
}

static void add_from_overwritten_file(CalorModuleOutput *output, const CalorModuleTables *tables,
                                      guint64 elf_address)
{
  g_autofree char *warning = g_strdup_printf(
      "some functions of %s have no names, since it or its debug file was overwritten during the "
      "run; replace such a file by renaming, or collect again",
      calor_elf_file_path(tables->file));
  Routine *routine = find_routine(output, elf_address);

  calor_module_output_warn(output, warning);
  if (!routine) {
    CalorFunctionInfo function = { "[Overwritten code]", "[Overwritten code]" };
    routine = claim(output, elf_address, elf_address, elf_address + 1);
    CalorRoutine record = { routine->start, routine->end - routine->start,
                            calor_symbol_writer_add_function(output->writer, &function) };
    calor_symbol_writer_add_routine(output->writer, &record);
  }
  routine->has_code = TRUE;
}

static void report_problems(CalorModuleOutput *output, const CalorModuleTables *tables)
{
  const char *split_file =
      tables->debug_info ? calor_debug_info_missing_split_file(tables->debug_info) : NULL;

  if (tables->problem)
    calor_module_output_warn(output, tables->problem);
  if (split_file) {
    g_autofree char *warning =
        g_strdup_printf("inlined functions of %s are missing, since %s is gone or of another "
                        "build; put the .dwo files beside it, or build without -gsplit-dwarf",
                        calor_elf_file_path(tables->file), split_file);
    calor_module_output_warn(output, warning);
  }
}

/* The calls of such a module name the entry points of an OpenMP runtime. */
static gboolean has_regions(const CalorModuleTables *tables)
{
  GHashTable *parents = calor_routine_map_outline_parents(tables->routines);

  return parents && g_hash_table_size(parents) > 0;
}

void calor_module_output_add(CalorModuleOutput *output, CalorModuleTables *tables,
                             CalorRequest request)
{
  Routine *routine = find_routine(output, request.elf_address);
  gboolean needs_code = request.has_self_time;

  output->is_flushed = FALSE;
  if (calor_module_tables_are_stale(tables)) {
    add_from_overwritten_file(output, tables, request.elf_address);
    return;
  }
  if (!routine) {
    CalorExtent extent = calor_routine_map_find(tables->routines, request.elf_address);
    routine = claim(output, request.elf_address, extent.start, extent.end);
    needs_code |= write_routine(output, tables, routine, &extent) || has_regions(tables);
    report_problems(output, tables);
  }
  if (needs_code && !routine->has_code)
    write_code(output, tables, routine);
}

gboolean calor_module_output_is_flushed(const CalorModuleOutput *output)
{
  return output->is_flushed;
}

gboolean calor_module_output_flush(CalorModuleOutput *output, GError **error)
{
  output->is_flushed = TRUE;
  if (!calor_symbol_writer_flush(output->writer, error))
    return FALSE;
  if (!output->error)
    return TRUE;
  g_propagate_error(error, g_steal_pointer(&output->error));
  return FALSE;
}

guint64 calor_module_output_size(const CalorModuleOutput *output)
{
  return calor_symbol_writer_size(output->writer);
}
