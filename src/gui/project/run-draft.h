/* A command while it is made from a configuration. What cannot be read is noted as a problem. */
#pragma once

#include "run-command.h"

typedef struct {
  const CalorRunConfig *config;
  CalorRunCommand *command;
  GStrvBuilder *arguments;
  GStrv variables;
  gboolean is_remote; /* also when the host's name is wrong */
} CalorDraft;

/* run-draft.c */
void calor_draft_note(GHashTable *notes, const char *key, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
char *calor_draft_text(const CalorDraft *draft, const char *key);
GStrv calor_draft_words(CalorDraft *draft, const char *key);
/* NULL for the default, and for a value that the knob does not take. */
char *calor_draft_value(CalorDraft *draft, const char *key, const CalorKnob *knob);
char *calor_draft_folder(CalorDraft *draft, const char *key, const char *text);
/* A path on the host, where a relative one counts from `base`, or else from the home folder. */
char *calor_draft_host_path(const CalorDraft *draft, const char *text, const char *base);

/* run-target.c */
/* The words of the MPI launcher; none when there is none. */
GStrv calor_draft_read_launcher(CalorDraft *draft);
/* Adds all that names the target, with `launcher` before an application unless that is NULL. */
void calor_draft_add_target(CalorDraft *draft, GStrv launcher);

/* run-script.c */
void calor_draft_read_script(CalorDraft *draft, const char *project_dir);
char *calor_run_command_script_line(const CalorRunCommand *command, const char *collector);
/* Where a script on a host has its result: beside its output, in a folder that is new each time. */
#define CALOR_SUBMIT_DIR "$SLURM_SUBMIT_DIR/"
