/* Everything that is loaded to resolve one module: its debug files, symbols and DWARF. It can be
 * dropped and loaded again. For one thread at a time. */
#pragma once

#include "debug-info.h"
#include "routine-map.h"

/* Either may be NULL. */
typedef struct {
  CalorElfFile *debug_file, *supplement;
} CalorDebugFiles;

typedef struct {
  CalorElfFile *file; /* NULL for the kernel */
  CalorDebugFiles files;
  CalorSymbolList *symbols;
  CalorRoutineMap *routines;
  CalorDebugInfo *debug_info; /* may be NULL */
  gboolean is_incomplete;     /* a server might have the debug files that are missing here */
  char *problem;              /* for the user, or NULL */
} CalorModuleTables;

/* `downloaded` is used in place of a search. */
CalorModuleTables *calor_module_tables_load(CalorElfFile *file, const char *const *search_dirs,
                                            const CalorDebugFiles *downloaded);
/* From a text in the format of /proc/kallsyms, or with NULL from the running kernel. */
CalorModuleTables *calor_module_tables_load_kernel(const char *kallsyms);
void calor_module_tables_free(CalorModuleTables *tables);

/* Whether a file was overwritten in place, so that nothing in the tables can be trusted. */
gboolean calor_module_tables_are_stale(const CalorModuleTables *tables);

/* Fetches what the module lacks on this machine, which may take long. FALSE when nothing came. */
gboolean calor_debug_files_download(CalorDebugFiles *files, CalorElfFile *module,
                                    const char *const *search_dirs, GCancellable *cancellable);
void calor_debug_files_clear(CalorDebugFiles *files);
