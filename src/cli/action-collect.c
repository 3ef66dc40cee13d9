#include "actions.h"

#include "choice.h"
#include "collector.h"
#include "events/counter.h"
#include "job.h"
#include "launcher.h"
#include "problems.h"
#include "remote-run.h"
#include "system-claim.h"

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

static gboolean collect(const CalorRequest *request, Status *status, CalorCollectOutcome *outcome,
                        GError **error)
{
  g_autofree char *pattern = calor_request_result_pattern(request);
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
