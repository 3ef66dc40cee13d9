/* Tells the files that `calor -import` reads by their contents, whatever their names. */
#pragma once

#include <gio/gio.h>

#define CALOR_PERF_MAGIC "PERFILE2"
#define CALOR_IMPORT_HEAD_SIZE 4096

typedef enum {
  CALOR_IMPORT_NONE,
  CALOR_IMPORT_PERF,
  CALOR_IMPORT_FOLDED,
} CalorImportFormat;

/* From the first CALOR_IMPORT_HEAD_SIZE bytes, or all of a shorter file. With CALOR_IMPORT_NONE,
 * the error is a clause about "it", and a remedy. */
CalorImportFormat calor_import_format_of(const char *head, gsize size, GError **error);
/* Reads those bytes, of a regular file only. */
gboolean calor_is_importable(const char *path);

typedef enum {
  CALOR_FOLDED_STACK,
  CALOR_FOLDED_BLANK, /* or a comment */
  CALOR_FOLDED_MALFORMED,
} CalorFoldedLine;

/* For a stack, it leaves in `line` the names with the semicolons between them. */
CalorFoldedLine calor_folded_split(char *line, double *count);
