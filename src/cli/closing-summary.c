/* The summary that ends a collection or an import. */
#include "actions.h"

#include <string.h>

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
