#include "rank.h"

/* Slurm comes last, since mpirun starts its own daemons as the tasks of a step. */
static const struct {
  const char *rank, *size;
} launchers[] = {
  { "PMI_RANK", "PMI_SIZE" },
  { "PMI_ID", "PMI_SIZE" },
  { "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE" },
  { "PMIX_RANK", "SLURM_STEP_NUM_TASKS" },
  { "MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE" },
  { "PALS_RANKID", "PMI_SIZE" },
  { "ALPS_APP_PE", "PMI_SIZE" },
  { "FLUX_TASK_RANK", "FLUX_JOB_SIZE" },
};

static const char *const launch_variables[] = { "PMIX_NAMESPACE",   "PMI_JOBID",  "PMI_KVSNAME",
                                                "I_MPI_HYDRA_UUID", "MPIRUN_ID",  "PALS_APID",
                                                "ALPS_APP_ID",      "FLUX_JOB_ID" };

static int read_number(char **environment, const char *name, int otherwise)
{
  const char *text = g_environ_getenv(environment, name);
  guint64 number = 0;
  return text != NULL && g_ascii_string_to_unsigned(text, 10, 0, CALOR_MAX_RANKS, &number, NULL)
             ? (int)number
             : otherwise;
}

CalorRank calor_rank_find(char **environment)
{
  for (guint i = 0; i < G_N_ELEMENTS(launchers); i++) {
    int rank = read_number(environment, launchers[i].rank, CALOR_NO_RANK);
    if (rank != CALOR_NO_RANK)
      return (CalorRank){ rank, read_number(environment, launchers[i].size, 0) };
  }
  /* A batch script and an interactive shell have a task number too. */
  int n_tasks = read_number(environment, "SLURM_STEP_NUM_TASKS", 0);
  if (n_tasks > 1)
    return (CalorRank){ read_number(environment, "SLURM_PROCID", CALOR_NO_RANK), n_tasks };
  return (CalorRank){ CALOR_NO_RANK };
}

char *calor_rank_find_launch(char **environment)
{
  for (guint i = 0; i < G_N_ELEMENTS(launch_variables); i++) {
    const char *value = g_environ_getenv(environment, launch_variables[i]);
    if (value != NULL && value[0] != '\0')
      return g_strdup(value);
  }
  const char *job = g_environ_getenv(environment, "SLURM_JOB_ID");
  const char *step = g_environ_getenv(environment, "SLURM_STEP_ID");
  return job != NULL && step != NULL ? g_strconcat(job, ".", step, NULL) : NULL;
}
