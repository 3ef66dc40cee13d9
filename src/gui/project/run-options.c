/* The table of Configure Analysis' options. */
#include "run-config.h"

#include <glib/gi18n.h>

#define SSH (1U << CALOR_WHERE_SSH)
#define BATCH (1U << CALOR_WHERE_BATCH)
#define LAUNCH (1U << CALOR_WHAT_LAUNCH)
#define ATTACH (1U << CALOR_WHAT_ATTACH)
#define SYSTEM (1U << CALOR_WHAT_SYSTEM)

#define ADVANCED_FLAG .section = CALOR_SECTION_ADVANCED, .is_flag = TRUE
#define OF_SCRIPT .section = CALOR_SECTION_SCRIPT, .wheres = BATCH
#define SECONDS CALOR_KNOB_DECIMAL, .minimum = 0.001, .maximum = 1e7, .unit = N_("s")
#define COUNT .type = CALOR_KNOB_INTEGER, .minimum = 1, .maximum = 1e7

static const char *const mpi_plugins[] = { "default", "pmi2", "pmix", NULL };

/* clang-format off */
static const CalorRunOption options[] = {
  { { "host", N_("Host") }, CALOR_OPTION_HOST, CALOR_SECTION_WHERE,
    N_("user@host, or an alias of ssh"), SSH },
  { { "host", N_("Login node") }, CALOR_OPTION_HOST, CALOR_SECTION_WHERE,
    N_("This machine, or user@host"), BATCH },
  { { "script", N_("Job script") }, CALOR_OPTION_SCRIPT, CALOR_SECTION_WHERE, .wheres = BATCH },

  { { "tasks", N_("Tasks"), .default_value = "1", COUNT }, OF_SCRIPT },
  { { "nodes", N_("Nodes"), COUNT }, OF_SCRIPT, .placeholder = N_("Default") },
  { { "cpus-per-task", N_("CPUs per task"), COUNT }, OF_SCRIPT, .placeholder = N_("Default") },
  { { "time-limit", N_("Time limit"), .default_value = "0:30:00" }, CALOR_OPTION_TEXT, OF_SCRIPT },
  { { "partition", N_("Partition") }, CALOR_OPTION_TEXT, OF_SCRIPT, .placeholder = N_("Default") },
  { { "account", N_("Account") }, CALOR_OPTION_TEXT, OF_SCRIPT, .placeholder = N_("Default") },
  { { "mpi-plugin", N_("MPI plugin"), N_("MPICH: pmi2. Open MPI: pmix."), CALOR_KNOB_CHOICE,
      "default", mpi_plugins }, OF_SCRIPT },

  { { "application", N_("Application") }, CALOR_OPTION_PROGRAM,
    .placeholder = N_("The program to profile"), .whats = LAUNCH },
  { { "parameters", N_("Parameters") }, CALOR_OPTION_TEXT,
    .placeholder = N_("Quote as in a shell"), .whats = LAUNCH },
  { { "working-dir", N_("Working directory") }, CALOR_OPTION_FOLDER,
    .placeholder = N_("The application’s folder"), .whats = LAUNCH },
  { { "environment", N_("Environment") }, CALOR_OPTION_TEXT,
    .placeholder = N_("NAME=value OTHER='two words'"), .whats = LAUNCH },
  { { "launcher", N_("MPI launcher") }, CALOR_OPTION_TEXT,
    .placeholder = N_("None, or such as mpirun -n 4"), .wheres = ~BATCH, .whats = LAUNCH },
  { { "trace-mpi", N_("Trace MPI"), N_("Records the ranks’ calls and messages."),
      CALOR_KNOB_BOOLEAN, "false" }, .whats = LAUNCH, 
    .implied_by = CALOR_TRACES_MPI | CALOR_CHECKS_THREADS, .is_flag = TRUE },
  { { "process", N_("Process") }, CALOR_OPTION_PROCESS,
    .placeholder = N_("Its PID or its name"), .whats = ATTACH },
  { { "duration", N_("Duration"), N_("Measures for this long, or else until you press Stop."),
      SECONDS }, .placeholder = N_("No limit"), .whats = ATTACH | SYSTEM, .is_flag = TRUE },

  { { "duration", N_("Duration"), N_("Ends the application after this time."), SECONDS },
    ADVANCED_FLAG, .placeholder = N_("No limit"), .whats = LAUNCH },
  { { "resume-after", N_("Resume after"), N_("Starts paused, to leave out the start-up."),
      SECONDS }, ADVANCED_FLAG, .placeholder = N_("At once"),
    .implied_by = CALOR_CHECKS_THREADS },
  { { "repeat", N_("Repeat"), N_("Several runs tell a comparison how noisy this machine is."),
      CALOR_KNOB_INTEGER, "1", .minimum = 1, .maximum = 1000, .unit = N_("runs") },
    ADVANCED_FLAG, .whats = LAUNCH },
  { { "data-limit", N_("Data limit"), N_("Stops collecting at this size; 0 is no limit."),
      CALOR_KNOB_DECIMAL, "1000", .minimum = 0, .maximum = 1e7, .unit = N_("MB") }, ADVANCED_FLAG },
  { { "follow-child", N_("Follow children"), N_("Also profiles the programs that it starts."),
      CALOR_KNOB_BOOLEAN, "true" }, ADVANCED_FLAG, .whats = LAUNCH | ATTACH },
  { { "analyze-system", N_("Whole system"), N_("Also profiles all else that runs meanwhile."),
      CALOR_KNOB_BOOLEAN, "false" }, ADVANCED_FLAG, .whats = LAUNCH },
  { { "embed-sources", N_("Embed sources"),
      N_("Keeps a copy of the hot source files in the result."), CALOR_KNOB_BOOLEAN, "true" },
    ADVANCED_FLAG },
  { { "search-dir", N_("Debug files") }, CALOR_OPTION_FOLDERS, ADVANCED_FLAG,
    .placeholder = N_("Folders to search") },
  { { "source-search-dir", N_("Source files") }, CALOR_OPTION_FOLDERS, ADVANCED_FLAG,
    .placeholder = N_("Folders to search") },
  { { "target-install-dir", N_("Collector’s folder") }, CALOR_OPTION_HOST_FOLDER,
    CALOR_SECTION_ADVANCED, N_("The cache on the host"), SSH | BATCH },
  { { "target-tmp-dir", N_("Scratch folder") }, CALOR_OPTION_HOST_FOLDER, CALOR_SECTION_ADVANCED,
    N_("The cache on the host"), SSH },
  { { "job-dir", N_("Jobs’ folder"), .default_value = "~/calor-jobs" }, CALOR_OPTION_HOST_FOLDER,
    CALOR_SECTION_ADVANCED, .wheres = BATCH },
};
/* clang-format on */

const CalorRunOption *calor_run_options(guint *n_options)
{
  *n_options = G_N_ELEMENTS(options);
  return options;
}
