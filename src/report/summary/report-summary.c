#include "html-summary.h"
#include "problems/check-summary.h"
#include "report-types.h"
#include "summary-tables.h"

static void summary_report_free(gpointer data)
{
  CalorSummaryReport *parts = data;
  g_array_unref(parts->tables);
  calor_summary_free(parts->summary);
  g_free(parts);
}

gboolean calor_summary_report_prepare(CalorReport *report, GError **error)
{
  static void (*const writers[])(const CalorReport *, const CalorOutput *) = {
    [CALOR_FORMAT_TEXT] = calor_summary_write_text,
    [CALOR_FORMAT_CSV] = calor_summary_write_csv,
    [CALOR_FORMAT_JSON] = calor_summary_write_json,
    [CALOR_FORMAT_HTML] = calor_summary_write_html,
  };
  const CalorReportRequest *request = report->request;
  CalorSummaryReport *parts = g_new(CalorSummaryReport, 1);

  parts->summary = calor_profile_is_check(request->profile)
                       ? calor_check_summary_new(request->profile, request->problems)
                       : calor_summary_new(request->profile, request->filter);
  parts->tables = calor_summary_tables_new(parts->summary, request);
  for (guint i = 0; i < parts->summary->warnings->len; i++)
    calor_report_warn(report, "%s", (const char *)parts->summary->warnings->pdata[i]);

  report->data = parts;
  report->free_data = summary_report_free;
  report->write = writers[request->format];
  return TRUE;
}
