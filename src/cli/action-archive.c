#include "actions.h"

#include "late-symbols.h"
#include "result-archive.h"

static gboolean keeps_symbols_in_cache(const CalorJob *job)
{
  for (guint i = 0; i < job->members->len; i++) {
    const CalorJobMember *member = calor_job_member(job, i);
    g_autofree char *cache = calor_late_symbols_cache(member->path);

    if (cache && member->manifest->defers_symbols)
      return TRUE;
  }
  return FALSE;
}

CalorExit calor_action_archive(const CalorRequest *request)
{
  g_autoptr(GError) error = NULL;
  g_auto(GStrv) names = calor_request_find_results(request, &error);
  g_autoptr(CalorJob) job = names ? calor_job_find(names[0], &error) : NULL;

  if (!job)
    return calor_console_fail(CALOR_EXIT_FAILED, error);

  calor_request_finalize_for_use(request, (const char *const *)names);

  g_autofree char *absolute = g_canonicalize_filename(names[0], NULL);
  g_autofree char *name = g_path_get_basename(absolute);
  g_autofree char *path = g_strconcat(
      name, g_str_has_suffix(name, CALOR_ARCHIVE_SUFFIX) ? "" : CALOR_ARCHIVE_SUFFIX, NULL);
  if (!calor_archive_write(job, path, NULL, &error))
    return calor_console_fail(CALOR_EXIT_FAILED, error);
  if (request->is_quiet)
    return CALOR_EXIT_DONE;

  calor_request_say_warnings(request, job->warnings);
  if (keeps_symbols_in_cache(job))
    calor_console_say(
        "warning: the archive lacks the symbols that %s deferred, as that is read-only "
        "or another user's; archive a copy of it instead",
        names[0]);
  calor_console_say_where("Archive", "summary", path);
  return CALOR_EXIT_DONE;
}
