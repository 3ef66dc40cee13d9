/* The steps that make a summary; each has a file of its own. */
#pragma once

#include "quality.h"
#include "summary.h"

#include <glib/gi18n-lib.h>

#define CALOR_LABEL_ELAPSED "Elapsed Time"
#define CALOR_LABEL_SERIAL "Serial Time (outside parallel regions)"
#define CALOR_LABEL_GAIN "OpenMP Potential Gain"
#define CALOR_LABEL_MPI_IMBALANCE "MPI Imbalance"
#define CALOR_LABEL_POOR_WAIT "Wait Time with poor CPU Utilization"

#define CALOR_LABEL_PEAK_HEAP "Peak Heap Size"

typedef struct {
  CalorSummary *summary;
  CalorProfile *profile;
  const CalorFilter *filter;
  const CalorSieve *sieve;
  CalorQuality *qualities;   /* per result */
  CalorTree *tasks, *frames; /* by type and by domain; NULL where the profile has none */
} CalorSummaryContext;

static inline char *calor_seconds_format(double value)
{
  return calor_value_format(value, CALOR_UNIT_SECONDS);
}

/* The row that holds all of a metric. */
const CalorRow *calor_summary_total(const CalorSummaryContext *context, CalorMetric metric);
/* The first row of a ranking, or NULL. */
const CalorRow *calor_summary_top_row(const CalorSummary *summary, CalorGrouping grouping,
                                      CalorMetric metric);
/* Starts a list with no rows. It is to be added to the summary, which then owns it. */
CalorSummaryList calor_summary_list_new(const char *section, const char *title, const char *help,
                                        const CalorAttributeInfo *columns, guint n_columns);
/* For a finding, which then leads to the row's code. */
char *calor_summary_name_row(const CalorSummaryContext *context, const CalorRow *row);
char *calor_summary_name_function(const CalorSummaryContext *context, guint32 function);
/* The findings of two results, and of more. */
char *calor_summary_find_outcome(const CalorSummaryContext *context);
char *calor_summary_find_trend(const CalorSummaryContext *context);
/* Sentences on I/O or memory, in one result or two; NULL when the profile is not about them. */
char *calor_summary_find_resources(const CalorSummaryContext *context);

void calor_summary_add_items(const CalorSummaryContext *context);
void calor_summary_add_facts(const CalorSummaryContext *context);
void calor_summary_add_rankings(const CalorSummaryContext *context);
void calor_summary_add_distributions(const CalorSummaryContext *context);
void calor_summary_add_counters(const CalorSummaryContext *context);
void calor_summary_add_open_waits(const CalorSummaryContext *context);
void calor_summary_add_finding(const CalorSummaryContext *context);

/* Of the first result: its Potential Gain, or less when it had too few CPUs for that. */
double calor_summary_gain_within_cpus(const CalorSummaryContext *context, double gain_s);

/* Of the items that two results are judged by. Free the array alone. */
const char **calor_summary_judged_labels(void);

/* NULL when there is none with this label, in any letter case. */
const CalorSummaryItem *calor_summary_item(const CalorSummary *summary, const char *label);
