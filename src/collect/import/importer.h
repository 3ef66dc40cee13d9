/* Turns another profiler's file into a result. */
#pragma once

#include "collector.h"

/* Borrowed for the time of the import. */
typedef struct {
  const char *path;           /* "-" is standard input */
  const char *result_pattern; /* see calor_result_dir_expand() */
  double count_ns;            /* the CPU time of a count of 1 in folded stacks; 0 if not known */
  const char *const *calor_arguments;
  const char *const *search_dirs;
  const char *const *source_search_dirs;
  gboolean embed_sources;
  CalorStatusFunc status; /* may be NULL */
  gpointer status_data;
} CalorImportOptions;

/* Returns the result's path. When it fails, it leaves nothing behind. */
char *calor_import(const CalorImportOptions *options, GError **error);
/* The same for a stream, which `path` then only names. */
char *calor_import_stream(const CalorImportOptions *options, GInputStream *input, GError **error);
