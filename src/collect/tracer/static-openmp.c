#include "static-openmp.h"

#include "elf-sections.h"

#include <string.h>

enum {
  /* Searching more would hold up the collection. */
  MAX_SEARCHED_SIZE = 32 << 20,
};

typedef enum {
  DEFINES_FORK = 1 << 0,
  DEFINES_TOOL = 1 << 1, /* LLVM's runtime finds the agent by itself, however it was linked */
  HAS_TABLE = 1 << 2,
} Findings;

static Findings read_table(const CalorSections *sections, const char *table_name)
{
  static const char *const forks[] = { "GOMP_parallel", "GOMP_parallel_end", "__kmpc_fork_call",
                                       NULL };
  CalorSymbolWalk walk =
      calor_symbol_walk_start(sections, calor_sections_find(sections, table_name));
  Findings findings = walk.entries ? HAS_TABLE : 0;

  while (calor_symbol_walk_next(&walk)) {
    if (GELF_ST_TYPE(walk.entry.st_info) != STT_FUNC || walk.entry.st_shndx == SHN_UNDEF)
      continue;
    if (g_strv_contains(forks, walk.name))
      findings |= DEFINES_FORK;
    else if (g_str_equal(walk.name, "ompt_start_tool"))
      findings |= DEFINES_TOOL;
  }
  return findings;
}

/* A stripped copy of libgomp still has the start of its error messages. */
static gboolean has_libgomp_text(const CalorSections *sections)
{
  static const char text[] = "\nlibgomp: ";
  const CalorSection *constants = calor_sections_find(sections, ".rodata");

  return constants && constants->header.sh_size <= MAX_SEARCHED_SIZE
         && memmem(constants->data, constants->header.sh_size, text, sizeof text);
}

static gboolean hides_runtime(CalorElfFile *file)
{
  g_autoptr(CalorSections) sections = calor_sections_new(file);

  /* A library's calls to what it exports go through the loader. */
  if (!calor_elf_file_interpreter(file) && read_table(sections, ".dynsym") & DEFINES_FORK)
    return FALSE;

  Findings findings = read_table(sections, ".symtab");
  return findings & HAS_TABLE ? findings == (HAS_TABLE | DEFINES_FORK) : has_libgomp_text(sections);
}

void calor_static_openmp_check(CalorRecorder *recorder, CalorModule *module)
{
  if (module->is_checked_for_openmp || !module->file || module->is_agent)
    return;
  module->is_checked_for_openmp = TRUE;
  if (hides_runtime(module->file))
    calor_recorder_log(recorder, CALOR_LOG_WARNING,
                       "OpenMP was not traced in %s, as its runtime is linked statically; link it "
                       "with plain -fopenmp, without libgomp.a or -static-openmp",
                       module->path);
}
