#include "actions.h"

#include "result-archive.h"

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
  calor_console_say_where("Archive", "summary", path);
  return CALOR_EXIT_DONE;
}
