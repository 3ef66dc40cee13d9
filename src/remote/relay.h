/* Joins this process's standard streams to those of a shell, each on a thread. */
#pragma once

#include "shell.h"

typedef struct CalorRelay CalorRelay;

/* The shell is in CALOR_SHELL_STREAMS_ERRORS mode, and outlives the relay. */
CalorRelay *calor_relay_new(CalorShell *shell);
/* Polls readable once the shell's errors have ended. */
int calor_relay_end_fd(const CalorRelay *relay);
/* Whether no output has come or been waiting since the last call. */
gboolean calor_relay_was_idle(CalorRelay *relay);
/* Frees it, after passing on the rest of the output if `waits`. Returns the lines among the errors
 * that are calor's, without their prefix. */
char **calor_relay_finish(CalorRelay *relay, gboolean waits);
