#include "task-signs.h"

#include "elf-sections.h"

#include <string.h>

enum {
  /* Reading more would hold up the start, or the samples of a run. */
  MAX_SIZE_AT_START = 64 << 20,
  MAX_SIZE_IN_RUN = 4 << 20,
};

static gboolean has_signs(CalorElfFile *file, gsize max_size)
{
  /* In halves, or calor itself would have them. */
  static const struct {
    const char *section, *start, *end;
  } signs[] = {
    { ".rodata", "ITT-API-", "Version " },
    { ".data", CALOR_HEADER_REQUEST, CALOR_HEADER_VERSION },
  };
  g_autoptr(CalorSections) sections = calor_sections_new(file);

  for (gsize i = 0; i < G_N_ELEMENTS(signs); i++) {
    const CalorSection *section = calor_sections_find(sections, signs[i].section);
    g_autofree char *text = g_strconcat(signs[i].start, signs[i].end, NULL);
    if (section && section->header.sh_size <= max_size
        && memmem(section->data, section->header.sh_size, text, strlen(text)))
      return TRUE;
  }
  return FALSE;
}

gboolean calor_program_reports_tasks(const char *path)
{
  g_autoptr(CalorElfFile) file = calor_elf_file_open(path, path, NULL);

  return file && has_signs(file, MAX_SIZE_AT_START);
}

void calor_task_signs_check(CalorRecorder *recorder, const CalorModule *module,
                            const char *obstacle)
{
  if (module->file && g_hash_table_add(recorder->checked_modules, (gpointer)module)
      && !calor_is_threading_runtime(module->path) && has_signs(module->file, MAX_SIZE_IN_RUN))
    calor_recorder_log(recorder, CALOR_LOG_WARNING,
                       "%s has the ITT API or calor.h, but its tasks, frames and pauses were not "
                       "recorded: %s",
                       module->path, obstacle);
}
