/* The command line that a configuration comes to, and what is wrong with it. It owns every field.
 */
#pragma once

#include "run-config.h"

typedef struct {
  CalorWhere where;
  CalorWhat what;
  char *system;      /* ssh:HOST, or NULL on this machine; paths are then the host's */
  GStrv arguments;   /* a launcher if it stands before the collector, the collector, and the rest */
  guint collector;   /* its index in those */
  char *subject;     /* what is profiled, for people */
  char *program;     /* the application's file if that is on this machine, or NULL */
  char *working_dir; /* NULL with no application */
  char *result_dir;
  /* Of a batch job. */
  char *script;      /* with CALOR_SCRIPT_COMMAND in it */
  char *job_dir;     /* on the host; the folders of jobs are made in it */
  char *install_dir; /* on the host, or NULL */

  GHashTable *problems; /* a key to a sentence; the command may run when there is none */
  GHashTable *cautions; /* the same, for what may be meant */
  gboolean is_check;    /* for threading errors */
} CalorRunCommand;

/* Stands for the collector's command line, so that a script that was edited follows the fields. */
#define CALOR_SCRIPT_COMMAND "@COMMAND@"

CalorRunCommand *calor_run_command_new(const CalorRunConfig *config, const char *project_dir,
                                       gboolean start_paused);
void calor_run_command_free(CalorRunCommand *command);

/* Whether the collector gets this word before the target. */
gboolean calor_run_command_has(const CalorRunCommand *command, const char *option);
const char *calor_run_command_shown_collector(const CalorRunCommand *command);

/* A line that does the same in a shell. Of a batch job, the line of its script that collects. */
char *calor_run_command_format(const CalorRunCommand *command);
/* A batch job's script as it is submitted, with this path for the collector. */
char *calor_run_command_script(const CalorRunCommand *command, const char *collector);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CalorRunCommand, calor_run_command_free)
