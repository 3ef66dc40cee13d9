#include "config-check.h"

#include "host-probe.h"
#include "process-list.h"
#include "project.h"
#include "sandbox.h"

#include <glib/gi18n.h>
#include <unistd.h>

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

  for (char **word = command->arguments + command->collector; !g_str_equal(*word, "--"); word++) {
    if (g_str_equal(*word, "-search-dir"))
      g_ptr_array_add(search_dirs, word[1]);
  }
  g_ptr_array_add(search_dirs, NULL);
  return calor_program_check(command->program, (const char *const *)search_dirs->pdata);
}

static gboolean is_meant(const CalorProcessEntry *entry, const char *text)
{
  g_autofree char *pid = g_strdup_printf("%u", entry->status.pid);
  g_autofree char *base_name = g_path_get_basename(entry->command[0]);

  return g_strv_contains((const char *[]){ pid, entry->name, base_name, entry->command[0], NULL },
                         text);
}

static void read_process(CalorConfigCheck *check)
{
  g_autofree char *text = g_strstrip(g_strdup(calor_run_config_get(check->config, "process")));
  g_autoptr(GPtrArray) all = calor_process_list();
  const CalorProcessEntry *found = NULL;
  guint n_found = 0;

  for (guint i = 0; i < all->len; i++) {
    if (is_meant(all->pdata[i], text) && n_found++ == 0)
      found = all->pdata[i];
  }
  check->is_process_doubtful = n_found != 1 || (found->uid != getuid() && getuid() != 0);
  if (n_found == 0)
    check->process = g_strdup(_("No such process runs now. Start it, or choose another."));
  else if (n_found > 1)
    check->process =
        g_strdup_printf(_("%u processes have this name. Choose one of them."), n_found);
  else if (check->is_process_doubtful)
    check->process = g_strdup_printf(_("It belongs to %s. Work as that user, or give calor "
                                       "CAP_PERFMON and CAP_SYS_PTRACE."),
                                     found->user);
  else
    check->process = g_strdup_printf(_("%s, PID %u. It runs on when the measurement ends."),
                                     found->name, found->status.pid);
}

static char *ask_kernel(const CalorRunCommand *command)
{
  gboolean is_wide = calor_run_command_has(command, "-analyze-system");
  g_autofree char *remedy =
      is_wide || command->what == CALOR_WHAT_ATTACH
          ? calor_ability_find_remedy(is_wide ? CALOR_ABILITY_SYSTEM : CALOR_ABILITY_HW)
          : NULL;

  if (!remedy)
    return NULL;
  return g_strdup_printf(is_wide ? _("The kernel does not let you profile the whole system. %s")
                                 : _("The kernel does not let you attach to a process. %s"),
                         remedy);
}

gpointer calor_config_check_work(gpointer input, GCancellable *cancellable, GError **error)
{
  const CalorConfigCheck *request = input;
  CalorConfigCheck *check = calor_config_check_new(request->config, request->project_dir);

  calor_config_check_run(check);
  if (check->command->program && !g_cancellable_is_cancelled(cancellable))
    check->program = read_program(check->command);
  if (check->command->where != CALOR_WHERE_LOCAL)
    return check;
  check->kernel_refusal = ask_kernel(check->command);
  if (check->command->what == CALOR_WHAT_ATTACH && !calor_is_sandboxed()
      && !g_hash_table_contains(check->command->problems, "process"))
    read_process(check);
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
  g_free(check->process);
  g_free(check->kernel_refusal);
  g_free(check);
}
