/* What exports say of their origin, since they travel without the command that made them. */
#pragma once

#include "report.h"

/* "r000hs", or "before → after". */
char *calor_export_name_results(const CalorProfile *profile);
/* The last result's, as a shell reads it. */
char *calor_export_command(const CalorProfile *profile);
/* What a filter lets through, and the modes that are not the default; NULL with none of either. */
char *calor_export_describe_filter(const CalorProfile *profile, const CalorFilter *filter);

/* All three in one line. */
char *calor_export_describe(const CalorReportRequest *request);

/* Fails for a profile of more results, with the remedy. */
gboolean calor_export_check_results(const CalorReport *report, guint most, const char *remedy,
                                    GError **error);
