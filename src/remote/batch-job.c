#include "batch-job.h"

#include "connection-private.h"
#include "failure.h"
#include "shell.h"

/* $1 is the folder and $2 the result. It prints the id, and then where the output goes. */
#define SUBMIT_SCRIPT                                                                              \
  "mkdir -p \"$1\" && cd \"$1\" || exit 1; "                                                       \
  "for found in \"$2\" \"$2\".*; do "                                                              \
  "for file in \"$found\"/manifest.json \"$found\"/rank.*/manifest.json; do "                      \
  "if [ -e \"$file\" ]; then "                                                                     \
  "echo \"$found exists already and is never overwritten; name another result\" >&2; exit 1; "     \
  "fi; done; done; id=$(sbatch --parsable) || exit 1; id=${id##*\"$calor_nl\"}; id=${id%%;*}; "    \
  "echo \"$id\"; scontrol show job \"$id\" | sed -n 's/^ *StdOut=//p'"

/* $1 is the id and $2 the output. Slurm forgets a job minutes after its end, and accounting is
 * optional; what is left then is the line that it writes into the output of a job that it ends. */
#define STATE_SCRIPT                                                                               \
  "unset SQUEUE_PARTITION SQUEUE_NAMES SQUEUE_USERS SQUEUE_ACCOUNT SQUEUE_QOS; "                   \
  "if said=$(squeue -h -t all -j \"$1\" -o '%T|%R' 2>&1); then "                                   \
  "echo \"$said\" | grep '^[A-Z_]*|' && exit; else "                                               \
  "case $said in *'Invalid job id'*) ;; *) echo \"$said\" >&2; exit 1 ;; esac; fi; "               \
  "sacct -nXP -j \"$1\" -o State | grep '^[A-Z]' && exit; "                                        \
  "case $(grep -a \"JOB $1 ON .* CANCELLED AT\" \"$2\") in "                                       \
  "*'TIME LIMIT'*) echo TIMEOUT ;; *' DUE TO '*) echo FAILED ;; ?*) echo CANCELLED ;; esac"

/* A job in any other state is running, or is about to start or to end. */
static const struct {
  const char *name;
  CalorBatchState state;
} states[] = {
  { "", CALOR_BATCH_ENDED },
  { "PENDING", CALOR_BATCH_PENDING },
  { "REQUEUED", CALOR_BATCH_PENDING },
  { "REQUEUE_HOLD", CALOR_BATCH_PENDING },
  { "COMPLETED", CALOR_BATCH_COMPLETED },
  { "CANCELLED", CALOR_BATCH_CANCELLED },
  { "TIMEOUT", CALOR_BATCH_TIMED_OUT },
  { "DEADLINE", CALOR_BATCH_TIMED_OUT },
  { "FAILED", CALOR_BATCH_FAILED },
  { "BOOT_FAIL", CALOR_BATCH_FAILED },
  { "NODE_FAIL", CALOR_BATCH_FAILED },
  { "OUT_OF_MEMORY", CALOR_BATCH_FAILED },
  { "PREEMPTED", CALOR_BATCH_FAILED },
};

static char *run_sbatch(CalorConnection *connection, const char *script, const char *folder,
                        const char *result_path, GCancellable *cancellable, GError **error)
{
  if (!calor_connection_facts(connection)->has_slurm) {
    g_set_error(error, CALOR_REMOTE_ERROR, CALOR_REMOTE_ERROR_FAILED,
                "sbatch is not on the PATH; name a login node of the cluster, and load Slurm's "
                "module in the shell's start-up file if it needs one");
    return NULL;
  }

  g_autoptr(CalorShell) shell =
      calor_shell_start(connection, CALOR_SHELL_PLAIN, SUBMIT_SCRIPT,
                        CALOR_WORDS(folder, result_path), cancellable, error);
  if (!shell)
    return NULL;
  if (g_output_stream_write_all(shell->input, script, strlen(script), NULL, cancellable, error))
    return calor_shell_finish(shell, cancellable, error);
  calor_shell_explain(shell, cancellable, error);
  return NULL;
}

CalorBatchJob *calor_batch_job_submit(CalorConnection *connection, const char *script,
                                      const char *folder, const char *result,
                                      GCancellable *cancellable, GError **error)
{
  const CalorAddress *address = calor_connection_address(connection);
  g_autofree char *place = calor_shell_path(connection, folder);
  g_autoptr(CalorBatchJob) job = g_new0(CalorBatchJob, 1);

  job->result_path = g_canonicalize_filename(result, place);
  g_autofree char *answer =
      run_sbatch(connection, script, place, job->result_path, cancellable, error);
  if (answer)
    job->id = g_strndup(answer, strcspn(answer, "\n"));
  if (answer && !calor_batch_id_is_valid(job->id))
    g_set_error(error, CALOR_REMOTE_ERROR, CALOR_REMOTE_ERROR_FAILED,
                "sbatch gave no job id; see with squeue whether it took the job");
  if (!answer || !calor_batch_id_is_valid(job->id)) {
    calor_failure_add_remedy(error, CALOR_REMOTE_ERROR_DROPPED,
                             "see with squeue whether Slurm took the job");
    g_prefix_error(error, "cannot submit the job on %s: ", calor_connection_name(connection));
    return NULL;
  }

  g_autoptr(GDateTime) now = g_date_time_new_now_local();
  const char *output = strstr(answer, "\n/");
  job->output_path = output ? g_strndup(output + 1, strcspn(output + 1, "\n"))
                            : g_strdup_printf("%s/slurm-%s.out", place, job->id);
  job->system = address ? calor_address_format(address, NULL) : NULL;
  job->submitted = g_date_time_format_iso8601(now);
  job->detail = g_strdup("");
  return g_steal_pointer(&job);
}

static CalorBatchState state_of_line(const char *line)
{
  g_autofree char *name = g_strndup(line, strspn(line, G_CSET_A_2_Z "_"));

  for (gsize i = 0; i < G_N_ELEMENTS(states); i++) {
    if (g_str_equal(name, states[i].name))
      return states[i].state;
  }
  return CALOR_BATCH_RUNNING;
}

gboolean calor_batch_job_update(CalorBatchJob *job, CalorConnection *connection,
                                GCancellable *cancellable, GError **error)
{
  if (calor_batch_job_has_ended(job))
    return TRUE;

  g_autofree char *answer = calor_shell_run(
      connection, STATE_SCRIPT, CALOR_WORDS(job->id, job->output_path), cancellable, error);
  if (!answer) {
    g_prefix_error(error, "cannot ask Slurm about job %s: ", job->id);
    return FALSE;
  }

  /* The parts of an array have a line each, and the job goes on while any of them does. */
  g_auto(GStrv) lines = g_strsplit(answer, "\n", -1);
  const char *chosen = lines[0] ?: "";
  for (char **line = lines; *line; line++) {
    if (state_of_line(*line) < CALOR_BATCH_COMPLETED)
      chosen = *line;
  }
  job->state = state_of_line(chosen);
  g_free(job->detail);
  job->detail = g_strstrip(g_strdelimit(g_utf8_make_valid(chosen, -1), "|", ' '));
  return TRUE;
}

gboolean calor_batch_job_cancel(const CalorBatchJob *job, CalorConnection *connection,
                                GCancellable *cancellable, GError **error)
{
  g_autofree char *answer =
      calor_shell_run(connection, "scancel \"$1\"", CALOR_WORDS(job->id), cancellable, error);

  if (!answer)
    g_prefix_error(error, "cannot cancel job %s: ", job->id);
  return answer != NULL;
}

char *calor_batch_job_read_output(const CalorBatchJob *job, CalorConnection *connection,
                                  GCancellable *cancellable, GError **error)
{
  g_autofree char *bytes =
      calor_shell_run(connection, "[ ! -f \"$1\" ] || tail -c 65536 \"$1\" | tr -d '\\000'",
                      CALOR_WORDS(job->output_path), cancellable, error);

  return bytes ? g_utf8_make_valid(bytes, -1) : NULL;
}
