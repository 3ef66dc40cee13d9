/* A summary and its tables, for the writers of each format. */
#pragma once

#include "report.h"
#include "summary/summary.h"

typedef struct {
  const char *title; /* it may hold a name of the program's */
  CalorTable *table;
  const CalorRanking *ranking; /* that it shows, or NULL */
} CalorSummaryTable;

typedef struct {
  CalorSummary *summary;
  GArray *tables; /* CalorSummaryTable, each with at least one row */
} CalorSummaryReport;

GArray *calor_summary_tables_new(const CalorSummary *summary, const CalorReportRequest *request);
/* `histograms` has one for each result. NULL when none has any time. */
CalorTable *calor_histogram_table_new(const CalorSummary *summary,
                                      const CalorReportRequest *request, GArray *const *histograms,
                                      const char *count_name);
CalorSummaryTable calor_distribution_table_new(const CalorDistribution *distribution,
                                               const CalorReportRequest *request);
/* The metric tree with a column for each result. */
CalorTable *calor_summary_metrics_table_new(const CalorSummary *summary);

/* Each takes a report whose data is a CalorSummaryReport. */
void calor_summary_write_text(const CalorReport *report, const CalorOutput *output);
void calor_summary_write_csv(const CalorReport *report, const CalorOutput *output);
void calor_summary_write_json(const CalorReport *report, const CalorOutput *output);

static inline const CalorSummaryItem *calor_summary_item_at(const CalorSummary *summary,
                                                            guint index)
{
  return &g_array_index(summary->items, CalorSummaryItem, index);
}

static inline const CalorSummaryFact *calor_summary_fact_at(const CalorSummary *summary,
                                                            guint index)
{
  return &g_array_index(summary->facts, CalorSummaryFact, index);
}

/* Whether every result has the same text. */
static inline gboolean calor_summary_fact_is_shared(const CalorSummaryFact *fact)
{
  char **text = fact->texts;
  while (*text && g_str_equal(*text, fact->texts[0]))
    text++;
  return !*text;
}
