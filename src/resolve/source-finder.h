/* Finds the source files that debug information names, and copies each into the result once. Any
 * thread may use it. */
#pragma once

#include "elf-file.h"

typedef struct CalorSourceFinder CalorSourceFinder;

typedef struct {
  char *path; /* where it is on this machine or in the module's container, or NULL */
  char *hash; /* of the copy, or NULL */
  gint64 modified_ns;
} CalorFoundSource;

CalorSourceFinder *calor_source_finder_new(const char *result_dir, const char *const *search_dirs,
                                           gboolean embed_sources);
void calor_source_finder_free(CalorSourceFinder *finder);
/* Before its first use: only what lies within the search folders is to be copied. */
void calor_source_finder_confine(CalorSourceFinder *finder);

/* A file that is not found is no error; one that cannot be stored is. */
gboolean calor_source_finder_fetch(CalorSourceFinder *finder, const char *recorded_path,
                                   const CalorElfFile *module, CalorFoundSource *found,
                                   GError **error);
/* For a script, which is only looked for where it ran. `root` is as in file-root.h. */
gboolean calor_source_finder_fetch_script(CalorSourceFinder *finder, const char *root,
                                          const char *path, CalorFoundSource *found,
                                          GError **error);
/* The size of the copies. */
guint64 calor_source_finder_size(CalorSourceFinder *finder);

/* When a regular file was last written, in wall-clock time; -1 for anything else, and for NULL. */
gint64 calor_file_modified_ns(const char *path);

void calor_found_source_clear(CalorFoundSource *found);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CalorFoundSource, calor_found_source_clear)
