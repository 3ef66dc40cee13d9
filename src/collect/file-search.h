/* Looks for the file of a module after its process has gone, perhaps on another machine. Its path
 * and key come from untrusted input: only regular files are opened, and nothing is run. */
#pragma once

#include "elf-file.h"

/* NULL for anything but an ELF file on a disk. */
CalorElfFile *calor_file_search_open(const char *path);
/* FALSE for a separate debug file. */
gboolean calor_file_has_code(const CalorElfFile *file);

/* By its build id, or the hash of a file with none: at its path, in the search folders, and in
 * perf's cache. It settles for a debug file. `refused_path`, which may be NULL, is set to the first
 * place that held another build. */
CalorElfFile *calor_file_search_by_key(const char *path, const char *key,
                                       const char *const *search_dirs, char **refused_path);
/* In the search folders alone, and whatever its build. */
CalorElfFile *calor_file_search_by_name(const char *path, const char *const *search_dirs);

/* The paths ROOT/.build-id/XX/REST with a suffix, for the search folders and perf's cache. The list
 * is empty for a build id that is NULL or malformed. */
GPtrArray *calor_file_search_cached(const char *build_id, const char *suffix,
                                    const char *const *search_dirs);
