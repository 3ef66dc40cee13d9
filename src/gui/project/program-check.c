#include "program-check.h"

#include "debug-file.h"

#include <glib/gi18n.h>
#include <stdio.h>

static gboolean is_script(const char *path)
{
  FILE *file = fopen(path, "re");
  char start[2] = { 0 };

  if (!file)
    return FALSE;
  gboolean has_mark =
      fread(start, sizeof start, 1, file) == 1 && start[0] == '#' && start[1] == '!';
  (void)fclose(file);
  return has_mark;
}

CalorProgramNote calor_program_check(const char *path, const char *const *search_dirs)
{
  if (is_script(path))
    return (CalorProgramNote){ FALSE,
                               _("A script: its interpreter and what it starts are profiled.") };

  g_autoptr(CalorElfFile) file = calor_elf_file_open(path, path, NULL);
  if (!file)
    return (CalorProgramNote){ TRUE, _("This file cannot be read as a Linux program, and has no "
                                       "#! line. It may not start.") };

  gboolean has_dwarf = calor_debug_file_has_dwarf(file);
  g_autoptr(CalorElfFile) debug_file = has_dwarf ? NULL : calor_debug_file_find(file, search_dirs);
  if (!has_dwarf && !debug_file)
    return (CalorProgramNote){ TRUE,
                               _("No debug information: you will see functions, but no source "
                                 "lines. Build with -g, and keep -O2.") };
  if (!calor_elf_file_interpreter(file))
    return (CalorProgramNote){ FALSE, _("A static program: only the hw sampler can profile it.") };
  return (CalorProgramNote){ FALSE, _("Has debug information: you will see source lines.") };
}
