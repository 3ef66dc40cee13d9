#include "config-check.h"

#include "project.h"

CalorConfigCheck *calor_config_check_new(const CalorRunConfig *config, const char *project_dir)
{
  CalorConfigCheck check = { calor_run_config_copy(config), g_strdup(project_dir) };

  return g_memdup2(&check, sizeof check);
}

void calor_config_check_run(CalorConfigCheck *check)
{
  check->command = calor_run_command_new(check->config, check->project_dir, FALSE);
  check->command_line = calor_run_command_format(check->command);
  check->refusal = calor_project_check_writable(check->project_dir);
}

static CalorProgramNote read_program(const CalorRunCommand *command)
{
  g_autoptr(GPtrArray) search_dirs = g_ptr_array_new();

  for (char **word = command->arguments; !g_str_equal(*word, "--"); word++) {
    if (g_str_equal(*word, "-search-dir"))
      g_ptr_array_add(search_dirs, word[1]);
  }
  g_ptr_array_add(search_dirs, NULL);
  return calor_program_check(command->program, (const char *const *)search_dirs->pdata);
}

gpointer calor_config_check_work(gpointer input, GCancellable *cancellable, GError **error)
{
  const CalorConfigCheck *request = input;
  CalorConfigCheck *check = calor_config_check_new(request->config, request->project_dir);

  calor_config_check_run(check);
  if (check->command->program && !g_cancellable_is_cancelled(cancellable))
    check->program = read_program(check->command);
  return check;
}

void calor_config_check_free(gpointer pointer)
{
  CalorConfigCheck *check = pointer;

  calor_run_config_free(check->config);
  g_clear_pointer(&check->command, calor_run_command_free);
  g_free(check->project_dir);
  g_free(check->command_line);
  g_free(check->refusal);
  g_free(check);
}
