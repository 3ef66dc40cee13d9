/* A project file is refused, or comes to a command, and reads the same after it is saved. */
#include "fuzz.h"
#include "project-file.h"
#include "run-command.h"

static char *command_line_of(const CalorRunConfig *config, const char *dir)
{
  g_autoptr(CalorRunCommand) command = calor_run_command_new(config, dir, FALSE);

  if (command->script)
    g_free(calor_run_command_script(command, "calor"));
  return calor_run_command_format(command);
}

/* GLib 2.74 sets its error twice for some values with two bad escapes, and warns of itself. */
static gboolean is_fatal(const char *domain, GLogLevelFlags level, const char *message,
                         gpointer unused)
{
  return !strstr(message, "overwriting error message was: Key file contains");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
  const char *dir = fuzz_fresh_dir();
  g_autoptr(GError) error = NULL;

  g_test_log_set_fatal_handler(is_fatal, NULL);
  g_free(fuzz_write(CALOR_PROJECT_FILE, data, size));
  g_autoptr(CalorRunConfig) config = calor_project_file_read(dir, &error);
  if (!config) {
    g_assert_nonnull(error);
    return 0;
  }

  g_autofree char *line = command_line_of(config, dir);
  g_assert_true(g_utf8_validate(line, -1, NULL));
  g_assert_true(calor_project_file_write(dir, config, NULL));

  g_autoptr(CalorRunConfig) saved = calor_project_file_read(dir, &error);
  g_assert_no_error(error);
  g_autofree char *saved_line = command_line_of(saved, dir);
  g_assert_cmpstr(saved_line, ==, line);
  return 0;
}
