#include "collection.h"

#include "environment.h"
#include "job.h"
#include "sandbox.h"
#include "shell.h"

#include <glib/gi18n.h>
#include <signal.h>
#include <sys/prctl.h>
#include <unistd.h>

#define STATUS_PREFIX "calor: "

enum {
  EXIT_TARGET_FAILED = 4,
  EXIT_PROBLEMS = 8,
};

struct _CalorCollection {
  GObject parent_instance;
  CalorRunCommand *command;
  GSubprocess *process;
  pid_t process_group;
  CalorOutputLog *output;
  CalorCollectionState state;
  gint64 start_us;
  char *failure;
  gboolean is_killed;
};

G_DEFINE_FINAL_TYPE(CalorCollection, calor_collection, G_TYPE_OBJECT)

static guint changed_signal, answered_signal;

static void set_state(CalorCollection *self, CalorCollectionState state)
{
  if (self->state == state)
    return;
  self->state = state;
  g_signal_emit(self, changed_signal, 0);
}

static CalorCollectionState read_outcome(CalorCollection *self)
{
  gboolean has_launcher = self->command->collector > 0;
  gboolean is_signaled = g_subprocess_get_if_signaled(self->process);
  int status = is_signaled ? -1 : g_subprocess_get_exit_status(self->process);
  gboolean has_result = calor_job_exists(self->command->result_dir);

  /* A launcher takes ranks that were stopped for failures, and ssh may not have connected yet. */
  if (self->state == CALOR_COLLECTION_STOPPING && !self->is_killed
      && (has_launcher || (is_signaled && !has_result))) {
    self->failure = has_result ? NULL : g_strdup(_("it was stopped before it had started"));
    return has_result ? CALOR_COLLECTION_DONE : CALOR_COLLECTION_FAILED;
  }
  if (is_signaled) {
    self->failure = g_strdup(g_strsignal(g_subprocess_get_term_sig(self->process)));
    return CALOR_COLLECTION_DIED;
  }
  if ((status == 0 && (has_result || !has_launcher))
      || (status == EXIT_PROBLEMS && has_result && self->command->is_check))
    return CALOR_COLLECTION_DONE;
  if (status == EXIT_TARGET_FAILED && has_result)
    return CALOR_COLLECTION_TARGET_FAILED;
  self->failure = calor_output_log_find_last(self->output, STATUS_PREFIX);
  /* Launchers have their own statuses, and the result tells which rank has failed. */
  if (!self->failure && has_launcher && has_result)
    return CALOR_COLLECTION_TARGET_FAILED;
  if (!self->failure && has_launcher)
    self->failure = g_strdup_printf(_("the launcher %s exited with status %d; its output says why"),
                                    self->command->arguments[0], status);
  else if (!self->failure)
    self->failure = g_strdup_printf(_("the collector exited with status %d"), status);
  return CALOR_COLLECTION_FAILED;
}

static void on_exited(GObject *process, GAsyncResult *result, gpointer data)
{
  g_autoptr(CalorCollection) self = data;

  g_subprocess_wait_finish(G_SUBPROCESS(process), result, NULL);
  set_state(self, read_outcome(self));
}

/* Its own session keeps the application, and the questions of ssh, off the window's terminal. If
 * the window is killed, the collector still completes its result. */
static void detach(gpointer window_pid)
{
  setsid();
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  /* No signal comes from a window that has gone already, and nobody would stop this run. */
  if (getppid() != GPOINTER_TO_INT(window_pid))
    _exit(EXIT_FAILURE);
}

static GSubprocess *spawn(const CalorRunCommand *command, int output_fd, GError **error)
{
  g_autoptr(GSubprocessLauncher) launcher =
      g_subprocess_launcher_new(G_SUBPROCESS_FLAGS_STDERR_MERGE);
  g_auto(GStrv) words = calor_command_on_host((const char *const *)command->arguments);

  g_subprocess_launcher_set_environ(launcher, calor_environment_of_user());
  if (command->collector > 0)
    g_subprocess_launcher_set_cwd(launcher, command->working_dir);
  g_subprocess_launcher_take_stdout_fd(launcher, output_fd);
  g_subprocess_launcher_set_child_setup(launcher, detach, GINT_TO_POINTER(getpid()), NULL);
  return g_subprocess_launcher_spawnv(launcher, (const char *const *)words, error);
}

CalorCollection *calor_collection_start(CalorRunCommand *command, GError **error)
{
  g_autoptr(CalorCollection) self = g_object_new(CALOR_TYPE_COLLECTION, NULL);
  int output_fd;

  self->command = command;
  self->output = calor_output_log_new(&output_fd, error);
  self->process = self->output ? spawn(command, output_fd, error) : NULL;
  if (!self->process)
    return NULL;

  const char *pid = g_subprocess_get_identifier(self->process);
  self->process_group = pid ? (pid_t)g_ascii_strtoll(pid, NULL, 10) : 0;
  self->start_us = g_get_monotonic_time();
  if (calor_run_command_has(command, "-start-paused")
      || calor_run_command_has(command, "-resume-after"))
    self->state = CALOR_COLLECTION_PAUSED;
  g_subprocess_wait_async(self->process, NULL, on_exited, g_object_ref(self));
  return g_steal_pointer(&self);
}

const CalorRunCommand *calor_collection_get_command(CalorCollection *self)
{
  return self->command;
}

CalorOutputLog *calor_collection_get_output(CalorCollection *self)
{
  return self->output;
}

CalorCollectionState calor_collection_get_state(CalorCollection *self)
{
  return self->state;
}

gboolean calor_collection_has_ended(CalorCollection *self)
{
  return self->state >= CALOR_COLLECTION_DONE;
}

double calor_collection_get_elapsed_s(CalorCollection *self)
{
  return (double)(g_get_monotonic_time() - self->start_us) / G_USEC_PER_SEC;
}

const char *calor_collection_get_failure(CalorCollection *self)
{
  return self->failure;
}

typedef struct {
  CalorCollection *collection;
  const char *name;
} Request;

static void on_command_failed(CalorCollection *self, const char *name, const char *message)
{
  /* The collector takes this signal as a stop, also before it listens for commands. */
  if (g_str_equal(name, "stop"))
    g_subprocess_send_signal(self->process, SIGTERM);
  else if (!g_str_equal(name, "status"))
    g_signal_emit(self, answered_signal, 0, message);
}

static void on_command_done(CalorCollection *self, const char *name, const char *answer)
{
  gboolean is_paused = g_str_equal(name, "status") ? strstr(answer, "is paused") != NULL
                                                   : g_str_equal(name, "pause");

  if (g_str_equal(name, "mark"))
    g_signal_emit(self, answered_signal, 0, _("Mark added to the timeline"));
  else if (self->state != CALOR_COLLECTION_STOPPING)
    set_state(self, is_paused ? CALOR_COLLECTION_PAUSED : CALOR_COLLECTION_RUNNING);
}

static void on_answered(GObject *source, GAsyncResult *result, gpointer data)
{
  g_autofree Request *request = data;
  g_autoptr(CalorCollection) self = request->collection;
  GSubprocess *process = G_SUBPROCESS(source);
  g_autofree char *answer = NULL;

  g_subprocess_communicate_utf8_finish(process, result, &answer, NULL, NULL);
  if (calor_collection_has_ended(self))
    return;
  if (answer && g_subprocess_get_successful(process))
    on_command_done(self, request->name, answer);
  else
    on_command_failed(self, request->name,
                      answer ? g_strstrip(answer) : _("The collector did not answer"));
}

void calor_collection_send(CalorCollection *self, const char *name)
{
  if (calor_collection_has_ended(self))
    return;

  g_autoptr(GError) error = NULL;
  const CalorRunCommand *run = self->command;
  g_auto(GStrv) words = calor_command_on_host(
      CALOR_WORDS(run->arguments[run->collector], "-command", name, "-r", run->result_dir));
  g_autoptr(GSubprocess) process =
      g_subprocess_newv((const char *const *)words,
                        G_SUBPROCESS_FLAGS_STDOUT_PIPE | G_SUBPROCESS_FLAGS_STDERR_MERGE, &error);

  if (g_str_equal(name, "stop"))
    set_state(self, CALOR_COLLECTION_STOPPING);
  if (!process) {
    on_command_failed(self, name, error->message);
    return;
  }
  Request request = { g_object_ref(self), g_intern_string(name) };
  g_subprocess_communicate_utf8_async(process, NULL, NULL, on_answered,
                                      g_memdup2(&request, sizeof request));
}

void calor_collection_kill(CalorCollection *self)
{
  self->is_killed = TRUE;
  if (!calor_collection_has_ended(self) && self->process_group > 1)
    kill(-self->process_group, SIGKILL);
}

gboolean calor_collection_has_orphans(CalorCollection *self)
{
  return self->state == CALOR_COLLECTION_DIED && self->process_group > 1
         && calor_output_log_has_writer(self->output) && kill(-self->process_group, 0) == 0;
}

void calor_collection_end_orphans(CalorCollection *self)
{
  if (calor_collection_has_orphans(self))
    kill(-self->process_group, SIGTERM);
}

static void calor_collection_finalize(GObject *object)
{
  CalorCollection *self = CALOR_COLLECTION(object);

  g_clear_pointer(&self->output, calor_output_log_free);
  g_clear_object(&self->process);
  calor_run_command_free(self->command);
  g_free(self->failure);
  G_OBJECT_CLASS(calor_collection_parent_class)->finalize(object);
}

static void calor_collection_class_init(CalorCollectionClass *class)
{
  G_OBJECT_CLASS(class)->finalize = calor_collection_finalize;
  changed_signal = g_signal_new("changed", CALOR_TYPE_COLLECTION, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                NULL, G_TYPE_NONE, 0);
  answered_signal = g_signal_new("answered", CALOR_TYPE_COLLECTION, G_SIGNAL_RUN_LAST, 0, NULL,
                                 NULL, NULL, G_TYPE_NONE, 1, G_TYPE_STRING);
}

static void calor_collection_init(CalorCollection *self)
{
}
