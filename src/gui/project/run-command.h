/* The command line that a configuration comes to, and what is wrong with it. It owns every field.
 */
#pragma once

#include "run-config.h"

typedef struct {
  GStrv arguments; /* the collector and all that follows */
  char *program;   /* the application's file, or NULL */
  char *working_dir;
  char *result_dir;
  GHashTable *problems; /* a key to a sentence; the command may run when there is none */
  GHashTable *cautions; /* the same, for what may be meant */
} CalorRunCommand;

CalorRunCommand *calor_run_command_new(const CalorRunConfig *config, const char *project_dir,
                                       gboolean start_paused);
void calor_run_command_free(CalorRunCommand *command);

/* A line that does the same in a shell. */
char *calor_run_command_format(const CalorRunCommand *command);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CalorRunCommand, calor_run_command_free)
