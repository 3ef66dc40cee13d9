#include "batch-script.h"

#include "shell-quote.h"

#define PLAIN_CHARACTERS G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "+,-./:=@_"

static gboolean is_set(const char *text)
{
  return text && *text;
}

static void append_word(GString *script, const char *text)
{
  g_autofree char *quoted = calor_word_quote(text);
  g_string_append(script, quoted);
}

/* sbatch splits a line at spaces, and has quotes and comments of its own. */
static gboolean append_text(GString *script, const char *option, const char *value, GError **error)
{
  if (!is_set(value))
    return TRUE;
  for (const char *at = value; *at; at++) {
    if (g_ascii_iscntrl(*at) || *at == '"' || *at == '\\') {
      g_set_error(error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT,
                  "a job's --%s cannot hold a line break, a double quote or a backslash; take it "
                  "out",
                  option);
      return FALSE;
    }
  }

  const char *quote = value[strspn(value, PLAIN_CHARACTERS)] ? "\"" : "";
  g_string_append_printf(script, "#SBATCH --%s=%s%s%s\n", option, quote, value, quote);
  return TRUE;
}

static void append_number(GString *script, const char *option, guint value)
{
  if (value > 0)
    g_string_append_printf(script, "#SBATCH --%s=%u\n", option, value);
}

char *calor_batch_script_new(const CalorBatchSettings *settings, const char *const *command,
                             GError **error)
{
  g_autoptr(GString) script = g_string_new("#!/bin/bash\n");

  if (!append_text(script, "job-name", settings->name, error)
      || !append_text(script, "partition", settings->partition, error)
      || !append_text(script, "account", settings->account, error)
      || !append_text(script, "time", settings->time_limit, error))
    return NULL;
  append_number(script, "nodes", settings->n_nodes);
  append_number(script, "ntasks", settings->n_tasks);
  append_number(script, "cpus-per-task", settings->cpus_per_task);

  g_string_append(script, "\n# Load the modules that the program needs here.\n\n");
  if (settings->cpus_per_task > 0)
    g_string_append(script, "export OMP_NUM_THREADS=$SLURM_CPUS_PER_TASK\n");
  g_string_append(script, "srun");
  /* Some releases of srun do not take this from the job. */
  if (settings->cpus_per_task > 0)
    g_string_append(script, " --cpus-per-task=\"$SLURM_CPUS_PER_TASK\"");
  if (is_set(settings->mpi)) {
    g_string_append(script, " --mpi=");
    append_word(script, settings->mpi);
  }
  for (; *command; command++) {
    g_string_append_c(script, ' ');
    append_word(script, *command);
  }
  g_string_append_c(script, '\n');
  return g_string_free(g_steal_pointer(&script), FALSE);
}
