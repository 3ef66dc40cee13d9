#include "batch-step.h"

#include "deploy.h"
#include "fetch.h"
#include "job.h"
#include "result-name.h"
#include "run-history.h"

#include <glib/gi18n.h>

struct CalorBatchLink {
  char *result_dir, *record;
  CalorRunCommand *command;
  CalorRunConfig *config;
  CalorConnection *connection;
  CalorBatchJob *job;
  CalorBatchPhase phase;
  char *output;
  gboolean is_followed;
};

void calor_batch_report_free(CalorBatchReport *report)
{
  g_free(report->id);
  g_free(report->host);
  g_free(report->detail);
  g_free(report->output);
  g_free(report->output_path);
  g_free(report->failure);
  g_free(report);
}

CalorBatchLink *calor_batch_link_new(const char *result_dir, CalorRunCommand *command,
                                     const CalorRunConfig *config)
{
  CalorBatchLink *link = g_atomic_rc_box_new0(CalorBatchLink);

  link->result_dir = g_strdup(result_dir);
  link->record = g_strconcat(result_dir, CALOR_BATCH_SUFFIX, NULL);
  link->command = command;
  link->config = config ? calor_run_config_copy(config) : NULL;
  link->is_followed = command != NULL;
  link->phase = command ? CALOR_PHASE_REFUSED : CALOR_PHASE_IN_SLURM;
  return link;
}

CalorBatchLink *calor_batch_link_ref(CalorBatchLink *link)
{
  return g_atomic_rc_box_acquire(link);
}

static void link_clear(gpointer data)
{
  CalorBatchLink *link = data;

  g_clear_pointer(&link->command, calor_run_command_free);
  g_clear_pointer(&link->config, calor_run_config_free);
  g_clear_pointer(&link->connection, calor_connection_free);
  g_clear_pointer(&link->job, calor_batch_job_free);
  g_free(link->result_dir);
  g_free(link->record);
  g_free(link->output);
}

void calor_batch_link_unref(CalorBatchLink *link)
{
  g_atomic_rc_box_release_full(link, link_clear);
}

static gboolean log_in(CalorBatchLink *link, GCancellable *cancellable, GError **error)
{
  if (!link->connection)
    link->connection = calor_connection_open(link->job ? link->job->system : link->command->system,
                                             CALOR_LOGIN_IN_BACKGROUND, cancellable, error);
  return link->connection != NULL;
}

/* A project's numbers come again when results are deleted here, so each job has its own folder. */
static char *choose_folder(const CalorRunCommand *command)
{
  g_autoptr(GDateTime) now = g_date_time_new_now_local();
  g_autofree char *name = g_date_time_format(now, "%Y%m%d-%H%M%S");

  return g_build_filename(command->job_dir, command->system ? name : NULL, NULL);
}

static gboolean submit(CalorBatchLink *link, GCancellable *cancellable, GError **error)
{
  const CalorRunCommand *command = link->command;
  CalorDeployment deployment = { command->arguments[0], command->install_dir };
  g_autofree char *collector = log_in(link, cancellable, error)
                                   ? calor_deploy(link->connection, &deployment, cancellable, error)
                                   : NULL;

  if (!collector || g_cancellable_set_error_if_cancelled(cancellable, error))
    return FALSE;

  g_autofree char *script = calor_run_command_script(command, collector);
  g_autofree char *folder = choose_folder(command);
  g_autofree char *name = g_path_get_basename(link->result_dir);
  /* Cancelled halfway, it would leave a job that nobody knows of. */
  link->job = calor_batch_job_submit(link->connection, script, folder, name, NULL, error);
  if (!link->job)
    return FALSE;
  calor_run_history_add_job(link->job, link->config);
  if (calor_batch_job_save(link->job, link->record, error)) {
    link->phase = CALOR_PHASE_IN_SLURM;
    return TRUE;
  }
  calor_batch_job_cancel(link->job, link->connection, NULL, NULL);
  g_prefix_error(error, _("job %s was taken back, since the project cannot remember it: "),
                 link->job->id);
  return FALSE;
}

static gboolean load(CalorBatchLink *link, GError **error)
{
  if (!link->job)
    link->job = calor_batch_job_load(link->record, error);
  return link->job != NULL;
}

static gboolean ask(CalorBatchLink *link, GCancellable *cancellable, GError **error)
{
  CalorBatchState state = link->job->state;

  if (!calor_batch_job_update(link->job, link->connection, cancellable, error))
    return FALSE;
  if (link->job->state != state)
    calor_batch_job_save(link->job, link->record, NULL);

  char *output = calor_batch_job_read_output(link->job, link->connection, cancellable, NULL);
  if (output) {
    g_free(link->output);
    link->output = output;
  }
  if (calor_batch_job_has_ended(link->job))
    link->phase = CALOR_PHASE_FETCHING;
  return TRUE;
}

static gboolean fetch(CalorBatchLink *link, GCancellable *cancellable, GError **error)
{
  g_autofree char *project_dir = g_path_get_dirname(link->result_dir);
  g_autofree char *name = g_path_get_basename(link->result_dir);
  g_autofree char *name_there = g_path_get_basename(link->job->result_path);
  g_autoptr(GError) failure = NULL;

  /* Under another name it would replace another result. */
  if (g_str_equal(name, name_there))
    g_free(
        calor_fetch(link->connection, link->job->result_path, project_dir, cancellable, &failure));
  if (failure && !strstr(failure->message, "there is no result")) {
    g_propagate_error(error, g_steal_pointer(&failure));
    return FALSE;
  }
  link->phase = calor_job_exists(link->result_dir) ? CALOR_PHASE_ARRIVED : CALOR_PHASE_EMPTY;
  if (link->phase == CALOR_PHASE_EMPTY)
    return TRUE;

  g_autoptr(CalorRunConfig) config = calor_run_history_find_job(link->job);
  if (config)
    calor_run_history_add(link->result_dir, config);
  calor_batch_forget(link->result_dir, NULL);
  return TRUE;
}

static gboolean is_own(const CalorBatchJob *job)
{
  g_autoptr(CalorRunConfig) config = calor_run_history_find_job(job);

  return config != NULL;
}

static gboolean take(CalorBatchLink *link, CalorBatchStep step, GCancellable *cancellable,
                     GError **error)
{
  if (step == CALOR_STEP_SUBMIT)
    return submit(link, cancellable, error);
  /* Another window may have brought the result, or forgotten the job. */
  if (!calor_result_is_batch(link->result_dir) && calor_job_exists(link->result_dir)) {
    link->phase = CALOR_PHASE_ARRIVED;
    return TRUE;
  }
  if (!load(link, error))
    return FALSE;
  link->is_followed = link->is_followed || step == CALOR_STEP_RETRY || is_own(link->job);
  if (!link->is_followed)
    return TRUE;
  if (!log_in(link, cancellable, error))
    return FALSE;
  if (step == CALOR_STEP_FETCH)
    return fetch(link, cancellable, error);
  return (step != CALOR_STEP_CANCEL
          || calor_batch_job_cancel(link->job, link->connection, cancellable, error))
         && ask(link, cancellable, error);
}

static char *copy_text(const char *bytes)
{
  return bytes ? g_utf8_make_valid(bytes, -1) : NULL;
}

CalorBatchReport *calor_batch_step_take(CalorBatchLink *link, CalorBatchStep step,
                                        GCancellable *cancellable)
{
  CalorBatchReport *report = g_new0(CalorBatchReport, 1);
  g_autoptr(GError) error = NULL;

  if (!take(link, step, cancellable, &error)) {
    report->failure = copy_text(error->message);
    report->needs_user = !link->job
                         || g_error_matches(error, CALOR_REMOTE_ERROR, CALOR_REMOTE_ERROR_LOGIN)
                         || g_error_matches(error, CALOR_REMOTE_ERROR, CALOR_REMOTE_ERROR_HOST_KEY);
  }
  if (g_error_matches(error, CALOR_REMOTE_ERROR, CALOR_REMOTE_ERROR_DROPPED)
      || link->phase == CALOR_PHASE_REFUSED || link->phase >= CALOR_PHASE_EMPTY)
    g_clear_pointer(&link->connection, calor_connection_free);
  report->phase = link->phase;
  report->output = g_strdup(link->output);
  if (!link->job)
    return report;

  g_autoptr(CalorAddress) address =
      link->job->system ? calor_address_parse_host(link->job->system, NULL) : NULL;
  report->is_foreign = !link->is_followed;
  report->needs_user |= report->is_foreign;
  report->state = link->job->state;
  report->id = g_strdup(link->job->id);
  report->host = address ? g_strdup(address->host) : NULL;
  report->detail = copy_text(link->job->detail);
  report->output_path = copy_text(link->job->output_path);
  return report;
}

static CalorBatchJob *read_record(const char *result_dir)
{
  g_autofree char *record = g_strconcat(result_dir, CALOR_BATCH_SUFFIX, NULL);

  return calor_batch_job_load(record, NULL);
}

gboolean calor_batch_is_own(const char *result_dir)
{
  g_autoptr(CalorBatchJob) job = read_record(result_dir);

  return job && is_own(job);
}

gboolean calor_batch_forget(const char *result_dir, GError **error)
{
  g_autoptr(CalorBatchJob) job = read_record(result_dir);
  g_autofree char *record = g_strconcat(result_dir, CALOR_BATCH_SUFFIX, NULL);
  g_autoptr(GFile) file = g_file_new_for_path(record);

  if (!g_file_delete(file, NULL, error))
    return FALSE;
  if (job)
    calor_run_history_remove_job(job);
  return TRUE;
}
