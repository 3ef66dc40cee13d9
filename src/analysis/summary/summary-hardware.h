/* What a summary says of events, of the pipeline and of memory. */
#pragma once

#include "summary-rule.h"

extern const CalorRule calor_pipeline_rules[], calor_access_rules[], calor_kernel_event_rules[];

/* Once the items are there: the list of events, and one warning for each reason why figures are
 * missing. */
void calor_summary_add_hardware(const CalorSummaryContext *context);
void calor_summary_add_next_steps(const CalorSummaryContext *context);
/* A sentence for the finding of one result, or NULL. */
char *calor_summary_find_hardware(const CalorSummaryContext *context);

/* Why a value of one of these rules is missing, as a clause. */
const char *calor_hardware_why_missing(const CalorSubject *subject);
/* Of an event, under the filter; NAN where it is not known. */
double calor_summary_event_count(const CalorSummaryContext *context, guint result,
                                 const char *name);

/* Whether a figure is high enough to look into. */
gboolean calor_figure_is_flagged(const CalorRow *row, guint result, CalorMetric metric);
/* The figure of the top-down split that costs a row the most, if it is flagged; else CPU Time. */
CalorMetric calor_row_bottleneck(const CalorRow *row, guint result);
char *calor_advise_on_figure(const CalorSubject *subject, double value);
char *calor_advise_on_pipeline(const CalorSummaryContext *context, const CalorRow *row);
