/* The program behind a command: where it is, whether it can start, and what a sampler will meet. */
#pragma once

#include <gio/gio.h>

typedef struct {
  char *name;        /* as the user gave it */
  char *path;        /* for exec, from the working directory */
  char **arguments;  /* with the name first */
  char *working_dir; /* absolute, or NULL for the collector's own */
  /* Why the agent cannot be loaded into it or its interpreter, as a clause; NULL if it can. */
  char *agent_obstacle;
  /* It gains rights as it starts, and the kernel then takes every profiler off it. */
  gboolean changes_identity;
  gboolean is_plain_text; /* with no #! line; a shell would run it as a script all the same */
} CalorProgram;

/* A relative path is looked for here, and then in `working_dir`, which may be NULL. */
CalorProgram *calor_program_find(const char *const *command, const char *working_dir,
                                 GError **error);
void calor_program_free(CalorProgram *program);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CalorProgram, calor_program_free)
