/* What makes each report, for the table in report.c. */
#pragma once

#include "report.h"

gboolean calor_summary_report_prepare(CalorReport *report, GError **error);
gboolean calor_hotspots_report_prepare(CalorReport *report, GError **error);
gboolean calor_events_report_prepare(CalorReport *report, GError **error);
gboolean calor_source_report_prepare(CalorReport *report, GError **error);
gboolean calor_top_down_report_prepare(CalorReport *report, GError **error);
gboolean calor_callstacks_report_prepare(CalorReport *report, GError **error);
gboolean calor_folded_report_prepare(CalorReport *report, GError **error);
gboolean calor_messages_report_prepare(CalorReport *report, GError **error);
gboolean calor_collectives_report_prepare(CalorReport *report, GError **error);
gboolean calor_balance_report_prepare(CalorReport *report, GError **error);
gboolean calor_flame_graph_report_prepare(CalorReport *report, GError **error);
gboolean calor_pprof_report_prepare(CalorReport *report, GError **error);
gboolean calor_trace_events_report_prepare(CalorReport *report, GError **error);
gboolean calor_gprof_report_prepare(CalorReport *report, GError **error);
gboolean calor_otf2_report_prepare(CalorReport *report, GError **error);
