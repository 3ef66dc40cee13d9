#include "check-code.h"

#include "debug-file.h"
#include "debug-info.h"
#include "disassembler.h"
#include "fde-ranges.h"
#include "symbol-list.h"
#include "symbol-types.h"
#include "wire-check.h"

enum {
  MAX_FUNCTION_SIZE = 1 << 20,
  MAX_SOURCE_SIZE = 16 << 20,
};

typedef struct {
  CalorCodeOwner owner;
  /* The rest is NULL for a module with no file. */
  GArray *engine_ranges; /* of a sanitizer that was linked in */
  GArray *functions;
  CalorSymbolList *symbols;
  CalorDebugInfo *info;
  gboolean has_read_info;
  GHashTable *traits; /* by address, each plus one */
} Facts;

struct CalorCheckCode {
  const char *const *search_dirs;
  GHashTable *facts; /* by module */
};

/* By how the name of a shared object starts. Any other file is the program's, whatever its name. */
static const struct {
  const char *pattern;
  CalorCodeOwner owner;
} owners[] = {
  { "^(vgpreload_|libtsan\\.|libclang_rt\\.tsan)", CALOR_CODE_ENGINE },
  { "^" CALOR_CHECK_LIBRARY "$", CALOR_CODE_WRAPPER },
  { "^(ld|lib(gomp|omp|iomp5|gcc_s|unwind|tbb.*))[-.]", CALOR_CODE_RUNTIME },
  { "^(mca_|lib(gfortran|ifcore|mpi|open-|pmi|mca_|uc[mpst]|fabric|psm|event_|hwloc))",
    CALOR_CODE_SERVICE },
  { "^lib(c|m|pthread|dl|rt|atomic)[-.]", CALOR_CODE_LIBC },
  { "^lib(stdc\\+\\+|c\\+\\+|c\\+\\+abi)\\.", CALOR_CODE_LIBRARY },
};

static gboolean matches(const char *pattern, const char *text)
{
  return text && g_regex_match_simple(pattern, text, G_REGEX_RAW, 0);
}

static CalorCodeOwner find_owner(const char *path)
{
  g_autofree char *name = g_path_get_basename(path);

  for (gsize i = 0; strstr(name, ".so") && i < G_N_ELEMENTS(owners); i++)
    if (matches(owners[i].pattern, name))
      return owners[i].owner;
  return CALOR_CODE_PROGRAM;
}

typedef gboolean (*SymbolFunc)(const char *name, const GElf_Sym *symbol, gpointer user_data);

/* Until the answer is TRUE. */
static gboolean search_symbols(CalorElfFile *file, SymbolFunc func, gpointer user_data)
{
  static const char *const names[] = { ".dynsym", ".symtab" };
  g_autoptr(CalorSections) sections = calor_sections_new(file);

  for (gsize i = 0; i < G_N_ELEMENTS(names); i++) {
    CalorSymbolWalk walk =
        calor_symbol_walk_start(sections, calor_sections_find(sections, names[i]));
    while (calor_symbol_walk_next(&walk))
      if (func(walk.name, &walk.entry, user_data))
        return TRUE;
  }
  return FALSE;
}

static gboolean has_name(const char *name, const GElf_Sym *symbol, gpointer wanted)
{
  return g_str_equal(name, wanted)
         && (symbol->st_shndx || GELF_ST_BIND(symbol->st_info) != STB_WEAK);
}

gboolean calor_file_has_symbol(CalorElfFile *file, const char *name)
{
  return search_symbols(file, has_name, (gpointer)name);
}

static gboolean add_engine_range(const char *name, const GElf_Sym *symbol, gpointer ranges)
{
  static const char *const prefixes[] = { "_Znw", "_Zna", "_Zdl", "_Zda", "__cxa_guard_" };
  gboolean is_engine =
      strstr(name, "__tsan") || strstr(name, "__sanitizer") || strstr(name, "__interceptor_");

  for (gsize i = 0; i < G_N_ELEMENTS(prefixes); i++)
    is_engine |= g_str_has_prefix(name, prefixes[i]);
  if (is_engine && GELF_ST_TYPE(symbol->st_info) == STT_FUNC)
    calor_range_map_add(ranges, symbol->st_value, symbol->st_value + symbol->st_size, 1);
  return FALSE;
}

static void free_facts(gpointer data)
{
  Facts *facts = data;

  g_clear_pointer(&facts->engine_ranges, g_array_unref);
  g_clear_pointer(&facts->functions, g_array_unref);
  g_clear_pointer(&facts->symbols, calor_symbol_list_free);
  g_clear_pointer(&facts->info, calor_debug_info_free);
  g_hash_table_unref(facts->traits);
  g_free(facts);
}

CalorCheckCode *calor_check_code_new(const char *const *search_dirs)
{
  CalorCheckCode *code = g_new0(CalorCheckCode, 1);

  code->search_dirs = search_dirs;
  code->facts = g_hash_table_new_full(NULL, NULL, NULL, free_facts);
  return code;
}

void calor_check_code_free(CalorCheckCode *code)
{
  g_hash_table_unref(code->facts);
  g_free(code);
}

static Facts *facts_of(CalorCheckCode *code, CalorModule *module)
{
  Facts *facts = g_hash_table_lookup(code->facts, module);

  if (facts)
    return facts;
  facts = g_new0(Facts, 1);
  facts->traits = g_hash_table_new(NULL, NULL);
  g_hash_table_insert(code->facts, module, facts);
  facts->owner = module ? find_owner(module->path) : CALOR_CODE_PROGRAM;
  if (module && module->file && facts->owner == CALOR_CODE_PROGRAM
      && calor_file_has_symbol(module->file, "__tsan_init")) {
    facts->engine_ranges = calor_range_map_new();
    search_symbols(module->file, add_engine_range, facts->engine_ranges);
    calor_range_map_flatten(facts->engine_ranges);
  }
  return facts;
}

static guint64 address_of(const CalorUnwoundFrame *frame)
{
  return calor_frame_lookup_address(frame->elf_address, frame->is_return_address);
}

static CalorElfFile *file_of(const CalorUnwoundFrame *frame)
{
  return frame->module ? ((CalorModule *)frame->module)->file : NULL;
}

CalorCodeOwner calor_check_code_module_owner(CalorCheckCode *code, CalorModule *module)
{
  return facts_of(code, module)->owner;
}

CalorCodeOwner calor_check_code_owner(CalorCheckCode *code, const CalorUnwoundFrame *frame)
{
  const Facts *facts = facts_of(code, frame->module);

  return facts->engine_ranges && calor_range_map_find(facts->engine_ranges, address_of(frame))
             ? CALOR_CODE_ENGINE
             : facts->owner;
}

const char *calor_check_code_symbol(CalorCheckCode *code, const CalorUnwoundFrame *frame)
{
  Facts *facts = facts_of(code, frame->module);

  if (!file_of(frame))
    return "";
  if (!facts->symbols)
    facts->symbols = calor_symbol_list_new_indexed(file_of(frame));
  return calor_symbol_list_name_at(facts->symbols, address_of(frame));
}

static const CalorRange *find_function(CalorCheckCode *code, const CalorUnwoundFrame *frame)
{
  Facts *facts = facts_of(code, frame->module);

  if (!file_of(frame))
    return NULL;
  if (!facts->functions) {
    g_autoptr(CalorSections) sections = calor_sections_new(file_of(frame));
    facts->functions = calor_fde_ranges_read(sections);
  }
  return calor_range_map_find(facts->functions, address_of(frame));
}

gboolean calor_check_code_share_function(CalorCheckCode *code, const CalorUnwoundFrame *one,
                                         const CalorUnwoundFrame *other)
{
  const CalorRange *function = one->module == other->module ? find_function(code, one) : NULL;

  return function && function == find_function(code, other);
}

static CalorCodeTraits study_instructions(CalorElfFile *file, const CalorRange *function,
                                          guint64 address)
{
  gsize size = MIN(function->end - function->start, MAX_FUNCTION_SIZE);
  const guint8 *bytes = calor_elf_file_read(file, function->start, size);
  g_autoptr(GArray) instructions = bytes ? calor_disassemble(calor_elf_file_architecture(file),
                                                             bytes, size, function->start, TRUE)
                                         : NULL;
  CalorCodeTraits traits = 0;

  for (guint i = 0; instructions && i < instructions->len; i++) {
    const CalorInstruction *instruction = &g_array_index(instructions, CalorInstruction, i);
    if (instruction->uses_memory
        && (g_str_has_prefix(instruction->text, "lock ")
            || g_str_has_prefix(instruction->text, "xchg ")))
      traits |= CALOR_CODE_NEAR_ATOMICS
                | (instruction->elf_address == address ? CALOR_CODE_IS_ATOMIC : 0);
  }
  return traits;
}

static CalorCodeTraits study_name(const char *name)
{
  return matches("_Sp_counted.*_M_(release|dispose|destroy|weak_release)|__(release|on_zero)_shared"
                 "|__release_weak",
                 name)
             ? CALOR_CODE_DROPS_REFERENCE
             : 0;
}

/* An atomic load or store is an ordinary instruction, so only its source tells. */
static gboolean is_atomic_in_source(const char *path, guint32 line)
{
  g_autoptr(GMappedFile) file =
      g_file_test(path, G_FILE_TEST_IS_REGULAR) ? g_mapped_file_new(path, FALSE, NULL) : NULL;
  gsize size = file ? g_mapped_file_get_length(file) : 0;

  if (size == 0 || size > MAX_SOURCE_SIZE || line < 2)
    return FALSE;

  g_autofree char *text = g_strndup(g_mapped_file_get_contents(file), size);
  g_auto(GStrv) lines = g_strsplit(text, "\n", (int)MIN(line, G_MAXINT - 1) + 1);
  const char *directive = "(?i)^\\s*(#\\s*pragma\\s+|[!c*]\\$)omp\\s+atomic\\b";
  return g_strv_length(lines) >= line
         && (matches(directive, lines[line - 2]) || matches(directive, lines[line - 1])
             || matches("\\b(__)?atomic_(load|store|flag_clear)\\w*\\s*\\(", lines[line - 1]));
}

static CalorCodeTraits study_row(const CalorRoutineSource *source, const CalorSourceRow *row)
{
  const char *header = "^/usr/include/|/include/c\\+\\+/";
  CalorCodeTraits traits = CALOR_CODE_IN_HEADER;
  const char *file = row->file;

  if (matches(header, file) ? matches("atomic[^/]*$", file)
                            : file && is_atomic_in_source(file, row->line))
    traits |= CALOR_CODE_IS_ATOMIC | CALOR_CODE_NEAR_ATOMICS;
  for (guint32 index = row->call;;) {
    if (!matches(header, file))
      traits &= ~CALOR_CODE_IN_HEADER;
    if (traits & CALOR_CODE_IN_HEADER && g_str_has_suffix(file, "/future"))
      traits |= CALOR_CODE_IN_FUTURE;
    if (index == 0)
      return traits;

    const CalorSourceCall *call = &g_array_index(source->calls, CalorSourceCall, index - 1);
    traits |= study_name(call->function->names.name);
    file = call->file;
    index = call->parent;
  }
}

static CalorDebugInfo *read_info(const CalorCheckCode *code, CalorElfFile *module)
{
  g_autoptr(CalorElfFile) file = calor_debug_file_has_dwarf(module)
                                     ? calor_elf_file_ref(module)
                                     : calor_debug_file_find(module, code->search_dirs);
  g_autoptr(CalorElfFile) supplement =
      file ? calor_debug_file_find_supplement(file, code->search_dirs) : NULL;

  return file ? calor_debug_info_new(file, supplement) : NULL;
}

static CalorCodeTraits study_source(CalorDebugInfo *info, const CalorRange *function,
                                    guint64 address)
{
  g_auto(CalorRoutineSource) source =
      calor_debug_info_describe(info, function->start, function->end);

  for (guint i = source.rows->len; i-- > 0;) {
    const CalorSourceRow *row = &g_array_index(source.rows, CalorSourceRow, i);
    if (row->offset <= address - function->start)
      return study_row(&source, row);
  }
  return 0;
}

CalorCodeTraits calor_check_code_traits(CalorCheckCode *code, const CalorUnwoundFrame *frame)
{
  Facts *facts = facts_of(code, frame->module);
  guint64 address = address_of(frame);
  guint known = GPOINTER_TO_UINT(g_hash_table_lookup(facts->traits, GSIZE_TO_POINTER(address)));
  const CalorRange *function =
      known == 0 && facts->owner == CALOR_CODE_PROGRAM ? find_function(code, frame) : NULL;

  if (!function)
    return known ? known - 1 : CALOR_CODE_IN_HEADER;
  if (!facts->has_read_info)
    facts->info = read_info(code, file_of(frame));
  facts->has_read_info = TRUE;

  CalorCodeTraits traits = study_name(calor_check_code_symbol(code, frame))
                           | study_source(facts->info, function, address);
  if (!frame->is_return_address)
    traits |= study_instructions(file_of(frame), function, address);
  g_hash_table_insert(facts->traits, GSIZE_TO_POINTER(address), GUINT_TO_POINTER(traits + 1));
  return traits;
}
