/* Runs a script in a POSIX shell at the other end of a connection. The process must ignore SIGPIPE.
 *
 * ssh hands its command to the user's login shell, whose quoting is unknown. So that command is
 * always the same: it starts sh, which reads the script and its arguments from its input. */
#pragma once

#include "connection.h"

#define CALOR_WORDS(...) ((const char *const[]){ __VA_ARGS__, NULL })

typedef struct {
  const CalorConnection *connection;
  GSubprocess *process;
  GOutputStream *input;
  GDataInputStream *output; /* past whatever the login has printed */
  GInputStream *errors;
  guint pid; /* of the shell, there */
} CalorShell;

typedef enum {
  CALOR_SHELL_PLAIN,
  CALOR_SHELL_STREAMS_ERRORS, /* the caller reads `errors`, and waits for `process` itself */
  CALOR_SHELL_ON_TERMINAL,    /* ssh may ask for a password */
} CalorShellMode;

/* `script` is one line of constant text. It starts in the home folder, and has `arguments`, which
 * may be NULL, as $1 and on. */
CalorShell *calor_shell_start(const CalorConnection *connection, CalorShellMode mode,
                              const char *script, const char *const *arguments,
                              GCancellable *cancellable, GError **error);
/* At the end of the output it fails with G_IO_ERROR_PARTIAL_INPUT. */
char *calor_shell_read_line(CalorShell *shell, GCancellable *cancellable, GError **error);
/* Ends the input, and returns the rest of the output if the script succeeds. A failure's message is
 * what the script or ssh said. */
char *calor_shell_finish(CalorShell *shell, GCancellable *cancellable, GError **error);
/* After a read or a write has failed: if the script or ssh is to blame, its reason takes the place
 * of `*error`. */
void calor_shell_explain(CalorShell *shell, GCancellable *cancellable, GError **error);
void calor_shell_free(CalorShell *shell);

/* Starts and finishes. The output has no last newline. */
char *calor_shell_run(const CalorConnection *connection, const char *script,
                      const char *const *arguments, GCancellable *cancellable, GError **error);

/* Appends a space and one word that gives these bytes to a script, on one line. */
void calor_shell_append_word(GString *line, const char *text);
/* A path that no command takes for an option. "~" and NULL are the home folder. */
char *calor_shell_path(const CalorConnection *connection, const char *path);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CalorShell, calor_shell_free)
