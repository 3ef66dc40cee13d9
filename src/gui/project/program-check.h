/* What a profile of a program will be able to show. It reads the file, so call it in a worker. */
#pragma once

#include <glib.h>

typedef struct {
  gboolean is_caution;
  const char *text; /* translated */
} CalorProgramNote;

/* `search_dirs` ends with NULL. */
CalorProgramNote calor_program_check(const char *path, const char *const *search_dirs);
