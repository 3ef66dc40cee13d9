/* -collect with -target-system. The collector there does the work; this side stands in for it
 * towards signals and -command. */
#include "actions.h"

#include "arguments.h"
#include "control/control-server.h"
#include "deploy.h"
#include "manifest.h"
#include "option-values.h"
#include "problems.h"
#include "remote-run.h"
#include "result-dir.h"
#include "stored-names.h"

#include <glib-unix.h>
#include <glib/gstdio.h>

/* They are about this side, which prints the summary. */
#define LOCAL_OPTIONS                                                                              \
  CALOR_NAMES("result-dir", "user-data-dir", "target-system", "target-tmp-dir",                    \
              "target-install-dir", "summary", "inline-mode", "call-stack-mode", "mpi-layout",     \
              "finalization-mode", "auto-finalize", "suppression-file")

#define WARNING_PREFIX "warning: "

enum {
  /* The first ends the run and the second its symbols, as on this machine. */
  MAX_PASSED_SIGNALS = 2
};

typedef struct {
  const CalorRequest *request;
  char *result_dir;
  CalorConnection *connection;
  char *program; /* on the host */
  CalorRemoteRun *run;
  CalorControlServer *control;
  GCancellable *cancellable;
  guint n_signals;
  gboolean is_thread_done;
  CalorRemoteOutcome outcome;
  GError *error;
} Session;

static char **remote_arguments(const CalorRequest *request)
{
  char **target = NULL;
  g_autoptr(GArray) arguments = calor_arguments_split(request->arguments, &target, NULL);
  g_autoptr(GStrvBuilder) words = g_strv_builder_new();

  for (guint i = 0; i < arguments->len; i++) {
    const CalorArgument *argument = &g_array_index(arguments, CalorArgument, i);
    const CalorOption *option = argument->option;
    g_autofree char *word = option->value_name
                                ? g_strconcat("-", option->name, "=", argument->value, NULL)
                                : g_strconcat(argument->value ? "-" : "-no-", option->name, NULL);
    if (!g_strv_contains(LOCAL_OPTIONS, option->name))
      g_strv_builder_add(words, word);
  }
  g_strv_builder_add_many(words, "-no-summary", "-mpi-layout=single", "--", NULL);
  g_strv_builder_addv(words, (const char **)target);
  return g_strv_builder_end(words);
}

static void announce(const char *text, gpointer unused)
{
  calor_console_say("%s", text);
}

static gboolean pass_signal(Session *session, const char *name)
{
  if (!session->run || ++session->n_signals > MAX_PASSED_SIGNALS
      || (!calor_remote_run_signal(session->run, name) && session->n_signals > 1))
    g_cancellable_cancel(session->cancellable);
  return G_SOURCE_CONTINUE;
}

static gboolean on_interrupt(gpointer session)
{
  return pass_signal(session, "INT");
}

static gboolean on_termination(gpointer session)
{
  return pass_signal(session, "TERM");
}

static CalorControlAnswer pass_command(const char *command, gpointer data)
{
  const Session *session = data;
  g_autoptr(GError) error = NULL;
  char *answer = calor_remote_run_command(session->run, command, &error);

  if (answer)
    return (CalorControlAnswer){ .text = answer, .holds_client = g_str_equal(command, "stop") };
  return (CalorControlAnswer){ .text = g_strdup(error->message), .is_refusal = TRUE };
}

static gboolean on_command(int fd, GIOCondition condition, gpointer data)
{
  Session *session = data;

  calor_control_server_serve(session->control, pass_command, session);
  return G_SOURCE_CONTINUE;
}

static gpointer end_thread(Session *session)
{
  g_atomic_int_set(&session->is_thread_done, TRUE);
  g_main_context_wakeup(NULL);
  return NULL;
}

static gpointer prepare(gpointer data)
{
  Session *session = data;
  const CalorRequest *request = session->request;
  g_autofree char *own_program = g_file_read_link("/proc/self/exe", NULL);
  CalorDeployment deployment = { own_program ?: "calor", request->target_install_dir,
                                 request->is_quiet ? NULL : announce };

  session->connection = calor_connection_open(request->target_system, CALOR_LOGIN_ON_TERMINAL,
                                              session->cancellable, &session->error);
  if (session->connection)
    session->program =
        calor_deploy(session->connection, &deployment, session->cancellable, &session->error);
  return end_thread(session);
}

static gpointer follow(gpointer data)
{
  Session *session = data;

  calor_remote_run_follow(session->run, &session->outcome, session->cancellable, &session->error);
  return end_thread(session);
}

/* Signals and commands are served meanwhile, and wait at any other time. */
static void run_in_thread(Session *session, GThreadFunc work)
{
  session->is_thread_done = FALSE;
  GThread *thread = g_thread_new("calor-remote", work, session);
  while (!g_atomic_int_get(&session->is_thread_done))
    g_main_context_iteration(NULL, TRUE);
  g_thread_join(thread);
}

static void collect(Session *session)
{
  g_auto(GStrv) arguments = remote_arguments(session->request);
  CalorRemoteOptions options = { session->program, (const char *const *)arguments,
                                 session->request->target_tmp_dir, session->result_dir };
  g_autoptr(GError) error = NULL;
  guint source = 0;

  session->run = calor_remote_run_start(session->connection, &options, &session->error);
  if (!session->run)
    return;
  session->control = calor_control_server_new(session->result_dir, &error);
  if (session->control)
    source = g_unix_fd_add(calor_control_server_fd(session->control), G_IO_IN, on_command, session);
  else if (!session->request->is_quiet)
    calor_console_say("%s", error->message);
  run_in_thread(session, follow);
  g_clear_handle_id(&source, g_source_remove);
}

static gboolean is_ignored(int number)
{
  struct sigaction action;
  return sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_IGN;
}

static void run_session(Session *session)
{
  guint sources[] = {
    g_unix_signal_add(SIGINT, on_interrupt, session),
    g_unix_signal_add(SIGTERM, on_termination, session),
    is_ignored(SIGHUP) ? 0 : g_unix_signal_add(SIGHUP, on_termination, session),
  };

  run_in_thread(session, prepare);
  if (session->program
      && !g_cancellable_set_error_if_cancelled(session->cancellable, &session->error))
    collect(session);
  for (gsize i = 0; i < G_N_ELEMENTS(sources); i++)
    g_clear_handle_id(&sources[i], g_source_remove);
}

/* The manifest is to have the command that the user gave, which the window can run again. */
static void settle_result(const CalorRequest *request, const char *result_dir,
                          const GPtrArray *new_parents)
{
  g_autoptr(CalorManifest) manifest = calor_manifest_read(result_dir, NULL);
  g_autofree char *draft = g_build_filename(result_dir, CALOR_MANIFEST_DRAFT, NULL);

  (void)g_remove(draft);
  if (manifest) {
    g_strfreev(manifest->calor_arguments);
    manifest->calor_arguments = g_strdupv(request->arguments);
    calor_manifest_write(manifest, result_dir, NULL);
    return;
  }
  calor_result_dir_discard(result_dir);
  for (guint i = 0; i < new_parents->len; i++)
    g_rmdir(new_parents->pdata[i]);
}

static CalorExit tell_of_failure(const Session *session)
{
  gboolean is_interrupted = g_cancellable_is_cancelled(session->cancellable);
  const char *cause = is_interrupted ? "interrupted" : session->error->message;
  g_autofree char *loss =
      calor_result_dir_is_result(session->result_dir)
          ? g_strdup_printf("%s may lack the end of the run and its symbols", session->result_dir)
          : g_strdup("no result has arrived");

  if (!session->run) {
    calor_console_say("%s", cause);
  } else if (session->outcome.is_here) {
    calor_console_say("%s; %s", cause, loss);
  } else {
    g_autofree char *source = calor_remote_run_source(session->run);
    g_autofree char *word = calor_console_quote(source);
    calor_console_say("%s; %s. The collection there ends too; read all of it with: calor -report "
                      "hotspots -r %s",
                      cause, loss, word);
  }
  return CALOR_EXIT_FAILED;
}

static int conclude(const Session *session)
{
  const CalorRequest *request = session->request;
  const CalorRemoteOutcome *outcome = &session->outcome;
  g_autoptr(GPtrArray) said = g_ptr_array_new_null_terminated(0, NULL, TRUE);
  g_autoptr(GError) error = NULL;

  if (session->error)
    return tell_of_failure(session);
  if (outcome->is_disk_full)
    calor_console_say("the disk that is full is on %s; make room there, or name another folder "
                      "with -target-tmp-dir",
                      calor_connection_address(session->connection)->host);
  if (!calor_result_dir_is_result(session->result_dir))
    return outcome->status ?: CALOR_EXIT_FAILED;
  if (!calor_request_store_suppressions(request, session->result_dir, NULL, &error))
    return calor_console_fail(CALOR_EXIT_FAILED, error);

  for (char **line = outcome->lines; *line; line++) {
    if (g_str_has_prefix(*line, WARNING_PREFIX))
      g_ptr_array_add(said, *line + strlen(WARNING_PREFIX));
  }
  if (request->shows_summary
      && !calor_request_print_summary(request, session->result_dir,
                                      (const char *const *)said->pdata, &error))
    return calor_console_fail(CALOR_EXIT_FAILED, error);
  if (!request->is_quiet)
    calor_console_say_where("Result", calor_request_first_report(request), session->result_dir);
  return calor_action_judge_check(request, session->result_dir, NULL, outcome->status);
}

static void session_clear(Session *session)
{
  g_clear_pointer(&session->run, calor_remote_run_free);
  g_clear_pointer(&session->connection, calor_connection_free);
  g_clear_error(&session->error);
  g_object_unref(session->cancellable);
  g_strfreev(session->outcome.lines);
  g_free(session->program);
  g_free(session->result_dir);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Session, session_clear)

int calor_action_collect_remotely(const CalorRequest *request)
{
  g_auto(Session) session = { request, .cancellable = g_cancellable_new() };
  g_autofree char *pattern = calor_request_result_pattern(request);
  g_autoptr(GPtrArray) new_parents = calor_result_dir_missing_parents(pattern);

  session.result_dir = calor_result_dir_create(pattern, request->analysis, &session.error);
  if (!session.result_dir)
    return calor_console_fail(CALOR_EXIT_FAILED, session.error);
  if (!request->is_quiet
      && (!request->auto_finalizes || request->finalization != CALOR_FINALIZE_DURING_RUN))
    calor_console_say(
        "Symbols are not deferred: they are resolved on the host, where the files are");
  run_session(&session);
  settle_result(request, session.result_dir, new_parents);
  g_clear_pointer(&session.control, calor_control_server_free);
  return conclude(&session);
}
