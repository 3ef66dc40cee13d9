/* What the files on this host say to a configuration. It owns every field. */
#pragma once

#include "program-check.h"
#include "run-command.h"

typedef struct {
  CalorRunConfig *config;
  char *project_dir;
  /* The rest is there once it has run. */
  CalorRunCommand *command;
  char *command_line;
  char *refusal;            /* why the project can store no result, or NULL */
  CalorProgramNote program; /* it has no text unless the program was read */
  char *process;            /* what the typed process is, or NULL */
  gboolean is_process_doubtful;
  char *kernel_refusal; /* why this kernel forbids the target, with the remedy; or NULL */
} CalorConfigCheck;

/* Copies its arguments. */
CalorConfigCheck *calor_config_check_new(const CalorRunConfig *config, const char *project_dir);
/* All but asking about the program, the process and the kernel, which no start depends on. */
void calor_config_check_run(CalorConfigCheck *check);
/* The `work` of a job: returns a copy that has run and has asked. */
gpointer calor_config_check_work(gpointer check, GCancellable *cancellable, GError **error);
void calor_config_check_free(gpointer check);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CalorConfigCheck, calor_config_check_free)
