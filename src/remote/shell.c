#include "shell.h"

#include "connection-private.h"
#include "failure.h"
#include "sandbox.h"

#include <errno.h>
#include <gio/gunixinputstream.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

/* In single quotes, this means the same to sh, csh and fish. */
#define READER "IFS= read -r calor_line && eval \"$calor_line\""
#define START_MARK "calor-shell-started "
#define PROLOGUE                                                                                   \
  "calor_nl=$(printf '\\n.'); calor_nl=${calor_nl%.}; unset CDPATH; cd 2>/dev/null; "              \
  "echo " START_MARK "$$; set --"

enum {
  MAX_OUTPUT_SIZE = 1 << 20
};

void calor_shell_append_word(GString *line, const char *text)
{
  g_autofree char *quoted = g_shell_quote(text);
  g_autoptr(GString) word = g_string_new(quoted);

  g_string_replace(word, "\n", "'\"$calor_nl\"'", 0);
  g_string_append_printf(line, " %s", word->str);
}

char *calor_shell_path(const CalorConnection *connection, const char *path)
{
  const char *home = calor_connection_facts(connection)->home;

  if (!path || g_str_equal(path, "~"))
    return g_strdup(home);
  if (g_str_has_prefix(path, "~/"))
    return g_build_filename(home, path + 1, NULL);
  return g_path_is_absolute(path) ? g_strdup(path) : g_build_filename(home, path, NULL);
}

/* Ctrl-C must end neither ssh nor the proxy that it starts, since the result has yet to come. */
static void shield(gpointer is_on_terminal)
{
  if (is_on_terminal) {
    signal(SIGINT, SIG_IGN);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
  } else {
    setsid();
  }
}

static gboolean spawn(CalorShell *shell, CalorShellMode mode, GError **error)
{
  gboolean is_remote = calor_connection_address(shell->connection) != NULL;
  gboolean streams_errors = mode == CALOR_SHELL_STREAMS_ERRORS;
  g_autoptr(GSubprocessLauncher) launcher =
      g_subprocess_launcher_new(G_SUBPROCESS_FLAGS_STDIN_PIPE | G_SUBPROCESS_FLAGS_STDOUT_PIPE
                                | (streams_errors ? G_SUBPROCESS_FLAGS_STDERR_PIPE : 0));
  g_autoptr(GStrvBuilder) words =
      is_remote ? calor_connection_ssh(shell->connection, NULL) : g_strv_builder_new();

  g_strv_builder_add_many(words, is_remote ? "exec sh" : "sh", "-c",
                          is_remote ? "'" READER "'" : READER, NULL);
  g_auto(GStrv) wanted = g_strv_builder_end(words);
  g_auto(GStrv) command = calor_command_on_host((const char *const *)wanted);

  /* A pipe would fill up, and the shared login would hold it open. */
  int log_fd = streams_errors ? -1 : memfd_create("calor-shell", MFD_CLOEXEC);
  if (log_fd >= 0) {
    shell->errors = g_unix_input_stream_new(log_fd, TRUE);
    g_subprocess_launcher_take_stderr_fd(launcher, dup(log_fd));
  }
  g_subprocess_launcher_set_child_setup(launcher, shield,
                                        GINT_TO_POINTER(mode == CALOR_SHELL_ON_TERMINAL), NULL);

  g_autoptr(GError) failure = NULL;
  shell->process = g_subprocess_launcher_spawnv(launcher, (const char *const *)command, &failure);
  if (!shell->process) {
    g_set_error(error, CALOR_REMOTE_ERROR, CALOR_REMOTE_ERROR_FAILED, "%s%s", failure->message,
                is_remote ? "; install OpenSSH's client" : "");
    return FALSE;
  }
  if (streams_errors)
    shell->errors = g_object_ref(g_subprocess_get_stderr_pipe(shell->process));
  shell->input = g_subprocess_get_stdin_pipe(shell->process);
  shell->output = g_data_input_stream_new(g_subprocess_get_stdout_pipe(shell->process));
  return TRUE;
}

static char *read_rest(GInputStream *stream, GCancellable *cancellable, GError **error)
{
  g_autofree char *text = g_malloc(MAX_OUTPUT_SIZE);
  gsize length = 0;

  if (stream
      && !g_input_stream_read_all(stream, text, MAX_OUTPUT_SIZE, &length, cancellable, error))
    return NULL;
  return g_strndup(text, length);
}

static gboolean wait_for_success(CalorShell *shell, GCancellable *cancellable, GError **error)
{
  const CalorAddress *address = calor_connection_address(shell->connection);

  if (!g_subprocess_wait(shell->process, cancellable, error))
    return FALSE;
  if (shell->pid && g_subprocess_get_successful(shell->process))
    return TRUE;

  if (G_IS_UNIX_INPUT_STREAM(shell->errors))
    lseek(g_unix_input_stream_get_fd(G_UNIX_INPUT_STREAM(shell->errors)), 0, SEEK_SET);
  g_autofree char *said = read_rest(shell->errors, cancellable, NULL) ?: g_strdup("");
  if (address
      && (!shell->pid || !g_subprocess_get_if_exited(shell->process)
          || g_subprocess_get_exit_status(shell->process) == CALOR_SSH_FAILED))
    calor_failure_of_ssh(address, shell->pid != 0, said, error);
  else
    calor_failure_of_script(said, error);
  return FALSE;
}

char *calor_shell_read_line(CalorShell *shell, GCancellable *cancellable, GError **error)
{
  g_autoptr(GError) failure = NULL;
  char *line = g_data_input_stream_read_line(shell->output, NULL, cancellable, &failure);

  if (failure)
    g_propagate_error(error, g_steal_pointer(&failure));
  else if (!line)
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_PARTIAL_INPUT, "the answer is cut short");
  return line;
}

char *calor_shell_finish(CalorShell *shell, GCancellable *cancellable, GError **error)
{
  g_output_stream_close(shell->input, NULL, NULL);
  g_autofree char *output = read_rest(G_INPUT_STREAM(shell->output), cancellable, error);
  g_input_stream_close(G_INPUT_STREAM(shell->output), NULL, NULL);

  if (!output || !wait_for_success(shell, cancellable, error))
    return NULL;
  if (g_str_has_suffix(output, "\n"))
    output[strlen(output) - 1] = '\0';
  return g_steal_pointer(&output);
}

void calor_shell_explain(CalorShell *shell, GCancellable *cancellable, GError **error)
{
  if (!error
      || !(g_error_matches(*error, G_IO_ERROR, G_IO_ERROR_PARTIAL_INPUT)
           || g_error_matches(*error, G_IO_ERROR, G_IO_ERROR_BROKEN_PIPE)))
    return;

  g_autoptr(GError) reason = NULL;
  g_autofree char *output = calor_shell_finish(shell, cancellable, &reason);
  if (!output) {
    g_clear_error(error);
    g_propagate_error(error, g_steal_pointer(&reason));
  }
}

CalorShell *calor_shell_start(const CalorConnection *connection, CalorShellMode mode,
                              const char *script, const char *const *arguments,
                              GCancellable *cancellable, GError **error)
{
  g_autoptr(CalorShell) shell = g_new0(CalorShell, 1);
  g_autoptr(GString) line = g_string_new(PROLOGUE);

  shell->connection = connection;
  if (!spawn(shell, mode, error))
    return NULL;

  for (; arguments && *arguments; arguments++)
    calor_shell_append_word(line, *arguments);
  g_string_append_printf(line, "; %s\n", script);
  /* If this fails, no mark comes, and ssh has said why. */
  g_output_stream_write_all(shell->input, line->str, line->len, NULL, cancellable, NULL);

  for (char *said; !shell->pid; g_free(said)) {
    said = calor_shell_read_line(shell, cancellable, NULL);
    if (!said) {
      if (!g_cancellable_set_error_if_cancelled(cancellable, error))
        g_free(calor_shell_finish(shell, cancellable, error));
      return NULL;
    }
    const char *mark = strstr(said, START_MARK);
    shell->pid = mark ? (guint)g_ascii_strtoull(mark + strlen(START_MARK), NULL, 10) : 0;
  }
  return g_steal_pointer(&shell);
}

char *calor_shell_run(const CalorConnection *connection, const char *script,
                      const char *const *arguments, GCancellable *cancellable, GError **error)
{
  g_autoptr(CalorShell) shell =
      calor_shell_start(connection, CALOR_SHELL_PLAIN, script, arguments, cancellable, error);

  return shell ? calor_shell_finish(shell, cancellable, error) : NULL;
}

void calor_shell_free(CalorShell *shell)
{
  if (shell->process)
    g_subprocess_send_signal(shell->process, SIGTERM);
  g_clear_object(&shell->output);
  g_clear_object(&shell->errors);
  g_clear_object(&shell->process);
  g_free(shell);
}
