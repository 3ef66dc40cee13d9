#include "actions.h"

#include "choice.h"
#include "collector.h"
#include "control/control-client.h"
#include "events/counter.h"
#include "job.h"
#include "launcher.h"
#include "problems.h"
#include "remote-run.h"
#include "result-dir.h"
#include "system-claim.h"
#include "terminal-text.h"

#include <string.h>

/* How long the rank that speaks for a job waits for the others to end. */
#define LAST_RANK_TIMEOUT_S 10

typedef struct {
  gboolean is_quiet;
  const CalorJobSeat *seat; /* or NULL */
  GPtrArray *warnings;      /* those that have been said */
  gboolean yields_system;   /* to another rank on this node */
  gboolean yields_progress; /* likewise, or a thousand ranks would all say the same */
} Status;

static void say(Status *status, CalorLogLevel level, const char *text)
{
  if (status->is_quiet)
    return;
  g_autofree char *rank =
      status->seat ? g_strdup_printf(" (rank %d)", status->seat->rank) : g_strdup("");
  calor_console_say("%s%s%s", level == CALOR_LOG_WARNING ? "warning: " : "", text, rank);
  if (level == CALOR_LOG_WARNING)
    g_ptr_array_add(status->warnings, g_strdup(text));
}

static void tell(CalorLogLevel level, const char *text, gpointer user_data)
{
  Status *status = user_data;

  if (level == CALOR_LOG_WARNING || !status->seat)
    say(status, level, text);
  else if (!status->is_quiet && !status->yields_progress)
    calor_console_say("%s (on %s)", text, status->seat->host);
}

/* A result's warnings are the collector's, made into sentences. */
static gboolean has_been_said(const char *const *said, const char *warning)
{
  for (; said && *said; said++) {
    if (strcasestr(warning, *said))
      return TRUE;
  }
  return FALSE;
}

gboolean calor_request_print_summary(const CalorRequest *request, const char *result_dir,
                                     const char *const *said, GError **error)
{
  const char *const names[] = { result_dir, NULL };
  CalorFinalization finalization = calor_request_finalization(request);
  FILE *stream = calor_console_summary_stream(request->is_quiet);

  if (finalization == CALOR_FINALIZE_LATER && !request->is_quiet)
    calor_console_say("The summary and the symbols are left for the first report, or -finalize");
  if (!stream || finalization == CALOR_FINALIZE_LATER)
    return TRUE;
  if (finalization == CALOR_FINALIZE_AT_FIRST_USE)
    calor_request_finalize_for_use(request, names);

  g_autoptr(CalorProfile) profile = calor_profile_open(names, NULL, error);
  if (!profile)
    return FALSE;

  g_autoptr(CalorFilter) filter = calor_request_filter(request);
  CalorReportRequest wanted = { .profile = profile, .filter = filter, .is_brief = TRUE };
  g_autoptr(CalorReport) report =
      calor_report_new(calor_report_type_find("summary"), &wanted, NULL, error);
  if (!report)
    return FALSE;

  CalorOutput output = calor_console_output(stream);
  fputc('\n', stream);
  calor_report_write(report, &output);
  fputc('\n', stream);
  (void)fflush(stream);
  for (guint i = 0; !request->is_quiet && i < report->warnings->len; i++) {
    if (!has_been_said(said, report->warnings->pdata[i]))
      calor_console_say("warning: %s", (const char *)report->warnings->pdata[i]);
  }
  return TRUE;
}

static gboolean collect(const CalorRequest *request, Status *status, CalorCollectOutcome *outcome,
                        GError **error)
{
  g_autofree char *pattern = calor_request_result_path(
      request, request->result_dirs->pdata[0] ?: CALOR_DEFAULT_RESULT_PATTERN);
  CalorCollectOptions options = {
    .analysis = request->analysis,
    .knobs = request->knobs,
    .result_pattern = pattern,
    .seat = status->seat,
    .command = (const char *const *)request->target,
    .target_pid = request->target_pid,
    .target_process = request->target_process,
    .analyze_system = request->analyze_system && !status->yields_system,
    .calor_arguments = (const char *const *)request->arguments,
    .working_dir = request->working_dir,
    .variables = (const char *const *)request->variables->pdata,
    .duration_s = request->duration_s,
    .resume_after_s = request->resume_after_s,
    .data_limit_mb = request->data_limit_mb,
    .n_runs = request->n_runs,
    .start_paused = request->start_paused || request->resume_after_s > 0,
    .follow_child = request->follow_child,
    .traces_mpi = request->traces_mpi,
    .embed_sources = request->embed_sources,
    .defers_symbols = calor_request_finalization(request) != CALOR_FINALIZE_DURING_RUN,
    .search_dirs = (const char *const *)request->search_dirs->pdata,
    .source_search_dirs = (const char *const *)request->source_search_dirs->pdata,
    .status = tell,
    .status_data = status,
  };
  return calor_collect(&options, outcome, error);
}

CalorExit calor_action_refuse(CalorExit status, const GError *error)
{
  calor_console_fail(status, error);
  calor_console_survive_closed_pipes();
  calor_launcher_abort(status);
  return status;
}

int calor_action_collect(const CalorRequest *request)
{
  g_autoptr(GPtrArray) warnings = g_ptr_array_new_null_terminated(0, g_free, TRUE);
  g_auto(GStrv) environment = g_get_environ();
  CalorRank rank = calor_rank_find(environment);
  gboolean is_rank = rank.rank != CALOR_NO_RANK && request->layout != CALOR_LAYOUT_SINGLE;
  g_autofree char *job_id = is_rank ? calor_launcher_job_id() : NULL;
  CalorJobSeat seat = { request->layout, rank.rank, rank.world_size, job_id, g_get_host_name() };
  Status status = { request->is_quiet, is_rank ? &seat : NULL, warnings };
  CalorCollectOutcome outcome;
  g_autoptr(GError) error = NULL;

  /* The second run would fail in MPI_Init, and halve every mean. */
  if (is_rank && request->n_runs > 1) {
    calor_usage_error(&error, "-repeat does not work in a rank, since MPI starts once in a launch; "
                              "repeat the launcher: calor -collect ... -repeat N -- mpirun ...");
    return calor_action_refuse(CALOR_EXIT_USAGE, error);
  }

  gboolean is_relayed = g_getenv(CALOR_RELAYED_VARIABLE) != NULL;
  g_unsetenv(CALOR_RELAYED_VARIABLE);
  status.yields_progress = is_rank && !request->is_quiet && !calor_system_claim(&seat, "progress");
  for (guint i = 0; i < request->notices->len; i++)
    tell(CALOR_LOG_INFO, request->notices->pdata[i], &status);
  status.yields_system = request->analyze_system && is_rank && !calor_system_claim(&seat, "system");
  if (status.yields_system)
    say(&status, CALOR_LOG_INFO,
        *request->target ? "Another rank profiles this node's system, and this one its own program"
                         : "Another rank profiles this node's system, which leaves nothing to do");
  if (status.yields_system && !*request->target)
    return CALOR_EXIT_DONE;
  gboolean has_collected = collect(request, &status, &outcome, &error);
  calor_console_survive_closed_pipes();
  if (!has_collected)
    return calor_action_refuse(
        error->domain == CALOR_EVENT_NAME_ERROR ? CALOR_EXIT_USAGE : CALOR_EXIT_FAILED, error);

  g_autofree char *result_dir = outcome.result_dir;
  if (!calor_request_store_suppressions(request, result_dir, status.seat, &error))
    return calor_console_fail(CALOR_EXIT_FAILED, error);
  gboolean speaks = calor_console_summary_stream(request->is_quiet)
                    && (!is_rank || calor_job_dir_is_first(result_dir, &seat));
  /* The other ranks of one that failed are waiting for it, until it ends and the launcher ends
   * them. */
  gboolean has_succeeded = outcome.reason == CALOR_END_EXITED && !outcome.target_status;
  /* A launcher takes a stopped rank for a failed one, and kills the collectors that still write. */
  gboolean was_stopped =
      outcome.reason == CALOR_END_STOPPED || outcome.reason == CALOR_END_DURATION;
  if (is_rank && (was_stopped || (speaks && request->shows_summary && has_succeeded)))
    calor_job_dir_await(result_dir, &seat, LAST_RANK_TIMEOUT_S);
  if (speaks && request->shows_summary
      && !calor_request_print_summary(request, result_dir, (const char *const *)warnings->pdata,
                                      &error))
    return calor_console_fail(CALOR_EXIT_FAILED, error);
  g_autofree char *failure =
      g_strdup_printf("The program failed with status %d", outcome.target_status);
  if (outcome.target_status)
    say(&status, CALOR_LOG_INFO, failure);
  if (speaks && !request->is_quiet && !is_relayed)
    calor_console_say_where("Result", calor_request_first_report(request), result_dir);

  int exit_code = outcome.target_status ? CALOR_EXIT_TARGET_FAILED : CALOR_EXIT_DONE;
  return calor_action_judge_check(request, result_dir, status.seat,
                                  request->returns_target_status ? outcome.target_status
                                                                 : exit_code);
}

static CalorExit send_command(const CalorRequest *request, const char *result_dir, int rank,
                              GArray *fds)
{
  g_autoptr(GError) error = NULL;
  int fd = -1;
  g_autofree char *answer = calor_control_ask(result_dir, request->command, &fd, &error);

  if (!answer)
    return calor_console_fail(CALOR_EXIT_FAILED, error);
  g_array_append_val(fds, fd);
  g_autofree char *prefix =
      rank != CALOR_NO_RANK ? g_strdup_printf("Rank %d: ", rank) : g_strdup("");
  if (g_str_equal(request->command, "status"))
    calor_terminal_write(stdout, prefix, prefix, answer, 0);
  else if (!request->is_quiet)
    calor_console_say("%s%s", prefix, answer);
  return CALOR_EXIT_DONE;
}

CalorExit calor_action_command(const CalorRequest *request)
{
  g_autoptr(GError) error = NULL;
  g_auto(GStrv) result_dirs = calor_request_find_results(request, &error);
  g_autoptr(CalorJob) job = result_dirs ? calor_job_find(result_dirs[0], NULL) : NULL;
  g_autoptr(GArray) fds = g_array_new(FALSE, FALSE, sizeof(int));
  CalorExit status = CALOR_EXIT_DONE;

  if (!result_dirs)
    return calor_console_fail(CALOR_EXIT_FAILED, error);
  /* A collection on a host takes commands before its manifest has arrived. */
  if (!job)
    status = send_command(request, result_dirs[0], CALOR_NO_RANK, fds);
  for (guint i = 0; job && i < job->members->len; i++) {
    const CalorJobMember *member = calor_job_member(job, i);
    int rank = job->members->len > 1 ? member->manifest->rank : CALOR_NO_RANK;
    if (send_command(request, member->path, rank, fds) != CALOR_EXIT_DONE)
      status = CALOR_EXIT_FAILED;
  }
  for (guint i = 0; i < fds->len; i++)
    calor_control_await(g_array_index(fds, int, i));
  return status == CALOR_EXIT_DONE ? calor_console_close(stdout, "the status") : status;
}
