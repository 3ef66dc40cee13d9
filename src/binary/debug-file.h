/* Finds the separate debug file of a module, in the places where GDB looks. */
#pragma once

#include "elf-file.h"

/* Looks on this machine only. Returns NULL when no file with DWARF matches the module. */
CalorElfFile *calor_debug_file_find(CalorElfFile *module, const char *const *search_dirs);

/* Asks the servers in DEBUGINFOD_URLS, which may take long. Returns NULL when none has the file. */
CalorElfFile *calor_debug_file_download(const char *build_id, GCancellable *cancellable);
