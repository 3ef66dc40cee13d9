#include "remote-run.h"

#include "connection-private.h"
#include "failure.h"
#include "manifest.h"
#include "mirror.h"
#include "relay.h"
#include "result-dir.h"

#include <poll.h>

/* $1 is the mirror's folder, and the rest the command. It prints the collector's pid first. The
 * outer shell keeps its own remarks to itself. */
#define COLLECT_SCRIPT                                                                             \
  "folder=$1; shift; exec 9>&2 2>/dev/null; " CALOR_RELAYED_VARIABLE "=1 "                         \
  "sh -c 'echo $$; exec \"$@\" 2>&9 9>&-' sh \"$@\"; status=$?; "                                  \
  "ln -s $status \"$folder/" CALOR_MIRROR_STATUS "\"; exit $status"
/* Once the collector has ended, its pid may be another's. */
#define SIGNAL_SCRIPT "[ ! -L \"${3%/*}/" CALOR_MIRROR_STATUS "\" ] && kill -s \"$1\" \"$2\""
/* The answer is on one stream or the other. Stopping takes as long as the symbols do. */
#define COMMAND_SCRIPT                                                                             \
  "if [ \"$2\" = stop ]; then \"$1\" -command status -r \"$3\" >/dev/null || exit 1; "             \
  "\"$1\" -command stop -r \"$3\" >/dev/null 2>&1 </dev/null & echo Collection stopped; else "     \
  "said=$(\"$1\" -command \"$2\" -r \"$3\" 2>&1) && echo \"${said#calor: }\" || "                  \
  "{ echo \"$said\" >&2; exit 1; }; fi"

enum {
  FIRST_INTERVAL_MS = 250, /* until the manifest is here */
  UPDATE_INTERVAL_MS = 1000,
  SIGNALED_STATUS = 128, /* a shell adds the signal's number */
};

struct CalorRemoteRun {
  const CalorConnection *connection;
  char *program, *source, *result_dir;
  char *pid; /* of the collector */
  CalorMirror *mirror;
  CalorShell *collector;
};

static gboolean start_collector(CalorRemoteRun *run, const char *const *arguments, GError **error)
{
  const char *folder = calor_mirror_folder(run->mirror);
  g_autoptr(GStrvBuilder) words = g_strv_builder_new();

  run->source = g_build_filename(folder, CALOR_MIRROR_RESULT, NULL);
  g_strv_builder_add_many(words, folder, run->program, "-r", run->source, NULL);
  g_strv_builder_addv(words, (const char **)arguments);
  g_auto(GStrv) command = g_strv_builder_end(words);
  run->collector = calor_shell_start(run->connection, CALOR_SHELL_STREAMS_ERRORS, COLLECT_SCRIPT,
                                     (const char *const *)command, NULL, error);
  if (!run->collector)
    return FALSE;
  run->pid = calor_shell_read_line(run->collector, NULL, error);
  if (!run->pid)
    calor_shell_explain(run->collector, NULL, error);
  return run->pid != NULL;
}

CalorRemoteRun *calor_remote_run_start(const CalorConnection *connection,
                                       const CalorRemoteOptions *options, GError **error)
{
  g_autoptr(CalorRemoteRun) run = g_new0(CalorRemoteRun, 1);

  run->connection = connection;
  run->program = g_strdup(options->program);
  run->result_dir = g_strdup(options->result_dir);
  run->mirror = calor_mirror_new(connection, options->program, options->tmp_dir,
                                 options->result_dir, NULL, error);
  if (run->mirror && start_collector(run, options->arguments, error))
    return g_steal_pointer(&run);

  calor_failure_add_remedy(error, CALOR_REMOTE_ERROR_DISK_FULL,
                           "make room there, or name another folder with -target-tmp-dir");
  calor_failure_add_remedy(error, CALOR_REMOTE_ERROR_FAILED,
                           "name a writable folder there with -target-tmp-dir");
  g_prefix_error(error, "cannot collect on %s: ", calor_connection_name(connection));
  return NULL;
}

void calor_remote_run_free(CalorRemoteRun *run)
{
  g_clear_pointer(&run->mirror, calor_mirror_free);
  g_clear_pointer(&run->collector, calor_shell_free);
  g_free(run->program);
  g_free(run->pid);
  g_free(run->source);
  g_free(run->result_dir);
  g_free(run);
}

/* Returns when the collector has ended, or its ssh has. A process that the target leaves behind may
 * keep ssh's streams open for ever, so those are given up once they are quiet. */
static gboolean mirror_to_end(CalorRemoteRun *run, CalorRelay *relay, gboolean *has_ssh_ended,
                              GCancellable *cancellable, GError **error)
{
  for (;;) {
    int interval_ms =
        calor_result_dir_is_result(run->result_dir) ? UPDATE_INTERVAL_MS : FIRST_INTERVAL_MS;
    struct pollfd end = { calor_relay_end_fd(relay), POLLIN };
    *has_ssh_ended = poll(&end, 1, interval_ms) > 0;
    gboolean is_idle = calor_relay_was_idle(relay);
    if (calor_mirror_status(run->mirror) >= 0
        && (*has_ssh_ended || is_idle || g_cancellable_is_cancelled(cancellable)))
      return TRUE;
    if ((*has_ssh_ended && !g_subprocess_wait(run->collector->process, cancellable, error))
        || !calor_mirror_update(run->mirror, cancellable, error))
      return FALSE;
    if (*has_ssh_ended)
      return TRUE;
  }
}

/* A collector may exit with any status for its target, but then its result is complete. */
static gboolean read_status(const CalorRemoteRun *run, int *status, GError **error)
{
  GSubprocess *ssh = run->collector->process;
  g_autoptr(CalorManifest) manifest = calor_manifest_read(run->result_dir, NULL);

  *status = calor_mirror_status(run->mirror);
  if (*status < 0)
    *status =
        g_subprocess_get_if_exited(ssh) ? g_subprocess_get_exit_status(ssh) : CALOR_SSH_FAILED;
  if (*status <= SIGNALED_STATUS || (manifest && manifest->complete))
    return TRUE;
  if (*status == CALOR_SSH_FAILED)
    calor_failure_of_ssh(calor_connection_address(run->connection), TRUE, "", error);
  else
    g_set_error(error, CALOR_REMOTE_ERROR, CALOR_REMOTE_ERROR_FAILED,
                "the collector on %s was killed by signal %d",
                calor_connection_name(run->connection), *status - SIGNALED_STATUS);
  return FALSE;
}

gboolean calor_remote_run_follow(CalorRemoteRun *run, CalorRemoteOutcome *outcome,
                                 GCancellable *cancellable, GError **error)
{
  CalorRelay *relay = calor_relay_new(run->collector);
  gboolean has_ssh_ended = FALSE;
  gboolean has_ended = mirror_to_end(run, relay, &has_ssh_ended, cancellable, error);

  *outcome = (CalorRemoteOutcome){ .lines = calor_relay_finish(relay, has_ended && has_ssh_ended) };
  for (char **line = outcome->lines; *line; line++)
    outcome->is_disk_full |= calor_tells_of_full_disk(*line);

  gboolean is_done = has_ended && read_status(run, &outcome->status, error);
  outcome->is_here = (is_done || calor_mirror_status(run->mirror) >= 0)
                     && calor_mirror_verify(run->mirror, cancellable, is_done ? error : NULL);
  if (outcome->is_here)
    calor_mirror_remove_source(run->mirror, cancellable);
  g_clear_pointer(&run->mirror, calor_mirror_free);
  return is_done && outcome->is_here;
}

char *calor_remote_run_source(const CalorRemoteRun *run)
{
  return calor_address_format(calor_connection_address(run->connection), run->source);
}

gboolean calor_remote_run_signal(const CalorRemoteRun *run, const char *signal_name)
{
  g_autofree char *output = calor_shell_run(
      run->connection, SIGNAL_SCRIPT, CALOR_WORDS(signal_name, run->pid, run->source), NULL, NULL);

  return output != NULL;
}

char *calor_remote_run_command(const CalorRemoteRun *run, const char *command, GError **error)
{
  return calor_shell_run(run->connection, COMMAND_SCRIPT,
                         CALOR_WORDS(run->program, command, run->source), NULL, error);
}
