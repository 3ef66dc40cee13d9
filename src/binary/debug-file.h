/* Finds the separate debug file of a module, in the places where GDB looks. */
#pragma once

#include "elf-file.h"

/* Looks on this machine only. Returns NULL when no file with DWARF matches the module. */
CalorElfFile *calor_debug_file_find(CalorElfFile *module, const char *const *search_dirs);

/* The same search, which settles for a matching file with only a symbol table. `refused_path` is
 * set when nothing matched but a debug file of another build was in one of the places. */
CalorElfFile *calor_debug_file_search(CalorElfFile *module, const char *const *search_dirs,
                                      char **refused_path);

gboolean calor_debug_file_has_dwarf(CalorElfFile *file);

/* The build id of the file in which dwz put what this one shares with others, or NULL. */
char *calor_debug_file_supplement_id(CalorElfFile *file);
CalorElfFile *calor_debug_file_find_supplement(CalorElfFile *file, const char *const *search_dirs);

/* The symbol table that a stripped module may carry as MiniDebugInfo, or NULL. */
CalorElfFile *calor_debug_file_unpack_mini(CalorElfFile *module);

/* Whether DEBUGINFOD_URLS names a server. */
gboolean calor_debug_file_can_download(void);
/* Asks the servers in DEBUGINFOD_URLS, which may take long. Returns NULL when none has the file. */
CalorElfFile *calor_debug_file_download(const char *build_id, GCancellable *cancellable);
