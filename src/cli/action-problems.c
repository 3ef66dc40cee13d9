#include "problems.h"

#include "job.h"
#include "problems/problem-filter.h"
#include "problems/problem-text.h"
#include "problems/suppression.h"
#include "terminal-text.h"

/* A launcher ends all ranks when one exits with 8, so that one first lets them store their results,
 * which under a check may take long. */
#define LAST_RANK_TIMEOUT_S 120

CalorProblemSet *calor_request_read_problems(const CalorRequest *request, CalorProfile *profile,
                                             GError **error)
{
  CalorProblemRequest wanted = {
    (const char *const *)request->suppression_files->pdata,
    { .source_search_dirs = (const char *const *)request->source_search_dirs->pdata },
  };

  if (calor_profile_is_check(profile) && request->has_gate)
    calor_usage_error(error, "-fail-on-regression judges times, and a check for threading errors "
                             "has none; use -exit-on-problems new");
  else if (calor_profile_is_check(profile))
    return calor_problem_set_new(profile, &wanted, error);
  else if (request->suppression_files->len || request->problem_gate)
    calor_usage_error(error,
                      "%s is a profile, and has no problems to suppress or to exit on; check the "
                      "program with: calor -collect ti2 -- PROGRAM",
                      calor_profile_result(profile, 0)->name);
  return NULL;
}

static CalorExit list_values(const CalorProblemSet *set, CalorProblemFilterKey key)
{
  g_autoptr(GPtrArray) values = calor_problems_values(set, key);

  for (guint i = 0; i < values->len; i++)
    calor_terminal_write(stdout, "", "", values->pdata[i], 0);
  return calor_console_close(stdout, "the list");
}

static CalorExit mark_problems(const CalorRequest *request, const CalorProblemSet *set)
{
  g_autoptr(GPtrArray) chosen = calor_problems_select(set, request->problem_conditions);
  g_autoptr(GError) error = NULL;
  guint n_marked = 0;

  if (chosen->len == 0 && request->problem_conditions->len > 0) {
    calor_console_say("no problem passes the filter, or it is suppressed already; see which do "
                      "with -report problems");
    return CALOR_EXIT_USAGE;
  }
  if (!calor_suppression_file_mark(request->new_suppression_file, chosen, &n_marked, &error))
    return calor_console_fail(CALOR_EXIT_FAILED, error);
  if (!request->is_quiet)
    calor_console_say("Added %u rule%s to %s", n_marked, n_marked == 1 ? "" : "s",
                      request->new_suppression_file);
  if (!request->is_quiet && set->n_in_state[CALOR_PROBLEM_SUPPRESSED] > 0
      && request->problem_conditions->len == 0)
    calor_console_say("Problems that are suppressed already got none; -filter state=suppressed "
                      "adds those");
  return CALOR_EXIT_DONE;
}

gboolean calor_action_on_problems(const CalorRequest *request, const CalorProblemSet *set,
                                  CalorExit *status)
{
  for (guint i = 0; i < request->problem_conditions->len; i++) {
    const CalorProblemCondition *condition =
        &g_array_index(request->problem_conditions, CalorProblemCondition, i);

    if (g_str_equal(condition->value, "?")) {
      *status = list_values(set, condition->key);
      return TRUE;
    }
  }
  if (request->new_suppression_file)
    *status = mark_problems(request, set);
  return request->new_suppression_file != NULL;
}

CalorExit calor_action_gate_problems(const CalorRequest *request, const CalorProblemSet *set)
{
  g_autoptr(GPtrArray) chosen = calor_problems_select(set, request->problem_conditions);
  gboolean wants_new = request->problem_gate == CALOR_GATE_NEW_PROBLEM;
  const char *kind = wants_new ? "new " : "";
  const CalorCheck *check = calor_problem_set_last_check(set);
  guint n_failing = 0;

  for (guint i = 0; i < chosen->len; i++) {
    CalorProblemState state = ((const CalorProblem *)chosen->pdata[i])->state;

    n_failing += wants_new ? state == CALOR_PROBLEM_NEW : state <= CALOR_PROBLEM_REMAINING;
  }
  if (n_failing > 0) {
    calor_console_say("Found %u %sproblem%s", n_failing, kind, n_failing == 1 ? "" : "s");
    return CALOR_EXIT_PROBLEMS;
  }
  if (!check->is_whole || check->level < set->checks[0].level) {
    g_autofree char *shortfall = calor_check_describe_shortfall(set, set->n_checks - 1);

    calor_console_say("cannot rule out %sproblems in %s; check again. %s", kind,
                      calor_profile_result(set->profile, set->n_checks - 1)->name,
                      shortfall ?: "Its level is lower than the first result's.");
    return CALOR_EXIT_FAILED;
  }
  if (!request->is_quiet)
    calor_console_say("Found no %sproblems", kind);
  return CALOR_EXIT_DONE;
}

static char *own_result(const char *result_dir, const CalorJobSeat *seat)
{
  return seat ? calor_job_rank_path(result_dir, seat->rank) : g_strdup(result_dir);
}

gboolean calor_request_store_suppressions(const CalorRequest *request, const char *result_dir,
                                          const CalorJobSeat *seat, GError **error)
{
  g_autoptr(GString) text = g_string_new(NULL);

  for (guint i = 0; i < request->suppression_files->len; i++) {
    g_autoptr(CalorSuppressionFile) file =
        calor_suppression_file_read(request->suppression_files->pdata[i], error);

    if (!file)
      return FALSE;
    for (guint k = 0; k < file->rules->len; k++) {
      const CalorSuppression *rule = file->rules->pdata[k];

      g_string_append_len(text, file->text + rule->start, (gssize)(rule->end - rule->start));
      g_string_append(text, "\n\n");
    }
  }
  if (text->len == 0)
    return TRUE;

  g_autofree char *own = own_result(result_dir, seat);
  g_autoptr(CalorJob) job = calor_job_find(own, error);
  g_autofree char *path =
      job ? g_build_filename(calor_job_member(job, 0)->path, CALOR_STORED_SUPPRESSIONS, NULL)
          : NULL;
  return job && g_file_set_contents(path, text->str, (gssize)text->len, error);
}

int calor_action_judge_check(const CalorRequest *request, const char *result_dir,
                             const CalorJobSeat *seat, int otherwise)
{
  if (!calor_analysis_type_is_check(request->analysis) || request->returns_target_status)
    return otherwise;

  g_autofree char *own = own_result(result_dir, seat);
  g_autoptr(GError) error = NULL;
  g_autoptr(CalorProfile) profile =
      calor_profile_open((const char *const[]){ own, NULL }, NULL, &error);
  g_autoptr(CalorProblemSet) set =
      profile ? calor_request_read_problems(request, profile, &error) : NULL;

  if (!set)
    return calor_console_fail(CALOR_EXIT_FAILED, error);

  gboolean has_failed = calor_profile_result(profile, 0)->target_failure != NULL;
  if (calor_check_n_problems(set->checks) == 0 && set->checks->state >= CALOR_CHECK_FAILED)
    return CALOR_EXIT_FAILED;
  /* A host's 8 is for problems that are suppressed here. */
  if (calor_check_n_problems(set->checks) == 0 && otherwise == CALOR_EXIT_PROBLEMS)
    return has_failed ? CALOR_EXIT_TARGET_FAILED : CALOR_EXIT_DONE;
  if (calor_check_n_problems(set->checks) == 0)
    return otherwise;
  /* The other ranks of one that failed wait for it, until the launcher ends them. */
  if (seat && set->checks->state <= CALOR_CHECK_SERIAL && !has_failed)
    calor_job_dir_await(result_dir, seat, LAST_RANK_TIMEOUT_S);
  return CALOR_EXIT_PROBLEMS;
}
