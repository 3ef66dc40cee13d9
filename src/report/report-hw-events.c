#include "report-types.h"

static gboolean has_events(const CalorProfile *profile)
{
  g_autoptr(GArray) metrics = calor_profile_metrics(profile);
  return metrics->len > 0
         && g_array_index(metrics, CalorMetric, metrics->len - 1) >= CALOR_FIRST_NAMED_METRIC;
}

/* The hotspots, with all counts of events and no other metric but the one that orders the rows. */
gboolean calor_events_report_prepare(CalorReport *report, GError **error)
{
  const CalorReportRequest *request = report->request;

  if (!has_events(request->profile)) {
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT,
                "%s has no samples of events; collect with -collect-with runsa -knob "
                "event-config=EVENT, or see in the summary why they are missing",
                calor_profile_result(request->profile, 0)->name);
    return FALSE;
  }
  if (!calor_hotspots_report_prepare(report, error))
    return FALSE;
  for (guint i = 0; i < report->table->fields->len; i++) {
    CalorField *field = calor_table_field(report->table, i);
    const CalorColumn *column = field->column;

    if (!column || column->kind == CALOR_COLUMN_ATTRIBUTE)
      continue;
    if (column->metric < CALOR_FIRST_NAMED_METRIC)
      field->is_extra |= column->metric != request->filter->metric
                         && !(calor_metric_info(column->metric)->family & CALOR_METRICS_ACCESSES);
    else if (column->kind == CALOR_COLUMN_VALUE && column->scope == CALOR_SCOPE_SELF)
      field->is_extra = FALSE;
  }
  return TRUE;
}
