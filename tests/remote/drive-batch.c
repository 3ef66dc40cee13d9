/* Does with a batch job what the window does, one step in each run.
 *
 *   drive-batch RECORD submit SYSTEM FOLDER RESULT MPI N_TASKS CALOR ARGUMENT...
 *   drive-batch RECORD state|cancel|output
 *   drive-batch RECORD fetch FOLDER
 *
 * SYSTEM is empty for this machine. */
#include "batch-job.h"
#include "batch-script.h"
#include "deploy.h"
#include "fetch.h"

#include <signal.h>
#include <stdio.h>

static CalorConnection *connect_to(const char *system, GError **error)
{
  return calor_connection_open(system && *system ? system : NULL, CALOR_LOGIN_IN_BACKGROUND, NULL,
                               error);
}

static char *submit(const char *record, char **words, GError **error)
{
  g_autoptr(CalorConnection) connection = connect_to(words[0], error);
  g_autofree char *program =
      connection ? calor_deploy(connection, &(CalorDeployment){ words[5] }, NULL, error) : NULL;
  if (!program)
    return NULL;

  CalorBatchSettings settings = { "a job's $name", .time_limit = "5", .mpi = words[3],
                                  .n_tasks = (guint)g_ascii_strtoull(words[4], NULL, 10) };
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  g_strv_builder_add_many(builder, program, "-r", words[2], NULL);
  g_strv_builder_addv(builder, (const char **)words + 6);
  g_auto(GStrv) command = g_strv_builder_end(builder);
  g_autofree char *script = calor_batch_script_new(&settings, (const char *const *)command, error);
  g_autoptr(CalorBatchJob) job =
      script ? calor_batch_job_submit(connection, script, words[1], words[2], NULL, error) : NULL;
  return job && calor_batch_job_save(job, record, error) ? g_strdup(job->id) : NULL;
}

static char *act(const char *record, char **words, GError **error)
{
  g_autoptr(CalorBatchJob) job = calor_batch_job_load(record, error);
  g_autoptr(CalorConnection) connection = job ? connect_to(job->system, error) : NULL;

  if (!connection)
    return NULL;
  if (g_str_equal(words[0], "output"))
    return calor_batch_job_read_output(job, connection, NULL, error);
  if (g_str_equal(words[0], "fetch"))
    return calor_fetch(connection, job->result_path, words[1], NULL, error);
  if (g_str_equal(words[0], "cancel") && !calor_batch_job_cancel(job, connection, NULL, error))
    return NULL;
  return calor_batch_job_update(job, connection, NULL, error)
                 && calor_batch_job_save(job, record, error)
             ? g_strdup(job->detail)
             : NULL;
}

int main(int argc, char **argv)
{
  g_autoptr(GError) error = NULL;

  g_assert_cmpint(argc, >=, 3);
  signal(SIGPIPE, SIG_IGN);
  g_autofree char *answer = g_str_equal(argv[2], "submit") ? submit(argv[1], argv + 3, &error)
                                                           : act(argv[1], argv + 2, &error);
  fputs(answer ?: error->message, answer ? stdout : stderr);
  return answer == NULL;
}
