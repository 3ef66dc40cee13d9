#include "actions.h"

#include "finalizer.h"

void calor_request_say_notices(const CalorRequest *request)
{
  for (guint i = 0; !request->is_quiet && i < request->notices->len; i++)
    calor_console_say("%s", (const char *)request->notices->pdata[i]);
}

void calor_request_say_warnings(const CalorRequest *request, const GPtrArray *warnings)
{
  for (guint i = 0; !request->is_quiet && i < warnings->len; i++)
    calor_console_say("warning: %s", (const char *)warnings->pdata[i]);
}

static void warn(CalorLogLevel level, const char *text, gpointer unused)
{
  calor_console_say("warning: %s", text);
}

static CalorFinalizeOptions options_of(const CalorRequest *request)
{
  return (CalorFinalizeOptions){
    .search_dirs = (const char *const *)request->search_dirs->pdata,
    .source_search_dirs = (const char *const *)request->source_search_dirs->pdata,
  };
}

static void say_withheld(const char *name)
{
  calor_console_say("%s is a copy or another user's, so none of your sources were put into it; to "
                    "add some, give their folder to calor -finalize -source-search-dir",
                    name);
}

/* Whatever goes wrong, the result still opens, and then says what it lacks. */
void calor_request_finalize_for_use(const CalorRequest *request, const char *const *names)
{
  CalorFinalizeOptions options = options_of(request);

  options.is_first_use = TRUE;
  for (; *names; names++) {
    g_autoptr(CalorJob) job = calor_job_find(*names, NULL);
    g_autoptr(GError) error = NULL;
    CalorFinalizeOutcome outcome = { 0 };

    if (job && !calor_finalize(job, &options, &outcome, &error) && !request->is_quiet)
      calor_console_say("warning: cannot finalize %s: %s", *names, error->message);
    else if (outcome.withholds_sources && outcome.n_improved > 0 && !request->is_quiet)
      say_withheld(*names);
    else if (job && !calor_job_member(job, 0)->manifest->defers_symbols && options.search_dirs[0]
             && request->action == CALOR_ACTION_REPORT && !request->is_quiet)
      calor_console_say("-search-dir finds no symbols for %s, which has been finalized; give it to "
                        "calor -finalize",
                        *names);
  }
}

CalorExit calor_action_finalize(const CalorRequest *request)
{
  g_autoptr(GError) error = NULL;
  g_auto(GStrv) names = calor_request_find_results(request, &error);
  g_autoptr(CalorJob) job = names ? calor_job_find(names[0], &error) : NULL;
  CalorFinalizeOptions options = options_of(request);
  CalorFinalizeOutcome outcome = { 0 };

  if (!job)
    return calor_console_fail(CALOR_EXIT_FAILED, error);
  calor_request_say_notices(request);
  options.status = request->is_quiet ? NULL : warn;
  if (!calor_finalize(job, &options, &outcome, &error)) {
    g_prefix_error(&error, "cannot finalize %s: ", names[0]);
    return calor_console_fail(CALOR_EXIT_FAILED, error);
  }
  if (request->is_quiet)
    return CALOR_EXIT_DONE;

  calor_request_say_warnings(request, job->warnings);
  if (outcome.withholds_sources)
    say_withheld(names[0]);
  calor_console_say("Finalized %s: %u of %u modules have gained symbols or sources%s", names[0],
                    outcome.n_improved, outcome.n_modules,
                    outcome.is_in_cache ? ", which are in your cache, as it is read-only" : "");
  return CALOR_EXIT_DONE;
}
