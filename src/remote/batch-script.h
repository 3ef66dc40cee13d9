/* Writes a Slurm script that collects, for the user to edit. */
#pragma once

#include <gio/gio.h>

/* A text that is NULL or empty, and a number that is 0, leave the setting to Slurm. */
typedef struct {
  const char *name;
  const char *partition;
  const char *account;
  const char *time_limit; /* as sbatch takes it: "30" or "1:30:00" */
  guint n_nodes, n_tasks, cpus_per_task;
  const char *mpi; /* for srun --mpi: "pmi2" for MPICH, "pmix" for Open MPI */
} CalorBatchSettings;

/* `command` is all that each task runs: calor's path on the cluster (see calor_deploy()), its
 * options with -r, and the target. It fails for a setting that an #SBATCH line cannot hold. */
char *calor_batch_script_new(const CalorBatchSettings *settings, const char *const *command,
                             GError **error);
