#include "actions.h"

#include "import/importer.h"

static void tell(CalorLogLevel level, const char *text, gpointer user_data)
{
  calor_console_say("%s%s", level == CALOR_LOG_WARNING ? "warning: " : "", text);
  g_ptr_array_add(user_data, g_strdup(text));
}

CalorExit calor_action_import(const CalorRequest *request)
{
  g_autoptr(GPtrArray) said = g_ptr_array_new_null_terminated(0, g_free, TRUE);
  g_autoptr(GError) error = NULL;
  g_autofree char *pattern = calor_request_result_pattern(request);
  const CalorImportOptions options = {
    .path = request->import_path,
    .result_pattern = pattern,
    .count_ns = request->count_ns,
    .calor_arguments = (const char *const *)request->arguments,
    .search_dirs = (const char *const *)request->search_dirs->pdata,
    .source_search_dirs = (const char *const *)request->source_search_dirs->pdata,
    .embed_sources = request->embed_sources,
    .status = request->is_quiet ? NULL : tell,
    .status_data = said,
  };

  calor_request_say_notices(request);
  g_autofree char *result_dir = calor_import(&options, &error);
  if (!result_dir)
    return calor_console_fail(CALOR_EXIT_FAILED, error);
  if (request->shows_summary
      && !calor_request_print_summary(request, result_dir, (const char *const *)said->pdata,
                                      &error))
    return calor_console_fail(CALOR_EXIT_FAILED, error);
  if (!request->is_quiet)
    calor_console_say_where("Result", "hotspots", result_dir);
  return CALOR_EXIT_DONE;
}
